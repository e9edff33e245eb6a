"""The AI feature under test, in its five kinds."""
