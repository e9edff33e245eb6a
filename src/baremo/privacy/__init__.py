"""Finds personal data and masks it before it reaches the store or an external judge.

Start with anonymizer.py. It runs the search in search.py, which finds identifiers with the rules in
detectors/ and structure/, and names with names/. numbering.py then gives each value its
placeholder. records.py applies all this to whole cases and answers.
"""
