"""Finds personal data in structured text, where a key or a header says what a value is.

parsing.py turns JSON, tables, markup and labelled lines into fields. contexts.py works out which
keys apply to each value, and roles.py what those keys mean. field_values.py then finds the personal
data in a field, and false_positives.py drops what a key shows to be harmless.
"""
