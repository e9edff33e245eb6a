-- Which twenty cases took the target longest in the latest whole run?
SELECT case_id, median(seconds) AS median_seconds, max(seconds) AS most_seconds, sum(retries) AS retries
FROM answers
WHERE run_id = (SELECT arg_max(run_id, position) FROM run_history) AND missing IS NULL
GROUP BY case_id
ORDER BY median_seconds DESC, case_id
LIMIT 20
