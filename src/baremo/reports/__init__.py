"""A run as HTML, Markdown, JUnit XML or a table."""
