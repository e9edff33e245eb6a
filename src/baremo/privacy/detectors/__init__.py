"""Rule-based detectors, one module for each family of identifiers.

Each takes a TextFeatures and returns spans. It first makes a cheap test to skip most texts, and its
patterns take time linear in the text. A cue is a nearby word, such as "rut", that says what a value
is.
"""
