"""The chat APIs, a module each: `request` writes a body, and `read` gives a Completion."""
