"""The set: reading, identifying, writing and growing its cases."""
