"""Counts every question of a log while holding the text of only a few."""

import heapq
import math
from array import array
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from baremo.domain.cases import Message
from baremo.stages.ingest import limits
from baremo.stages.ingest.calls import Call

USUAL_KEEP = 2000
# The name model's time goes by characters, so the usual bound shrinks for longer conversations.
_USUAL_CHARACTERS = 250
_LEAST_SHARE = 1 / 8
_BLOCK = 50_000
_SIGHTINGS = {"number": pl.UInt32, "user": pl.Binary, "time": pl.Float64, "liked": pl.Boolean}
_AROUND_A_QUESTION = " ¿?¡!.,;…"


def normalized(question: str) -> str:
    """What repeats share: they differ only in case, spacing and the punctuation around them."""
    plain = " ".join(question.casefold().split())
    return plain.strip(_AROUND_A_QUESTION) or plain


@dataclass(frozen=True, slots=True)
class Choice:
    """The questions to keep, by number: each `picked` for its own sake, or `drawn` for the rest."""

    picked: list[int]
    drawn: list[int]


def affordable(keep: int, characters: int, questions: int) -> int:
    """How many of `keep` to take from distinct questions that have so many characters in all."""
    share = _USUAL_CHARACTERS * questions / max(characters, 1)
    return math.ceil(keep * min(max(share, _LEAST_SHARE), 1))


def choose(
    numbers: Collection[int], counts: Sequence[int], dislikes: Sequence[int], keep: int
) -> Choice:
    """Up to half for the most frequent, a quarter for the badly rated, the rest by lot."""
    repeated = (number for number in numbers if counts[number] > 1)
    picked = heapq.nsmallest((keep + 1) // 2, repeated, key=lambda n: (-counts[n], _lot(n)))
    disliked = (number for number in numbers if dislikes[number])
    room = min((keep + 3) // 4, keep - len(picked))
    worst = heapq.nsmallest(room, disliked, key=lambda n: (-dislikes[n], _lot(n)))
    taken = dict.fromkeys(picked + worst)
    others = (number for number in numbers if number not in taken)
    return Choice(list(taken), heapq.nsmallest(keep - len(taken), others, key=_lot))


def _lot(number: int) -> int:
    """The golden ratio spreads the draw evenly over the log, the same on every machine."""
    return (number + 1) * 0x9E3779B97F4A7C15 % 2**64


class Tally:
    """Questions are numbered as they first appear.

    With `wanted`, it holds an example of just those. Otherwise it holds whatever `choose` may
    yet pick: a question's rank rises only when it is asked, and then its text is at hand.
    """

    def __init__(self, keep: int, wanted: Collection[int] | None = None) -> None:
        self.keys = array("q")
        self.counts = array("I")
        self.dislikes = array("I")
        self.characters = 0
        self.examples: dict[int, tuple[Call, bytes | None]] = {}
        self._keep = keep
        self._wanted = wanted
        self._numbers: dict[int, int] = {}
        self._block: list[tuple[int, bytes | None, float | None, bool | None]] = []
        self._blocks: list[pl.DataFrame] = []

    def add(self, key: int, call: Call, user: bytes | None) -> None:
        number = self._numbers.setdefault(key, len(self.keys))
        if number == len(self.keys):
            self.keys.append(key)
            self.counts.append(0)
            self.dislikes.append(0)
            self.characters += _characters(clipped(call))
        self.counts[number] += 1
        self.dislikes[number] += call.liked is False
        self._block.append((number, user, call.time, call.liked))
        if len(self._block) == _BLOCK:
            self._close_block()
        if self._wanted is None or key in self._wanted:
            self._offer(number, call, user)

    def choice(self, keep: int) -> Choice:
        return choose(self.examples, self.counts, self.dislikes, keep)

    def numbers_of(self, keys: Iterable[int]) -> list[int]:
        return [self._numbers[key] for key in keys if key in self._numbers]

    def totals(self) -> pl.DataFrame:
        columns = {"key": self.keys, "count": self.counts, "dislikes": self.dislikes}
        return pl.DataFrame({name: np.asarray(values) for name, values in columns.items()})

    def sightings(self, numbers: Collection[int]) -> pl.DataFrame:
        """Each time that one of these questions was asked."""
        self._close_block()
        kept = pl.col("number").is_in(list(numbers))
        return pl.concat(block.filter(kept) for block in self._blocks)

    def _offer(self, number: int, call: Call, user: bytes | None) -> None:
        held = self.examples.get(number)
        if held is None or worth(call) > worth(held[0]):
            self.examples[number] = (clipped(call), user)
            if self._wanted is None and len(self.examples) > 4 * self._keep:
                self._drop_hopeless_examples()

    def _drop_hopeless_examples(self) -> None:
        luckiest = heapq.nsmallest(self._keep, self.examples, key=_lot)
        self.examples = {n: self.examples[n] for n in self.choice(self._keep).picked + luckiest}

    def _close_block(self) -> None:
        columns = list(zip(*self._block, strict=True)) or [()] * len(_SIGHTINGS)
        self._blocks.append(pl.DataFrame(dict(zip(_SIGHTINGS, columns, strict=True)), _SIGHTINGS))
        self._block = []


def worth(call: Call) -> tuple[bool, bool, bool, bool]:
    """The best example shows what went wrong; failing that, it stands alone and is answered."""
    return call.liked is False, not call.history, call.answer is not None, call.liked is True


def _characters(call: Call) -> int:
    earlier = sum(len(turn.content) for turn in call.history) if call.history else 0
    return len(call.question or "") + len(call.answer or "") + earlier


def clipped(call: Call) -> Call:
    """A long text is dropped whole: half of an identifier would no longer be recognised."""
    if call.answer and len(call.answer) > limits.ANSWER_CHARACTERS:
        call.answer = None
    if call.comment and len(call.comment) > limits.ANSWER_CHARACTERS:
        call.comment = None
    if call.history:
        call.history = _last_turns(call.history[-limits.HISTORY_TURNS :])
    return call


def _last_turns(turns: tuple[Message, ...]) -> tuple[Message, ...]:
    while sum(len(turn.content) for turn in turns) > limits.HISTORY_CHARACTERS:
        turns = turns[1:]
    return turns
