"""promptfoo's files, as version 0.126 reads them. What is not implemented is listed by name."""
