"""Runs many attempts at once: the urgent cases first, and those of several runs in turns."""

import asyncio
from collections.abc import Callable, Collection, Iterator, Sequence

from baremo.domain.answers import ScoredAnswer
from baremo.domain.errors import BaremoError
from baremo.domain.progress import Advance, progress
from baremo.runtime.blocking import run_sync
from baremo.stages.score.attempts import Attempt
from baremo.stages.score.budget import Budget
from baremo.stages.score.calls import Calls
from baremo.stages.score.runner import Job, Runner

# An attempt holds no slot while it is masked, or waits for the score of an answer like its own.
_ATTEMPTS_PER_SLOT = 16

IsEnough = Callable[[ScoredAnswer], bool]


def evaluate(
    jobs: Sequence[Job],
    concurrency: int,
    budget: Budget,
    failed_before: Collection[str] = (),
    is_enough: IsEnough | None = None,
) -> list[list[ScoredAnswer]]:
    """Each job's masked answers and scores, in the order of its attempts.

    After a fault that stops the run, the calls in flight are finished and saved, and it is raised.
    They are finished too once `is_enough` says so of an answer, and the rest is left missing.
    """
    calls = Calls(concurrency, budget)
    runners = [Runner(job, calls) for job in jobs]
    queue = [(runners[at], attempt) for at, attempt in _in_order(jobs, failed_before)]

    async def work(waiting: Iterator[tuple[Runner, Attempt]], advance: Advance) -> None:
        while not calls.has_ended and (taken := next(waiting, None)):
            runner, attempt = taken
            try:
                await runner.run(attempt)
            except BaremoError as fault:
                calls.stop(fault)
            advance(1)
            if is_enough and not calls.has_ended and is_enough(runner.result(attempt)):
                calls.stop()

    async def run(advance: Advance) -> None:
        waiting, at_once = iter(queue), min(len(queue), _ATTEMPTS_PER_SLOT * concurrency)
        workers = [asyncio.create_task(work(waiting, advance)) for _ in range(at_once)]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)
            for runner in runners:
                await runner.aclose()

    with progress("Scoring answers", len(queue)) as advance:
        run_sync(run(advance))
    if calls.fault:
        raise calls.fault
    return [list(map(each.result, job.attempts)) for each, job in zip(runners, jobs, strict=True)]


def _in_order(jobs: Sequence[Job], failed_before: Collection[str]) -> Iterator[tuple[int, Attempt]]:
    """The jobs have the same attempts, and take turns at each. Who goes first rotates."""

    def urgency(attempts: tuple[Attempt, ...]) -> tuple[bool, bool]:
        case = attempts[0].written
        return case.critical is None, case.id not in failed_before

    side_by_side = sorted(zip(*(job.attempts for job in jobs), strict=True), key=urgency)
    for first, attempts in enumerate(side_by_side):
        for turn in range(len(jobs)):
            at = (first + turn) % len(jobs)
            yield at, attempts[at]
