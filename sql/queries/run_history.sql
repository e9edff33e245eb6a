-- Which whole runs were made, on any branch, and what changed since the one before?
WITH whole AS (
    SELECT *, lag(run_id) OVER (ORDER BY position) AS previous
    FROM runs
    WHERE NOT partial AND rescored_from IS NULL AND variant IS NULL
), differences AS (
    SELECT
        now.*,
        now.prompt_fingerprint IS DISTINCT FROM was.prompt_fingerprint AS other_prompt,
        now.model IS DISTINCT FROM was.model OR (
            now.served_models != was.served_models
            AND len(now.served_models) > 0 AND len(was.served_models) > 0
        ) AS other_model,
        now.documents_fingerprint IS DISTINCT FROM was.documents_fingerprint AS other_documents,
        now.tools_fingerprint IS DISTINCT FROM was.tools_fingerprint AS other_tools,
        now.version_fingerprint IS DISTINCT FROM was.version_fingerprint AS other_version,
        -- Its config or its code. A chat target's config holds its model, which is named already.
        now.target_fingerprint != was.target_fingerprint AND NOT (
            other_prompt OR other_model OR other_documents OR other_tools OR other_version
        ) AS other_target,
        now.set_fingerprint != was.set_fingerprint AS other_set,
        now.simulator_fingerprint != was.simulator_fingerprint AS other_simulator,
        now.code_fingerprint IS DISTINCT FROM was.code_fingerprint AS other_code,
        now.rubric_fingerprint != was.rubric_fingerprint AS other_rubric,
        now.judge_fingerprint != was.judge_fingerprint AS other_judge
    FROM whole AS now
    LEFT JOIN whole AS was ON was.run_id = now.previous
)
SELECT
    run_id, started_at, branch, git_commit, verdict, mean, pass_rate,
    list_filter([
        if(other_prompt, 'prompt', NULL), if(other_model, 'model', NULL),
        if(other_documents, 'documents', NULL), if(other_tools, 'tools', NULL),
        if(other_version, 'version', NULL), if(other_target, 'target', NULL),
        if(other_set, 'set', NULL), if(other_simulator, 'simulator', NULL),
        if(other_rubric, 'rubric', NULL), if(other_code, 'code', NULL),
        if(other_judge, 'judge', NULL)
    ], lambda what: what IS NOT NULL AND previous IS NOT NULL) AS changed,
    position
FROM differences
ORDER BY position DESC
