"""The user's own checks and metrics: Python functions that baremo.toml names."""
