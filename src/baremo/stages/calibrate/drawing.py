"""Draws the answers of a run that a person is asked to label."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest

from baremo.domain import metrics
from baremo.domain.answers import Answer, Score
from baremo.domain.cases import Case, SimulatedUser
from baremo.domain.fingerprints import fingerprint
from baremo.domain.labels import Item
from baremo.domain.metrics import Metric
from baremo.domain.runs import Run
from baremo.domain.text import folded
from baremo.stages.calibrate.rule import score_as_label

# One answer in four is a likely failure, so that 40 labels are no longer provisional.
_ANSWERS_PER_FAILURE = 4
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


@dataclass(frozen=True, slots=True)
class _JudgedItem:
    item: Item
    # The judge's score on the scale of labels, or None if it gave none.
    level: int | None


def draw(run: Run, metric: Metric, size: int, min_failures: int) -> list[Item]:
    """Distinct answers across sources and the judge's scores, in an order that hints at none.

    It is not random: every labeller gets the same sample, and a larger one extends it.
    """
    ranked = _across_strata(_answers(run, metric))
    good = [each.item for each in ranked if each.level == metric.best]
    failures = chain(
        (each.item for each in ranked if each.level == 0),
        known_bad(metric.name, _escaped(run.cases, metric), good),
    )
    wanted = min(max(min_failures, size // _ANSWERS_PER_FAILURE), size // 2)
    passing = {item.key for item in good}
    chosen = list(islice(_distinct(item for item in failures if item.key not in passing), wanted))
    others = (each.item for each in ranked if each.level != 0)
    every = chain(chosen, others, (each.item for each in ranked))
    return sorted(islice(_distinct(every), size), key=lambda item: fingerprint(["shown", item.key]))


def _answers(run: Run, metric: Metric) -> list[_JudgedItem]:
    cases = {case.id: case for case in run.cases}
    by_key: dict[str, _JudgedItem] = {}
    for scored in run.answers:
        answer, score = scored.answer, scored.scores.get(metric.name)
        # A failed check decides the rubric, whatever the judge would say.
        if score is None or (metric.levels and scored.failed_a_check):
            continue
        if isinstance(answer, Answer) and (answer.text.strip() or answer.tool_calls):
            item = _item(metric, cases[scored.case_id], answer)
            level = score_as_label(score.value, metric) if isinstance(score, Score) else None
            by_key.setdefault(item.key, _JudgedItem(item, level))
    return [by_key[key] for key in sorted(by_key)]


def _across_strata(answers: list[_JudgedItem]) -> list[_JudgedItem]:
    """One from each source and level in turn, and a case's second answer after every first one."""
    seen: Counter[tuple[str, int | None]] = Counter()
    rounds: defaultdict[int, defaultdict[str, list[_JudgedItem]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for each in answers:
        case = each.item.case
        seen[case.id, each.level] += 1
        strata = rounds[seen[case.id, each.level]]
        strata[f"{case.source} {each.level}"].append(each)
    turns = (zip_longest(*strata.values()) for _, strata in sorted(rounds.items()))
    return [each for turn in chain.from_iterable(turns) for each in turn if each]


def _escaped(cases: Iterable[Case], metric: Metric) -> list[Item]:
    return [_item(metric, case, Answer(case.bad_answer)) for case in cases if case.bad_answer]


def _item(metric: Metric, case: Case, answer: Answer) -> Item:
    """Only what the judge would be shown, with the context wherever it came from."""
    turns = tuple(replace(turn, context=()) for turn in answer.turns)
    bare = Case(case.id, case.input, case.expected, case.criteria, source=case.source)
    user = SimulatedUser(goal=case.goal) if case.goal else None
    return Item(
        metric.name,
        replace(bare, context=case.context or answer.context, simulated_user=user),
        Answer(answer.text, tool_calls=answer.tool_calls, turns=turns),
    )


def _distinct(items: Iterable[Item]) -> Iterator[Item]:
    keys: set[str] = set()
    for item in items:
        if item.key not in keys:
            keys.add(item.key)
            yield item


def known_bad(metric: str, escaped: Sequence[Item], good: Sequence[Item]) -> Iterator[Item]:
    """Likely failures: the answers of escaped bugs, then good answers spoiled for this metric.

    They are only candidates, which the person labels blind like any other answer.
    """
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
