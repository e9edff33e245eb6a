"""The one way out: an async HTTP client, with its retries, breaker and tokens."""
