-- How many whole runs were Go, No-Go and Inconclusive each week?
SELECT
    date_trunc('week', started_at)::DATE AS week,
    count(*) FILTER (verdict = 'go') AS go,
    count(*) FILTER (verdict = 'no_go') AS no_go,
    count(*) FILTER (verdict = 'inconclusive') AS inconclusive,
    avg(mean) FILTER (NOT ended_early) AS mean, avg(pass_rate) FILTER (NOT ended_early) AS pass_rate
FROM runs
WHERE NOT partial AND rescored_from IS NULL AND variant IS NULL
GROUP BY week
ORDER BY week DESC
