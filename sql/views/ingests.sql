CREATE VIEW ingests AS
SELECT ingest_id, ingested_at, log_key, formats, records, malformed, unknown, questions, kept
FROM raw.log_reads
WHERE records > 0;

COMMENT ON VIEW ingests IS 'One row for each log in which an ingest found new records.';
COMMENT ON COLUMN ingests.ingest_id IS 'The ingest.';
COMMENT ON COLUMN ingests.ingested_at IS 'When it ran.';
COMMENT ON COLUMN ingests.log_key IS 'A keyed hash that stands for the log. Its name is not stored.';
COMMENT ON COLUMN ingests.formats IS 'The formats of its records.';
COMMENT ON COLUMN ingests.records IS 'The new lines, rows or items that were read.';
COMMENT ON COLUMN ingests.malformed IS 'Those skipped as malformed or too long.';
COMMENT ON COLUMN ingests.unknown IS 'Those skipped because they hold no question or their shape is unknown.';
COMMENT ON COLUMN ingests.questions IS 'Every question asked in the new records, kept or not.';
COMMENT ON COLUMN ingests.kept IS 'How many distinct ones were kept.';
