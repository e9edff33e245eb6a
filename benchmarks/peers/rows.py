"""The rows of the benchmark: a workload, the tools that run it, and the goals that it tests."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from bench import Figures
from workload import Workload

Results = dict[str, Figures]
PEERS = ("deepeval", "promptfoo")
EVERY_TOOL = ("bare", "baremo", *PEERS)


@dataclass(frozen=True)
class Goal:
    name: str
    value: float
    at_most: float | None = None
    at_least: float | None = None

    def __str__(self) -> str:
        if self.at_most is not None:
            bound, met = f"at most {self.at_most:,g}", self.value <= self.at_most
        else:
            bound, met = f"at least {self.at_least:,g}", self.value >= (self.at_least or 0)
        return (
            f"{self.name}: {round(self.value, 2):,g} (goal {bound}: {'met' if met else 'MISSED'})"
        )


@dataclass(frozen=True)
class Row:
    """With `against`, baremo also runs that smaller workload, as the tool `smaller`."""

    workload: Workload | None
    tools: tuple[str, ...]
    goals: Callable[[Results], Iterator[Goal]]
    against: Workload | None = None


def _against_the_floor(limit: float) -> Callable[[Results], Iterator[Goal]]:
    def goals(results: Results) -> Iterator[Goal]:
        if bare := results.get("bare"):
            yield Goal("wall / bare client's", results["baremo"].wall / bare.wall, at_most=limit)

    return goals


def _instant(results: Results) -> Iterator[Goal]:
    if peers := [results[peer] for peer in PEERS if peer in results]:
        wall, cpu = min(peer.wall for peer in peers), min(peer.cpu for peer in peers)
        yield Goal("fastest peer's wall / baremo's", wall / results["baremo"].wall, at_least=4)
        yield Goal("lightest peer's CPU / baremo's", cpu / results["baremo"].cpu, at_least=4)


def _small(results: Results) -> Iterator[Goal]:
    if walls := [results[peer].wall for peer in PEERS if peer in results]:
        yield Goal("wall / fastest peer's", results["baremo"].wall / min(walls), at_most=0.5)


def _help(results: Results) -> Iterator[Goal]:
    yield Goal("seconds", results["baremo"].wall, at_most=0.3)


def _metrics(results: Results) -> Iterator[Goal]:
    ours = results["baremo"]
    yield Goal("judge requests", ours.judge_requests, at_most=5)
    if theirs := results.get("deepeval"):
        share = ours.prompt_characters / theirs.prompt_characters
        yield Goal("prompt characters / DeepEval's", share, at_most=0.5)


def _scale(results: Results) -> Iterator[Goal]:
    large, small = (
        results[run].wall / results[run].target_requests for run in ("baremo", "smaller")
    )
    yield Goal("wall an answer / that of a tenth of the cases", large / small, at_most=1.2)
    yield Goal("peak MB", results["baremo"].megabytes, at_most=500)


ROWS = {
    "latency": Row(Workload(1000, latency=0.2), EVERY_TOOL, _against_the_floor(1.12)),
    "instant": Row(Workload(1000), EVERY_TOOL, _instant),
    "small": Row(Workload(20, latency=0.2), EVERY_TOOL, _small),
    "help": Row(None, ("baremo", "promptfoo"), _help),
    "metrics": Row(Workload(1, five_metrics=True), ("baremo", "deepeval"), _metrics),
    "scale": Row(Workload(10_000, repeats=5), ("baremo",), _scale, Workload(1000, repeats=5)),
    "passages": Row(
        Workload(80, latency=1.0, repeats=3, words=60, names="model", concurrency=16, passages=5),
        EVERY_TOOL,
        _against_the_floor(1.3),
    ),
    "names": Row(
        Workload(300, latency=2.0, words=60, names="model"),
        ("bare", "baremo"),
        _against_the_floor(1.3),
    ),
}
