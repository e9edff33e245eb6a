"""What a run's steps report: ids, counts and figures, and no text of a case or an answer."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from baremo.domain.answers import Answer, Missing, Score, ScoredAnswer
from baremo.domain.experiments import ExperimentResult
from baremo.domain.runs import Run, run_command
from baremo.domain.verdicts import CaseResult, Reason, ReasonKind
from baremo.reports import experiment
from baremo.reports.figures import figures
from baremo.reports.words import Words

_FIGURE_NAMES = {
    "mean": "Mean on the rubric",
    "overall": "Overall on G-Eval",
    "pass_rate": "Pass rate",
}
_END_OF_CLAUSE = re.compile(r"""[:;,.]\s|\s[("]|\.$""")
_VARIANT = re.compile(r"Variant \S+: ")
_HTTP_STATUS = re.compile(r"\bHTTP \d{3}\b")


@dataclass(frozen=True)
class Planned:
    cases: int
    answers: int
    partial: bool


@dataclass(frozen=True)
class RelatedRuns:
    """The ids of the baseline, and of an earlier run whose verdict still stands."""

    baseline: str | None = None
    reusable_run: str | None = None


@dataclass(frozen=True)
class Answered:
    """How many answers and scores arrived. Both are 0 if the run was `stopped`."""

    run_id: str
    answers: int
    scores: int
    stopped: bool = False

    @classmethod
    def of(cls, run_id: str, answers: Sequence[ScoredAnswer], stopped: bool = False) -> Self:
        return cls(
            run_id,
            sum(isinstance(scored.answer, Answer) for scored in answers),
            sum(isinstance(s, Score) for scored in answers for s in scored.scores.values()),
            stopped,
        )


@dataclass(frozen=True)
class CaseRow:
    """`means` has one value for each metric of the run."""

    id: str
    source: str
    critical: str | None
    means: tuple[float | None, ...]
    failed_checks: tuple[str, ...]


@dataclass(frozen=True)
class MissingGroup:
    """The cases that lack an answer, a score or a check's result, as `what` says, for one cause."""

    what: str
    cause: str
    case_ids: list[str]


@dataclass(frozen=True)
class RunSummary:
    """`figures` are (name, value, threshold). `low` cases are under the rubric's threshold."""

    run_id: str
    label: str
    reasons: tuple[str, ...]
    partial: bool
    cases: int
    metrics: tuple[str, ...]
    figures: list[tuple[str, float, float | None]]
    failing: list[CaseRow]
    low: list[CaseRow]
    missing: list[MissingGroup]
    variant: str | None

    @classmethod
    def of(cls, run: Run) -> Self:
        outcome = run.outcome
        return cls(
            run_id=run.run_id,
            label=outcome.label,
            reasons=tuple(
                _reason_text(r, run) for r in outcome.reasons if r.kind is not ReasonKind.PARTIAL
            ),
            partial=run.rules.partial,
            cases=len(run.cases),
            metrics=tuple(metric.name for metric in run.rules.metrics),
            figures=_figures(run) if outcome.verdict else [],
            failing=_case_rows(run, (result for result in outcome.cases if result.failed)),
            low=_case_rows(run, run.low_cases),
            missing=_missing(run),
            variant=run.variant,
        )


@dataclass(frozen=True)
class ExperimentSummary:
    """The table and the recommendation, which name variants and hold figures."""

    state: str
    recommendation: str
    columns: list[str]
    rows: list[list[str]]

    @classmethod
    def of(cls, result: ExperimentResult) -> Self:
        if result.was_stopped:
            cause = without_quotes(result.runs[0].outcome.reasons[0].facts["cause"])
            advice = "`baremo experiment --resume` goes on from there."
            return cls("Stopped", f"The experiment was stopped: {cause}. {advice}", [], [])
        say = Words("en")
        return cls(
            "Compared" if result.was_compared else "Inconclusive",
            experiment.recommendation(result, say),
            experiment.columns(result, say),
            experiment.rows(result, say),
        )


def _reason_text(reason: Reason, run: Run) -> str:
    if reason.kind is not ReasonKind.STOPPED:
        return reason.text
    cause = without_quotes(reason.facts["cause"])
    return (
        f"The run was stopped: {cause}. `{run_command(run.variant)} --resume` goes on from there."
    )


def _figures(run: Run) -> list[tuple[str, float, float | None]]:
    outcome = run.outcome
    rows = [
        *((_FIGURE_NAMES[each.name], each.value, each.threshold) for each in figures(run)),
        ("Critical cases failed", sum(case.critical_failed for case in outcome.cases), 0),
        ("Missing scores", outcome.missing, None),
    ]
    return [(name, value, threshold) for name, value, threshold in rows if value is not None]


def _case_rows(run: Run, results: Iterable[CaseResult]) -> list[CaseRow]:
    """Failed critical cases come first."""
    cases = {case.id: case for case in run.cases}
    failed_checks = defaultdict[str, set[str]](set)
    for scored in run.answers:
        failed_checks[scored.case_id] |= {str(c.kind) for c in scored.checks if c.passed is False}
    return [
        CaseRow(
            result.id,
            cases[result.id].source,
            cases[result.id].critical,
            tuple(result.metrics.get(metric.name, result.mean) for metric in run.rules.metrics),
            tuple(sorted(failed_checks[result.id])),
        )
        for result in sorted(results, key=lambda result: not result.critical_failed)
    ]


def _missing(run: Run) -> list[MissingGroup]:
    """The commonest cause comes first."""
    ids = defaultdict[tuple[str, str], set[str]](set)
    for scored in run.answers:
        if isinstance(scored.answer, Missing):
            ids["answer", without_quotes(scored.answer.cause)].add(scored.case_id)
            continue
        for check in scored.unrun_checks:
            ids["check result", without_quotes(check.explanation)].add(scored.case_id)
        for score in scored.scores.values():
            if isinstance(score, Missing):
                ids["score", without_quotes(score.cause)].add(scored.case_id)
    groups = (MissingGroup(what, cause, sorted(some)) for (what, cause), some in ids.items())
    return sorted(groups, key=lambda group: -len(group.case_ids))


def without_quotes(cause: str) -> str:
    """A cause's first clause and HTTP status. The rest may quote a server that echoes a case."""
    variant = found[0] if (found := _VARIANT.match(cause)) else ""
    clause = variant + _END_OF_CLAUSE.split(cause.removeprefix(variant), maxsplit=1)[0]
    status = _HTTP_STATUS.search(cause)
    return f"{clause} ({status[0]})" if status and status[0] not in clause else clause
