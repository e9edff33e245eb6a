"""The use cases and read models that the command line, the API and the flows share."""
