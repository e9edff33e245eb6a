"""How far a judge agrees with people's verdicts.

    python benchmarks/judge.py FOLDER_OR_FILE... [--project DIR] [--half A|B] [--rows N] [--explain]

Each JSONL line has `input`, `output`, `metric` and `human` (1 is good, 0 is bad), and may have
`expected` and `context`. The judge is the project's, or `local` without --project. A judge
that is not local gets one request for each line. AUC is the chance that a good answer scores
above a bad one. Seconds are those of one score only with `concurrency = 1`.
"""

import argparse
import asyncio
import json
import sys
import time
import zlib
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from baremo.config.project import Project, load_project
from baremo.config.settings import Config
from baremo.domain.answers import Answer, Missing, Score
from baremo.domain.cases import Case
from baremo.domain.errors import BaremoError, InputError
from baremo.domain.metrics import BUILT_IN, G_EVAL, RUBRIC, Metric
from baremo.privacy.anonymizer import Anonymizer
from baremo.scoring.judges.open import open_judge
from baremo.scoring.scorer import Judge
from baremo.statistics.agreement import confusion, kappa_interval, weighted_kappa

_LOCAL = {
    "judge": {"provider": "local"},
    "rubric": {
        "2": {"means": "Correct and complete", "example": "Thirty days, with the receipt."},
        "1": {"means": "Correct but incomplete", "example": "Thirty days."},
        "0": {"means": "Wrong or invented", "example": "A year."},
    },
}
_COLUMNS = (
    "file", "metric", "scored", "agreement", "kappa", "95% interval", "kappa, half B",
    "AUC", "bad passed", "good failed", "not scored", "seconds",
)  # fmt: skip


@dataclass(frozen=True)
class Row:
    case: Case
    answer: Answer
    metric: Metric
    is_good: bool

    @property
    def in_half_b(self) -> bool:
        """Halves are by question: tune a judge on half A, and read its figure on half B."""
        return zlib.crc32((self.case.question or self.answer.text).encode()) % 2 == 1

    def passes_with(self, score: Score) -> bool:
        return score.value >= (2 if self.metric.name == RUBRIC else self.metric.threshold)


def read(path: Path, project: Project) -> list[Row]:
    rows = []
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        try:
            if line.strip():
                rows.append(as_row(json.loads(line), f"{path.stem}-{number}", project))
        except (ValueError, KeyError, TypeError):
            raise InputError(
                f"{path}, line {number}, cannot be read.",
                "Each line is a JSON object with input, output, human and a known metric.",
            ) from None
    return rows


def in_half(rows: list[Row], half: str | None) -> list[Row]:
    return [row for row in rows if half is None or row.in_half_b == (half == "B")]


def as_row(line: dict[str, Any], case_id: str, project: Project) -> Row:
    expected, context = texts(line.get("expected")), texts(line.get("context"))
    case = Case(case_id, line["input"], expected, context=context)
    return Row(
        case, Answer(line["output"]), metric_for(line["metric"], project), bool(line["human"])
    )


def texts(value: str | list[str] | None) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(value or ())


def metric_for(name: str, project: Project) -> Metric:
    """The project's metric for a task. Correctness uses the rubric, or `g_eval` if selected."""
    selected = {metric.name: metric for metric in project.config.selected_metrics}
    if name == G_EVAL and name not in selected and RUBRIC in selected:
        name = RUBRIC
    return selected.get(name) or Metric(name, BUILT_IN[name].threshold)


async def score(
    judge: Judge, row: Row, metric: Metric, slots: asyncio.Semaphore
) -> Score | Missing:
    if refusal := judge.refuse(row.case, metric):
        return Missing(refusal)
    async with slots:
        return await judge.score(row.case, row.answer, metric)


def figures(results: list[tuple[Row, Score | Missing]]) -> list[str]:
    scored = [(row, result) for row, result in results if isinstance(result, Score)]
    causes = Counter(result.cause for _, result in results if isinstance(result, Missing))
    unscored = "; ".join(f"{count}: {cause}" for cause, count in causes.most_common(3))
    if not scored:
        return ["0", *[""] * 7, unscored]
    table = confusion(((row.is_good, row.passes_with(score)) for row, score in scored), 2)
    half_b = confusion(((r.is_good, r.passes_with(s)) for r, s in scored if r.in_half_b), 2)
    (caught, forgiven), (failed, accepted) = table
    interval = kappa_interval(table)
    return [
        str(len(scored)),
        f"{(caught + accepted) / len(scored):.3f}",
        kappa(table),
        f"{interval[0]:.2f} to {interval[1]:.2f}" if interval else "",
        kappa(half_b),
        auc(scored),
        f"{forgiven} of {caught + forgiven}",
        f"{failed} of {failed + accepted}",
        unscored,
    ]


def kappa(table: list[list[int]]) -> str:
    value = weighted_kappa(table) if any(map(any, table)) else None
    return "undefined" if value is None else f"{float(value):.3f}"


def auc(scored: list[tuple[Row, Score]]) -> str:
    good = [score.value for row, score in scored if row.is_good]
    bad = [score.value for row, score in scored if not row.is_good]
    wins = [(one > other) + (one == other) / 2 for one in good for other in bad]
    return f"{sum(wins) / len(wins):.2f}" if wins else "undefined"


async def measure(project: Project, files: dict[str, list[Row]], explain: bool) -> None:
    judge = open_judge(project, Anonymizer.of(project))
    slots = asyncio.Semaphore(project.config.concurrency)
    try:
        judge.load()
        print(f"| {' | '.join(_COLUMNS)} |\n|{'---|' * len(_COLUMNS)}")
        for name, rows in files.items():
            for metric in dict.fromkeys(row.metric for row in rows):
                chosen = [row for row in rows if row.metric == metric]
                # By probabilities, a score is explained only if it is under the threshold.
                asked = metric if explain else replace(metric, threshold=0)
                started = time.perf_counter()
                results = await asyncio.gather(*(score(judge, row, asked, slots) for row in chosen))
                seconds = (time.perf_counter() - started) / len(chosen)
                cells = [name, metric.name, *figures(list(zip(chosen, results, strict=True)))]
                print(f"| {' | '.join(cells)} | {seconds:.1f} |", flush=True)
    finally:
        await judge.aclose()


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("paths", nargs="+", type=Path, help="JSONL files, or folders of them")
    parser.add_argument("--project", type=Path, help="the project whose judge to score")
    parser.add_argument("--half", choices=["A", "B"], help="only the lines in that half")
    parser.add_argument("--rows", type=int, help="only the first N lines of each file or half")
    parser.add_argument("--explain", action="store_true", help="explain failures, as a run does")
    given = parser.parse_args()
    paths = [p for path in given.paths for p in (sorted(path.glob("*.jsonl")) or [path])]
    try:
        local = Project(Path.cwd(), Config.model_validate(_LOCAL))
        project = load_project(given.project) if given.project else local
        files = {p.stem: in_half(read(p, project), given.half)[: given.rows] for p in paths}
        asyncio.run(measure(project, files, given.explain))
    except (BaremoError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
