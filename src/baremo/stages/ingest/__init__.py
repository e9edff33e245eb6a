"""From production logs to masked, counted questions."""
