from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from baremo.app.thresholds import thresholds
from baremo.cli.launch import launch
from baremo.cli.options import DEFAULTS, Count, Options, Several
from baremo.cli.output import show, styled, table
from baremo.config.project import load_project
from baremo.domain.errors import ConfigError
from baremo.domain.text import counted
from baremo.domain.thresholds import Proposal, Thresholds

if TYPE_CHECKING:
    from rich.console import Console


def command(
    *,
    mean: float | None = None,
    pass_rate: float | None = None,
    metric: Annotated[Several, Parameter(metavar="NAME=X")] = (),
    last: Count = 20,
    options: Options = DEFAULTS,
) -> None:
    """
    Parameters
    ----------
    mean
        Replay under this threshold for the mean on the rubric.
    pass_rate
        Replay under this threshold for the pass rate.
    metric
        Replay under this threshold for a metric. May be repeated.
    last
        How many of the main branch's latest runs to use.
    """
    given = {"mean": mean, "pass_rate": pass_rate, **dict(map(_name_and_threshold, metric))}
    trying = {name: value for name, value in given.items() if value is not None}
    found = launch(thresholds, load_project(options.project), trying=trying, last=last)
    show(options, found, lambda console: _print(console, found))


def _name_and_threshold(written: str) -> tuple[str, float]:
    name, _, value = written.partition("=")
    try:
        return name.strip(), float(value.replace(",", "."))
    except ValueError:
        raise ConfigError(
            f"--metric {written} gives no threshold.", "Write it as --metric faithfulness=0.85."
        ) from None


def _print(console: "Console", found: Thresholds) -> None:
    since = f"Today's level comes from {counted(found.steady_runs, 'run')} since the last change."
    console.print(styled("What the noise supports", "bold"), since, sep="\n")
    columns = ("threshold", "now", "level", "noise", "runs that miss it", "supported")
    console.print(table(columns, map(_row, found.proposals)))
    console.print("An unchanged target misses a supported threshold in about 1 run in 100.")
    if any(proposal.noise is None for proposal in found.proposals):
        console.print("Where the noise is not known, run again with nothing changed.")
    _print_replays(console, found)
    console.print(styled("\nbaremo.toml is unchanged: set what you choose there.", "dim"))


def _row(proposal: Proposal) -> list[str | None]:
    known = proposal.noise is not None
    return [
        proposal.name,
        f"{proposal.current:g}",
        f"{proposal.level:.2f}",
        f"±{proposal.noise:.3f}" if known else None,
        None if proposal.miss_chance is None else f"{proposal.miss_chance:.0%}",
        f"{proposal.supported:.2f}" if known else None,
    ]


def _print_replays(console: "Console", found: Thresholds) -> None:
    under = ", ".join(f"{name} {value:g}" for name, value in found.replayed_under.items())
    other = [replay for replay in found.replays if replay.replayed != replay.verdict]
    console.print(styled(f"\nReplayed under {under}", "bold"))
    console.print(
        f"{len(other)} of {counted(len(found.replays), 'run')} would get another verdict."
    )
    rows = [
        (r.run_id, r.verdict and r.verdict.label, r.replayed and r.replayed.label, r.reasons[0])
        for r in other
    ]
    if rows:
        console.print(table(("run", "was", "would be", "why"), rows))
