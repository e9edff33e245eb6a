import getpass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from baremo.cli.labelling import ask_for_labels
from baremo.cli.options import DEFAULTS, Options
from baremo.cli.output import show, styled
from baremo.config.project import load_project
from baremo.domain.errors import ConfigError
from baremo.domain.text import counted
from baremo.pipeline.label import SAMPLE_SIZE, Sample, draw_sample, export_sample


def command(
    *,
    n: Annotated[int, Parameter(name="-n")] = SAMPLE_SIZE,
    export: Path | None = None,
    labeller: str | None = None,
    metric: str | None = None,
    run: str | None = None,
    options: Options = DEFAULTS,
) -> None:
    """Score a sample of answers yourself, blind.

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
        The run's id, its start, or `last`. By default the latest whole run.
    """
    project = load_project(options.project)
    name = " ".join((labeller or "").split()) or ("" if export else _user_name())
    sample = draw_sample(project, labeller=name, n=n, metric=metric, run=run)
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
    message = _summary(sample, labelled, exported, n)
    show(options, document, lambda console: console.print(styled(message)))


def _summary(sample: Sample, labelled: int, exported: Path | None, asked: int) -> str:
    if exported:
        marks = "0, 1 or 2" if sample.metric.levels else "1 (pass) or 0 (fail)"
        return (
            f"Wrote {counted(len(sample.pending), 'answer')} to {exported}.\n"
            f"Fill in `label` with {marks}, and `labeller`. Then: baremo calibrate {exported}"
        )
    done = f"Labelled {labelled} of {counted(sample.size, 'answer')} on {sample.metric.name}."
    if labelled < sample.size:
        return f"{done} The same command goes on from here."
    more = "The run has no more." if sample.size < asked else f"-n {2 * asked} draws more."
    return f"{done} {more}\nNext: baremo calibrate"


def _user_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):
        raise ConfigError("Your user name is not known.", "Give --labeller NAME.") from None
