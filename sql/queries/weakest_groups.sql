-- Which sources and tags do worst in the latest whole run?
WITH latest AS (
    SELECT * FROM case_results WHERE run_id = (SELECT arg_max(run_id, position) FROM run_history)
)
SELECT kind, name, count(*) AS cases, avg(mean) AS mean, avg(passed::INT) AS pass_rate
FROM (
    SELECT 'source' AS kind, source AS name, mean, passed FROM latest
    UNION ALL
    SELECT 'tag', unnest(tags), mean, passed FROM latest
)
GROUP BY kind, name
ORDER BY pass_rate, mean, kind, name
