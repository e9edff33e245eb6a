-- Where did a person overrule the judge, and why?
SELECT run_id, case_id, repeat, metric, judge_score, score, overruled_by, overrule_reason
FROM scores
WHERE overruled_by IS NOT NULL
ORDER BY run_id DESC, case_id, repeat
