"""What earlier runs spare a new one: scores, the search for names, and what to ask first."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice

from baremo.app.runs.plan import Plan
from baremo.app.workspace import Workspace
from baremo.domain.answers import ScoredAnswer
from baremo.domain.errors import StoreError
from baremo.domain.runs import BASE, Fingerprints, Run
from baremo.privacy.records import mask_cases, mask_metrics
from baremo.stages.score.reuse import KnownScores
from baremo.store.store import Store

# A reused score is stored again with its new run, so a common answer's is never far back.
_MOST_RUNS = 50
_MOST_ANSWERS = 20_000


@contextmanager
def names_found_before(workspace: Workspace) -> Iterator[None]:
    """Within it, the name model skips what earlier runs had it read, and its findings are kept."""
    if workspace.project.config.privacy.names != "model":
        yield
        return
    from baremo.privacy.names.by_model import model_fingerprint  # slow to import

    store, reader, model = workspace.store, workspace.anonymizer.name_reader, model_fingerprint()
    refuse_after_erasure = store.erasures.watch()
    reader.start_from(store.found_names.load(), lambda text: store.keyed_hash(model + text))
    yield
    with suppress(StoreError):
        refuse_after_erasure()
        store.found_names.save(reader.found())


def last_run_like(plan: Plan) -> str | None:
    """The id of the last whole run of this variant, or else of the target."""
    runs, variants = plan.workspace.store.runs, dict.fromkeys([plan.project.variant, None, BASE])
    rows = (row for variant in variants for row in runs.whole(variant=variant))
    return next((str(row["run_id"]) for row in rows), None)


def failed_last_time(plan: Plan) -> set[str]:
    """The cases that failed, or were low on the rubric, in the last whole run."""
    run_id, config = last_run_like(plan), plan.project.config
    lowest = config.threshold.mean if config.rubric else 0
    return plan.workspace.store.runs.failed_cases(run_id, lowest) if run_id else set()


def known_scores(
    plan: Plan, scoring: Fingerprints, baseline: Run | None, kept: Sequence[ScoredAnswer]
) -> KnownScores | None:
    """This judge's scores in a resumed run's `kept` answers, the store and the baseline."""
    config = plan.project.config.judge
    if not (config.reuse_scores and plan.judge):
        return None
    cases = mask_cases(plan.anonymizer, plan.cases)
    tells_values_apart = not config.is_external or _is_told_personal_data(plan)
    known = KnownScores(plan.anonymizer, cases, tells_values_apart=tells_values_apart)
    known.add_earlier(cases, kept)
    for run in (*_recent_runs(plan.workspace.store, scoring), baseline):
        if run and (run.fingerprints.judge, run.fingerprints.rubric) == _judging(scoring):
            known.add_earlier(run.cases, run.answers)
    return known


def _is_told_personal_data(plan: Plan) -> bool:
    """Then the judge sees whether an answer has that very value, which a stored one cannot show."""
    config, anonymizer = plan.project.config, plan.anonymizer
    metrics, instructions = tuple(config.judged_metrics), config.judge.instructions or ""
    masked = mask_metrics(anonymizer, metrics), anonymizer.mask(instructions)
    return masked != (metrics, instructions)


def _recent_runs(store: Store, scoring: Fingerprints) -> Iterator[Run]:
    answers = 0
    for row in islice(store.runs.newest(), _MOST_RUNS):
        is_same_judge = (row["judge_fingerprint"], row["rubric_fingerprint"]) == _judging(scoring)
        if is_same_judge and answers < _MOST_ANSWERS:
            answers += row["answers"]
            yield store.runs.load(row["run_id"])


def _judging(scoring: Fingerprints) -> tuple[str, str]:
    return scoring.judge, scoring.rubric
