"""Plays the user of a case that has a `simulated_user`. Start with user.py."""
