"""Drafts references, and new cases, from the documents that the target answers from."""
