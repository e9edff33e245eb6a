-- When did each case that now fails or is low on the rubric become so, and what changed in that run?
WITH failing AS (
    SELECT
        case_id, max(position) FILTER (holds) AS last_passed,
        arg_max(started_at, position) FILTER (holds) AS last_passed_at
    FROM case_history
    GROUP BY case_id
    HAVING max(position) FILTER (NOT holds) = (SELECT max(position) FROM run_history)
)
SELECT
    case_id, started_at AS failing_since, run_id, changed, git_commit,
    count(*) OVER (PARTITION BY case_id) AS runs_failed, last_passed_at
FROM case_history JOIN failing USING (case_id)
WHERE NOT holds AND position > coalesce(last_passed, 0)
QUALIFY row_number() OVER (PARTITION BY case_id ORDER BY position) = 1
ORDER BY failing_since DESC, case_id
