"""Asks the target, runs the checks and has the judge score each answer."""
