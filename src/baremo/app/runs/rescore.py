"""Judging a stored run's answers again, step by step: load, score, decide, save."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property

from baremo import __version__
from baremo.app.runs.baselines import for_rescoring
from baremo.app.runs.identity import new_run_id, with_scoring
from baremo.app.runs.summary import Answered, Planned
from baremo.app.workspace import Workspace
from baremo.domain.answers import Answer, Missing, Score, ScoredAnswer
from baremo.domain.errors import ConfigError, InputError, Stopped
from baremo.domain.metrics import BUILT_IN, CUSTOM
from baremo.domain.progress import notice
from baremo.domain.runs import Run
from baremo.domain.verdicts import UNDECIDED
from baremo.privacy.placeholders import PLACEHOLDER
from baremo.scoring.judges.open import open_judge
from baremo.scoring.own.functions import load_own_code
from baremo.scoring.own.scorer import to_score_again
from baremo.scoring.scorers import Scorers
from baremo.stages.decide import current_rules, decide, judge_calibration, with_overrules_of
from baremo.stages.score.applicability import (
    metrics_by_case,
    refuse_unjudgeable,
    refuse_unstored_sources,
)
from baremo.stages.score.attempts import Attempt
from baremo.stages.score.budget import Budget
from baremo.stages.score.runner import Job
from baremo.stages.score.schedule import evaluate
from baremo.verdict.scores import effective_score

# This version could mask two different values as one placeholder, which hides a wrong answer.
_AMBIGUOUS_MASKING = "0.1.0"
_HIDDEN_FAILURE = Missing("It failed before, and its masked text may hide why. Make a new run.")


class Rescoring:
    """Call the public methods in order. As in `Evaluation`, they return only ids and counts."""

    result: Run

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._project = workspace.project
        self._store = workspace.store
        self._refuse_after_erasure = workspace.store.erasures.watch()

    def load(self, name: str) -> Planned:
        self._old = old = self._store.runs.load(name)
        project, anonymizer = self._project, self._workspace.anonymizer
        if not (project.config.selected_metrics or project.config.checks):
            raise ConfigError("There is nothing to score on.", "Add a [rubric] or [metrics] table.")
        if not old.cases:
            raise InputError(
                f"Every case of run {old.run_id} has been erased.", "Name another run."
            )
        self._judge = open_judge(project, anonymizer) if project.config.judged_metrics else None
        self._code = load_own_code(project)
        self._fingerprints = with_scoring(old.fingerprints, self._judge, self._code, anonymizer)
        self._is_partial = old.rules.partial or self._store.runs.has_lost_cases(old)
        return Planned(len(old.cases), len(old.answers), self._is_partial)

    def score(self) -> Answered:
        config, anonymizer = self._project.config, self._workspace.anonymizer
        self._run_id, self._started_at = new_run_id()
        attempts = self._attempts()
        if self._judge:
            self._judge.load()
            if config.budget.cost and not (self._judge.is_free or config.judge.prices):
                notice("[budget] cost leaves out [judge], for lack of `prices`.")
        anonymizer.load()
        job = Job(attempts, Scorers.of(anonymizer, self._judge, self._code))
        try:
            (answers,) = evaluate([job], config.concurrency, Budget(config.budget, config.currency))
        except Stopped as stop:
            raise Stopped(stop.cause, "Nothing was stored. Mend that, and rescore again.") from None
        self._answers = _keep_hidden_failures(self._original, answers)
        return Answered.of(self._run_id, self._answers)

    def decide(self) -> None:
        old, project, judge = self._old, self._project, self._judge
        fingerprints = self._fingerprints
        rules = current_rules(
            project,
            self._workspace.anonymizer,
            judge_calibration(project, judge, self._answers),
            partial=self._is_partial,
            accepts_set_change=old.rules.accepts_set_change,
        )
        run = replace(
            old,
            run_id=self._run_id,
            started_at=self._started_at,
            finished_at=datetime.now(UTC),
            rules=replace(rules, ended_early=old.rules.ended_early),
            fingerprints=fingerprints,
            answers=tuple(with_overrules_of(old, self._answers, fingerprints.rubric)),
            outcome=UNDECIDED,
            judge=judge.name if judge else "",
            baremo_version=__version__,
            inputs=None,
            rescored_from=old.rescored_from or old.run_id,
            baseline=None,
            currency=project.config.currency,
        )
        self.result = decide(self._store, *for_rescoring(self._store, [old, self._original], run))

    def save(self) -> None:
        self._store.runs.save(self.result, recheck=self._refuse_after_erasure)

    def _attempts(self) -> list[Attempt]:
        old, metrics = self._old, self._project.config.selected_metrics
        with_context = {scored.case_id for scored in old.answers if _had_a_context(scored)}
        applying = metrics_by_case(old.cases, metrics, lambda case: case.id in with_context)
        refuse_unstored_sources(old.answers, metrics)
        if self._judge:
            refuse_unjudgeable(self._judge, old.cases, applying)
        cases = {case.id: case for case in old.cases}
        code_changed = old.fingerprints.code != self._fingerprints.code
        unscored = (
            to_score_again(self._code, replace(scored, overrules=()), code_changed=code_changed)
            for scored in old.answers
        )
        return [
            Attempt(cases[s.case_id], cases[s.case_id], s.repeat, applying[s.case_id], s)
            for s in unscored
        ]

    @cached_property
    def _original(self) -> Run:
        """The run that asked for these answers, if the history has it, or else the old run."""
        origin = self._old.rescored_from
        is_stored = origin in self._store.runs.ids()
        return self._store.runs.load(origin) if origin and is_stored else self._old


def _had_a_context(scored: ScoredAnswer) -> bool:
    retrieved = isinstance(scored.answer, Answer) and bool(scored.answer.context)
    return retrieved or any(BUILT_IN.get(name, CUSTOM).needs_context for name in scored.scores)


def _keep_hidden_failures(original: Run, answers: Sequence[ScoredAnswer]) -> list[ScoredAnswer]:
    """A failed answer that shares an ambiguous placeholder with its case may not score higher."""
    if original.baremo_version != _AMBIGUOUS_MASKING:
        return list(answers)
    in_case = {
        case.id: _placeholders(*case.expected, case.criteria or "", *case.context)
        for case in original.cases
    }
    ambiguous = {
        (scored.case_id, scored.repeat): scored
        for scored in original.answers
        if isinstance(scored.answer, Answer)
        and _placeholders(scored.answer.text) & in_case[scored.case_id]
    }
    return [
        _without_gains(original, ambiguous[key], now)
        if (key := (now.case_id, now.repeat)) in ambiguous
        else now
        for now in answers
    ]


def _without_gains(original: Run, then: ScoredAnswer, now: ScoredAnswer) -> ScoredAnswer:
    scores = dict(now.scores)
    for metric in original.rules.metrics:
        was, score = effective_score(then, metric.name), scores.get(metric.name)
        failed = was is not None and was < metric.threshold
        if failed and isinstance(score, Score) and score.value > (was or 0):
            scores[metric.name] = replace(_HIDDEN_FAILURE, usage=score.usage)
    return replace(now, scores=scores)


def _placeholders(*texts: str) -> set[str]:
    return {found[0] for text in texts for found in PLACEHOLDER.finditer(text)}
