-- Why could answers and scores not be had, and how often?
SELECT what, cause, count(*) AS times, count(DISTINCT run_id) AS runs, max(run_id) AS latest_run
FROM (
    SELECT 'answer' AS what, missing AS cause, run_id FROM answers WHERE missing IS NOT NULL
    UNION ALL
    SELECT 'score', scores.missing, run_id
    FROM scores JOIN answers USING (run_id, case_id, repeat)
    WHERE scores.missing IS NOT NULL AND answers.missing IS NULL
)
GROUP BY what, cause
ORDER BY times DESC, cause
