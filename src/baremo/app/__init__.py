"""What baremo can do, for the command line, the API and the flows. Start at workspace.py."""
