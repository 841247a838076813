"""Files become named columns, one module per format."""
