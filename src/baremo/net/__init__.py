"""The async HTTP client, with its retries, breaker and tokens."""
