"""The checks that a case can ask for. `registry.py` defines each of them in one place."""
