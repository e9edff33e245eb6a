import getpass
from pathlib import Path
from typing import TYPE_CHECKING

from baremo.app.label import SAMPLE_SIZE, Sample, draw_sample, export_sample
from baremo.cli.folders import as_typed
from baremo.cli.labelling import ask_for_labels
from baremo.cli.launch import launch
from baremo.cli.options import DEFAULTS, File, HowMany, Name, Options, RunName
from baremo.cli.output import say, say_next, show
from baremo.config.project import load_project
from baremo.domain.errors import ConfigError
from baremo.domain.text import counted

if TYPE_CHECKING:
    from rich.console import Console


def command(
    *,
    n: HowMany = SAMPLE_SIZE,
    export: File | None = None,
    labeller: Name | None = None,
    metric: Name | None = None,
    run: RunName | None = None,
    options: Options = DEFAULTS,
) -> None:
    """
    Parameters
    ----------
    n
        How many answers. A larger sample extends a smaller one.
    export
        A .xlsx or .csv file to fill in, for `baremo calibrate`.
    labeller
        Who labels. By default your user name, and in a sheet, nobody.
    metric
        What to label. By default, what Go needs calibrated.
    run
        The run's id, its start, or `last`. By default, the last whole run.
    """
    project = load_project(options.project)
    name = " ".join((labeller or "").split()) or ("" if export else _user_name())
    sample = launch(draw_sample, project, labeller=name, n=n, metric=metric, run=run)
    labelled = sample.size - len(sample.pending)
    exported = export if sample.pending else None
    if exported:
        export_sample(sample, exported)
    elif sample.pending:
        labelled += ask_for_labels(project, sample, on_stderr=options.json)
    document = {
        "run_id": sample.run_id,
        "metric": sample.metric.name,
        "answers": sample.size,
        "labelled": labelled,
        "file": exported,
    }
    show(options, document, lambda console: _print(console, sample, labelled, exported, n))


def _print(
    console: "Console", sample: Sample, labelled: int, exported: Path | None, asked: int
) -> None:
    done = f"Labelled {labelled} of {counted(sample.size, 'answer')} on {sample.metric.name}."
    if exported:
        marks = "0, 1 or 2" if sample.metric.levels else "1 (pass) or 0 (fail)"
        say(console, f"Wrote {counted(len(sample.pending), 'answer')} to {exported}.")
        say(console, f"Fill in 'label' with {marks}, and 'labeller' with your name.")
        say_next(console, f"`baremo calibrate {as_typed(exported)}`.")
    elif labelled < sample.size:
        say(console, f"{done} The same command goes on from here.")
    else:
        more = "The run has no more." if sample.size < asked else f"-n {2 * asked} draws more."
        say(console, f"{done} {more}")
        say_next(console, "`baremo calibrate`.")


def _user_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):
        raise ConfigError("Your user name is not known.", "Give --labeller NAME.") from None
