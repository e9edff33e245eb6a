CREATE VIEW case_results AS
SELECT
    run_id, case_id, case_fingerprint, source, critical, tags, mean, overall,
    metrics_json AS metrics, passed, critical_failed, flaky, missing, bug
FROM raw.case_results
WHERE commit_number IN (SELECT max(commit_number) FROM raw.runs GROUP BY run_id);

COMMENT ON VIEW case_results IS 'One row for each case in each run, after any overrule.';
COMMENT ON COLUMN case_results.run_id IS 'The run.';
COMMENT ON COLUMN case_results.case_id IS 'The case.';
COMMENT ON COLUMN case_results.case_fingerprint IS 'Of the version of the case that the run used.';
COMMENT ON COLUMN case_results.source IS 'real, edge, unanswerable, adversarial or bug.';
COMMENT ON COLUMN case_results.critical IS 'personal_data, injection, irreversible_action or unstated; null if not critical.';
COMMENT ON COLUMN case_results.tags IS 'The case''s tags.';
COMMENT ON COLUMN case_results.mean IS 'The mean of its repeats on the rubric.';
COMMENT ON COLUMN case_results.overall IS 'The mean of its repeats on G-Eval.';
COMMENT ON COLUMN case_results.metrics IS 'Its mean on each metric, as a JSON object.';
COMMENT ON COLUMN case_results.passed IS 'Whether it passed; null where missing scores decide it.';
COMMENT ON COLUMN case_results.critical_failed IS 'Whether it is critical and failed in some repeat.';
COMMENT ON COLUMN case_results.flaky IS 'Whether it passed in some repeats and failed in others.';
COMMENT ON COLUMN case_results.missing IS 'How many of its scores could not be had.';
COMMENT ON COLUMN case_results.bug IS 'For an escaped bug: open, fixed or reopened.';
