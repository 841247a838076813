"""LAS files and tables of beds."""
