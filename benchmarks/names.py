"""Recall, over-masking and speed of name detection, beside Presidio.

    python -m benchmarks.names FILE.jsonl ... [--presidio PYTHON]

A file has {"text", "lang", "spans": [{"start", "end", "label"}]} a line. PERSON spans are names,
and words in other spans count neither way. PYTHON is an interpreter with presidio-analyzer and
spaCy's en_core_web_md and es_core_news_md. Speed leaves out loading.
"""

import argparse
import json
import subprocess
import time
from functools import partial
from pathlib import Path

from scripts.name_head.counts import MaskingCounts

from baremo.privacy.names import by_model, by_rules
from baremo.privacy.names.sentences import SentenceReader

CHAT_WORDS = 30
TIMED_TEXTS = 400
PASSAGE_CHARACTERS = 900
WHOLE = partial(by_model.find_names, folder=None)


def by_baremo(find, rows, alone):
    texts = [row["text"] for row in rows]
    find(["Hola, soy Ana.", "Hello."])
    wall, cpu = time.perf_counter(), time.process_time()
    found = [find([text])[0] for text in texts] if alone else find(texts)
    return found, time.perf_counter() - wall, time.process_time() - cpu


def by_sentence(texts):
    """As a run reads them, with nothing kept from an earlier call."""
    return SentenceReader(WHOLE).find_names(texts)


def as_passages(rows):
    """The rows joined into long texts, as documents are."""
    passages = [{"text": "", "spans": [], "lang": rows[0]["lang"]}]
    for row in rows:
        if len(passages[-1]["text"]) > PASSAGE_CHARACTERS:
            passages.append({"text": "", "spans": [], "lang": row["lang"]})
        at = len(passages[-1]["text"])
        moved = [s | {"start": s["start"] + at, "end": s["end"] + at} for s in row["spans"]]
        ends_a_sentence = row["text"].rstrip().endswith((".", "?", "!"))
        passages[-1]["text"] += row["text"] + (" " if ends_a_sentence else ".\n")
        passages[-1]["spans"] += moved
    return passages


def by_presidio(python, rows, alone):
    command = [python, Path(__file__).with_name("names_presidio.py")]
    request = json.dumps({"rows": rows, "alone": alone}).encode()
    done = subprocess.run(command, input=request, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)


def lowered(row):
    # One letter for one, so that the offsets hold.
    return row | {"text": "".join(letter.lower()[0] for letter in row["text"])}


def count_names(rows, found):
    total = MaskingCounts()
    for row, spans in zip(rows, found, strict=True):
        names = [(s["start"], s["end"]) for s in row["spans"] if s["label"] == "PERSON"]
        others = [(s["start"], s["end"]) for s in row["spans"] if s["label"] != "PERSON"]
        total.add(row["text"], names, others, spans)
    return total


def print_accuracy(detectors, sets):
    print("Recall in %, as written / lower-cased (other words masked in %, in the worse casing)\n")
    print("| |", " | ".join(sets), "|\n|---" + "|---" * len(sets) + "|")
    for name, detect in detectors.items():
        cells = []
        for rows in sets.values():
            found = detect([*rows, *map(lowered, rows)], alone=False)[0]
            written, lower = (
                count_names(rows, found[: len(rows)]),
                count_names(rows, found[len(rows) :]),
            )
            over = max(written.over_masking, lower.over_masking)
            cells.append(
                f"{100 * written.recall:.1f} / {100 * lower.recall:.1f} ({100 * over:.1f})"
            )
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


def print_speed(detectors, sets):
    short = [
        row for rows in sets.values() for row in rows if len(row["text"].split()) <= CHAT_WORDS
    ]
    rows = short[:: max(len(short) // TIMED_TEXTS, 1)]
    print(f"\nTexts a second (and a CPU second), on {len(rows)} of up to {CHAT_WORDS} words\n")
    print("| | in batches | one at a time |\n|---|---|---|")
    for name, detect in detectors.items():
        times = [detect(rows, alone=alone)[1:] for alone in (False, True)]
        cells = [
            f"{len(rows) / wall:,.0f} ({len(rows) / max(cpu, 1e-9):,.0f})" for wall, cpu in times
        ]
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--presidio", metavar="PYTHON")
    parser.add_argument("--only", choices=["accuracy", "speed", "passages"])
    arguments = parser.parse_args()
    sets = {
        path.stem: [json.loads(line) for line in path.read_bytes().splitlines()]
        for path in arguments.files
    }
    detectors = {
        "model": partial(by_baremo, by_sentence),
        "rules": partial(by_baremo, lambda texts: list(map(by_rules.find_names, texts))),
    }
    if arguments.presidio:
        detectors["Presidio"] = partial(by_presidio, arguments.presidio)
    if arguments.only in (None, "accuracy"):
        print_accuracy(detectors, sets)
    if arguments.only in (None, "passages"):
        readers = {"by sentence": detectors["model"], "read whole": partial(by_baremo, WHOLE)}
        print_accuracy(readers, {name: as_passages(rows) for name, rows in sets.items()})
    if arguments.only in (None, "speed"):
        print_speed(detectors, sets)


if __name__ == "__main__":
    main()
