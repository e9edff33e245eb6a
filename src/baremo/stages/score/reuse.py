"""`reuse_scores`: an answer that the judge has scored for a case is not sent to it again.

Nothing is cached apart. Earlier scores are read from runs, so erasing a run erases them too.
"""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import replace

from baremo.domain.answers import Answer, Missing, Score, ScoredAnswer, Usage
from baremo.domain.cases import Case
from baremo.domain.fingerprints import fingerprint
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.records import mask_scored
from baremo.stages.score.attempts import Attempt
from baremo.verdict.scores import is_the_judges

# An answer to a case, and a metric.
Key = tuple[str, str]
Send = Callable[[], Awaitable[Score | Missing | None]]


class KnownScores:
    """The scores of one judge, under one rubric. `cases` are today's, masked.

    `tells_values_apart` if the judge may score differently two texts that are stored alike.
    """

    def __init__(
        self, anonymizer: Anonymizer, cases: Sequence[Case], *, tells_values_apart: bool
    ) -> None:
        self._anonymizer = anonymizer
        self._cases = {case.id: _case_key(case) for case in cases}
        self._masked_texts = {case.id: _texts_of(case) for case in cases}
        self._tells_values_apart = tells_values_apart
        self._earlier = defaultdict[Key, list[Score]](list)
        # Other runs may hold copies of an overruled score, so none of that answer's is reused.
        self._overruled: set[Key] = set()
        self._given: dict[Key, Score] = {}
        self._turns = defaultdict[Key, asyncio.Lock](asyncio.Lock)
        self._served: set[str | None] = set()
        self._first_call = asyncio.Lock()
        self._has_called = False

    def add_earlier(self, cases: Sequence[Case], answers: Iterable[ScoredAnswer]) -> None:
        """Add a run by the same judge. Runs come newest first."""
        same = {case.id for case in cases if self._cases.get(case.id) == _case_key(case)}
        for scored in answers:
            if scored.case_id in same and isinstance(scored.answer, Answer):
                answer_key = fingerprint([scored.case_id, scored.answer.content])
                for metric, score in scored.scores.items():
                    if any(overrule.metric == metric for overrule in scored.overrules):
                        self._overruled.add((answer_key, metric))
                    elif isinstance(score, Score) and is_the_judges(scored, metric):
                        self._earlier[answer_key, metric].append(score)

    async def key_of(self, attempt: Attempt, answer: Answer) -> str:
        """Answers are the same if the judge would see the same text."""
        alone = ScoredAnswer(attempt.case.id, attempt.repeat, answer)
        masked = (await mask_scored(self._anonymizer, attempt.case_to_mask_with, alone)).answer
        assert isinstance(masked, Answer)
        is_as_stored = (
            not attempt.saved
            and masked.content == answer.content
            and self._masked_texts[alone.case_id] == _texts_of(attempt.case)
        )
        if self._tells_values_apart and not is_as_stored:
            # Stored answers cannot show what was masked, so this matches none of them.
            return fingerprint([alone.case_id, answer.content, bool(attempt.saved)])
        return fingerprint([alone.case_id, masked.content])

    async def score(self, key: Key, send: Send) -> Score | Missing | None:
        """The known score, or else what `send` gives. A missing score is never reused."""
        async with self._turns[key]:
            if given := self._given.get(key):
                return replace(given, usage=Usage(), reused=True)
            score = await self._earlier_or_new(key, send)
            if isinstance(score, Score):
                self._given[key] = score
            return score

    async def _earlier_or_new(self, key: Key, send: Send) -> Score | Missing | None:
        """Only a reply says which model is served today, so one call may come first."""
        if not self._served and key in self._earlier:
            async with self._first_call:
                if not (self._served or self._has_called):
                    self._has_called = True
                    new = await self._new(send)
                    known = self._still_valid(key) if isinstance(new, Score) else None
                    return replace(known, usage=new.usage) if known and new else new
        return self._still_valid(key) or await self._new(send)

    def _still_valid(self, key: Key) -> Score | None:
        if key in self._overruled:
            return None
        for score in self._earlier.get(key, ()):
            if score.model in self._served:
                return replace(score, usage=Usage(), reused=True)
        return None

    async def _new(self, send: Send) -> Score | Missing | None:
        score = await send()
        if isinstance(score, Score):
            self._served.add(score.model)
        return score


def _case_key(masked: Case) -> object:
    """The fingerprint leaves out a recorded answer's context, which the judge does see."""
    return masked.fingerprint, masked.context


def _texts_of(case: Case) -> object:
    return case.input, case.expected, case.criteria, case.context, case.goal
