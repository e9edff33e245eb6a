-- How did each case do in each whole run? It holds if it passed and was not low on the rubric.
WITH thresholds AS (
    -- The rubric, where there is one, is the first of a run's metrics.
    SELECT DISTINCT run_id, (rules_json ->> '$.metrics[0].threshold')::DOUBLE AS threshold
    FROM raw.runs
)
SELECT
    case_id, started_at, run_id, case_results.mean,
    passed AND coalesce(case_results.mean >= threshold, true) AS holds,
    flaky, changed, source, branch, git_commit, position
FROM case_results
JOIN run_history USING (run_id)
JOIN thresholds USING (run_id)
ORDER BY case_id, position DESC
