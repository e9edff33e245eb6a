"""A comparison in words, for the terminal, Markdown and HTML alike."""

from collections.abc import Sequence

from baremo.domain.comparisons import Change, Comparison
from baremo.domain.text import one_line
from baremo.reports.words import Words
from baremo.statistics.power import chance_to_catch

_MOST_NAMED = 10


def conclusion(comparison: Comparison, say: Words) -> str:
    """Whether the later run regressed, in one sentence."""
    if comparison.incomparable:
        why = "; ".join(say.name("incomparable", why) for why in comparison.incomparable)
        return say("not_comparable", why=why)
    if fallen := [metric.metric for metric in comparison.metrics if metric.regressed]:
        return say("regressed", metrics=say.names("metric", fallen))
    if comparison.hangs_on_reused:
        return say("undecided_reused")
    return say("undecided" if comparison.undecided else "not_regressed")


def metric_columns(say: Words) -> list[str]:
    keys = ("metric_column", "cases", "before", "after", "difference", "interval")
    return [*map(say, keys), "p"]


def metric_rows(comparison: Comparison, say: Words) -> list[list[str]]:
    return [
        [
            say.name("metric", metric.metric),
            say.number(metric.cases, ","),
            say.number(metric.before),
            say.number(metric.after),
            say.number(metric.difference, "+z.2f"),
            say.interval(metric.interval, "+z.2f"),
            say.number(metric.p_value, ".4f"),
        ]
        for metric in comparison.metrics
    ]


def sensitivity(comparison: Comparison, say: Words) -> list[str]:
    """Sentences on how small a drop this set can detect, and on what its repeats can miss."""
    lead = comparison.lead
    if lead is None or not lead.cases:
        return []
    drop, metric = say.number(lead.detectable_drop), say.name("metric", lead.metric)
    chance = say.number(min(0.99, chance_to_catch(0.1, comparison.repeats)), ".0%")
    spans_zero = lead.regressed and lead.interval is not None and lead.interval[1] >= 0
    return [say("interval_is_wider")] * spans_zero + [
        say("detectable", drop=drop, metric=metric) if lead.detectable_drop else say("too_small"),
        say("repeats_miss", comparison.repeats, chance=chance),
    ]


def set_notes(comparison: Comparison, say: Words) -> list[str]:
    """Sentences on reopened bugs, and on cases that were added, removed or edited."""
    ids = {
        "reopened": comparison.reopened_bugs,
        "not_run" if comparison.after.partial else "removed": comparison.removed,
        "added": comparison.added,
        "edited": comparison.edited,
    }
    return [say(key, len(some), cases=name_cases(some, say)) for key, some in ids.items() if some]


def change_title(change: Change, say: Words) -> str:
    title = say.name("change", change.what)
    if change.before or change.after:
        return f"{title}: {change.before or '–'} → {change.after or '–'}"
    return title


def name_cases(ids: Sequence[str], say: Words) -> str:
    """The first few ids, and how many more there are."""
    named = ", ".join(one_line(name, 60) for name in ids[:_MOST_NAMED])
    rest = len(ids) - _MOST_NAMED
    return f"{named} {say('and_more', rest)}" if rest > 0 else named
