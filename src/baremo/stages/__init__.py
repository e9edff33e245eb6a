"""The steps that the use cases and the flows are made of."""
