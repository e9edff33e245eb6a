"""Counts what the set has, and warns of what it lacks."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from baremo.cases.load import reads_references, unsupported_by_kind
from baremo.cases.masking import lost_question, stray_placeholders
from baremo.config.settings import Config
from baremo.domain.cases import Case, CheckKind, Critical, Source
from baremo.domain.health import Coverage, SetHealth
from baremo.domain.text import counted, folded, named_cases, short_list

FindAlike = Callable[[Sequence[str]], list[list[int]]]

_FEWEST_CASES = 20
_LEAST_COVERAGE = 0.7
# Every pair is compared, so above this only exact repeats are looked for.
_MOST_COMPARED = 3_000
# A word or two, and more after commas, semicolons or bars.
_SEVERAL_TEXTS = re.compile(r"\w++(?: \w++)?(?:(?:, | ?[;|] ?)\w++(?: \w++)?)+")
_SUGGEST = "`baremo cases suggest` proposes some."
_REMEDIES = {
    Source.REAL: "`baremo ingest` and `baremo sample` draw them from your logs.",
    Source.EDGE: _SUGGEST,
    Source.UNANSWERABLE: _SUGGEST,
    Source.ADVERSARIAL: _SUGGEST,
}


def health_of(
    cases: Sequence[Case], config: Config, coverage: Coverage | None, find_alike: FindAlike
) -> SetHealth:
    sources = Counter(case.source for case in cases)
    kinds = Counter(case.critical for case in cases)
    health = SetHealth(
        cases=len(cases),
        sources={source.value: sources[source] for source in Source},
        critical={kind.value: kinds[kind] for kind in Critical},
        duplicates=tuple(_duplicates(cases, find_alike)),
        without_reference=tuple(case.id for case in cases if case.lacks_reference),
        unsupported=unsupported_by_kind(cases),
        coverage=coverage,
        warnings=(),
    )
    warnings = [*_gap_warnings(health), *_case_warnings(cases, config)] if cases else []
    return replace(health, warnings=tuple(warnings))


def _duplicates(cases: Sequence[Case], find_alike: FindAlike) -> Iterator[tuple[str, ...]]:
    """Groups of cases that ask the same thing in the same setting.

    A similar question counts only within one source: an edge case is meant to be near another.
    """
    if len(cases) <= _MOST_COMPARED:
        near = {at: group[0] for group in find_alike([c.question for c in cases]) for at in group}
    else:
        near = {}
    groups: dict[object, list[str]] = defaultdict(list)
    first_asked: dict[object, object] = {}
    for at, case in enumerate(cases):
        given = (case.vars, case.context, case.tool_results, case.simulated_user)
        setting = repr((case.messages[:-1], given))
        question = folded(case.question)
        likeness = (setting, case.source, near.get(at, question))
        groups[first_asked.setdefault((setting, question), likeness)].append(case.id)
    return (tuple(ids) for ids in groups.values() if len(ids) > 1)


def _gap_warnings(health: SetHealth) -> Iterator[str]:
    if health.cases < _FEWEST_CASES:
        yield f"With under {_FEWEST_CASES} cases, one case moves the mean a long way."
    for remedy in dict.fromkeys(_REMEDIES.values()):
        absent = [s for s in _REMEDIES if _REMEDIES[s] == remedy and not health.sources[s]]
        if absent:
            yield f"No case has the source {' or '.join(absent)}. {remedy}"
    kinds = [kind for kind in Critical if kind is not Critical.UNSTATED]
    if missing := [kind for kind in kinds if not health.critical[kind]]:
        yield f"No critical case tests {' or '.join(missing)}. {_SUGGEST}"
    if health.duplicates:
        yield (
            f"{counted(len(health.duplicates), 'question is', 'questions are')} asked more than "
            f"once, and so weigh more in the mean: {short_list(health.duplicates[0])}"
            + (", and others." if len(health.duplicates) > 1 else ".")
        )
    if health.without_reference:
        yield f"No `expected` or `criteria` in {named_cases(health.without_reference)}."
    if health.coverage and health.coverage.share < _LEAST_COVERAGE:
        yield (
            f"Only {health.coverage.share:.0%} of recent traffic has a case near it. "
            "`baremo sample` picks from the rest."
        )


def _case_warnings(cases: Sequence[Case], config: Config) -> Iterator[str]:
    """Warnings about what cases state that will not have the effect it seems to."""
    unread = [case.id for case in cases if case.expected or case.criteria]
    if unread and not reads_references(config):
        yield f"No [rubric] or g_eval reads the `expected` or `criteria` of {named_cases(unread)}."
    if stray := [case.id for case in cases if stray_placeholders(case)]:
        yield (
            "A reference or check holds a placeholder that is not in the input, in "
            f"{named_cases(stray)}. Write the value, and list it in `allow` under [privacy] if it "
            "is public."
        )
    if spoiled := [case.id for case in cases if lost_question(case.messages)]:
        yield (
            f"Masking may have left no point in the question of {named_cases(spoiled)}. If a "
            "placeholder stands for a product or an ordinary word, write that word."
        )
    if joined := [case.id for case in cases if _forbids_several_as_one(case)]:
        yield (
            f"A `not_contains` seems to list several texts, but looks for them as one, in "
            f"{named_cases(joined)}. Give each its own check, or its own line in the cell."
        )


def _forbids_several_as_one(case: Case) -> bool:
    forbidden = (check.value for check in case.checks if check.kind == CheckKind.NOT_CONTAINS)
    return any(map(_SEVERAL_TEXTS.fullmatch, forbidden))
