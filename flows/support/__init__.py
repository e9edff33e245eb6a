"""What the flows share: their decorators, their errors, and what they send to the UI."""
