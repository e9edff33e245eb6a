-- When did a critical case fail, and which?
SELECT started_at, run_id, branch, case_id, critical, case_results.mean
FROM case_results JOIN runs USING (run_id)
WHERE critical_failed AND variant IS NULL
ORDER BY started_at DESC, case_id
