"""The demo project and the template of `baremo init`."""
