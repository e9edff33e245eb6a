import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, TypeVar

from baremo.domain.answers import Answer, Missing, Score, ScoredAnswer
from baremo.domain.errors import BaremoError
from baremo.domain.metrics import RUBRIC, Metric
from baremo.domain.progress import Advance, progress
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.records import mask_scored, with_literals_marked
from baremo.runtime.blocking import run_sync
from baremo.scoring.checks import run_checks
from baremo.scoring.judges.judge import Judge
from baremo.stages.ask import ask
from baremo.stages.score.attempts import Attempt, lacking, stays_on_record
from baremo.stages.score.budget import Budget
from baremo.targets.emptiness import unless_empty
from baremo.targets.target import Target

Reply = TypeVar("Reply", Answer, Score)
# More workers than slots, so that no slot idles while answers wait to be masked.
_WORKERS_A_SLOT = {"rules": 2, "model": 4}
_SECONDS_UNSAVED = 0.4
_NOT_SCORED = Missing("The run ended before the judge scored it.")
_NO_ANSWER = Missing("There is no answer to score.")
_MAY_HAVE_ACTED = Missing("The run ended after it was sent; an irreversible action is sent once.")


class Sink(Protocol):
    def add(self, scored: ScoredAnswer) -> None: ...

    def sync(self) -> None: ...


@dataclass(frozen=True)
class Participants:
    """The target is None where every answer is saved, and the judge where only checks apply."""

    target: Target | None
    judge: Judge | None
    anonymizer: Anonymizer
    judge_is_free: bool = False


def evaluate(
    jobs: Sequence[Attempt], who: Participants, concurrency: int, budget: Budget, sink: Sink | None
) -> list[ScoredAnswer]:
    """Each job's masked answer and scores, in order.

    After a fault that stops the run, the calls in flight are finished and saved, and it is raised.
    """
    with progress("Scoring answers", len(jobs)) as advance:
        return run_sync(_Runner(who, concurrency, budget, sink).run(jobs, advance))


class _Runner:
    def __init__(
        self, who: Participants, concurrency: int, budget: Budget, sink: Sink | None
    ) -> None:
        self._who = who
        self._concurrency = concurrency
        self._slots = asyncio.Semaphore(concurrency)
        self._budget = budget
        self._sink = sink
        self._latest: dict[tuple[str, int], ScoredAnswer] = {}
        self._fault: BaremoError | None = None

    async def run(self, jobs: Sequence[Attempt], advance: Advance) -> list[ScoredAnswer]:
        queue = iter(jobs)
        count = min(
            len(jobs), _WORKERS_A_SLOT[self._who.anonymizer.config.names] * self._concurrency
        )
        workers = [asyncio.create_task(self._work(queue, advance)) for _ in range(count)]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)
            if self._who.target:
                await self._who.target.aclose()
            if self._who.judge:
                await self._who.judge.aclose()
        if self._fault:
            raise self._fault
        return [self._latest[job.case.id, job.repeat] for job in jobs]

    async def _work(self, queue: Iterator[Attempt], advance: Advance) -> None:
        while not self._fault and (job := next(queue, None)):
            try:
                await self._do(job)
                advance(1)
            except BaremoError as fault:
                self._fault = self._fault or fault

    async def _do(self, job: Attempt) -> None:
        if job.saved:
            scored = self._kept(job, job.saved)
        elif answer := await self._ask(job):
            scored = self._checked(job, answer)
        else:
            return
        if isinstance(scored.answer, Answer) and (metrics := lacking(job, scored)):
            await self._score_and_save(job, scored, scored.answer, metrics)
        else:
            await self._save(job, scored)

    async def _score_and_save(
        self, job: Attempt, scored: ScoredAnswer, answer: Answer, metrics: list[Metric]
    ) -> None:
        """Each save masks the answer, so what arrives close together is saved together."""
        scoring = asyncio.gather(*(self._score(job, scored, answer, metric) for metric in metrics))
        saved, done = None, False
        try:
            while not done:
                await asyncio.wait([scoring], timeout=_SECONDS_UNSAVED)
                done = scoring.done()
                if scored.scores != saved:
                    saved = dict(scored.scores)
                    await self._save(job, replace(scored, scores=saved))
        finally:
            if not done:
                scoring.cancel()
                await asyncio.gather(scoring, return_exceptions=True)
        scoring.result()

    async def _ask(self, job: Attempt) -> Answer | Missing | None:
        target = self._who.target
        assert target is not None

        async def send() -> Answer | Missing:
            if job.case.is_irreversible and self._sink:
                await self._save(job, self._checked(job, _MAY_HAVE_ACTED))
                await asyncio.to_thread(self._sink.sync)
            return await ask(target, job.case, lambda cut: self._checked(job, cut).failed_a_check)

        return await self._call(send, is_free=not target.requests_for(job.case))

    async def _score(
        self, job: Attempt, scored: ScoredAnswer, answer: Answer, metric: Metric
    ) -> None:
        judge = self._who.judge
        assert judge is not None
        score = await self._call(
            lambda: judge.score(job.case, answer, metric), self._who.judge_is_free
        )
        if score is not None:
            scored.scores[metric.name] = score

    async def _call(
        self, send: Callable[[], Awaitable[Reply | Missing]], is_free: bool
    ) -> Reply | Missing | None:
        """None once the run has been stopped."""
        async with self._slots:
            if self._fault:
                return None
            try:
                if not is_free:
                    self._budget.take_call()
                reply = await send()
            except BaremoError as fault:
                self._fault = self._fault or fault
                return None
        self._budget.spend(reply.usage)
        return reply

    def _kept(self, job: Attempt, saved: ScoredAnswer) -> ScoredAnswer:
        """A store of format 1 may hold an empty answer that passed its checks."""
        if isinstance(saved.answer, Answer) and not saved.failed_a_check:
            answer = unless_empty(saved.answer, job.case)
            if isinstance(answer, Missing):
                return self._checked(job, answer)
        return self._unjudged(job, saved)

    def _checked(self, job: Attempt, answer: Answer | Missing) -> ScoredAnswer:
        checks = run_checks(job.case, answer, self._who.anonymizer)
        kept = with_literals_marked(self._who.anonymizer, job.case, answer)
        return self._unjudged(job, ScoredAnswer(job.case.id, job.repeat, kept, checks))

    def _unjudged(self, job: Attempt, scored: ScoredAnswer) -> ScoredAnswer:
        """With a place for each metric's score. A failed check settles the rubric unasked."""
        absent = _NOT_SCORED if isinstance(scored.answer, Answer) else _NO_ANSWER
        scores = {metric.name: scored.scores.get(metric.name, absent) for metric in job.metrics}
        if RUBRIC in scores and scored.failed_a_check:
            failed = [f"{c.kind}: {c.explanation}" for c in scored.checks if c.passed is False]
            scores[RUBRIC] = Score(0, f"Failed check {'; '.join(failed)}")
        return replace(scored, scores=scores)

    async def _save(self, job: Attempt, scored: ScoredAnswer) -> None:
        case = job.case if job.saved else job.written
        masked = await mask_scored(self._who.anonymizer, case, scored)
        self._latest[job.case.id, job.repeat] = masked
        if self._sink and stays_on_record(job.case, scored):
            self._sink.add(masked)
