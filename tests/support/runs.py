"""Runs made from scores alone, decided by the real verdict."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from baremo.domain.answers import Answer, Missing, Score, ScoredAnswer
from baremo.domain.cases import Case
from baremo.domain.fingerprints import fingerprint
from baremo.domain.metrics import RUBRIC, Metric
from baremo.domain.runs import Fingerprints, Rules, Run
from baremo.store.store import Store
from baremo.verdict.decide import decide

ON_RUBRIC = (Metric(RUBRIC, 1.6),)


def make_run(scores, day=0, *, cases=(), metrics=ON_RUBRIC, partial=False, tracked=None, **fields):
    """`scores` maps a case's id to its repeats.

    A repeat is a mark on the first metric, None for a missing one, {metric: mark}, or a whole
    ScoredAnswer. `cases` replaces the plain ones of the same id.
    """
    given = {case.id: case for case in cases}
    asked = tuple(given.get(name, Case(name, f"Pregunta {name}")) for name in scores)
    answers = tuple(
        _scored(name, repeat, marks, metrics)
        for name, repeats in scores.items()
        for repeat, marks in enumerate(repeats, 1)
    )
    rules = Rules(tuple(metrics), partial=partial)
    started = datetime(2026, 3, 2, 9, tzinfo=UTC) + timedelta(days=day)
    of_set = fingerprint([(case.id, case.fingerprint) for case in asked])
    run = Run(
        run_id=f"{started:%Y%m%d-%H%M%S}-{fingerprint(day)[:6]}",
        project="tienda",
        started_at=started,
        finished_at=started + timedelta(seconds=30),
        rules=rules,
        fingerprints=Fingerprints(
            **{"set": of_set, "rubric": "r", "judge": "j", **(tracked or {})}
        ),
        cases=asked,
        answers=answers,
        outcome=decide(asked, answers, rules),
        judge="local",
    )
    return replace(run, **fields)


def steady(count=20, repeats=5, mark=2):
    return {f"c{number:02}": [mark] * repeats for number in range(count)}


def stored(project, *runs):
    store = Store(project.store_folder)
    for run in runs:
        store.runs.save(run)
    return store


def _scored(case_id, repeat, marks, metrics):
    if isinstance(marks, ScoredAnswer):
        return replace(marks, case_id=case_id, repeat=repeat)
    if not isinstance(marks, dict):
        marks = {metrics[0].name: marks}
    scores = {
        name: Missing("the judge is down") if mark is None else Score(mark, f"Vale {mark}")
        for name, mark in marks.items()
    }
    said = f"Respuesta de {next(iter(marks.values()))}"
    return ScoredAnswer(case_id, repeat, Answer(said, seconds=0.5), scores=scores)
