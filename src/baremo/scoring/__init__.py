"""What scores an answer: checks, judges and metrics."""
