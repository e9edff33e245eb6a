CREATE VIEW retrievals AS
SELECT
    run_id, case_id, repeat, turn, sources,
    from_json(case_json -> 'expected_sources', '["VARCHAR"]') AS expected_sources
FROM raw.retrievals
JOIN raw.run_cases USING (run_id, case_id);

COMMENT ON VIEW retrievals IS 'One row for each reply whose retrieved ids are known, masked.';
COMMENT ON COLUMN retrievals.run_id IS 'The run.';
COMMENT ON COLUMN retrievals.case_id IS 'The case.';
COMMENT ON COLUMN retrievals.repeat IS 'Which repeat, from 1.';
COMMENT ON COLUMN retrievals.turn IS 'The reply''s place in its conversation, as in the view turns.';
COMMENT ON COLUMN retrievals.sources IS 'The ids of what was retrieved, in the target''s order; empty if it retrieved nothing.';
COMMENT ON COLUMN retrievals.expected_sources IS 'The ids that the case expects.';
