"""Notices a calibration.json that was put back after the same judge did not pass."""

from baremo.config.project import Project
from baremo.domain.progress import notice
from baremo.scoring.judges.calibration_file import FILE
from baremo.stages.calibrate.records import readable_record
from baremo.store.store import Store


def warn_of_rollback(project: Project, store: Store) -> None:
    """It only warns, since a runner with no store must give the same verdict."""
    for metric in project.config.judged_metrics:
        record = readable_record(project, metric.name)
        if record and record.passed and (failed_at := store.labels.failed_since(record)):
            notice(
                f"{FILE} has a pass on {metric.name} from {record.calibrated_at:%Y-%m-%d}, but the "
                f"same judge failed a later calibration, on {failed_at:%Y-%m-%d}. If an older file "
                "was put back, run `baremo calibrate` before you trust a Go."
            )
