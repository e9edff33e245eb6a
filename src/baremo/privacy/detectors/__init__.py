"""One module for each family of identifiers. All take time linear in the text."""
