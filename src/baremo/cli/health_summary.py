"""What `baremo check` shows."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from baremo.cli.output import grid, say, styled, table
from baremo.domain.health import SetHealth
from baremo.domain.text import counted, one_line

if TYPE_CHECKING:
    from rich.console import Console

    from baremo.app.check import Checked, JudgeState

_MOST_LISTED = 10


def print_checked(console: "Console", checked: "Checked") -> None:
    console.print(grid([*_set_rows(checked.health), *_other_rows(checked)]))
    if (coverage := checked.health.coverage) and coverage.uncovered:
        topics = [(f"{t.share:.0%}", one_line(t.example, 90)) for t in coverage.uncovered]
        console.print("", table(("traffic", "largest topics with no case"), topics))
    warnings = [*checked.health.warnings, *_judge_warnings(checked.judge)]
    console.print()
    for warning in warnings:
        say(console, f"Warning: {warning}", "yellow")
    for problem in checked.problems:
        say(console, f"Error: {problem.cause}", "bold red")
        say(console, problem.remedy)
    if not checked.problems:
        console.print(styled("The config and the cases are valid.", "bold green"))


def _set_rows(health: SetHealth) -> Iterator[tuple[str, str]]:
    yield "cases", f"{health.cases:,}"
    yield "sources", ", ".join(f"{name} {count:,}" for name, count in health.sources.items())
    kinds = {name: n for name, n in health.critical.items() if n or name != "unstated"}
    yield "critical", ", ".join(f"{name} {count:,}" for name, count in kinds.items())
    yield "duplicates", _lines([", ".join(ids[:_MOST_LISTED]) for ids in health.duplicates])
    yield "no reference", counted(len(health.without_reference), "case")
    if health.unsupported:
        found = health.unsupported.items()
        yield "unsupported", _lines([f"{kind}: {counted(len(ids), 'case')}" for kind, ids in found])
    if coverage := health.coverage:
        asked = counted(coverage.traffic, "recent question")
        yield "coverage", f"{coverage.share:.0%} of {asked} have a case near them"
    else:
        yield "coverage", "unknown until `baremo ingest` has read a log"


def _other_rows(checked: "Checked") -> Iterator[tuple[str, str]]:
    judge = checked.judge
    held = "refused" if judge and judge.external else "masked"
    exposed = []
    for one in checked.exposure:
        kinds = [*(f"{k} {held}" for k in one.refused), *(f"{k} masked" for k in one.masked)]
        exposed.append(f"{one.case_id}: {', '.join(kinds)}")
    yield "personal data", _lines(exposed, "none found")
    if judge is None:
        yield "judge", "none: the checks alone decide"
        return
    yield "judge", judge.name + (", external" if judge.external else "")
    standing = judge.calibration
    marks = {"model-labelled": standing.model_labelled, "provisional": standing.provisional}
    calibrated = ", ".join(["calibrated", *(mark for mark, holds in marks.items() if holds)])
    lacking = [f"{metric}: {why}" for metric, why in standing.uncalibrated.items()]
    yield "calibration", _lines(lacking, calibrated)


def _judge_warnings(judge: "JudgeState | None") -> Iterator[str]:
    if judge and judge.not_ready:
        yield judge.not_ready
    if judge and judge.calibration.uncalibrated:
        yield "The judge is not calibrated on all that it scores: " + (
            "see `baremo label` and `baremo calibrate`."
            if judge.calibration.required
            else "require_calibration = false allows Go all the same."
        )


def _lines(items: list[str], otherwise: str = "none") -> str:
    more = [f"and {len(items) - _MOST_LISTED:,} more"] if len(items) > _MOST_LISTED else []
    return "\n".join([*items[:_MOST_LISTED], *more]) or otherwise
