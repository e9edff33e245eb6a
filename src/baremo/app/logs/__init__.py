"""Reading production logs into anonymized questions."""
