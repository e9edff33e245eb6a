import json
import sys
from dataclasses import asdict
from pathlib import Path

from baremo.app.anonymize import Line, anonymize, is_jsonl, report_names
from baremo.cli.name_summary import allow_list, print_names
from baremo.cli.options import DEFAULTS, Flag, HowMany, Name, Options, Text
from baremo.cli.output import show
from baremo.config.project import Project, find_root, load_project
from baremo.config.settings import Config
from baremo.domain.errors import ConfigError, InputError
from baremo.domain.text import printable

_NAMES_LISTED = 30
# Outside a project, no folder called `cases` lends its words.
_NO_FILES = Config(cases=())


def command(
    file: Text,
    /,
    *,
    field: Name | None = None,
    spans: Flag = False,
    report: Flag = False,
    n: HowMany | None = None,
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
    report
        List the values most often masked as names, unmasked, so that products and jargon can be
        allowed. It reads any log or folder that `baremo ingest` does, and stores nothing.
    n
        How many values --report lists. By default, 30.
    """
    in_project = options.project or find_root()
    project = load_project(options.project) if in_project else Project(Path.cwd(), _NO_FILES)
    if (report and spans) or (n is not None and not report):
        raise ConfigError(
            "--report takes no --spans, and -n goes only with --report.", "Leave one of them out."
        )
    if report:
        return _report(project, file, field, _NAMES_LISTED if n is None else n, options)
    return _mask(project, file, field, spans, options)


def _report(project: Project, file: str, field: str | None, n: int, options: Options) -> int:
    report = report_names(project, file=file, field=field, n=n)
    allowed = project.config.privacy.allow
    document = asdict(report) | {"allow": allow_list(report, allowed)}
    show(options, document, lambda console: print_names(console, report, allowed))
    return 0


def _mask(project: Project, file: str, field: str | None, spans: bool, options: Options) -> int:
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
