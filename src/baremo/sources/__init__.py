"""Where logs come from. A source gives records."""
