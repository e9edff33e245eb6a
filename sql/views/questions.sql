CREATE VIEW questions AS
WITH totals AS (
    SELECT
        question_id,
        min(text) AS text,
        CAST(sum(count) AS BIGINT) AS count,
        sum(weight) AS weight,
        count(DISTINCT user_key) AS users,
        CAST(sum(liked) AS BIGINT) AS liked,
        CAST(sum(disliked) AS BIGINT) AS disliked,
        min(asked_at) AS first_asked,
        max(asked_at) AS last_asked
    FROM raw.question_counts
    GROUP BY question_id
), examples AS (
    SELECT * FROM raw.question_counts
    WHERE example
    QUALIFY row_number() OVER (
        PARTITION BY question_id
        ORDER BY feedback IS NOT DISTINCT FROM 'disliked' DESC, history_json IS NULL DESC,
            answer IS NOT NULL DESC, commit_number DESC, asked_at DESC, text, answer
    ) = 1
)
SELECT
    question_id, coalesce(examples.text, totals.text) AS text, totals.count, totals.weight, users,
    totals.liked, totals.disliked, first_asked, last_asked, history_json, answer, feedback, comment
FROM totals LEFT JOIN examples USING (question_id);

COMMENT ON VIEW questions IS 'One row for each distinct question that was kept from the logs, anonymized.';
COMMENT ON COLUMN questions.question_id IS 'A hash of the anonymized text, whatever its case and spacing.';
COMMENT ON COLUMN questions.text IS 'What the user asked.';
COMMENT ON COLUMN questions.count IS 'How often it was asked, in the ingests that kept it.';
COMMENT ON COLUMN questions.weight IS 'The traffic that it stands for: its count, scaled up where it was drawn from more questions than were kept.';
COMMENT ON COLUMN questions.users IS 'How many users asked it, where the logs name them.';
COMMENT ON COLUMN questions.liked IS 'How often its answer was rated good.';
COMMENT ON COLUMN questions.disliked IS 'How often its answer was rated bad.';
COMMENT ON COLUMN questions.first_asked IS 'When it was first asked; the time of the ingest if the log gives none.';
COMMENT ON COLUMN questions.last_asked IS 'A time on the last day on which it was asked.';
COMMENT ON COLUMN questions.history_json IS 'The earlier turns of one conversation in which it was asked, as JSON; null if it opened it.';
COMMENT ON COLUMN questions.answer IS 'The answer logged in that conversation.';
COMMENT ON COLUMN questions.feedback IS 'liked or disliked, if that answer was rated.';
COMMENT ON COLUMN questions.comment IS 'What the user wrote with that rating.';
