CREATE VIEW calibrations AS
SELECT
    calibrated_at, metric, passed, withdrawn, provisional, model_labelled, judge, fingerprint,
    served_models, labels, missing, agreement, kappa, failures, forgiven, leniency
FROM raw.calibrations;

COMMENT ON VIEW calibrations IS 'One row for each time that the judge was measured on a metric.';
COMMENT ON COLUMN calibrations.calibrated_at IS 'When, in UTC.';
COMMENT ON COLUMN calibrations.metric IS 'rubric, or a metric''s name.';
COMMENT ON COLUMN calibrations.passed IS 'Whether the judge met the pass rule.';
COMMENT ON COLUMN calibrations.withdrawn IS 'Whether a drift check took an earlier pass away.';
COMMENT ON COLUMN calibrations.provisional IS 'Whether it had fewer than ten labelled failures, or on the rubric fewer than three answers labelled 1.';
COMMENT ON COLUMN calibrations.model_labelled IS 'Whether any label that counted was a model''s.';
COMMENT ON COLUMN calibrations.judge IS 'The provider and the model asked for.';
COMMENT ON COLUMN calibrations.fingerprint IS 'Of the judge, its prompt, and the rubric or criteria.';
COMMENT ON COLUMN calibrations.served_models IS 'The models that the replies named.';
COMMENT ON COLUMN calibrations.labels IS 'The distinct answers that counted.';
COMMENT ON COLUMN calibrations.missing IS 'Those of them that the judge gave no score.';
COMMENT ON COLUMN calibrations.agreement IS 'The share on which the judge gave the same score as the label.';
COMMENT ON COLUMN calibrations.kappa IS 'Cohen''s kappa with quadratic weights; null where it is undefined.';
COMMENT ON COLUMN calibrations.failures IS 'Labels with the worst score.';
COMMENT ON COLUMN calibrations.forgiven IS 'Those of them that the judge scored higher, or did not score.';
COMMENT ON COLUMN calibrations.leniency IS 'How far the judge''s score is above the label, on average.';
