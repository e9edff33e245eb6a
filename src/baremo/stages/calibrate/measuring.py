"""The judge scores every label's answer, and the result becomes findings and a record."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from baremo.config.settings import Config
from baremo.domain.answers import Missing, Score
from baremo.domain.labels import CalibrationRecord
from baremo.domain.progress import Advance, progress
from baremo.runtime.blocking import run_sync
from baremo.scoring.scorer import Judge
from baremo.stages.calibrate.evidence import Evidence
from baremo.stages.calibrate.findings import Findings, Judged, findings, scores_of
from baremo.stages.calibrate.rule import Result


@dataclass(frozen=True, slots=True)
class Measured:
    findings: Findings
    record: CalibrationRecord

    @property
    def has_scores(self) -> bool:
        """With none, nothing was learnt of the judge."""
        return self.findings.missing < self.findings.labels

    @property
    def is_decided(self) -> bool:
        return self.findings.result in (Result.PASSED, Result.FAILED)


def measure(
    judge: Judge, gathered: Sequence[Evidence], config: Config, mask: Callable[[str], str]
) -> list[Measured]:
    """The judge never sees a label, and is closed after."""
    judge.load()
    with progress("Calibrating", sum(len(each.labels) for each in gathered)) as advance:
        results = run_sync(_judge_all(judge, gathered, config.concurrency, advance))
    measured = []
    for evidence, judged in zip(gathered, results, strict=True):
        found = findings(evidence, judged, config.calibration, mask)
        measured.append(Measured(found, _record(judge, evidence, judged, found)))
    return measured


def _record(judge: Judge, evidence: Evidence, judged: Judged, found: Findings) -> CalibrationRecord:
    return CalibrationRecord(
        metric=evidence.metric.name,
        passed=found.result is Result.PASSED,
        withdrawn=False,
        calibrated_at=datetime.now(UTC).replace(microsecond=0),
        judge=judge.name,
        fingerprint=judge.fingerprint(evidence.metric),
        served_models=found.served_models,
        model_labelled=found.model_labelled,
        scores=scores_of(evidence, judged),
    )


async def _judge_all(
    judge: Judge, evidence: Sequence[Evidence], concurrency: int, advance: Advance
) -> list[Judged]:
    slots = asyncio.Semaphore(concurrency)

    async def score(each: Evidence, number: int) -> Score | Missing:
        item = each.labels[number].item
        async with slots:
            result = await judge.score(item.case, item.answer, each.metric)
        advance(1)
        return result

    try:
        async with asyncio.TaskGroup() as group:
            tasks = [
                [group.create_task(score(each, number)) for number in range(len(each.labels))]
                for each in evidence
            ]
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    finally:
        await judge.aclose()
    return [[task.result() for task in of_metric] for of_metric in tasks]
