"""The schema of each table. Every `Table` in a module here is part of the store."""
