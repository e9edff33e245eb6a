import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from baremo import __version__
from baremo.app.runs import resume as resuming
from baremo.app.runs.baselines import Gate, carried_over, held_back_last, load_baseline
from baremo.app.runs.conclude import (
    conclude,
    judge_calibration,
    todays_rules,
)
from baremo.app.runs.identity import Identity, identify, inputs, set_fingerprint
from baremo.app.runs.plan import Plan, Selection, plan_run
from baremo.app.runs.unchanged import reusable_run, still_held_back
from baremo.config.project import Project
from baremo.domain.answers import Answer, ScoredAnswer
from baremo.domain.errors import BaremoError, Stopped
from baremo.domain.progress import notice, stage
from baremo.domain.runs import Run
from baremo.domain.verdicts import Outcome
from baremo.history.git import checkout
from baremo.privacy.records import mask_cases
from baremo.scoring.scorers import Scorers
from baremo.stages.score.budget import Budget
from baremo.stages.score.runner import evaluate
from baremo.store.journal import Header
from baremo.store.store import Store
from baremo.verdict import reasons


@dataclass(frozen=True)
class RunResult:
    """`reused` says that nothing had changed, and `run` is the last one."""

    run: Run
    baseline: Run | None = None
    reused: bool = False


def run(
    project: Project,
    *,
    cases: Sequence[str] = (),
    tags: Sequence[str] = (),
    repeats: int | None = None,
    baseline: str | None = None,
    resume: bool = False,
    if_changed: bool = False,
    accept_set_change: bool = False,
) -> RunResult:
    store = Store(project.store_folder)
    selection = Selection(tuple(cases), tuple(tags), repeats)
    gate = Gate(baseline, accept_set_change)
    no_erasure_since = store.erasures.watch()
    with ExitStack() as cleanup:
        if saved := resuming.find_saved(store) if resume else None:
            cleanup.callback(saved.journal.close)
            selection = saved.selection(asked=selection)
            gate = saved.gate(store, asked=gate)
        plan = stage("plan", lambda: plan_run(project, selection))
        identity = stage("fingerprint", lambda: identify(plan, store))
        held = None
        if not saved and baseline is None and (resume or if_changed):
            held = held_back_last(store) if resume else still_held_back(store, plan, identity)
        if held and if_changed and (last := reusable_run(store, plan, identity, Gate.of(held))):
            return RunResult(last, reused=True)
        if held:
            gate = carried_over(store, held.run_id, Gate.of(held), gate)
            notice(f"The baseline is {held.baseline}, which kept run {held.run_id} from Go.")
        against = load_baseline(project, gate.baseline)
        gate = replace(gate, baseline=against.run_id if against else None)
        if if_changed and not saved and (last := reusable_run(store, plan, identity, gate)):
            return RunResult(last, against, reused=True)
        same_as = inputs(plan, store, identity, gate)
        _load_models(plan)
        started = resuming.start(store, plan, identity, gate, saved)
        cleanup.callback(started.journal.close)
        no_erasure_since()
        begun = _begun(plan, identity, started.header, same_as)
        answers = stage("ask and score", lambda: _ask_and_score(store, plan, started))
        if isinstance(answers, Stopped):
            why = reasons.stopped(plan.anonymizer.mask_identifiers(" ".join(answers.args).strip()))
            return RunResult(replace(begun, outcome=Outcome(None, (why,))), against)
        decided = stage("decide", lambda: conclude(store, _with(begun, plan, answers), against))
        stage("store", lambda: store.runs.save(decided))
        resuming.finish(store, started, decided)
    return RunResult(decided, against)


def _load_models(plan: Plan) -> None:
    if plan.judge:
        plan.judge.load()
    plan.anonymizer.load()


def _ask_and_score(
    store: Store, plan: Plan, started: resuming.Saved
) -> list[ScoredAnswer] | Stopped:
    config = plan.project.config
    scorers, budget = Scorers(plan.anonymizer, plan.judge), Budget(config.budget)
    jobs = resuming.jobs(plan, started.answers)
    preparing = threading.Thread(target=_get_ready_to_store, args=(store,))
    preparing.start()
    try:
        return evaluate(jobs, plan.target, scorers, config.concurrency, budget, started.journal)
    except Stopped as stop:
        return stop
    finally:
        preparing.join()


def _get_ready_to_store(store: Store) -> None:
    """Import Polars and make the store while the requests wait."""
    with suppress(BaremoError):  # the commit meets the same fault, and reports it
        import baremo.history.baseline  # noqa: F401

        store.prepare()


def _begun(plan: Plan, identity: Identity, header: Header, same_as: str) -> Run:
    commit, branch = checkout(plan.project.root)
    standing = judge_calibration(plan.project, plan.judge)
    rules = todays_rules(plan.project, plan.anonymizer, standing, plan.selection.is_partial)
    return Run(
        run_id=header.run_id,
        project=plan.project.name,
        started_at=header.started_at,
        finished_at=header.started_at,
        rules=replace(rules, accepts_set_change=header.accepts_set_change),
        fingerprints=identity.fingerprints,
        cases=(),
        answers=(),
        judge=plan.judge.name if plan.judge else "",
        baremo_version=__version__,
        git_commit=commit,
        branch=branch,
        inputs=same_as,
    )


def _with(begun: Run, plan: Plan, answers: list[ScoredAnswer]) -> Run:
    cases = mask_cases(plan.anonymizer, plan.cases, answers)
    served = {s.answer.model for s in answers if isinstance(s.answer, Answer) and s.answer.model}
    return replace(
        begun,
        finished_at=datetime.now(UTC),
        rules=replace(begun.rules, standing=judge_calibration(plan.project, plan.judge, answers)),
        fingerprints=replace(
            begun.fingerprints, set=set_fingerprint(cases), served_models=tuple(sorted(served))
        ),
        cases=tuple(cases),
        answers=tuple(answers),
    )
