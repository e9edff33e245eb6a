"""Immutable Parquet commits, and DuckDB views over them. The only importer of DuckDB."""
