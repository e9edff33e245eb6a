"""Chat messages as providers and frameworks write them, for logs, cases, targets and models."""
