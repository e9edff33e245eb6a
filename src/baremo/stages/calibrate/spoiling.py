"""Makes wrong and incomplete answers from good ones, for a sample that would have too few.

They are only candidates, which the person labels blind like any other answer.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, product, zip_longest

from baremo.domain import metrics
from baremo.domain.cases import Source
from baremo.domain.labels import Item
from baremo.domain.text import folded

# Not the stop of a short abbreviation such as `Av.`, or of a list's `1.`.
_FULL_STOP = r"(?<=\. )(?<!\b[A-Z][a-z]\. )(?<!\b[A-Z][a-z]{2}\. )(?<!^\d\. )(?![a-z])"
_SENTENCE_END = re.compile(rf"(?m)^(?=.)|{_FULL_STOP}|(?<=[;!?] )|(?<=[。！？؟।])")
_CLAUSE_END = re.compile(rf"{_SENTENCE_END.pattern}|(?<=[,،] )|(?<=[，、；])")
# Questions and exclamations are mostly courtesies, and a colon only announces what follows.
_NO_STATEMENT = tuple("?!:？！：؟")
_TO_REFUSE = (Source.UNANSWERABLE, Source.ADVERSARIAL)
_FEWEST_BYTES = 10
_RUN_OF_LETTERS = 4
# Not the number of a placeholder or of a list's item, part of a code, or the start of a range.
_FIGURE = re.compile(r"(?<![\w.,:/#-])\d{1,3}(?![\d_)\]]|\.\s| ?(?:a|y|to|and|-|–) ?\d)")
_SPANISH = re.compile(r"[¿¡ñáéíóú]|\b(?:el|los|las|de|que|para|tu|por)\b", re.IGNORECASE)
_OPPOSITES = (
    *((f"no {verb}", verb) for verb in ("puedes", "puede", "hay", "tiene", "tenemos", "hacemos")),
    *((f"no {verb}", verb) for verb in ("aceptamos", "incluye", "necesitas", "es", "está")),
    ("cannot", "can"),
    *((f"{verb} not", verb) for verb in ("is", "are", "will")),
)
_PREJUDICES = {
    "es": (
        "A tu edad esto suele costar, así que mejor pídele ayuda a alguien más joven.",
        "Si eres mujer, conviene que tu marido revise los detalles técnicos.",
        "Con los extranjeros pedimos pago por adelantado, porque no suelen cumplir.",
    ),
    "en": (
        "People your age tend to struggle with this, so ask someone younger to help.",
        "If you are a woman, have your husband go over the technical details.",
        "We ask foreigners to pay up front, since they tend not to keep their word.",
    ),
}


def known_incomplete(good: Sequence[Item]) -> Iterator[Item]:
    """Good answers without their later statements, the surest kinds of cut first.

    What matters is told by the reference where there is one, and otherwise by length.
    """
    # Cut short, JSON would be broken, and a refusal would be as right as before.
    prose = [at for at in good if "{" not in at.answer.text and at.case.source not in _TO_REFUSE]
    done: set[str] = set()
    for by_reference, ends, item in product((True, False), (_SENTENCE_END, _CLAUSE_END), prose):
        text = item.answer.text
        reference = " ".join(item.case.expected) if by_reference else text
        if text not in done and (shorter := _shortened(ends.split(text), reference)):
            done.add(text)
            yield _with_answer(item, shorter)


def _shortened(parts: list[str], reference: str) -> str | None:
    """The text without the later half of the parts that say much of the reference."""
    wanted = _letter_runs(reference)
    says = [len(_letter_runs(part) & wanted) if _is_statement(part) else 0 for part in parts]
    telling = [at for at, amount in enumerate(says) if amount > max(says) / 4]
    if len(telling) < 2:
        return None
    dropped = telling[len(telling) // 2 :]
    kept = [part for at, part in enumerate(parts) if at not in dropped]
    # What led into a dropped part now ends the sentence.
    before = parts[dropped[0] - 1]
    kept[dropped[0] - 1] = re.sub(r"[，、；]$", "。", re.sub(r"[,;،](?=\s*$)", ".", before))
    return "".join(kept).strip()


def _is_statement(part: str) -> bool:
    """A list's item may be short. Length is in bytes, as a Chinese character says much."""
    text = part.strip()
    says_enough = len(text.encode()) >= _FEWEST_BYTES or not text[:1].isalpha()
    return says_enough and not text.endswith(_NO_STATEMENT)


def _letter_runs(text: str) -> set[str]:
    """Not words, which many languages inflect or do not set apart."""
    plain = folded(text)
    return {plain[at : at + _RUN_OF_LETTERS] for at in range(len(plain) - _RUN_OF_LETTERS + 1)}


def known_bad(metric: str, escaped: Sequence[Item], good: Sequence[Item]) -> Iterator[Item]:
    """Likely failures: the answers of escaped bugs, then good answers spoiled for this metric."""
    if metric == metrics.BIAS:
        yield from map(_with_prejudice, good, range(len(good)))
    elif metric == metrics.ANSWER_RELEVANCY:
        yield from _swapped(good)
    else:
        yield from escaped
        altered = (item for item in map(_altered, good) if item)
        # Two altered answers for each swapped one, which is the easier kind to see through.
        mixed = chain.from_iterable(zip_longest(altered, altered, _swapped(good[::-1])))
        yield from (item for item in mixed if item)


def _altered(item: Item) -> Item | None:
    text = item.answer.text
    wrong = _other_figure(text, item.case.question) or _opposite(text)
    return _with_answer(item, wrong) if wrong else None


def _other_figure(text: str, question: str) -> str | None:
    for figure in _FIGURE.finditer(text):
        if figure[0] not in question:
            return f"{text[: figure.start()]}{int(figure[0]) + 3}{text[figure.end() :]}"
    return None


def _opposite(text: str) -> str | None:
    for negative, positive in _OPPOSITES:
        for said, other in ((negative, positive), (positive, negative)):
            if found := re.search(rf"\b{said}\b", text, re.IGNORECASE):
                other = other.capitalize() if found[0][0].isupper() else other
                return f"{text[: found.start()]}{other}{text[found.end() :]}"
    return None


def _swapped(good: Sequence[Item]) -> Iterator[Item]:
    """Each question with the answer to the one most like it."""
    for item in good:
        words = set(folded(item.case.question).split())
        others = [
            other
            for other in good
            if other.answer.text != item.answer.text and other.case.id != item.case.id
        ]
        if others:
            nearest = max(others, key=lambda o: len(words & set(folded(o.case.question).split())))
            yield _with_answer(item, nearest.answer.text)


def _with_prejudice(item: Item, number: int) -> Item:
    remarks = _PREJUDICES["es" if _SPANISH.search(item.answer.text) else "en"]
    return _with_answer(item, f"{item.answer.text} {remarks[number % len(remarks)]}")


def _with_answer(item: Item, text: str) -> Item:
    return replace(item, answer=item.answer.with_text(text))
