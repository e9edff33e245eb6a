-- Which escaped bugs came back after they were fixed, when, and what changed then?
SELECT case_id, ticket, started_at AS reopened_at, run_id, branch, changed, input
FROM (
    SELECT *, lag(holds IGNORE NULLS) OVER (PARTITION BY case_id ORDER BY position) AS held
    FROM case_history
    WHERE source = 'bug'
)
JOIN cases USING (case_id)
WHERE held AND NOT holds
ORDER BY reopened_at DESC, case_id
