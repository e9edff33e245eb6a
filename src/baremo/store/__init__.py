"""Repositories over immutable Parquet commits and DuckDB views. Start at store.py."""
