"""Starting or joining a Dask cluster, and handing it work."""
