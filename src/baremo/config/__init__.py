"""baremo.toml: one module for each table, and the project that it defines."""
