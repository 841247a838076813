"""Lithology from well logs, for thousands of wells, on Dask."""

__version__ = "0.1.0"
