-- When did each case that fails now start failing, and what changed in that run?
WITH results AS (
    SELECT case_id, passed, run_id, started_at, git_commit, changed
    FROM case_results JOIN run_history USING (run_id)
), last_passes AS (
    SELECT case_id, max(started_at) FILTER (passed) AS last_passed_at
    FROM results
    GROUP BY case_id
    HAVING max(started_at) FILTER (NOT passed) = (SELECT max(started_at) FROM run_history)
)
SELECT
    case_id, started_at AS failing_since, run_id, changed, git_commit,
    count(*) OVER (PARTITION BY case_id) AS runs_failed, last_passed_at
FROM results JOIN last_passes USING (case_id)
WHERE NOT passed AND started_at > coalesce(last_passed_at, '-infinity')
QUALIFY row_number() OVER (PARTITION BY case_id ORDER BY started_at) = 1
ORDER BY failing_since DESC, case_id
