"""The command line: `commands` parse and call the Workspace, and `render` prints the result."""
