"""The views and the named queries, as .sql files."""
