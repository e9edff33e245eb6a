"""Suggests the kinds of case that logs do not give: edge, unanswerable and adversarial."""
