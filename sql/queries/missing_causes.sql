-- Why could answers and scores not be had, and how often?
SELECT
    what, cause, count(*) AS times, count(DISTINCT run_id) AS runs,
    arg_max(run_id, position) AS latest_run
FROM (
    SELECT 'answer' AS what, missing AS cause, run_id FROM answers WHERE missing IS NOT NULL
    UNION ALL
    SELECT 'score', scores.missing, run_id
    FROM scores JOIN answers USING (run_id, case_id, repeat)
    WHERE scores.missing IS NOT NULL AND answers.missing IS NULL
)
JOIN (SELECT run_id, position FROM runs) USING (run_id)
GROUP BY what, cause
ORDER BY times DESC, cause
