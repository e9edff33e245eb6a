"""baremo.toml, validated (settings.py), and the project that it defines (project.py)."""
