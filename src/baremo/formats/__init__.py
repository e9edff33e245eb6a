"""One reader each for text, tables, JSON, YAML, dotted paths, chat messages and event streams."""
