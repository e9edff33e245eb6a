"""Escaped bugs: read from reports and trackers, and merged into regression cases."""
