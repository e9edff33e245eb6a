"""Takes an attempt through its steps: ask the target, run the checks, score, mask and save."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

from baremo.domain.answers import Answer, CheckResult, Missing, Score, ScoredAnswer
from baremo.domain.experiments import naming_variant
from baremo.domain.metrics import Metric, judged
from baremo.privacy.records import mask_scored, with_literals_marked
from baremo.scoring.scorers import Scorers
from baremo.stages.ask import User, ask
from baremo.stages.score.attempts import Attempt, stays_on_record
from baremo.stages.score.calls import Calls
from baremo.stages.score.reuse import KnownScores
from baremo.stages.simulate.ending import unfinished
from baremo.stages.simulate.simulator import Simulator
from baremo.stages.simulate.user import LiveUser
from baremo.targets.replies.emptiness import unless_empty
from baremo.targets.target import Target

_SECONDS_BETWEEN_SAVES = 0.5
_MAY_HAVE_ACTED = Missing("The run ended after it was sent; an irreversible action is sent once.")


class Sink(Protocol):
    """Where answers are saved as they arrive, so that a run can be resumed."""

    def add(self, scored: ScoredAnswer) -> None: ...

    def sync(self) -> None: ...


@dataclass(frozen=True)
class Job:
    """One run's attempts and what they are made with. Saved answers need no target."""

    attempts: Sequence[Attempt]
    scorers: Scorers
    target: Target | None = None
    sink: Sink | None = None
    simulator: Simulator | None = None
    known_scores: KnownScores | None = None
    variant: str | None = None


class Runner:
    def __init__(self, job: Job, calls: Calls) -> None:
        self._job = job
        self._scorers = job.scorers
        self._anonymizer = job.scorers.anonymizer
        self._calls = calls
        self._latest: dict[tuple[str, int], ScoredAnswer] = {}

    async def run(self, attempt: Attempt) -> None:
        if scored := await self._checked_answer(attempt):
            await self._score_and_save(attempt, scored)

    def result(self, attempt: Attempt) -> ScoredAnswer:
        """The attempt's masked answer and scores, as far as it got."""
        return self._latest.get((attempt.case.id, attempt.repeat)) or attempt.untried()

    async def aclose(self) -> None:
        for part in (self._job.target, self._job.simulator, self._scorers):
            if part:
                await part.aclose()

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
        return attempt.awaiting_scores(saved)

    async def _checked_conversation(self, attempt: Attempt) -> ScoredAnswer | None:
        job, case = self._job, attempt.case
        assert job.target is not None
        user = LiveUser(
            attempt.written, case, job.target.replays, job.simulator, self._calls.budget
        )
        answer = await self._ask(attempt, user)
        if user.stop:
            self._calls.stop(user.stop)
        if answer is None:
            return None
        if isinstance(answer, Missing) or user.unfinished is None:
            scored = await self._check(attempt, answer)
        else:
            cut_short = await unfinished(self._scorers, case, answer, user.unfinished)
            scored = self._checked(attempt, *cut_short)
        return replace(scored, simulator_usage=user.usage) if case.goal else scored

    async def _ask(self, attempt: Attempt, user: User | None = None) -> Answer | Missing | None:
        target, sink, case = self._job.target, self._job.sink, attempt.case
        assert target is not None

        def fails_a_check(broken: Missing) -> bool:
            return any(c.passed is False for c in self._scorers.check_unanswered(case, broken))

        async def send() -> Answer | Missing:
            if case.is_irreversible and sink:
                await self._save(attempt, await self._check(attempt, _MAY_HAVE_ACTED))
                await asyncio.to_thread(sink.sync)
            with naming_variant(self._job.variant):
                return await ask(target, case, fails_a_check, user)

        async with self._calls.asking:
            return await self._calls.make(send, is_free=not target.requests_for(case))

    async def _check(self, attempt: Attempt, answer: Answer | Missing) -> ScoredAnswer:
        return self._checked(attempt, answer, await self._scorers.run_checks(attempt.case, answer))

    def _checked(
        self, attempt: Attempt, answer: Answer | Missing, checks: tuple[CheckResult, ...]
    ) -> ScoredAnswer:
        case = attempt.case
        answer = with_literals_marked(self._anonymizer, case, answer)
        return attempt.awaiting_scores(ScoredAnswer(case.id, attempt.repeat, answer, checks))

    async def _score_and_save(self, attempt: Attempt, scored: ScoredAnswer) -> None:
        """Each save masks the answer, so scores that arrive close together are saved together."""
        answer = scored.answer
        unscored = [m for m in attempt.metrics if isinstance(scored.scores[m.name], Missing)]
        if isinstance(answer, Missing) or not unscored:
            await self._save(attempt, scored)
            return
        known = self._job.known_scores
        key = await known.key_of(attempt, answer) if known and judged(unscored) else None

        async def score(metric: Metric) -> None:
            if given := await self._score(attempt, answer, metric, key):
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

    async def _score(
        self, attempt: Attempt, answer: Answer, metric: Metric, key: str | None
    ) -> Score | Missing | None:
        scorers = self._scorers.for_stored if attempt.saved else self._scorers
        scorer, known = scorers.for_metric(metric), self._job.known_scores
        judge = scorers.judge if scorer is scorers.judge else None

        async def send() -> Score | Missing | None:
            if judge and not self._calls.has_ended:
                await judge.prepare(attempt.case, answer, metric)
            score = partial(scorer.score, attempt.case, answer, metric)
            return await self._calls.make(score, is_free=scorer.is_free)

        if not (judge and known and key):
            return await send()
        return await known.score((key, metric.name), send)

    async def _save(self, attempt: Attempt, scored: ScoredAnswer) -> None:
        masked = await mask_scored(self._anonymizer, attempt.case_to_mask_with, scored)
        self._latest[attempt.case.id, attempt.repeat] = masked
        if self._job.sink and stays_on_record(attempt.case, scored):
            self._job.sink.add(masked)
