"""The AI feature under test. target.py has the interface, and each kind has its own module."""
