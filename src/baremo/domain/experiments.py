"""The result of an experiment: the target and its variants, on the same set."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from baremo.domain.comparisons import CaseSide
from baremo.domain.costs import Costs
from baremo.domain.errors import ConfigError, Stopped
from baremo.domain.runs import Run
from baremo.domain.verdicts import Verdict


@dataclass(frozen=True, slots=True)
class VariantResult:
    """Figures are on the leading metric, and differences are from the base.

    `cost` is the target's alone, and None unless all of it is known. `seconds` is the median time
    to answer. `worse_on` and `undecided` cover every metric.
    """

    name: str
    run_id: str
    verdict: Verdict | None
    mean: float | None
    critical_failures: int
    cost: float | None
    costs: Costs
    seconds: float | None
    difference: float | None = None
    interval: tuple[float, float] | None = None
    p_value: float | None = None
    detectable_drop: float | None = None
    worse: bool = False
    worse_on: tuple[str, ...] = ()
    better: bool = False
    undecided: bool = False
    reopened_bugs: tuple[str, ...] = ()

    @property
    def is_fit(self) -> bool:
        doubts = self.worse or self.undecided or self.reopened_bugs or self.difference is None
        return self.verdict is Verdict.GO and not doubts


@dataclass(frozen=True, slots=True)
class DifferingCase:
    """`sides` has what each variant answered, by its name."""

    id: str
    question: str
    critical: bool
    sides: dict[str, CaseSide]


@dataclass(frozen=True, slots=True)
class ExperimentResult:
    """The base comes first. `by_cost` says whether costs chose the `recommended` one."""

    runs: tuple[Run, ...]
    variants: tuple[VariantResult, ...]
    metric: str | None
    recommended: str | None
    by_cost: bool
    cases: tuple[DifferingCase, ...]

    @property
    def was_stopped(self) -> bool:
        return self.runs[0].outcome.was_stopped

    @property
    def was_compared(self) -> bool:
        return all(variant.difference is not None for variant in self.variants)

    @property
    def lacks_scores(self) -> bool:
        return any(run.outcome.missing for run in self.runs)

    @property
    def chosen(self) -> VariantResult | None:
        return next((each for each in self.variants if each.name == self.recommended), None)

    def document(self, recommendation: str) -> dict[str, Any]:
        """What `experiment --json` prints."""
        return {
            "variants": self.variants,
            "recommended": self.recommended,
            "recommendation": recommendation,
            "metric": self.metric,
            "currency": self.runs[0].currency,
            "stopped": self.was_stopped,
            "cases": self.cases,
        }


@contextmanager
def naming_variant(name: str | None) -> Iterator[None]:
    """An error about [target] says which variant it is about."""
    try:
        yield
    except (ConfigError, Stopped) as error:
        if name:
            error.cause = f"Variant {name}: {error.cause}"
        raise
