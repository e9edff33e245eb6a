import asyncio
from collections.abc import Sequence

from baremo.calibration.evidence import Evidence
from baremo.domain.answers import Missing, Score
from baremo.domain.progress import Advance, progress
from baremo.judges.judge import Judge

Judged = list[Score | Missing]


def judge_labels(judge: Judge, evidence: Sequence[Evidence], concurrency: int) -> list[Judged]:
    """One score for each label, in order. The judge never sees the label, and is closed after."""
    with progress("Calibrating", sum(len(each.labels) for each in evidence)) as advance:
        return asyncio.run(_judge_all(judge, evidence, concurrency, advance))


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
