"""Files that people keep rows in: CSV, TSV, xlsx, JSON, JSONL and YAML."""
