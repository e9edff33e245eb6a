"""From scores to Go, No-Go or Inconclusive, as pure functions."""
