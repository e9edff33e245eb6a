"""Asks the target, runs the checks and scores the metrics, for many attempts at once."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, TypeVar

from baremo.domain.answers import Answer, CheckResult, Lost, Missing, Score, ScoredAnswer
from baremo.domain.cases import Case
from baremo.domain.errors import BaremoError
from baremo.domain.metrics import RUBRIC, Metric
from baremo.domain.progress import Advance, progress
from baremo.privacy.records import mask_scored, with_literals_marked
from baremo.runtime.blocking import run_sync
from baremo.scoring.scorers import Scorers
from baremo.stages.ask import User, ask
from baremo.stages.score.budget import Budget
from baremo.stages.simulate.ending import unfinished
from baremo.stages.simulate.simulator import Simulator
from baremo.stages.simulate.user import LiveUser
from baremo.targets.replies.emptiness import unless_empty
from baremo.targets.target import Target

T = TypeVar("T", Answer, Score)
# More workers than slots, so that no slot idles while answers wait to be masked.
_WORKERS_PER_SLOT = {"rules": 2, "model": 4}
_SECONDS_BETWEEN_SAVES = 0.4
_NOT_SCORED = Missing("The run ended before the judge scored it.")
_NO_ANSWER = Missing("There is no answer to score.")
_MAY_HAVE_ACTED = Missing("The run ended after it was sent; an irreversible action is sent once.")


@dataclass(frozen=True, slots=True)
class Attempt:
    """One case in one repeat: `written` as in its file, and `case` as target and judge get it.

    A `saved` answer is masked, so then `case` is masked too, and the two stay comparable.
    """

    written: Case
    case: Case
    repeat: int
    metrics: tuple[Metric, ...]
    saved: ScoredAnswer | None = None


class Sink(Protocol):
    """Where answers are saved as they arrive, so that a run can be resumed."""

    def add(self, scored: ScoredAnswer) -> None: ...

    def sync(self) -> None: ...


def evaluate(
    attempts: Sequence[Attempt],
    target: Target | None,
    scorers: Scorers,
    concurrency: int,
    budget: Budget,
    sink: Sink | None,
    simulator: Simulator | None = None,
) -> list[ScoredAnswer]:
    """Each attempt's masked answer and scores, in order. Saved answers need no target.

    After a fault that stops the run, the calls in flight are finished and saved, and it is raised.
    """
    with progress("Scoring answers", len(attempts)) as advance:
        runner = _Runner(target, scorers, concurrency, budget, sink, simulator)
        return run_sync(runner.run(attempts, advance))


def stays_on_record(case: Case, scored: ScoredAnswer) -> bool:
    """Whether a resumed run keeps this, rather than asking the target again.

    A crash or a timeout is a result, and asking until it passes would be a false Go.
    """
    return not isinstance(scored.answer, Lost) or scored.failed_a_check or case.is_irreversible


class _Runner:
    def __init__(
        self,
        target: Target | None,
        scorers: Scorers,
        concurrency: int,
        budget: Budget,
        sink: Sink | None,
        simulator: Simulator | None,
    ) -> None:
        self._target = target
        self._simulator = simulator
        self._scorers = scorers
        self._anonymizer = scorers.anonymizer
        self._most_workers = _WORKERS_PER_SLOT[self._anonymizer.config.names] * concurrency
        self._slots = asyncio.Semaphore(concurrency)
        self._budget = budget
        self._sink = sink
        self._latest: dict[tuple[str, int], ScoredAnswer] = {}
        self._fault: BaremoError | None = None

    async def run(self, attempts: Sequence[Attempt], advance: Advance) -> list[ScoredAnswer]:
        queue, count = iter(attempts), min(len(attempts), self._most_workers)
        workers = [asyncio.create_task(self._work(queue, advance)) for _ in range(count)]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)
            if self._target:
                await self._target.aclose()
            if self._simulator:
                await self._simulator.aclose()
            await self._scorers.aclose()
        if self._fault:
            raise self._fault
        return [self._latest[attempt.case.id, attempt.repeat] for attempt in attempts]

    async def _work(self, queue: Iterator[Attempt], advance: Advance) -> None:
        while not self._fault and (attempt := next(queue, None)):
            try:
                if scored := await self._checked_answer(attempt):
                    await self._score_and_save(attempt, scored)
                advance(1)
            except BaremoError as fault:
                self._fault = self._fault or fault

    async def _checked_answer(self, attempt: Attempt) -> ScoredAnswer | None:
        """The saved answer or a new one, with its checks. None once the run has been stopped."""
        saved = attempt.saved
        if saved is None and attempt.case.simulated_user:
            return await self._checked_conversation(attempt)
        if saved is None:
            answer = await self._ask(attempt)
            return None if answer is None else await self._check(attempt, answer)
        # A store of format 1 may hold an empty answer that passed its checks.
        if isinstance(saved.answer, Answer) and not saved.failed_a_check:
            answer = unless_empty(saved.answer, attempt.case)
            if isinstance(answer, Missing):
                return await self._check(attempt, answer)
        saved = await self._scorers.for_stored.complete_checks(attempt.case, saved)
        return _awaiting_scores(attempt, saved)

    async def _checked_conversation(self, attempt: Attempt) -> ScoredAnswer | None:
        assert self._target is not None
        case = attempt.case
        user = LiveUser(attempt.written, case, self._target.replays, self._simulator, self._budget)
        answer = await self._ask(attempt, user)
        self._fault = self._fault or user.stop
        if answer is None:
            return None
        answer = replace(answer, usage=answer.usage + user.usage)
        if isinstance(answer, Missing) or user.unfinished is None:
            return await self._check(attempt, answer)
        cut_short = await unfinished(self._scorers, case, answer, user.unfinished)
        return self._checked(attempt, *cut_short)

    async def _ask(self, attempt: Attempt, user: User | None = None) -> Answer | Missing | None:
        target, case = self._target, attempt.case
        assert target is not None

        def fails_a_check(broken: Missing) -> bool:
            return any(c.passed is False for c in self._scorers.check_unanswered(case, broken))

        async def send() -> Answer | Missing:
            if case.is_irreversible and self._sink:
                await self._save(attempt, await self._check(attempt, _MAY_HAVE_ACTED))
                await asyncio.to_thread(self._sink.sync)
            return await ask(target, case, fails_a_check, user)

        return await self._call(send, is_free=not target.requests_for(case))

    async def _check(self, attempt: Attempt, answer: Answer | Missing) -> ScoredAnswer:
        return self._checked(attempt, answer, await self._scorers.run_checks(attempt.case, answer))

    def _checked(
        self, attempt: Attempt, answer: Answer | Missing, checks: tuple[CheckResult, ...]
    ) -> ScoredAnswer:
        case = attempt.case
        answer = with_literals_marked(self._anonymizer, case, answer)
        return _awaiting_scores(attempt, ScoredAnswer(case.id, attempt.repeat, answer, checks))

    async def _score_and_save(self, attempt: Attempt, scored: ScoredAnswer) -> None:
        """Each save masks the answer, so scores that arrive close together are saved together."""
        answer = scored.answer
        unscored = [m for m in attempt.metrics if isinstance(scored.scores[m.name], Missing)]
        if isinstance(answer, Missing) or not unscored:
            await self._save(attempt, scored)
            return

        async def score(metric: Metric) -> None:
            scorers = self._scorers.for_stored if attempt.saved else self._scorers
            scorer = scorers.for_metric(metric)
            given = await self._call(
                lambda: scorer.score(attempt.case, answer, metric), scorer.is_free
            )
            if given is not None:
                scored.scores[metric.name] = given

        scoring = asyncio.gather(*map(score, unscored))
        saved, done = None, False
        try:
            while not done:
                await asyncio.wait([scoring], timeout=_SECONDS_BETWEEN_SAVES)
                done = scoring.done()
                if scored.scores != saved:
                    saved = dict(scored.scores)
                    await self._save(attempt, replace(scored, scores=saved))
        finally:
            if not done:
                scoring.cancel()
                await asyncio.gather(scoring, return_exceptions=True)
        scoring.result()

    async def _call(
        self, send: Callable[[], Awaitable[T | Missing]], is_free: bool
    ) -> T | Missing | None:
        """One call within the concurrency and the budget. None once the run has been stopped."""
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

    async def _save(self, attempt: Attempt, scored: ScoredAnswer) -> None:
        case = attempt.case if attempt.saved else attempt.written
        masked = await mask_scored(self._anonymizer, case, scored)
        self._latest[attempt.case.id, attempt.repeat] = masked
        if self._sink and stays_on_record(attempt.case, scored):
            self._sink.add(masked)


def _awaiting_scores(attempt: Attempt, scored: ScoredAnswer) -> ScoredAnswer:
    """The answer with a Missing for each score still to come. A failed check settles the rubric."""
    absent = _NOT_SCORED if isinstance(scored.answer, Answer) else _NO_ANSWER
    scores = {metric.name: scored.scores.get(metric.name, absent) for metric in attempt.metrics}
    if RUBRIC in scores and scored.failed_a_check:
        failed = [f"{c.kind}: {c.explanation}" for c in scored.checks if c.passed is False]
        scores[RUBRIC] = Score(0, f"Failed check {'; '.join(failed)}")
    return replace(scored, scores=scores)
