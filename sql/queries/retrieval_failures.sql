-- In the latest whole run, was the right document of each failing answer never retrieved, or retrieved and misused?
WITH failing AS (
    SELECT run_id, case_id, from_json(case_json -> 'expected_sources', '["VARCHAR"]') AS expected
    FROM case_history
    JOIN raw.run_cases USING (run_id, case_id)
    WHERE run_id = (SELECT arg_max(run_id, position) FROM run_history) AND NOT holds
), thresholds AS (
    SELECT DISTINCT
        run_id,
        unnest(from_json(rules_json -> 'metrics', '[{"name": "VARCHAR", "threshold": "DOUBLE"}]'), recursive := true)
    FROM raw.runs
), low_scores AS (
    SELECT run_id, case_id, repeat, list(metric ORDER BY metric) AS metrics
    FROM failing
    JOIN scores USING (run_id, case_id)
    JOIN answers USING (run_id, case_id, repeat)
    JOIN thresholds USING (run_id)
    -- A failed check sets the rubric to 0, and is listed itself.
    WHERE metric = name AND score < threshold AND (metric != 'rubric' OR failed_checks = [])
    GROUP BY ALL
), retrieved AS (
    SELECT run_id, case_id, repeat, flatten(list(sources ORDER BY turn)) AS retrieved
    FROM failing
    JOIN turns USING (run_id, case_id)
    LEFT JOIN retrievals USING (run_id, case_id, repeat, turn)
    WHERE role = 'assistant' AND NOT scripted
    GROUP BY ALL
    HAVING count(sources) = count(*)
), answered AS (
    SELECT
        case_id, repeat, expected, retrieved,
        [id FOR id IN expected IF NOT list_contains(retrieved, id)] AS missed,
        [kind FOR kind IN failed_checks IF kind != 'max_seconds'] || coalesce(low_scores.metrics, []) AS failed
    FROM failing
    JOIN answers USING (run_id, case_id)
    LEFT JOIN low_scores USING (run_id, case_id, repeat)
    LEFT JOIN retrieved USING (run_id, case_id, repeat)
    WHERE expected != [] AND text IS NOT NULL
)
SELECT
    case_id, repeat,
    CASE
        WHEN retrieved IS NULL THEN 'unknown'
        WHEN missed != [] THEN 'never_retrieved'
        WHEN NOT list_has_all(['retrieval_recall', 'retrieval_precision'], failed) THEN 'misused'
        WHEN list_contains(failed, 'retrieval_precision') THEN 'low_precision'
    END AS fault,
    missed, expected, retrieved, failed
FROM answered
WHERE failed != [] AND fault IS NOT NULL
ORDER BY case_id, repeat
