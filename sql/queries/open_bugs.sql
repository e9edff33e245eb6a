-- Which escaped bugs still fail in the latest whole run?
SELECT case_id, ticket, bug AS status, case_results.mean, first_run_at, input
FROM case_results JOIN cases USING (case_id)
WHERE run_id = (SELECT arg_max(run_id, position) FROM run_history) AND bug IN ('open', 'reopened')
ORDER BY first_run_at, case_id
