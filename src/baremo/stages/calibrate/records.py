"""calibration.json: the latest calibration of each metric.

Each entry carries a check of its own content, so that one changed by an editor or by a merge is
refused. It guards against accidents, not against someone who can write to the project.
"""

from collections.abc import Iterable
from datetime import datetime

import orjson

from baremo.config.project import Project
from baremo.domain.files import replace_file
from baremo.domain.fingerprints import fingerprint
from baremo.domain.labels import CalibrationRecord
from baremo.scoring.judges.calibration_file import (
    FILE,
    FORMAT,
    UnreadableRecord,
    read_entries,
    readable_entries,
)


def read_record(project: Project, metric: str) -> CalibrationRecord | None:
    entry = read_entries(project).get(metric)
    if entry is None:
        return None
    try:
        fields = {key: value for key, value in entry.items() if key != "check"}
        if entry["check"] == fingerprint([metric, fields]):
            fields["calibrated_at"] = datetime.fromisoformat(fields["calibrated_at"])
            fields["served_models"] = tuple(fields["served_models"])
            return CalibrationRecord(metric, **fields)
    except (AttributeError, KeyError, TypeError, ValueError):
        pass
    raise UnreadableRecord(f"{FILE} was changed by hand or by a merge")


def readable_record(project: Project, metric: str) -> CalibrationRecord | None:
    """As `read_record`, but None where the file is damaged or was altered."""
    try:
        return read_record(project, metric)
    except UnreadableRecord:
        return None


def write_records(project: Project, records: Iterable[CalibrationRecord]) -> None:
    """Save the records. Each replaces its metric's earlier one, passed or not."""
    entries = readable_entries(project)
    for record in records:
        fields = orjson.loads(orjson.dumps(record))
        del fields["metric"]
        entries[record.metric] = fields | {"check": fingerprint([record.metric, fields])}
    document = {"format": FORMAT, "metrics": dict(sorted(entries.items()))}
    replace_file(project.root / FILE, orjson.dumps(document, option=orjson.OPT_INDENT_2) + b"\n")
