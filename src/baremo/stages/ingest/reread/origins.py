"""Finds, in a log's raw lines, the question that each stored row was masked from.

A row is one question of one user on one day, in one ingest. It has its time, its count and the
words that masking left, and the rows of an ingest are in the order in which they were first asked.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC
from functools import lru_cache
from typing import Any

from baremo.privacy.alignment import fits, kept_parts
from baremo.stages.ingest.calls import Call
from baremo.stages.ingest.examples import DAY
from baremo.stages.ingest.tally import clipped, normalized, worth

Row = dict[str, Any]
_SAME_TIME = 0.001
_REMEMBERED = 50_000


@dataclass(slots=True)
class Asked:
    """What a row counts, unmasked. `call` is the stored conversation, or else the best."""

    question: str
    # The stored texts that it could have been masked to.
    texts: list[str]
    user: str | None
    call: Call
    time: float
    count: int = 0
    liked: int = 0
    disliked: int = 0
    rank: tuple[Any, ...] = ()


class Origins:
    """For the rows that one ingest stored of one log."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        self._asked: dict[tuple[str, str | None, int], Asked] = {}
        self._fitting = lru_cache(_REMEMBERED)(_Texts(row["text"] for row in rows).fitting)
        self._days = {(row["user_key"], int(_time(row) // DAY)) for row in rows}
        self._answers: dict[tuple[Any, ...], list[list[str]]] = defaultdict(list)
        for row in (row for row in rows if row["example"]):
            self._answers[_outline(row)[:3]].append(kept_parts(row["answer"] or ""))

    def add(self, call: Call, user: str | None, time: float) -> None:
        question, day = normalized(call.question or ""), int(time // DAY)
        if (asked := self._asked.get((question, user, day))) is None:
            if (user, day) not in self._days or not (texts := self._fitting(question)):
                return
            asked = self._asked[question, user, day] = Asked(question, texts, user, call, time)
        answer = clipped(call).answer or ""
        stored = (
            parts for text in asked.texts for parts in self._answers.get((text, user, day), ())
        )
        rank = (any(fits(parts, answer) for parts in stored), worth(call))
        if not asked.rank or rank > asked.rank:
            asked.call, asked.rank = call, rank
        asked.time = min(asked.time, time)
        asked.count += 1
        asked.liked += call.liked is True
        asked.disliked += call.liked is False

    def found(self) -> dict[int, Asked]:
        """By the row's place. A row that two questions could be behind has none."""
        asked = list(self._asked.values())
        alike: dict[tuple[Any, ...], list[int]] = defaultdict(list)
        for at, one in enumerate(asked):
            for text in one.texts:
                figures = (one.count, one.liked, one.disliked)
                alike[text, one.user, one.time // DAY, *figures].append(at)
        options = {
            place: fitting
            for place, row in enumerate(self.rows)
            if (fitting := [at for at in alike[_outline(row)] if _agrees(row, asked[at])])
        }
        sure = _by_order(options) | {p: o[0] for p, o in options.items() if len(o) == 1}
        claims = Counter(sure.values())
        return {place: asked[at] for place, at in sure.items() if claims[at] == 1}


def _time(row: Row) -> float:
    return float(row["asked_at"].replace(tzinfo=UTC).timestamp())


def _outline(row: Row) -> tuple[Any, ...]:
    figures = (row["count"], row["liked"], row["disliked"])
    return row["text"], row["user_key"], _time(row) // DAY, *figures


def _agrees(row: Row, asked: Asked) -> bool:
    if abs(_time(row) - asked.time) > _SAME_TIME:
        return False
    # A batch's answer is in another file.
    if not row["example"] or asked.call.batch_id:
        return True
    return fits(kept_parts(row["answer"] or ""), asked.call.answer or "")


def _by_order(options: dict[int, list[int]]) -> dict[int, int]:
    """The rows whose earliest and latest option, with all the rows kept in order, are one."""
    earliest = _earliest(options.items())
    backwards = ((place, [-at for at in options[place][::-1]]) for place in reversed(options))
    latest = _earliest(backwards)
    return {place: at for place, at in earliest.items() if latest.get(place) == -at}


def _earliest(options: Iterable[tuple[int, list[int]]]) -> dict[int, int]:
    taken: dict[int, int] = {}
    last = float("-inf")
    for place, fitting in options:
        if (at := next((at for at in fitting if at > last), None)) is not None:
            taken[place] = last = at
    return taken


class _Texts:
    """Masked questions, each filed under one of its words, so that a line is tried on few."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._under: dict[str, list[tuple[str, list[str]]]] = defaultdict(list)
        for text in set(texts):
            parts = normalized("\0".join(kept_parts(text))).split("\0")
            whole = (word for word in "\0".join(parts).split() if "\0" not in word)
            self._under[max(whole, key=len, default="") if len(parts) > 1 else parts[0]].append(
                (text, parts)
            )

    def fitting(self, question: str) -> list[str]:
        filed = (self._under.get(word, ()) for word in {"", question, *question.split()})
        return [text for some in filed for text, parts in some if fits(parts, question)]
