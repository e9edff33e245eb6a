"""What a calibration found on one metric, with all that a user needs to mend the judge."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from baremo.config.judge import CalibrationConfig
from baremo.domain.answers import Missing, Score
from baremo.domain.text import counted
from baremo.stages.calibrate.evidence import Evidence, LabellerAgreement
from baremo.stages.calibrate.rule import (
    ConfusionMatrix,
    Result,
    Scores,
    assess,
    counted_scores,
    score_as_label,
)
from baremo.statistics.agreement import agreed, kappa_interval
from baremo.statistics.intervals import clopper_pearson, wilson

# The judge's score for each label of the evidence, in order.
Judged = list[Score | Missing]

# The upper end of a two-sided 90% interval is a one-sided 95% bound.
_ONE_SIDED = 0.90


@dataclass(frozen=True, slots=True)
class Disagreement:
    case_id: str | None
    input: str
    answer: str
    label: int
    labeller: str | None
    score: float
    explanation: str


@dataclass(frozen=True, slots=True)
class Findings:
    """`confusion` has the labels by row and the judge's marks by column, the worst first.

    `leniency` is how far the judge's mark is above the label, on average.
    """

    metric: str
    result: Result
    shortfalls: tuple[str, ...]
    provisional: bool
    model_labelled: bool
    labels: int
    missing: int
    confusion: list[list[int]]
    agreement: float
    agreement_interval: tuple[float, float]
    kappa: float | None
    kappa_interval: tuple[float, float] | None
    failures: int
    forgiven: int
    forgiven_at_most: float
    leniency: float | None
    labellers: tuple[LabellerAgreement, ...]
    disagreements: tuple[Disagreement, ...]
    served_models: tuple[str, ...]
    notes: tuple[str, ...]


def scores_of(evidence: Evidence, judged: Judged) -> Scores:
    return counted_scores(
        (label.value, score.value if isinstance(score, Score) else None)
        for label, score in zip(evidence.labels, judged, strict=True)
    )


def findings(
    evidence: Evidence, judged: Judged, config: CalibrationConfig, mask: Callable[[str], str]
) -> Findings:
    tally = ConfusionMatrix.of(scores_of(evidence, judged), evidence.metric)
    result, shortfalls = assess(tally, config)
    same, kappa = agreed(tally.table), tally.kappa
    return Findings(
        metric=evidence.metric.name,
        result=result,
        shortfalls=tuple(shortfalls),
        provisional=tally.provisional,
        model_labelled=any(label.by_model for label in evidence.labels),
        labels=tally.labels,
        missing=sum(tally.missing),
        confusion=tally.table,
        agreement=same / (tally.labels or 1),
        agreement_interval=wilson(same, tally.labels),
        kappa=None if kappa is None else float(kappa),
        kappa_interval=None if any(tally.missing) else kappa_interval(tally.table),
        failures=tally.failures,
        forgiven=tally.forgiven,
        forgiven_at_most=clopper_pearson(tally.forgiven, tally.failures, _ONE_SIDED)[1],
        leniency=_leniency(tally.table),
        labellers=evidence.labellers,
        disagreements=_disagreements(evidence, judged, mask),
        served_models=tuple(sorted({s.model for s in judged if isinstance(s, Score) and s.model})),
        notes=(*evidence.notes, *_missing_notes(judged)),
    )


def _leniency(table: list[list[int]]) -> float | None:
    cells = [(mark - label, n) for label, row in enumerate(table) for mark, n in enumerate(row)]
    scored = sum(count for _, count in cells)
    return sum(above * count for above, count in cells) / scored if scored else None


def _disagreements(
    evidence: Evidence, judged: Judged, mask: Callable[[str], str]
) -> tuple[Disagreement, ...]:
    """Forgiven failures first: they are what lets a bad release through."""
    found = [
        Disagreement(
            case_id=label.item.case.id or None,
            input=label.item.case.question,
            answer=label.item.answer.text,
            label=label.value,
            labeller=label.labeller or None,
            score=score.value,
            explanation=mask(score.explanation),
        )
        for label, score in zip(evidence.labels, judged, strict=True)
        if isinstance(score, Score) and score_as_label(score.value, evidence.metric) != label.value
    ]
    return tuple(sorted(found, key=lambda each: (each.label, -each.score)))


def _missing_notes(judged: Judged) -> list[str]:
    causes = Counter(score.cause for score in judged if isinstance(score, Missing))
    return [
        f"No score for {counted(count, 'label')}, which counts against the judge: {cause}."
        for cause, count in causes.most_common()
    ]
