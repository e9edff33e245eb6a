-- Which cases failed or were low on the rubric in the latest whole run, with their worst answer and the reason?
SELECT
    case_id, case_results.critical, case_results.mean, cases.input, answers.text AS answer,
    coalesce(scores.explanation, array_to_string(failed_checks, ', ')) AS why
FROM case_results
JOIN case_history USING (run_id, case_id)
JOIN cases USING (case_id)
JOIN answers USING (run_id, case_id)
LEFT JOIN scores USING (run_id, case_id, repeat)
WHERE run_id = (SELECT arg_max(run_id, position) FROM run_history) AND NOT holds
QUALIFY row_number() OVER (
    PARTITION BY case_id
    ORDER BY len(failed_checks) DESC, score / if(metric = 'rubric', 2, 1) NULLS LAST, repeat
) = 1
ORDER BY critical_failed DESC, case_results.mean, case_id
