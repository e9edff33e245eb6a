from support.wire_fixtures import closed_url, company, short_backoff, wire  # noqa: F401
