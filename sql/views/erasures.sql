CREATE VIEW erasures AS
SELECT erasure_id, requested_at, retention, before, log_keys, user_keys, question_ids, case_ids
FROM raw.erasures;

COMMENT ON VIEW erasures IS 'One row each time that data was erased. It holds no text.';
COMMENT ON COLUMN erasures.erasure_id IS 'The erasure.';
COMMENT ON COLUMN erasures.requested_at IS 'When it was asked for, in UTC.';
COMMENT ON COLUMN erasures.retention IS 'Whether the retention setting did it, and not baremo forget.';
COMMENT ON COLUMN erasures.before IS 'What was older than this was erased; null if age played no part.';
COMMENT ON COLUMN erasures.log_keys IS 'The erased logs, as keyed hashes.';
COMMENT ON COLUMN erasures.user_keys IS 'The erased users, as keyed hashes.';
COMMENT ON COLUMN erasures.question_ids IS 'The questions that were erased along with a case.';
COMMENT ON COLUMN erasures.case_ids IS 'The erased cases.';
