"""How far a judge agrees with people's verdicts.

    python benchmarks/judge.py FOLDER_OR_FILE... [--project DIR] [--rows N]

Each JSONL line has `input`, `output`, `metric` and `human` (1 is good, 0 is bad), and may have
`expected` and `context`. The judge is the project's, or `local` without --project. A judge
that is not local gets one request for each line.
"""

import argparse
import asyncio
import json
import sys
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from baremo.config.project import Project, load_project
from baremo.config.settings import Config
from baremo.domain.answers import Answer, Missing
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
    "bad passed", "good failed", "not scored",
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


async def passes(judge: Judge, row: Row, slots: asyncio.Semaphore) -> bool | Missing:
    if refusal := judge.refuse(row.case, row.metric):
        return Missing(refusal)
    async with slots:
        score = await judge.score(row.case, row.answer, row.metric)
    if isinstance(score, Missing):
        return score
    return score.value >= (2 if row.metric.name == RUBRIC else row.metric.threshold)


def figures(results: list[tuple[Row, bool | Missing]]) -> list[str]:
    scored = [(row, passed) for row, passed in results if isinstance(passed, bool)]
    causes = Counter(result.cause for _, result in results if isinstance(result, Missing))
    unscored = "; ".join(f"{count}: {cause}" for cause, count in causes.most_common(3))
    if not scored:
        return ["0", *[""] * 6, unscored]
    table = confusion(((row.is_good, passed) for row, passed in scored), 2)
    half_b = confusion(((row.is_good, passed) for row, passed in scored if row.in_half_b), 2)
    (caught, forgiven), (failed, accepted) = table
    interval = kappa_interval(table)
    return [
        str(len(scored)),
        f"{(caught + accepted) / len(scored):.3f}",
        kappa(table),
        f"{interval[0]:.2f} to {interval[1]:.2f}" if interval else "",
        kappa(half_b),
        f"{forgiven} of {caught + forgiven}",
        f"{failed} of {failed + accepted}",
        unscored,
    ]


def kappa(table: list[list[int]]) -> str:
    value = weighted_kappa(table) if any(map(any, table)) else None
    return "undefined" if value is None else f"{float(value):.3f}"


async def measure(project: Project, files: dict[str, list[Row]]) -> None:
    judge = open_judge(project, Anonymizer.of(project))
    slots = asyncio.Semaphore(project.config.concurrency)
    try:
        judge.load()
        print(f"| {' | '.join(_COLUMNS)} |\n|{'---|' * len(_COLUMNS)}")
        for name, rows in files.items():
            for metric in dict.fromkeys(row.metric for row in rows):
                chosen = [row for row in rows if row.metric == metric]
                results = await asyncio.gather(*(passes(judge, row, slots) for row in chosen))
                cells = [name, metric.name, *figures(list(zip(chosen, results, strict=True)))]
                print(f"| {' | '.join(cells)} |", flush=True)
    finally:
        await judge.aclose()


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("paths", nargs="+", type=Path, help="JSONL files, or folders of them")
    parser.add_argument("--project", type=Path, help="the project whose judge to score")
    parser.add_argument("--rows", type=int, help="only the first N lines of each file")
    given = parser.parse_args()
    paths = [p for path in given.paths for p in (sorted(path.glob("*.jsonl")) or [path])]
    try:
        local = Project(Path.cwd(), Config.model_validate(_LOCAL))
        project = load_project(given.project) if given.project else local
        asyncio.run(measure(project, {p.stem: read(p, project)[: given.rows] for p in paths}))
    except (BaremoError, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
