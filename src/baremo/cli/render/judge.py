"""What `calibrate` prints."""

from __future__ import annotations

from typing import TYPE_CHECKING

from baremo.cli.output import grid, say_next, styled, table
from baremo.config.judge import CalibrationConfig
from baremo.config.settings import Config
from baremo.domain.metrics import RUBRIC
from baremo.domain.runs import FAILURES, INCOMPLETE
from baremo.domain.text import counted, one_line
from baremo.scoring.judges import calibration_file
from baremo.stages.calibrate import label_file
from baremo.stages.calibrate.measure import Disagreement, Findings
from baremo.stages.calibrate.rule import SETTLED_FAILURES, SETTLED_INCOMPLETE, Assessment, percent
from baremo.stages.calibrate.scales import label_name

if TYPE_CHECKING:
    from rich.console import Console

    from baremo.app.calibration import CalibrationResult

_NEXT = {
    Assessment.FAILED: "Mend the rubric, the criteria or the judge's `instructions` by the "
    "disagreements above, or choose another judge. Then `baremo calibrate` again.",
    Assessment.UNDECIDED: "Once the judge gives every score, `baremo calibrate` again.",
}


def print_calibration(console: Console, calibration: CalibrationResult, config: Config) -> None:
    for found in calibration.metrics:
        title = f"{calibration.judge} on {found.metric}, against {counted(found.labels, 'label')}"
        console.print(styled(title, "bold"), "")
        if found.missing < found.labels:
            _print_figures(console, found, config.calibration)
        for disagreement in found.disagreements:
            _print_disagreement(console, disagreement, len(found.confusion))
        for note in found.notes:
            console.print(styled(note))
        _print_result(console, found)
        console.print()
    for step in _next_steps(calibration, config):
        say_next(console, step)


def _print_figures(console: Console, found: Findings, config: CalibrationConfig) -> None:
    values = range(len(found.confusion))[::-1]
    names = [label_name(value, len(values)) for value in values]
    counts = (
        [f"label {name}", *found.confusion[value][::-1]]
        for value, name in zip(values, names, strict=True)
    )
    console.print(table(["", *(f"judge {name}" for name in names)], counts), "")
    low, high = found.agreement_interval
    kappas = found.kappa_interval and " to ".join(map(decimal, found.kappa_interval))
    figures = [
        (
            "agreement",
            f"{found.agreement:.0%}",
            f"{low:.0%} to {high:.0%}",
            f"{percent(config.min_agreement)} or more",
        ),
        ("weighted kappa", decimal(found.kappa), kappas, f"{config.min_kappa:g} or more"),
        (
            "failures forgiven",
            f"{found.forgiven} of {found.failures}",
            f"up to {found.forgiven_at_most:.0%}",
            f"{percent(config.max_forgiven)} or less",
        ),
        ("leniency", f"{found.leniency:+.2f} points", None, None),
    ]
    console.print(table(["", "measured", "95% sure", "needed"], figures), "")
    for pair in found.labellers:
        who = " and ".join(name or "an unnamed labeller" for name in pair.labellers)
        shared = f"{pair.agreement:.0%} of {counted(pair.answers, 'answer')}"
        console.print(styled(f"{who} agree on {shared} (kappa {decimal(pair.kappa)}).\n"))


def _print_disagreement(console: Console, each: Disagreement, levels: int) -> None:
    where = f" ({each.case_id})" if each.case_id else ""
    label = f"{each.labeller or 'The label'} says {label_name(each.label, levels)}"
    console.print(styled(f"{label}, the judge {each.score:g}{where}", "yellow"))
    rows = [
        ("  input", one_line(each.input, 300)),
        ("  answer", one_line(each.answer, 600)),
        *([("  label's reason", one_line(each.reason, 600))] if each.reason else []),
        ("  judge", one_line(each.explanation, 1200)),
    ]
    console.print(grid(rows), "")


def _print_result(console: Console, found: Findings) -> None:
    if found.missing == found.labels:
        console.print(styled("Nothing was measured; any earlier calibration stays.", "bold red"))
    elif found.result is not Assessment.PASSED:
        console.print(styled(f"Not calibrated: {'; '.join(found.shortfalls)}.", "bold red"))
    else:
        console.print(styled(f"Calibrated on {found.metric}.", "bold green"))
        if FAILURES in found.untested:
            console.print(
                f"It is provisional: with {counted(found.failures, 'labelled failure')}, the judge "
                f"may forgive up to {found.forgiven_at_most:.0%} of real ones. "
                f"Label {SETTLED_FAILURES} failures or more."
            )
        if INCOMPLETE in found.untested:
            console.print(
                "It is provisional: the judge has not been tested on incomplete answers, and may "
                f"score them 2. Label {SETTLED_INCOMPLETE} or more as 1; `baremo label` draws some."
            )
        if found.model_labelled:
            console.print("It rests on a model's labels. `baremo label` takes a person's.")


def _next_steps(calibration: CalibrationResult, config: Config) -> list[str]:
    results = {found.result for found in calibration.metrics}
    if not calibration.calibrated:
        steps = [step for result, step in _NEXT.items() if result in results]
        steps += [
            f"Label more answers, good and bad: `baremo label -n 40 --metric {found.metric}`."
            for found in calibration.metrics
            if found.result is Assessment.TOO_FEW_LABELS
        ]
        failed = {f.metric for f in calibration.metrics if f.result is Assessment.FAILED}
        if failed - ({RUBRIC} if config.judge.provider == "local" else set()):
            steps.append("`baremo calibrate --improve` looks for what would make the judge agree.")
        return steps
    steps = [f"Commit {calibration_file.FILE} and {label_file.FILE}, so that CI has them."]
    for name in calibration.still_needed:
        steps.append(
            f"Go also needs the judge calibrated on {name}: `baremo label --metric {name}`."
        )
    return steps


def decimal(number: float | None) -> str:
    return "undefined" if number is None else f"{number:.2f}"
