"""Has the judge score labelled answers, many at once."""

import asyncio
from collections.abc import Sequence

from baremo.config.settings import Config
from baremo.domain.answers import Missing, Score, ScoredAnswer
from baremo.domain.labels import Item
from baremo.domain.metrics import Metric
from baremo.domain.progress import progress
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.records import mask_scored
from baremo.runtime.blocking import run_sync
from baremo.scoring.scorer import Judge


def score_answers(
    judge: Judge,
    items: Sequence[tuple[Item, Metric]],
    config: Config,
    anonymizer: Anonymizer,
    title: str,
) -> list[Score | Missing]:
    """The scores in order, masked along with their answers. The judge is closed at the end."""
    slots = asyncio.Semaphore(config.concurrency)

    async def score(item: Item, metric: Metric) -> Score | Missing:
        async with slots:
            given = await judge.score(item.case, item.answer, metric)
        advance(1)
        scored = ScoredAnswer(item.case.id, 1, item.answer, scores={metric.name: given})
        return (await mask_scored(anonymizer, item.case, scored)).scores[metric.name]

    async def score_all() -> list[Score | Missing]:
        try:
            async with asyncio.TaskGroup() as group:
                tasks = [group.create_task(score(*each)) for each in items]
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        finally:
            await judge.aclose()
        return [task.result() for task in tasks]

    judge.load()
    with progress(title, len(items)) as advance:
        return run_sync(score_all())
