"""Where a failing case went wrong: in what was retrieved, or in what was done with it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from baremo.domain.answers import Answer, ScoredAnswer
from baremo.domain.cases import CheckKind
from baremo.domain.metrics import RETRIEVAL, RETRIEVAL_PRECISION, RUBRIC
from baremo.domain.runs import Run
from baremo.domain.source_ids import look_alike
from baremo.verdict.case_records import CaseRecord, case_records
from baremo.verdict.scores import effective_score


class Fault(StrEnum):
    """sql/queries/retrieval_failures.sql tells these apart in the same way."""

    NEVER_RETRIEVED = "never_retrieved"
    MISUSED = "misused"
    LOW_PRECISION = "low_precision"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Finding:
    """What one failing answer retrieved. `look_alikes` maps a missed id to a retrieved one."""

    fault: Fault
    repeat: int
    expected: tuple[str, ...]
    retrieved: tuple[str, ...] | None
    missed: tuple[str, ...]
    look_alikes: dict[str, str]


def of_run(run: Run) -> dict[str, Finding]:
    """The finding of each case that has one, by the case's id."""
    if not any(case.expected_sources for case in run.cases):
        return {}
    records = case_records(run).items()
    return {case_id: found for case_id, record in records if (found := case_finding(record))}


def case_finding(record: CaseRecord) -> Finding | None:
    """The commonest finding among the answers of a case that failed or is low on the rubric."""
    if not record.case.expected_sources or record.meets_every_threshold is not False:
        return None
    found = findings(record)
    counts = count_faults(found)
    commonest = max(counts, key=counts.__getitem__, default=None)
    return next((finding for finding in found if finding.fault is commonest), None)


def findings(record: CaseRecord) -> list[Finding]:
    return [found for scored in record.answers if (found := answer_finding(record, scored))]


def count_faults(found: Iterable[Finding]) -> dict[Fault, int]:
    """How many there are of each fault that occurs, in the order of `Fault`."""
    counts = Counter(finding.fault for finding in found)
    return {fault: counts[fault] for fault in Fault if counts[fault]}


def answer_finding(record: CaseRecord, scored: ScoredAnswer) -> Finding | None:
    """None for an answer that passed, is missing, or was only slow."""
    expected, answer = record.case.expected_sources, scored.answer
    if not expected or not isinstance(answer, Answer) or not (failed := _failed(record, scored)):
        return None
    retrieved = answer.sources
    if retrieved is None:
        return Finding(Fault.UNKNOWN, scored.repeat, expected, None, (), {})
    if missed := tuple(source for source in expected if source not in retrieved):
        fault = Fault.NEVER_RETRIEVED
    elif failed - RETRIEVAL.keys():
        fault = Fault.MISUSED
    elif RETRIEVAL_PRECISION in failed:
        fault = Fault.LOW_PRECISION
    else:
        return None  # a person overruled its recall
    others = [source for source in retrieved if source not in expected]
    alike = {source: other for source in missed if (other := look_alike(source, others))}
    return Finding(fault, scored.repeat, expected, retrieved, missed, alike)


def _failed(record: CaseRecord, scored: ScoredAnswer) -> set[str]:
    """The checks and metrics that it failed. The time that it took says nothing of its sources."""
    failed = {str(check.kind) for check in scored.checks if check.passed is False}
    for metric in record.metrics:
        score = effective_score(scored, metric.name)
        follows_a_check = metric.name == RUBRIC and scored.failed_a_check
        if score is not None and score < metric.threshold and not follows_a_check:
            failed.add(metric.name)
    return failed - {CheckKind.MAX_SECONDS}
