"""`trends` and `compare` over a long history, each as a whole process.

python benchmarks/history.py [--runs 5000] [--cases 100] [--repeats 5] [--keep FOLDER]
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median

import polars as pl

from baremo.domain.answers import Answer, Score, ScoredAnswer, Usage
from baremo.domain.cases import Case, Source
from baremo.domain.metrics import G_EVAL, RUBRIC, Metric
from baremo.domain.runs import Fingerprints, Rules, Run
from baremo.store.database import Database
from baremo.store.run_rows import detail_rows, summary_rows
from baremo.store.runs import RUN
from baremo.store.store import Store
from baremo.verdict.decide import decide

START = datetime(2025, 1, 1, tzinfo=UTC)
RULES = Rules((Metric(RUBRIC, 1.6), Metric(G_EVAL, 0.7)))
TEXT = "El despacho a regiones tarda entre tres y cinco días hábiles desde la compra. " * 3
COMMANDS = (["trends"], ["trends", "--json"], ["compare"], ["thresholds"])


def simulated_run(seed: int, cases: int, repeats: int) -> Run:
    dice = random.Random(seed)
    sources = list(Source)
    asked = tuple(
        Case(f"case-{n}", f"Pregunta {n}", source=sources[n % 5], tags=(f"topic-{n % 8}",))
        for n in range(cases)
    )
    answers = tuple(
        ScoredAnswer(
            case.id,
            repeat,
            Answer(TEXT, seconds=dice.uniform(0.5, 2), usage=Usage(400, 80, 0, 0.0002)),
            scores={
                RUBRIC: Score(dice.choices((2, 1, 0), (85, 10, 5))[0], TEXT),
                G_EVAL: Score(dice.randint(6, 10) / 10, TEXT),
            },
        )
        for case in asked
        for repeat in range(1, repeats + 1)
    )
    outcome = decide(asked, answers, RULES)
    return Run("", "bench", START, START, RULES, Fingerprints(), asked, answers, outcome)


def fill(store: Store, runs: int, cases: int, repeats: int) -> None:
    """Every run is a real commit of all its tables; their contents are drawn from fifty runs."""
    kinds = []
    for seed in range(50):
        run = simulated_run(seed, cases, repeats)
        rows = summary_rows(run) | detail_rows(run)
        kinds.append({table: table.frame(some) for table, some in rows.items() if some})
    db, dice = Database(store.folder), random.Random(0)
    for number in range(len(store.runs.ids()), runs):
        started = START + timedelta(hours=number)
        run_id = f"{started:%Y%m%d-%H%M%S}-{number:06x}"
        own = {"run_id": run_id, "started_at": started.replace(tzinfo=None)}
        own["prompt_fingerprint"] = f"prompt-{number // 40}"
        frames = {
            table: frame.with_columns(**{k: pl.lit(v) for k, v in own.items() if k in frame})
            for table, frame in dice.choice(kinds).items()
        }
        db.commit(RUN, frames, key=run_id)


def time_command(root: Path, arguments: list[str]) -> str:
    command = [Path(sys.executable).with_name("baremo"), *arguments, "--project", root]
    walls, before = [], os.times()
    for _ in range(3):
        started = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        walls.append(time.perf_counter() - started)
    cpu = (sum(os.times()[2:4]) - sum(before[2:4])) / 3
    return f"first {walls[0]:.2f} s, median {median(walls):.2f} s, CPU {cpu:.2f} s"


def time_saving(store: Store, run: Run) -> float:
    walls = []
    for _ in range(5):
        run_id = f"20240101-000000-{random.getrandbits(48):012x}"
        started = time.perf_counter()
        store.runs.save(replace(run, run_id=run_id, rules=replace(RULES, partial=True)))
        walls.append(time.perf_counter() - started)
    return median(walls)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5_000)
    parser.add_argument("--cases", type=int, default=100)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--keep", type=Path, help="build the project here, and use it again")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = asked.keep or Path(scratch) / "long"
        root.mkdir(parents=True, exist_ok=True)
        (root / "baremo.toml").write_text('[privacy]\nnames = "rules"\n', "utf-8")
        store = Store(root / ".baremo")
        fill(store, asked.runs, asked.cases, asked.repeats)
        shutil.rmtree(store.folder / "cache", ignore_errors=True)
        print(f"{asked.runs:,} runs of {asked.cases} cases x {asked.repeats} repeats")
        for arguments in COMMANDS:
            print(f"baremo {' '.join(arguments)}: {time_command(root, arguments)}")
        run = simulated_run(0, asked.cases, asked.repeats)
        empty, full = time_saving(Store(Path(scratch) / "empty"), run), time_saving(store, run)
        print(f"saving a run: {empty * 1000:.0f} ms in an empty store, {full * 1000:.0f} ms here")


if __name__ == "__main__":
    main()
