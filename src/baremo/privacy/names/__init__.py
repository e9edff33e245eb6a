"""Finds people's names, with the local model (by_model.py) or with lists and cues (by_rules.py)."""
