"""LAS files, and tables of beds, zones and tops."""
