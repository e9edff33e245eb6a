-- How well has the judge agreed with the labels, at each calibration?
SELECT
    calibrated_at, metric, judge, if(model_labelled, 'a model', 'people') AS labelled_by,
    labels, agreement, kappa, forgiven || ' of ' || failures AS failures_forgiven, passed
FROM calibrations
ORDER BY calibrated_at DESC, metric
