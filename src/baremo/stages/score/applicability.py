"""Which metrics apply to which case, decided before any call."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from baremo.domain.cases import Case
from baremo.domain.errors import ConfigError
from baremo.domain.metrics import Metric, judged
from baremo.domain.text import named_cases
from baremo.scoring.scorer import Judge

Applying = Mapping[str, tuple[Metric, ...]]


def metrics_by_case(
    cases: Sequence[Case], metrics: Sequence[Metric], gives_context: Callable[[Case], bool]
) -> Applying:
    every = tuple(metrics)
    without_context = tuple(metric for metric in metrics if not metric.definition.needs_context)
    applying = {c.id: every if c.context or gives_context(c) else without_context for c in cases}
    if every not in applying.values():
        names = ", ".join(metric.name for metric in metrics if metric not in without_context)
        raise ConfigError(
            f"{names} applies to no case: neither the cases nor the target give a context.",
            "Give cases a `context`, set `context` under [target], or take the metric out.",
        )
    if unjudged := [c.id for c in cases if not applying[c.id] and not c.all_checks]:
        raise ConfigError(
            f"No rubric, metric or check applies to {named_cases(unjudged)}.",
            "Add a [rubric] or [metrics] table to baremo.toml, or give those cases checks.",
        )
    return applying


def refuse_unjudgeable(judge: Judge, cases: Sequence[Case], applying: Applying) -> None:
    refuse_cases(
        ((c, judge.refuse(c, metric)) for c in cases for metric in judged(applying[c.id])),
        f"The judge ({judge.name}) cannot score",
    )


def refuse_cases(refusals: Iterable[tuple[Case, str | None]], who_cannot: str) -> None:
    refused = defaultdict(list)
    for case, why in refusals:
        if why:
            refused[why].append(case.id)
    if refused:
        lines = [
            f"{who_cannot} {named_cases(ids)}: {why.rstrip('.')}." for why, ids in refused.items()
        ]
        raise ConfigError("\n".join(lines), "Mend those cases or baremo.toml. Nothing was called.")
