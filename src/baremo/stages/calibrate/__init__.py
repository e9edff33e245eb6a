"""Calibrating a judge: the labels, the rule for passing, and the record of the result."""
