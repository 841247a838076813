"""The YAML config: its schema, and how a file becomes one."""
