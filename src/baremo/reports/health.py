"""What the set that a run used covers, and what it lacks."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from baremo.domain.cases import Case, Critical, Source
from baremo.domain.text import folded
from baremo.reports.words import Words

_ENOUGH_CASES = 20


@dataclass(frozen=True)
class Health:
    """The number of cases of each source and critical kind, and warnings about the set."""

    sources: dict[Source, int]
    critical: dict[Critical, int]
    warnings: list[str]


def health(cases: Sequence[Case], say: Words) -> Health:
    by_source, by_kind = Counter(c.source for c in cases), Counter(c.critical for c in cases)
    sources = {s: by_source[s] for s in Source if by_source[s] or s is not Source.BUG}
    critical = {k: by_kind[k] for k in Critical if by_kind[k] or k is not Critical.UNSTATED}
    without_reference = sum(case.lacks_reference for case in cases)
    asked = {
        (*(folded(turn.content) for turn in c.messages), str(c.vars), c.simulated_user)
        for c in cases
    }
    no_source = say.names("source", (name for name, count in sources.items() if not count))
    no_kind = say.names("critical_kind", (name for name, count in critical.items() if not count))
    warnings = [
        no_source and say("lacks_sources", names=no_source),
        no_kind and say("lacks_critical", names=no_kind),
        say("no_reference", without_reference) if without_reference else "",
        say("duplicates", len(cases) - len(asked)) if len(asked) < len(cases) else "",
        say("small_set") if len(cases) < _ENOUGH_CASES else "",
    ]
    return Health(sources, critical, list(filter(None, warnings)))
