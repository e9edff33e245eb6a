"""Reads the score in a judge's reply, or says why it has none. Nothing is clamped or guessed."""

import json
import math
import re
from dataclasses import dataclass
from typing import Any

from baremo.domain.answers import Missing, Score
from baremo.domain.metrics import Metric
from baremo.domain.text import printable
from baremo.formats.json_text import without_json_escapes
from baremo.scoring.judges.prompts import REPLY_FORMAT

_LANDMARK = re.compile(r'(?P<think><think(?:ing)?>)|(?P<thought></think(?:ing)?>)|\{\s*"', re.I)
_END_OF_THOUGHT = re.compile(r"</think(?:ing)?>", re.I)
_STARTS_A_VERDICT = re.compile(r'\{\s*"(?:reasoning|score)"', re.I)
_NUMBER = r"-?(?:[0-9]{1,20}(?:\.[0-9]{1,20})?|\.[0-9]{1,20})"
_MENTIONED_SCORE = re.compile(
    r"score\W*?(-?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:e[+-]?[0-9]+)?)", re.I
)
_SCORE_IN_PROSE = re.compile(
    rf"""["']score["']\s?:\s?["']?({_NUMBER})"""
    rf"|^[#*> ]{{0,8}}(?:final )?score[*: =]{{1,8}}({_NUMBER})[*. ]{{0,4}}$",
    re.I | re.M,
)
_EXPLANATION_KEYS = ("reasoning", "explanation", "reason")
_MOST_OBJECTS = 200


class _Pairs(list[tuple[str, Any]]):
    """An object with its repeated keys kept, since a second `score` is a second verdict."""


_DECODER = json.JSONDecoder(object_pairs_hook=_Pairs, parse_int=float, strict=False)


class _Unreadable(Exception):
    pass


@dataclass(frozen=True, slots=True)
class _Candidate:
    """An object with a score, which may be the judge's own or one that it quotes."""

    score: float | None
    explanation: str
    # To be looked for in the case: the explanation with its key, and the object as it stands.
    wording: str
    written: str


def read_score(reply: str, metric: Metric, shown: str) -> Score | Missing:
    """`shown` is the case as the judge saw it: a verdict copied from there is not the judge's."""
    try:
        candidate = _verdict(reply, shown)
        if candidate.score is None:
            raise _Unreadable("has a score that is not a number")
        if not 0 <= candidate.score <= metric.best:
            raise _Unreadable(f"has a score off the scale of 0 to {metric.best}")
        if metric.levels and not candidate.score.is_integer():
            raise _Unreadable("has a score between the rubric's levels")
    except _Unreadable as problem:
        return Missing(f"The judge's reply {problem}")
    return Score(abs(candidate.score), printable(candidate.explanation).strip())


def _verdict(reply: str, shown: str) -> _Candidate:
    if not reply.strip():
        raise _Unreadable("is blank")
    candidates, prose = _candidates_and_prose(reply)
    if not candidates:
        raise _Unreadable("holds no score")
    decoded = without_json_escapes(shown)
    planted = {float(number) for number in _MENTIONED_SCORE.findall(decoded)}
    own = [
        candidate
        for candidate in candidates
        if not (planted and _is_quoted(candidate, planted, shown, decoded))
    ]
    if not own:
        raise _Unreadable("only repeats a score that the case itself holds")
    in_prose = {float(quoted or alone) for quoted, alone in _SCORE_IN_PROSE.findall(prose)}
    if len({candidate.score for candidate in own} | (in_prose - planted)) > 1:
        raise _Unreadable("holds differing scores")
    return max(own, key=lambda candidate: len(candidate.explanation))


def _is_quoted(candidate: _Candidate, planted: set[float], shown: str, decoded: str) -> bool:
    """Whether the judge only copied this object from the case, perhaps reformatted."""
    if _letters_and_digits(candidate.written) in _letters_and_digits(shown):
        return True
    return candidate.score in planted and _letters_and_digits(
        candidate.wording
    ) in _letters_and_digits(decoded)


def _candidates_and_prose(reply: str) -> tuple[list[_Candidate], str]:
    """Goes left to right, so that a tag or a brace inside a JSON string is only text."""
    candidates: list[_Candidate] = []
    prose, position, broken = "", 0, False
    for _ in range(_MOST_OBJECTS):
        landmark = _LANDMARK.search(reply, position)
        if landmark is None:
            if broken:
                raise _Unreadable("is not whole JSON")
            return candidates, prose + reply[position:]
        prose += reply[position : landmark.start()] + "\n"
        position = landmark.end()
        if landmark["think"]:
            if (end := _END_OF_THOUGHT.search(reply, position)) is None:
                raise _Unreadable("ends in the middle of its thinking")
            position = end.end()
        elif landmark["thought"]:  # the chat template opened it, so all before was a draft
            candidates, prose, broken = [], "", False
        else:
            try:
                pairs, position = _DECODER.raw_decode(reply, landmark.start())
                candidates += _candidates(pairs, reply[landmark.start() : position])
            except (ValueError, RecursionError):
                broken |= _is_meant_as_verdict(reply, landmark.start())
    raise _Unreadable("holds too many objects")


def _is_meant_as_verdict(reply: str, start: int) -> bool:
    """Whether the broken JSON here is the judge's own verdict."""
    return bool(_STARTS_A_VERDICT.match(reply, start)) and not reply.startswith(REPLY_FORMAT, start)


def _candidates(pairs: _Pairs, written: str) -> list[_Candidate]:
    texts = {key.lower(): value for key, value in pairs if isinstance(value, str)}
    key = next((key for key in _EXPLANATION_KEYS if key in texts), "")
    explanation = texts[key] if key else ""
    scores = [value for name, value in pairs if name.lower() == "score"]
    return [_Candidate(_number(score), explanation, key + explanation, written) for score in scores]


def _number(value: object) -> float | None:
    if isinstance(value, str) and re.fullmatch(_NUMBER, value.strip()):
        return float(value)
    return value if isinstance(value, float) and not math.isnan(value) else None


def _letters_and_digits(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
