"""A user's rating of an answer, as liked (True), disliked (False) or neither (None)."""

import re
from collections.abc import Iterable
from typing import Any

from baremo.domain.text import folded
from baremo.formats.json_values import as_id, first

_LIKED = re.compile(
    r"(thumbs? ?)?up(vote)?|liked?|good|great|positiv[eoa]|true|verdadero|yes|si|ok|helpful"
    r"|util|buen[oa]|bien|me gusta|satisfied|satisfech[oa]|correcto?|👍.?"
)
_DISLIKED = re.compile(
    r"(thumbs? ?)?down(vote)?|disliked?|bad|poor|negativ[eoa]|fals[eo]|no|(not |un)helpful"
    r"|(no |in)util|mal[oa]?|no me gusta|(un|dis)satisfied|insatisfech[oa]|incorrecto?|👎.?"
)
_FROM_A_USER = re.compile(r"feedback|thumb|rating|like|vote|stars|csat|satisf|user")


class Ratings:
    """One log's ratings. A 1 is a thumb up, until a higher number shows that it is one star."""

    def __init__(self, bad: Iterable[str] = ()) -> None:
        self._bad = {folded(value) for value in bad}
        self._stars = False

    def liked(self, value: Any) -> bool | None:
        if isinstance(value, dict):
            value = first(value, "rating", "score", "value", "type", "label")
        written = str(value) if isinstance(value, bool) else as_id(value)
        if not written:
            return None
        word = folded(written)
        if self._bad:
            return word not in self._bad
        try:
            return self._by_number(float(word.replace(",", ".")))
        except ValueError:
            word = word.replace("_", " ").replace("-", " ").strip(": ")
        if _DISLIKED.fullmatch(word):
            return False
        return True if _LIKED.fullmatch(word) else None

    def _by_number(self, number: float) -> bool | None:
        self._stars = self._stars or number > 1
        middle = 3 if self._stars else 0.5
        return True if number > middle else False if number < middle else None


def named_rating(scores: Iterable[tuple[Any, Any, Any]]) -> tuple[bool | None, Any]:
    """The rating and comment among a trace's (name, value, comment) scores.

    The name tells a user's from an evaluator's, where a `toxicity` of 0 is good.
    """
    for name, value, comment in scores:
        if isinstance(name, str) and _FROM_A_USER.search(name.lower()):
            one_star = value == 1 and "star" in name.lower()
            return False if one_star else Ratings().liked(value), comment
    return None, None
