"""What earlier runs spare a new one: the scores that it can reuse, and what to ask first."""

from collections.abc import Iterator, Sequence
from itertools import islice

from baremo.app.runs.plan import Plan
from baremo.domain.answers import ScoredAnswer
from baremo.domain.runs import Fingerprints, Run
from baremo.privacy.records import mask_cases
from baremo.stages.score.reuse import KnownScores
from baremo.store.store import Store

# A reused score is stored again with its new run, so a common answer's is never far back.
_MOST_RUNS = 50
_MOST_ANSWERS = 20_000


def failed_last_time(plan: Plan) -> set[str]:
    """The cases that failed, or were low on the rubric, in the last whole run."""
    runs, variant = plan.workspace.store.runs, plan.project.variant
    last = next(runs.whole(variant=variant), None) or next(runs.whole(), None)
    if last is None:
        return set()
    lowest = plan.project.config.threshold.mean if plan.project.config.rubric else 0
    return runs.failed_cases(last["run_id"], lowest)


def known_scores(
    plan: Plan, scoring: Fingerprints, baseline: Run | None, kept: Sequence[ScoredAnswer]
) -> KnownScores | None:
    """This judge's scores in a resumed run's `kept` answers, the store and the baseline."""
    config = plan.project.config.judge
    if not (config.reuse_scores and plan.judge):
        return None
    cases = mask_cases(plan.anonymizer, plan.cases)
    known = KnownScores(plan.anonymizer, cases, sees_raw=not config.is_external)
    known.add_earlier(cases, kept)
    for run in (*_recent_runs(plan.workspace.store, scoring), baseline):
        if run and (run.fingerprints.judge, run.fingerprints.rubric) == _judging(scoring):
            known.add_earlier(run.cases, run.answers)
    return known


def _recent_runs(store: Store, scoring: Fingerprints) -> Iterator[Run]:
    answers = 0
    for row in islice(store.runs.newest(), _MOST_RUNS):
        is_same_judge = (row["judge_fingerprint"], row["rubric_fingerprint"]) == _judging(scoring)
        if is_same_judge and answers < _MOST_ANSWERS:
            answers += row["answers"]
            yield store.runs.load(row["run_id"])


def _judging(scoring: Fingerprints) -> tuple[str, str]:
    return scoring.judge, scoring.rubric
