"""Judges: each turns one answer into one score with its explanation."""
