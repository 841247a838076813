"""The store's fields: which model answers for each, and what is stale."""
