"""A table's columns become runs: one well's samples from one file, in stored names and units."""
