"""How each result looks in a terminal and, where it is not the result itself, as JSON."""
