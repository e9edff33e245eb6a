CREATE VIEW log_profiles AS
SELECT
    ingest_id, ingested_at, pattern_key, records, malformed, unknown, questions, no_time, no_answer,
    characters, kept, garbled, masked
FROM raw.log_profiles;

COMMENT ON VIEW log_profiles IS 'One row for each log pattern in which an ingest found new lines: the counts that later ingests are compared with.';
COMMENT ON COLUMN log_profiles.ingest_id IS 'The ingest.';
COMMENT ON COLUMN log_profiles.ingested_at IS 'When it ran.';
COMMENT ON COLUMN log_profiles.pattern_key IS 'A keyed hash that stands for the entry of [ingest] logs, or for the path that was given.';
COMMENT ON COLUMN log_profiles.records IS 'The new lines, rows or items that were read.';
COMMENT ON COLUMN log_profiles.malformed IS 'The new lines skipped as malformed or too long.';
COMMENT ON COLUMN log_profiles.unknown IS 'The new lines skipped because they hold no question or their shape is unknown.';
COMMENT ON COLUMN log_profiles.questions IS 'Every question asked in the new records, kept or not.';
COMMENT ON COLUMN log_profiles.no_time IS 'Those with no time that could be read.';
COMMENT ON COLUMN log_profiles.no_answer IS 'Those with no answer.';
COMMENT ON COLUMN log_profiles.characters IS 'Their total length, counting at most 500 characters of each.';
COMMENT ON COLUMN log_profiles.kept IS 'How many distinct ones were kept.';
COMMENT ON COLUMN log_profiles.garbled IS 'The kept ones whose text or answer shows a wrong encoding.';
COMMENT ON COLUMN log_profiles.masked IS 'How many of all the questions had something masked, estimated from the kept ones.';
