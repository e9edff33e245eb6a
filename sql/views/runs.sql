CREATE VIEW runs AS
WITH versions AS MATERIALIZED (
    SELECT * FROM raw.runs
), stored AS (
    SELECT run_id, min(commit_number) AS number,
        bool_and(inputs IS NULL AND rescored_from IS NULL) AS imported
    FROM versions
    GROUP BY run_id
), followed AS (
    -- An imported run follows the last of this store's own runs that began before it.
    SELECT run.run_id, coalesce(max(own.number), 0) AS number, true AS imported
    FROM (SELECT * FROM stored WHERE imported) AS run
    LEFT JOIN (SELECT * FROM stored WHERE NOT imported) AS own
        ON own.number < run.number AND own.run_id < run.run_id
    GROUP BY run.run_id
), ordered AS (
    SELECT run_id, row_number() OVER (ORDER BY number, imported, run_id) AS position
    FROM (SELECT * FROM stored WHERE NOT imported UNION ALL SELECT * FROM followed)
), estimated AS (
    SELECT run_id, CASE WHEN mean IS NOT NULL THEN {
        'mean': mean, 'interval': [low, high], 'labels': labels, 'more_labels': more_labels,
        'metric': metric, 'model_labelled': model_labelled
    } END AS human_estimate
    FROM raw.human_estimates
    QUALIFY commit_number = max(commit_number) OVER (PARTITION BY run_id)
)
SELECT
    run_id, project, started_at, finished_at, verdict, reasons,
    mean, interval_low, interval_high, overall, pass_rate, metrics_json AS metrics,
    cases, answers, missing, critical_failures, flaky_cases, partial,
    seconds_median, seconds_p95, retries, input_tokens, output_tokens, cached_tokens, cost,
    judge, model, served_models,
    prompt_fingerprint, documents_fingerprint, tools_fingerprint, version_fingerprint,
    target_fingerprint, set_fingerprint, rubric_fingerprint, judge_fingerprint,
    git_commit, branch, baremo_version, rescored_from, baseline,
    first_value(verdict) OVER (PARTITION BY run_id ORDER BY commit_number) AS first_verdict,
    position, human_estimate,
    fingerprints_json ->> 'simulator' AS simulator_fingerprint,
    fingerprints_json ->> 'code' AS code_fingerprint,
    fingerprints_json ->> 'variant' AS variant,
    coalesce((rules_json ->> 'ended_early')::BOOLEAN, false) AS ended_early,
    currency, target_cost, judge_cost, simulator_cost
FROM versions JOIN ordered USING (run_id) LEFT JOIN estimated USING (run_id)
LEFT JOIN (SELECT * EXCLUDE (commit_number) FROM raw.run_costs) USING (run_id)
QUALIFY commit_number = max(commit_number) OVER (PARTITION BY run_id);

COMMENT ON VIEW runs IS 'One row for each finished run, with its figures after any overrule.';
COMMENT ON COLUMN runs.run_id IS 'The run''s id, which begins with its start.';
COMMENT ON COLUMN runs.project IS 'The project''s name.';
COMMENT ON COLUMN runs.started_at IS 'When it began, in UTC.';
COMMENT ON COLUMN runs.finished_at IS 'When it ended, in UTC.';
COMMENT ON COLUMN runs.verdict IS 'go, no_go or inconclusive.';
COMMENT ON COLUMN runs.reasons IS 'Why, as sentences.';
COMMENT ON COLUMN runs.mean IS 'The mean of the cases'' means on the rubric, from 0 to 2.';
COMMENT ON COLUMN runs.interval_low IS 'The lower end of the 95% interval of mean, or without a rubric of overall.';
COMMENT ON COLUMN runs.interval_high IS 'The upper end of that interval.';
COMMENT ON COLUMN runs.overall IS 'The mean of the cases'' means on G-Eval, from 0 to 1.';
COMMENT ON COLUMN runs.pass_rate IS 'The share of cases that passed.';
COMMENT ON COLUMN runs.metrics IS 'Each metric''s mean, as a JSON object.';
COMMENT ON COLUMN runs.cases IS 'How many cases it ran.';
COMMENT ON COLUMN runs.answers IS 'How many answers it asked for.';
COMMENT ON COLUMN runs.missing IS 'How many scores could not be had.';
COMMENT ON COLUMN runs.critical_failures IS 'How many critical cases failed.';
COMMENT ON COLUMN runs.flaky_cases IS 'How many cases passed in some repeats and failed in others.';
COMMENT ON COLUMN runs.partial IS 'Whether it covered only part of the set.';
COMMENT ON COLUMN runs.seconds_median IS 'The target''s median time to answer.';
COMMENT ON COLUMN runs.seconds_p95 IS 'The time within which 95% of answers came.';
COMMENT ON COLUMN runs.retries IS 'How many requests to the target were sent again.';
COMMENT ON COLUMN runs.input_tokens IS 'Tokens sent, to the target and the judge together.';
COMMENT ON COLUMN runs.output_tokens IS 'Tokens received from both.';
COMMENT ON COLUMN runs.cached_tokens IS 'The input tokens that a provider had cached.';
COMMENT ON COLUMN runs.cost IS 'All the cost that is known, of the target, the judge and the simulator.';
COMMENT ON COLUMN runs.target_cost IS 'The target''s cost; null unless all of it is known.';
COMMENT ON COLUMN runs.judge_cost IS 'The judge''s cost; null unless all of it is known.';
COMMENT ON COLUMN runs.simulator_cost IS 'The cost of the model that played a user; null unless all of it is known.';
COMMENT ON COLUMN runs.currency IS 'The currency of the costs, if the project names one.';
COMMENT ON COLUMN runs.variant IS 'The variant that was run; base for the target in an experiment, and null outside one.';
COMMENT ON COLUMN runs.ended_early IS 'Whether --fail-fast ended it with answers unasked.';
COMMENT ON COLUMN runs.judge IS 'The judge''s name.';
COMMENT ON COLUMN runs.model IS 'The target''s model, as configured.';
COMMENT ON COLUMN runs.served_models IS 'The target''s models, as its replies named them.';
COMMENT ON COLUMN runs.prompt_fingerprint IS 'Of the tracked prompt.';
COMMENT ON COLUMN runs.documents_fingerprint IS 'Of the tracked documents.';
COMMENT ON COLUMN runs.tools_fingerprint IS 'Of the tracked tools.';
COMMENT ON COLUMN runs.version_fingerprint IS 'Of what the version URL or command gave.';
COMMENT ON COLUMN runs.target_fingerprint IS 'Of the target''s config.';
COMMENT ON COLUMN runs.set_fingerprint IS 'Of the cases.';
COMMENT ON COLUMN runs.rubric_fingerprint IS 'Of the rubric and the metrics'' criteria.';
COMMENT ON COLUMN runs.judge_fingerprint IS 'Of the judge and its prompts.';
COMMENT ON COLUMN runs.simulator_fingerprint IS 'Of the model that played a user, if one did.';
COMMENT ON COLUMN runs.code_fingerprint IS 'Of your own checks and metrics, if there were any.';
COMMENT ON COLUMN runs.git_commit IS 'The project''s git commit.';
COMMENT ON COLUMN runs.branch IS 'The project''s git branch.';
COMMENT ON COLUMN runs.baremo_version IS 'The version of baremo that ran it.';
COMMENT ON COLUMN runs.rescored_from IS 'The run whose answers this one judged again.';
COMMENT ON COLUMN runs.baseline IS 'The run that it was held against.';
COMMENT ON COLUMN runs.first_verdict IS 'The verdict before any overrule.';
COMMENT ON COLUMN runs.position IS 'Its place in the history, from 1. Order by this, since a clock can go back.';
COMMENT ON COLUMN runs.human_estimate IS 'What labelling all of it would give, from `baremo label --random`: mean, interval, labels, more_labels, metric and model_labelled.';
