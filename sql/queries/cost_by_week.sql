-- What did the runs cost each week, in tokens and money?
WITH spent AS (
    SELECT run_id, input_tokens + output_tokens AS tokens, cost FROM runs WHERE rescored_from IS NULL
    UNION ALL
    -- A rescoring pays the judge again, but not the target.
    SELECT run_id, sum(input_tokens + output_tokens), sum(cost)
    FROM scores
    WHERE run_id IN (SELECT run_id FROM runs WHERE rescored_from IS NOT NULL)
    GROUP BY run_id
)
SELECT
    date_trunc('week', started_at)::DATE AS week, count(*) AS runs,
    sum(spent.tokens)::BIGINT AS tokens, sum(spent.cost) AS cost
FROM spent JOIN runs USING (run_id)
GROUP BY week
ORDER BY week DESC
