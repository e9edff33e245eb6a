"""Reads promptfoo's files as its version 0.126 does, and names what is not implemented."""
