"""The share of chat questions that masking changes, beside the names that it finds in others.

    python -m benchmarks.questions [FILE ...] [--project FOLDER] [--show]

A text file has a question a line, with any name <in angle brackets>; a .jsonl file has {"text"} a
line. The files default to those in benchmarks/questions. Questions are masked as `baremo anonymize`
masks them, so any kind of placeholder is a change.
"""

import argparse
import json
import re
from pathlib import Path

from scripts.name_head.counts import MaskingCounts

from baremo.config.privacy import PrivacyConfig
from baremo.config.project import load_project
from baremo.privacy.anonymizer import Anonymizer

OWN = Path(__file__).with_name("questions")


def questions(path):
    """Each question, and the places of its names."""
    for line in path.read_text(encoding="utf-8").splitlines():
        if path.suffix == ".jsonl":
            yield json.loads(line)["text"], []
            continue
        text, names = "", []
        for number, part in enumerate(re.split("[<>]", line)):
            if number % 2:
                names.append((len(text), len(text) + len(part)))
            text += part
        yield text, names


def measure(anonymizer, path, show):
    rows = list(questions(path))
    counts, plain, changed = MaskingCounts(), 0, 0
    for (text, names), spans in zip(rows, anonymizer.spans([row[0] for row in rows]), strict=True):
        missed = counts.missed
        counts.add(text, names, [], [span[:2] for span in spans])
        plain += not names
        changed += bool(spans and not names)
        if show and (counts.missed > missed or (spans and not names)):
            print(f"    {text}  ->  {anonymizer.mask(text)}")
    return share(changed, plain), share(counts.names - counts.missed, counts.names)


def share(part, whole):
    return f"{part / whole:.1%} ({part} of {whole:,})" if whole else ""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(OWN.glob("*.txt")))
    parser.add_argument("--project", metavar="FOLDER", help="use this project's own words")
    parser.add_argument("--show", action="store_true", help="print each mistake")
    arguments = parser.parse_args()
    if arguments.project:
        anonymizer = Anonymizer.of(load_project(arguments.project))
    else:
        anonymizer = Anonymizer(PrivacyConfig())
    print("| | questions with no name changed | names masked |\n|---|---|---|")
    for path in arguments.files:
        cells = measure(anonymizer, path, arguments.show)
        print(f"| {path.stem} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
