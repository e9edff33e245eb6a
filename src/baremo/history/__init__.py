"""Runs set against each other: what changed, whether it got worse, and trends."""
