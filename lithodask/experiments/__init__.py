"""The work of compare and sweep."""
