"""One function for each command. Its docstring is the help for its options."""
