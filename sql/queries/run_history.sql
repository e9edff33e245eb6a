-- Which whole runs were made, on any branch, and what changed since the one before?
WITH whole AS (
    SELECT * FROM runs WHERE NOT partial AND rescored_from IS NULL
)
SELECT
    now.run_id, now.started_at, now.branch, now.git_commit, now.verdict, now.mean, now.pass_rate,
    list_filter([
        CASE WHEN now.prompt_fingerprint IS DISTINCT FROM was.prompt_fingerprint THEN 'prompt' END,
        CASE WHEN now.model IS DISTINCT FROM was.model OR (
            now.served_models != was.served_models
            AND len(now.served_models) > 0 AND len(was.served_models) > 0
        ) THEN 'model' END,
        CASE WHEN now.documents_fingerprint IS DISTINCT FROM was.documents_fingerprint THEN 'documents' END,
        CASE WHEN now.tools_fingerprint IS DISTINCT FROM was.tools_fingerprint THEN 'tools' END,
        CASE WHEN now.version_fingerprint IS DISTINCT FROM was.version_fingerprint THEN 'version' END,
        CASE WHEN now.set_fingerprint != was.set_fingerprint THEN 'set' END,
        CASE WHEN now.rubric_fingerprint != was.rubric_fingerprint THEN 'rubric' END,
        CASE WHEN now.judge_fingerprint != was.judge_fingerprint THEN 'judge' END
    ], lambda what: what IS NOT NULL AND was.run_id IS NOT NULL) AS changed
FROM (
    SELECT *, lag(run_id) OVER (ORDER BY started_at, run_id) AS previous
    FROM whole
) AS now
LEFT JOIN whole AS was ON was.run_id = now.previous
ORDER BY now.started_at DESC, now.run_id DESC
