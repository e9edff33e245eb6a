"""Finds personal data, masks it, and keeps it from the store and from external judges."""
