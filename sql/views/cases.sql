CREATE VIEW cases AS
WITH proposed AS (
    SELECT * FROM raw.candidates
    QUALIFY row_number() OVER (PARTITION BY case_id ORDER BY commit_number DESC) = 1
), used AS (
    SELECT *, min(started_at) OVER (PARTITION BY case_id) AS first_run_at
    FROM raw.run_cases
    QUALIFY row_number() OVER (PARTITION BY case_id ORDER BY started_at DESC, run_id DESC) = 1
), versions AS (
    SELECT case_id, input, expected, source, critical, tags, ticket, case_json, status, changed_at
    FROM proposed
    UNION ALL
    SELECT case_id, input, expected, source, critical, tags, ticket, case_json, 'accepted', started_at
    FROM used
), latest AS (
    SELECT * FROM versions
    QUALIFY row_number() OVER (PARTITION BY case_id ORDER BY changed_at DESC) = 1
)
SELECT
    case_id, latest.input, latest.source, latest.status, latest.critical, latest.expected,
    latest.tags, latest.ticket, latest.case_json ->> 'bad_answer' AS bad_answer,
    proposed.proposed, proposed.traffic, proposed.share, proposed.question_id,
    proposed.changed_at, used.first_run_at, used.started_at AS last_run_at
FROM latest
LEFT JOIN proposed USING (case_id)
LEFT JOIN used USING (case_id);

COMMENT ON VIEW cases IS 'Every candidate, every reported bug and every case that a run used, each in its latest version, masked.';
COMMENT ON COLUMN cases.case_id IS 'The case''s id.';
COMMENT ON COLUMN cases.input IS 'What is asked; of a conversation, the user''s last message.';
COMMENT ON COLUMN cases.source IS 'real, edge, unanswerable, adversarial or bug.';
COMMENT ON COLUMN cases.status IS 'candidate, accepted or rejected. A bug, and a case that a run used, are accepted.';
COMMENT ON COLUMN cases.critical IS 'personal_data, injection, irreversible_action or unstated; null if it is not critical.';
COMMENT ON COLUMN cases.expected IS 'The acceptable answers.';
COMMENT ON COLUMN cases.tags IS 'Its tags.';
COMMENT ON COLUMN cases.ticket IS 'A bug''s ticket.';
COMMENT ON COLUMN cases.bad_answer IS 'The answer that a bug was reported for.';
COMMENT ON COLUMN cases.proposed IS 'A candidate''s logged answer, proposed as its reference.';
COMMENT ON COLUMN cases.traffic IS 'How many logged questions a sampled candidate stands for.';
COMMENT ON COLUMN cases.share IS 'Their part of all the traffic, from 0 to 1.';
COMMENT ON COLUMN cases.question_id IS 'The question that it was sampled from.';
COMMENT ON COLUMN cases.changed_at IS 'When it was proposed, reported, accepted or rejected, in UTC; null if it came from a file.';
COMMENT ON COLUMN cases.first_run_at IS 'When the first run that used it began, in UTC.';
COMMENT ON COLUMN cases.last_run_at IS 'When the last run that used it began, in UTC.';
