"""Rebuilds the name detector's head: `python -m scripts.name_head`."""
