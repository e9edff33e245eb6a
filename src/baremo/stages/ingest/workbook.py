"""Logs in xlsx. Unlike in a case file, an odd cell or column stops nothing."""

from collections.abc import Iterator
from pathlib import Path

import orjson

from baremo.config.settings import IngestConfig
from baremo.domain.errors import InputError
from baremo.formats.grid import find_header
from baremo.formats.rows import Headers
from baremo.formats.workbook import workbook_tables
from baremo.stages.ingest.calls import Entry
from baremo.stages.ingest.faults import Unreadable
from baremo.stages.ingest.log_formats.flat import USUAL_NAMES


def workbook_entries(path: Path, config: IngestConfig) -> Iterator[Entry]:
    mapped = config.fields.question
    headers = Headers({mapped: ()} if mapped else USUAL_NAMES)
    try:
        tables = [lines for _, lines in workbook_tables(path, "the workbook", headers)]
    except InputError:
        raise Unreadable("cannot be read as a workbook.", "Save it as CSV UTF-8.") from None
    for lines in tables:
        header, *body = lines[find_header(lines, headers).at :]
        names = [mapped if mapped and headers.known(name) else name for name in header.cells]
        for number, cells in body:
            named = (pair for pair in zip(names, cells, strict=False) if all(pair))
            if cells != header.cells and (record := dict(named)):
                yield number, orjson.dumps(record)
