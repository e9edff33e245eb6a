import json
import sys
from pathlib import Path

from baremo.cli.options import DEFAULTS, Flag, Name, Options, Text
from baremo.config.project import Project, find_root, load_project
from baremo.config.settings import Config
from baremo.domain.errors import InputError
from baremo.domain.text import printable
from baremo.pipeline.anonymize import Line, anonymize, is_jsonl


def command(
    file: Text,
    /,
    *,
    field: Name | None = None,
    spans: Flag = False,
    options: Options = DEFAULTS,
) -> int:
    """
    Parameters
    ----------
    file
        The file, or - for standard input. Every field of a .jsonl or .ndjson file is masked.
    field
        Read JSONL and mask only this field. Dots lead into nested ones.
    spans
        Print where the personal data is, in code points, instead of masking it.
    """
    in_project = options.project or find_root()
    project = load_project(options.project) if in_project else Project(Path.cwd(), Config())
    as_json = spans or is_jsonl(file, field)
    faults = count = 0
    for count, line in enumerate(anonymize(project, file=file, field=field, spans=spans), 1):
        if line.fault:
            faults += 1
            print(f"Line {line.number} {line.fault}, and was left out.", file=sys.stderr)
        shown = _shown(line, spans)
        if options.json:
            _write(
                ("[\n" if count == 1 else ",\n")
                + (shown if as_json and shown.strip() else _json(shown))
            )
        else:
            _write(shown + "\n")
    if options.json:
        _write("\n]\n" if count else "[]\n")
    sys.stdout.buffer.flush()
    return InputError.exit_code if faults else 0


def _shown(line: Line, spans: bool) -> str:
    document: dict[str, object] = (
        {"spans": [span._asdict() for span in line.spans]} if spans else {}
    )
    if line.fault:
        document["error"] = f"Line {line.number} {line.fault}."
    return _json(document) if document else line.text


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _write(text: str) -> None:
    shown = printable(text) if sys.stdout.isatty() else text
    sys.stdout.buffer.write(shown.encode("utf-8", "backslashreplace"))
