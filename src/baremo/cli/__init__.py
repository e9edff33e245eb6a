"""Parses and prints; the work is done in the pipeline."""
