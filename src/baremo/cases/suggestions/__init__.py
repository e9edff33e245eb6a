"""Candidates for what logs do not give: edges, unanswerable questions and attacks."""
