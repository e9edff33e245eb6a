"""What became of one case between two runs."""

from baremo.domain.answers import Answer
from baremo.domain.comparisons import CaseComparison, CaseSide, Move
from baremo.domain.metrics import top_score
from baremo.verdict.case_records import CaseRecord

# Of the scale. A judge's scores from 0 to 1 differ by less all the time.
_NOTICEABLE = 0.1
_FLAKY_SWING = 0.5


def compare_case(before: CaseRecord, after: CaseRecord, metric: str) -> CaseComparison:
    old, new = before.mean(metric), after.mean(metric)
    difference = None if old is None or new is None else round(new - old, 12) + 0.0
    move = _move(before, after, (difference or 0) / top_score(metric))
    rose = move in (Move.FIXED, Move.BETTER)
    return CaseComparison(
        id=after.case.id,
        question=after.case.question,
        move=move,
        critical=after.case.critical is not None,
        difference=difference,
        before=_side(before, metric, worst=rose),
        after=_side(after, metric, worst=not rose),
    )


def _move(before: CaseRecord, after: CaseRecord, shift: float) -> Move:
    old, new = before.result, after.result
    if new.critical_failed and not old.critical_failed:
        return Move.BROKE
    if old.passed is None or new.passed is None:
        return Move.UNKNOWN
    if old.flaky and new.flaky and abs(shift) < _FLAKY_SWING:
        return Move.FLAKY
    if old.passed != new.passed:
        return Move.FIXED if new.passed else Move.BROKE
    if new.flaky:
        return Move.FLAKY
    if abs(shift) < _NOTICEABLE - 1e-9:
        return Move.SAME
    return Move.BETTER if shift > 0 else Move.WORSE


def _side(record: CaseRecord, metric: str, *, worst: bool) -> CaseSide:
    shown = record.worst if worst else record.best
    text = shown.answer.text if isinstance(shown.answer, Answer) else None
    return CaseSide(
        record.mean(metric),
        record.result.passed,
        text,
        record.explanation(shown),
        record.conversation(shown),
    )
