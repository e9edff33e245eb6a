-- Which escaped bugs came back after they were fixed, when, and what changed then?
SELECT case_id, ticket, started_at AS reopened_at, run_id, branch, changed, input
FROM (
    SELECT
        case_id, passed, run_id, started_at, branch, changed,
        lag(passed IGNORE NULLS) OVER (PARTITION BY case_id ORDER BY started_at) AS passed_before
    FROM case_results JOIN run_history USING (run_id)
    WHERE source = 'bug'
)
JOIN cases USING (case_id)
WHERE passed_before AND NOT passed
ORDER BY reopened_at DESC, case_id
