"""Finding the names of people in text."""
