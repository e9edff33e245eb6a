"""Comparing runs: what changed, whether it got worse, and trends."""
