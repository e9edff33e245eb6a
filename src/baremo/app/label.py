"""A person's labels. These wait for a person, so they are no flow."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from baremo.config.project import Project
from baremo.domain.errors import ConfigError, InputError
from baremo.domain.labels import Item, Label
from baremo.domain.metrics import Metric
from baremo.privacy.anonymizer import Anonymizer
from baremo.stages.calibrate import label_file
from baremo.stages.calibrate.drawing import draw
from baremo.stages.calibrate.label_sheets import write_sheet
from baremo.stages.calibrate.metrics import metric_to_label
from baremo.stages.calibrate.scales import wording
from baremo.store.store import Store

SAMPLE_SIZE = 20


@dataclass(frozen=True, slots=True)
class Sample:
    """Masked, and with none of the judge's marks. `pending` is what the labeller has not marked."""

    run_id: str
    metric: Metric
    labeller: str
    size: int
    pending: tuple[Item, ...]
    given_under: dict[str, str]


def draw_sample(
    project: Project,
    *,
    labeller: str,
    n: int = SAMPLE_SIZE,
    metric: str | None = None,
    run: str | None = None,
) -> Sample:
    if n < 1:
        raise ConfigError("-n must be 1 or more.", f"The default is {SAMPLE_SIZE}.")
    chosen = metric_to_label(project.config.selected_metrics, metric)
    store = Store(project.store_folder)
    loaded = store.runs.load(run or _latest_run(store))
    anonymizer = Anonymizer.of(project)
    drawn = draw(loaded, chosen, n, project.config.calibration.min_worst)
    items = {item.key: item for item in label_file.masked_items(anonymizer, drawn)}
    if not items:
        raise InputError(
            f"Run {loaded.run_id} has no answers that were judged on {chosen.name}.",
            "Make a new one with `baremo run`, or name another with --run.",
        )
    under = {key: anonymizer.mask(text) for key, text in wording(chosen).items()}
    pending = label_file.unlabelled(
        items.values(), label_file.load_labels(project), labeller, under
    )
    return Sample(loaded.run_id, chosen, labeller, len(items), pending, under)


def give_label(project: Project, sample: Sample, item: Item, value: int) -> None:
    keep_labels(project, [Label(item, value, sample.labeller, sample.given_under, sampled=True)])


def export_sample(sample: Sample, path: Path) -> None:
    write_sheet(path, sample.pending, sample.metric, sample.labeller)


def keep_labels(project: Project, labels: Sequence[Label]) -> int:
    """Add masked labels to the project's file and the store. Returns how many answers left it."""
    with Store(project.store_folder).labels.adding(labels):
        before = label_file.load_labels(project)
        after = label_file.merged(before, labels)
        label_file.save_labels(project, after)
    return len({label.item.key for label in before} - {label.item.key for label in after})


def _latest_run(store: Store) -> str:
    if (run_id := store.runs.latest()) is None:
        raise InputError(
            "There are no answers to label yet.",
            "Make some with `baremo run`; it works before the judge is calibrated.",
        )
    return run_id
