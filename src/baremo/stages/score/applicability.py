"""Which metrics apply to which case, decided before any call."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from baremo.config.target import TargetConfig
from baremo.domain.answers import Answer, ScoredAnswer
from baremo.domain.cases import Case
from baremo.domain.errors import ConfigError
from baremo.domain.metrics import RETRIEVAL, Metric, judged
from baremo.domain.text import named_cases
from baremo.scoring.scorer import Judge

Applying = Mapping[str, tuple[Metric, ...]]
_NO_CONTEXT = (
    "neither the cases nor the target give a context",
    "Give cases a `context`, set `context` under [target]",
)
_NO_SOURCES = (
    "none has `expected_sources`",
    "Give cases the ids of the documents that they need in `expected_sources`",
)


def metrics_by_case(
    cases: Sequence[Case], metrics: Sequence[Metric], gives_context: Callable[[Case], bool]
) -> Applying:
    def applies(metric: Metric, case: Case) -> bool:
        if metric.name in RETRIEVAL:
            return bool(case.expected_sources)
        return not metric.definition.needs_context or bool(case.context) or gives_context(case)

    for metric in metrics:
        if not any(applies(metric, case) for case in cases):
            lack, remedy = _NO_SOURCES if metric.name in RETRIEVAL else _NO_CONTEXT
            raise ConfigError(
                f"{metric.name} applies to no case: {lack}.", f"{remedy}, or take the metric out."
            )
    applying = {case.id: tuple(m for m in metrics if applies(m, case)) for case in cases}
    if unjudged := [c.id for c in cases if not applying[c.id] and not c.all_checks]:
        raise ConfigError(
            f"No rubric, metric or check applies to {named_cases(unjudged)}.",
            "Add a [rubric] or [metrics] table to baremo.toml, or give those cases checks.",
        )
    return applying


def refuse_unseen_sources(
    target: TargetConfig | None, cases: Sequence[Case], applying: Applying
) -> None:
    """Refuses a retrieval metric where the target cannot say what it retrieved."""
    scored = [case for case in cases if any(m.name in RETRIEVAL for m in applying[case.id])]
    if not (scored and target):
        return
    if target.kind == "recorded":
        why = "it has no `retrieved_sources` (`retrieved_context_ids`); write [] if there were none"
        unseen = ((case, why) for case in scored if case.retrieved_sources is None)
        refuse_cases(unseen, "The retrieval metrics cannot score")
    elif target.kind == "chat":
        raise ConfigError(
            "A `chat` target retrieves nothing, so the retrieval metrics cannot be scored.",
            "Test the whole bot with an http, python or command target, or take them out.",
        )
    elif not target.sources:
        raise ConfigError(
            "The retrieval metrics need the ids of what the target retrieved.",
            'Add their path in the reply to [target], as in sources = "docs.*.id".',
        )


def refuse_unstored_sources(answers: Sequence[ScoredAnswer], metrics: Sequence[Metric]) -> None:
    """Refuses to score stored answers on a retrieval metric if none has the ids."""
    known = (isinstance(s.answer, Answer) and s.answer.sources is not None for s in answers)
    if any(metric.name in RETRIEVAL for metric in metrics) and not any(known):
        raise ConfigError(
            "The retrieval metrics need the ids of what was retrieved, and that run has none.",
            "Make a new run with `sources` in [target], or take those metrics out.",
        )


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
