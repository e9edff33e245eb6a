CREATE VIEW log_volume AS
SELECT pattern_key, hour, CAST(sum(questions) AS BIGINT) AS questions
FROM raw.log_volume
GROUP BY pattern_key, hour;

COMMENT ON VIEW log_volume IS 'One row for each log pattern and hour in which a question was asked. Questions with no time are left out.';
COMMENT ON COLUMN log_volume.pattern_key IS 'As in log_profiles.';
COMMENT ON COLUMN log_volume.hour IS 'The start of the hour, by the times in the log.';
COMMENT ON COLUMN log_volume.questions IS 'Every question asked in it, kept or not.';
