"""The Prefect flows, one a file."""
