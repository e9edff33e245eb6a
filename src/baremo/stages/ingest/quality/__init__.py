"""What a healthy log looks like: its figures, and the range in which each is expected."""
