"""Records read as records: a key, a column's header or a field's name says what a value is."""
