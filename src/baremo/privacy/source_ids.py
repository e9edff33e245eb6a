"""Masks the ids of documents so that equal ids stay equal, and different ones different."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING

from baremo.domain.answers import Answer, Missing, Turn
from baremo.privacy.names.by_rules import find_names

if TYPE_CHECKING:
    from baremo.privacy.anonymizer import Anonymizer

_JOINER = re.compile(r"[-_./\\+]")


def with_name_in_words(anonymizer: "Anonymizer", source: str) -> str | None:
    """`cv_ana_soto.pdf` as `cv ana soto pdf`, or None if that shows no full name."""
    whole = {at for start, end, _ in anonymizer.identifiers(source) for at in range(start, end)}
    words = _JOINER.sub(lambda sign: sign[0] if sign.start() in whole else " ", source)
    return words if any(" " in words[start:end] for start, end in find_names(words)) else None


def told_apart(pairs: Iterable[tuple[str, str]], known: Mapping[str, str]) -> dict[str, str]:
    """The form to keep of each id, given (id, masked id) pairs and the forms already `known`.

    912345678 and 56912345678 are one phone but two documents, so the second gets ` (2)`.
    """
    forms, taken = dict(known), set(known.values())
    for source, masked in pairs:
        if source not in forms:
            numbered = (f"{masked} ({number})" if number > 1 else masked for number in count(1))
            forms[source] = next(form for form in numbered if form not in taken)
            taken.add(forms[source])
    return forms


def with_ids_apart(
    raw: Answer | Missing, masked: Answer | Missing, expected: Mapping[str, str]
) -> Answer | Missing:
    """The masked answer, in which each `expected` id has the form that its stored case has."""
    forms = told_apart(zip(retrieved_ids(raw), retrieved_ids(masked), strict=True), expected)

    def kept(reply: Answer | Turn) -> tuple[str, ...] | None:
        return reply.sources and tuple(forms[source] for source in reply.sources)

    pairs = zip(raw.turns, masked.turns, strict=True)
    masked = replace(masked, turns=tuple(replace(turn, sources=kept(was)) for was, turn in pairs))
    if isinstance(raw, Answer) and isinstance(masked, Answer):
        return replace(masked, sources=kept(raw))
    return masked


def retrieved_ids(answer: Answer | Missing) -> list[str]:
    """The ids of every reply, in order and with their repeats."""
    replies = answer.turns if answer.turns or isinstance(answer, Missing) else (answer,)
    return [source for reply in replies for source in reply.sources or ()]
