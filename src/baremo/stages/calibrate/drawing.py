"""Draws the answers of a run that a person is asked to label."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest

from baremo.domain.answers import Answer, Score
from baremo.domain.cases import Case, SimulatedUser
from baremo.domain.fingerprints import fingerprint
from baremo.domain.labels import Item
from baremo.domain.metrics import RUBRIC, Metric
from baremo.domain.runs import Run
from baremo.stages.calibrate.rule import score_as_label
from baremo.stages.calibrate.spoiling import known_bad, known_incomplete

# One answer in four is a likely failure, so that 40 labels are no longer provisional.
_ANSWERS_PER_FAILURE = 4


@dataclass(frozen=True, slots=True)
class JudgedItem:
    item: Item
    # The judge's score on the scale of labels, or None if it gave none.
    level: int | None
    repeat: int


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
    # A judge that is blind to incomplete answers marks none as 1, so a third of the rest are made.
    incomplete = known_incomplete(good[::-1] if metric.levels else ())
    mixed = filter(None, chain.from_iterable(zip_longest(incomplete, others, others)))
    every = chain(chosen, mixed, (each.item for each in ranked))
    return sorted(islice(_distinct(every), size), key=lambda item: fingerprint(["shown", item.key]))


def judged_items(run: Run, metric: Metric) -> Iterator[JudgedItem]:
    """Every answer that was put to the judge and that a person can label."""
    cases = {case.id: case for case in run.cases}
    for scored in run.answers:
        answer, score = scored.answer, scored.scores.get(metric.name)
        # A failed check decides the rubric, whatever the judge would say.
        if score is None or (metric.name == RUBRIC and scored.failed_a_check):
            continue
        if isinstance(answer, Answer) and (answer.text.strip() or answer.tool_calls):
            item = _item(metric, cases[scored.case_id], answer)
            level = score_as_label(score.value, metric) if isinstance(score, Score) else None
            yield JudgedItem(item, level, scored.repeat)


def _answers(run: Run, metric: Metric) -> list[JudgedItem]:
    by_key: dict[str, JudgedItem] = {}
    for each in judged_items(run, metric):
        by_key.setdefault(each.item.key, each)
    return [by_key[key] for key in sorted(by_key)]


def _across_strata(answers: list[JudgedItem]) -> list[JudgedItem]:
    """One from each source and level in turn, and a case's second answer after every first one."""
    seen: Counter[tuple[str, int | None]] = Counter()
    rounds: defaultdict[int, defaultdict[str, list[JudgedItem]]] = defaultdict(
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
