"""Keeping `wells/` in step with the files, as they arrive, change and vanish."""
