"""`ingest --reread`: masks stored questions again from their logs. It changes no count."""
