"""One module a log format; `known.py` lists them."""
