"""The tables of a run. Columns that end in `_json` hold domain types; sql/views has the rest."""

from datetime import datetime

from baremo.store.table import Table

_USAGE = {"input_tokens": int, "output_tokens": int, "cached_tokens": int, "cost": float}

RUNS = Table(
    "runs",
    run_id=str,
    project=str,
    started_at=datetime,
    finished_at=datetime,
    verdict=str,
    reasons=list[str],
    mean=float,
    interval_low=float,
    interval_high=float,
    overall=float,
    pass_rate=float,
    metrics_json=str,
    cases=int,
    answers=int,
    missing=int,
    critical_failures=int,
    flaky_cases=int,
    partial=bool,
    seconds_median=float,
    seconds_p95=float,
    retries=int,
    **_USAGE,
    judge=str,
    model=str,
    served_models=list[str],
    prompt_fingerprint=str,
    documents_fingerprint=str,
    tools_fingerprint=str,
    version_fingerprint=str,
    target_fingerprint=str,
    set_fingerprint=str,
    rubric_fingerprint=str,
    judge_fingerprint=str,
    git_commit=str,
    branch=str,
    baremo_version=str,
    inputs=str,
    rescored_from=str,
    baseline=str,
    reasons_json=str,
    rules_json=str,
    fingerprints_json=str,
)

CASE_RESULTS = Table(
    "case_results",
    run_id=str,
    case_id=str,
    case_fingerprint=str,
    source=str,
    critical=str,
    tags=list[str],
    mean=float,
    overall=float,
    passed=bool,
    critical_failed=bool,
    flaky=bool,
    missing=int,
    bug=str,
    metrics_json=str,
)

RUN_CASES = Table(
    "run_cases",
    run_id=str,
    case_id=str,
    started_at=datetime,
    input=str,
    expected=list[str],
    source=str,
    critical=str,
    tags=list[str],
    ticket=str,
    case_json=str,
)

ANSWERS = Table(
    "answers",
    run_id=str,
    case_id=str,
    repeat=int,
    text=str,
    missing=str,
    timed_out=bool,
    context=list[str],
    tool_calls_json=str,
    checks_json=str,
    failed_checks=list[str],
    model=str,
    seconds=float,
    first_token_seconds=float,
    retries=int,
    **_USAGE,
)

# Only for a conversation that cannot be rebuilt from its case and its answer.
TURNS = Table(
    "turns",
    run_id=str,
    case_id=str,
    repeat=int,
    turn=int,
    role=str,
    text=str,
    scripted=bool,
    context=list[str],
    tool_calls_json=str,
)

# A reply whose retrieved ids are not known has no row.
RETRIEVALS = Table("retrievals", run_id=str, case_id=str, repeat=int, turn=int, sources=list[str])

SCORES = Table(
    "scores",
    run_id=str,
    case_id=str,
    repeat=int,
    metric=str,
    score=float,
    explanation=str,
    missing=str,
    timed_out=bool,
    model=str,
    system_fingerprint=str,
    **_USAGE,
)

OVERRULES = Table(
    "overrules",
    run_id=str,
    case_id=str,
    repeat=int,
    metric=str,
    score=float,
    overruled_by=str,
    reason=str,
)

# The scores that were taken from an earlier one for the same answer.
REUSED_SCORES = Table("reused_scores", run_id=str, case_id=str, repeat=int, metric=str)

SIMULATOR_USAGE = Table("simulator_usage", run_id=str, case_id=str, repeat=int, **_USAGE)

# A cost is null unless all of it is known.
RUN_COSTS = Table(
    "run_costs", run_id=str, currency=str, target_cost=float, judge_cost=float, simulator_cost=float
)
