from dataclasses import replace
from datetime import UTC, datetime

from baremo import __version__
from baremo.app.runs.baselines import with_its_baseline
from baremo.app.runs.blind_passes import without_blind_passes
from baremo.app.runs.conclude import (
    conclude,
    judge_calibration,
    new_run_id,
    todays_rules,
    with_overrules_of,
)
from baremo.app.runs.identity import with_scoring
from baremo.config.project import Project
from baremo.domain.answers import Answer, ScoredAnswer
from baremo.domain.errors import ConfigError, InputError, Stopped
from baremo.domain.metrics import BUILT_IN, CUSTOM
from baremo.domain.progress import stage
from baremo.domain.runs import Run
from baremo.privacy.anonymizer import Anonymizer
from baremo.scoring.judges.open import open_judge
from baremo.scoring.scorer import Judge
from baremo.scoring.scorers import Scorers
from baremo.stages.score.applicability import metrics_by_case, refuse_unjudgeable
from baremo.stages.score.budget import Budget
from baremo.stages.score.runner import Attempt, evaluate
from baremo.store.store import Store


def rescore(project: Project, *, run: str) -> Run:
    """A new run, of an old one's answers and checks under today's judge, rubric and thresholds."""
    store = Store(project.store_folder)
    no_erasure_since = store.erasures.watch()
    old = store.runs.load(run)
    metrics = project.config.selected_metrics
    if not metrics:
        raise ConfigError("There is nothing to score on.", "Add a [rubric] or [metrics] table.")
    if not old.cases:
        raise InputError(f"Every case of run {old.run_id} has been erased.", "Name another run.")
    anonymizer = Anonymizer.of(project)
    judge = open_judge(project, anonymizer)
    run_id, started_at = new_run_id()
    answers = stage("score", lambda: _score_again(project, old, judge, anonymizer))
    answers = without_blind_passes(store, old, answers)
    fingerprints = with_scoring(old.fingerprints, judge, metrics)
    partial = old.rules.partial or store.runs.has_lost_cases(old)
    rules = todays_rules(project, anonymizer, judge_calibration(project, judge, answers), partial)
    again = replace(
        old,
        run_id=run_id,
        started_at=started_at,
        finished_at=datetime.now(UTC),
        rules=replace(rules, accepts_set_change=old.rules.accepts_set_change),
        fingerprints=fingerprints,
        answers=tuple(with_overrules_of(old, answers, fingerprints.rubric)),
        judge=judge.name,
        baremo_version=__version__,
        inputs=None,
        rescored_from=old.rescored_from or old.run_id,
        baseline=None,
    )
    decided = stage("decide", lambda: conclude(store, *with_its_baseline(store, old, again)))
    stage("store", lambda: store.runs.save(decided, recheck=no_erasure_since))
    return decided


def _score_again(
    project: Project, old: Run, judge: Judge, anonymizer: Anonymizer
) -> list[ScoredAnswer]:
    config = project.config
    with_context = {scored.case_id for scored in old.answers if _had_a_context(scored)}
    applying = metrics_by_case(old.cases, config.selected_metrics, lambda c: c.id in with_context)
    refuse_unjudgeable(judge, old.cases, applying)
    judge.load()
    anonymizer.load()
    cases = {case.id: case for case in old.cases}
    jobs = [
        Attempt(case, case, s.repeat, applying[case.id], replace(s, scores={}, overrules=()))
        for s in old.answers
        for case in [cases[s.case_id]]
    ]
    scorers = Scorers(anonymizer, judge)
    try:
        return evaluate(jobs, None, scorers, config.concurrency, Budget(config.budget), None)
    except Stopped as stop:
        raise Stopped(stop.cause, "Nothing was stored. Mend that, and rescore again.") from None


def _had_a_context(scored: ScoredAnswer) -> bool:
    retrieved = isinstance(scored.answer, Answer) and bool(scored.answer.context)
    return retrieved or any(BUILT_IN.get(name, CUSTOM).needs_context for name in scored.scores)
