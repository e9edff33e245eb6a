"""Where logs come from. A source gives records, whatever file or service holds them."""
