-- Which cases most often pass in some repeats and fail in others, over the last 30 whole runs?
SELECT
    case_id, count(*) FILTER (flaky) AS flaky_runs, count(*) AS runs,
    avg(flaky::INT) AS flaky_share, avg(mean) AS mean
FROM case_results
WHERE run_id IN (
    SELECT run_id FROM runs WHERE NOT partial AND rescored_from IS NULL AND variant IS NULL
    ORDER BY position DESC LIMIT 30
)
GROUP BY case_id
HAVING flaky_runs > 0
ORDER BY flaky_share DESC, flaky_runs DESC, case_id
