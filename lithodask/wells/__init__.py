"""What a well is: its logs, curves, depths, tops and classes."""
