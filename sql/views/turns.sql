-- Only a conversation of several replies has rows of its own. Any other is its case's input
-- followed by its answer.
CREATE VIEW turns AS
WITH inputs AS (
    SELECT
        run_id, case_id,
        CASE json_type(case_json, '$.input')
            WHEN 'ARRAY' THEN from_json(case_json -> 'input', '[{"role": "VARCHAR", "content": "VARCHAR"}]')
            ELSE [{'role': 'user', 'content': input}]
        END AS messages
    FROM raw.run_cases
), one_reply AS (
    SELECT run_id, case_id, repeat, messages, text, tool_calls_json
    FROM raw.answers
    ANTI JOIN raw.turns USING (run_id, case_id, repeat)
    JOIN inputs USING (run_id, case_id)
), asked AS (
    SELECT
        run_id, case_id, repeat, unnest(range(1, len(messages) + 1)) AS turn,
        unnest(messages) AS message
    FROM one_reply
)
SELECT run_id, case_id, repeat, turn, role, text, scripted, tool_calls_json AS tool_calls
FROM raw.turns
UNION ALL
SELECT run_id, case_id, repeat, turn, message.role, message.content, true, '[]'
FROM asked
UNION ALL
SELECT run_id, case_id, repeat, len(messages) + 1, 'assistant', text, false, tool_calls_json
FROM one_reply
WHERE text IS NOT NULL;

COMMENT ON VIEW turns IS 'One row for each message of each conversation, masked. A single question has two.';
COMMENT ON COLUMN turns.run_id IS 'The run.';
COMMENT ON COLUMN turns.case_id IS 'The case.';
COMMENT ON COLUMN turns.repeat IS 'Which repeat, from 1.';
COMMENT ON COLUMN turns.turn IS 'The message''s place in its conversation, from 1.';
COMMENT ON COLUMN turns.role IS 'user, assistant or system.';
COMMENT ON COLUMN turns.text IS 'What was said.';
COMMENT ON COLUMN turns.scripted IS 'True if the case wrote it, and false if the target really said it.';
COMMENT ON COLUMN turns.tool_calls IS 'The tool calls of this turn, as a JSON array of name, arguments and result.';
