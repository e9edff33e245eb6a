CREATE VIEW answers AS
SELECT
    run_id, case_id, repeat, text, missing, context, tool_calls_json AS tool_calls,
    checks_json AS checks, failed_checks, model, seconds, first_token_seconds, retries,
    input_tokens, output_tokens, cached_tokens, cost
FROM raw.answers;

COMMENT ON VIEW answers IS 'One row for each case and repeat in each run, anonymized.';
COMMENT ON COLUMN answers.run_id IS 'The run.';
COMMENT ON COLUMN answers.case_id IS 'The case.';
COMMENT ON COLUMN answers.repeat IS 'Which repeat, from 1.';
COMMENT ON COLUMN answers.text IS 'What the target answered; null if it is missing.';
COMMENT ON COLUMN answers.missing IS 'Why there is no answer; null if there is one.';
COMMENT ON COLUMN answers.context IS 'The passages that the target retrieved.';
COMMENT ON COLUMN answers.tool_calls IS 'Its tool calls, as a JSON array of name, arguments and result.';
COMMENT ON COLUMN answers.checks IS 'Each check, as a JSON array of kind, passed and explanation.';
COMMENT ON COLUMN answers.failed_checks IS 'The kinds of the checks that failed.';
COMMENT ON COLUMN answers.model IS 'The model that the reply named.';
COMMENT ON COLUMN answers.seconds IS 'How long the answer took.';
COMMENT ON COLUMN answers.first_token_seconds IS 'How long a stream took to begin.';
COMMENT ON COLUMN answers.retries IS 'How many times the request was sent again.';
COMMENT ON COLUMN answers.input_tokens IS 'Tokens sent to the target, where it tells.';
COMMENT ON COLUMN answers.output_tokens IS 'Tokens received from it.';
COMMENT ON COLUMN answers.cached_tokens IS 'The input tokens that its provider had cached.';
COMMENT ON COLUMN answers.cost IS 'Its cost, where prices are configured.';
