CREATE VIEW scores AS
SELECT
    run_id, case_id, repeat, metric,
    coalesce(overruled.score, judged.score) AS score,
    explanation,
    CASE WHEN overruled.score IS NULL THEN missing END AS missing,
    judged.score AS judge_score, overruled_by, reason AS overrule_reason,
    model, system_fingerprint, input_tokens, output_tokens, cached_tokens, cost,
    shared.run_id IS NOT NULL AS reused
FROM raw.scores AS judged
LEFT JOIN raw.reused_scores AS shared USING (run_id, case_id, repeat, metric)
LEFT JOIN (
    SELECT * FROM raw.overrules
    QUALIFY row_number() OVER (
        PARTITION BY run_id, case_id, repeat, metric ORDER BY commit_number DESC
    ) = 1
) AS overruled USING (run_id, case_id, repeat, metric);

COMMENT ON VIEW scores IS 'One row for each answer on the rubric and on each metric that applies to it.';
COMMENT ON COLUMN scores.run_id IS 'The run.';
COMMENT ON COLUMN scores.case_id IS 'The case.';
COMMENT ON COLUMN scores.repeat IS 'Which repeat, from 1.';
COMMENT ON COLUMN scores.metric IS 'rubric, or a metric''s name.';
COMMENT ON COLUMN scores.score IS 'The score that counts: 0, 1 or 2 on the rubric, else from 0 to 1; null if it is missing.';
COMMENT ON COLUMN scores.explanation IS 'The judge''s reasoning, or the check that made it 0, anonymized.';
COMMENT ON COLUMN scores.missing IS 'Why there is no score; null if there is one.';
COMMENT ON COLUMN scores.judge_score IS 'The score before any overrule.';
COMMENT ON COLUMN scores.overruled_by IS 'Who overruled it last.';
COMMENT ON COLUMN scores.overrule_reason IS 'Their reason.';
COMMENT ON COLUMN scores.model IS 'The judge''s model, as its reply named it.';
COMMENT ON COLUMN scores.system_fingerprint IS 'The provider''s own identifier of that model''s version.';
COMMENT ON COLUMN scores.input_tokens IS 'Tokens sent to the judge.';
COMMENT ON COLUMN scores.output_tokens IS 'Tokens received from it.';
COMMENT ON COLUMN scores.cached_tokens IS 'The input tokens that its provider had cached.';
COMMENT ON COLUMN scores.reused IS 'Whether it was taken from an earlier score of the same answer.';
COMMENT ON COLUMN scores.cost IS 'Its cost, where prices are configured.';
