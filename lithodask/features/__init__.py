"""What the models see of a well."""
