"""What `baremo calibrate --improve` gains on rows that it never saw, and how often it is fooled.

    python benchmarks/improve.py FILE --project DIR [--labels 50] [--rows 200] [--seed 0]
    python benchmarks/improve.py --simulate

FILE is as for judge.py, on one metric that the project selects. The seed draws one row of each
question, and parts them into labels to learn from and rows to test on. Of the project, only
baremo.toml is used. --simulate needs no judge: it counts the proposals to simulated ones.
"""

import argparse
import json
import random
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from judge import Row, read

from baremo.app.workspace import Workspace
from baremo.cli.output import console
from baremo.cli.render.improvement import print_improvement
from baremo.domain.answers import Score
from baremo.domain.labels import Item
from baremo.domain.metrics import Metric
from baremo.scoring.judges.open import open_judge
from baremo.stages.calibrate.cross_validation import Scored, cross_validate
from baremo.stages.calibrate.judging import score_answers
from baremo.stages.calibrate.label_rows import item_cells
from baremo.statistics.agreement import confusion, kappa_interval, weighted_kappa

# A label needs an input, and some sets have only answers.
_NO_QUESTION = "Escribe un comentario."
_RESAMPLES = 2000
_TRIALS = 300
# Under each of three prompts: how far apart good and bad answers score, and the judge's lean.
_SIMULATED = {
    "fair, and no prompt helps": [(1.7, 0)] * 3,
    "fair, and new prompts harm": [(1.7, 0), (1.5, 0.4), (1.5, -0.4)],
    "scores at random": [(0, 0)] * 3,
    "harsh, so a cut-off helps": [(1.4, -1.4)] * 3,
    "one prompt helps": [(1.2, 0), (2.2, 0), (1.2, 0)],
}


def drawn(rows: list[Row], seed: int) -> list[Row]:
    """One row of each question, in a random order."""
    shuffled = random.Random(seed).sample(rows, len(rows))
    one_each = {row.case.question or row.answer.text: row for row in shuffled}.values()
    return [
        replace(row, case=replace(row.case, id="", input=row.case.input or _NO_QUESTION))
        for row in one_each
    ]


def item(row: Row) -> Item:
    return Item(row.metric.name, row.case, row.answer)


def verdicts(workspace: Workspace, testing: list[Row]) -> list[tuple[bool, bool]]:
    """People's verdict and the judge's on each row. A missing score is a disagreement."""
    project, anonymizer = workspace.project, workspace.anonymizer
    items = [(item(row), replace(row.metric, threshold=0)) for row in testing]
    judge = open_judge(project, anonymizer)
    scores = iter(score_answers(judge, items, project.config, anonymizer, "Testing"))

    def passes(row: Row) -> bool:
        score = next(scores)
        return score.value >= row.metric.threshold if isinstance(score, Score) else not row.is_good

    return [(row.is_good, passes(row)) for row in testing]


def kappa(pairs: list[tuple[bool, bool]]) -> float:
    return float(weighted_kappa(confusion(pairs, 2)) or 0)


def measure(path: Path, config: Path, labels: int, tests: int, seed: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(config, folder)
        workspace = Workspace.open(folder)
        rows = drawn(read(path, workspace.project), seed)
        learning, testing = rows[:labels], rows[labels:][:tests]
        file = Path(folder, "labels.json")
        cells = [
            item_cells(item(row)) | {"label": row.metric.best * row.is_good} for row in learning
        ]
        file.write_text(json.dumps(cells))
        before = verdicts(workspace, testing)
        improvement = workspace.calibration.improve(file, apply=True)
        print_improvement(console(), improvement, None)
        after = verdicts(workspace, testing) if improvement.applied else before
    print(f"\n{improvement.metrics[0].calls} calls. On {len(testing)} other rows:")
    for name, pairs in (("before", before), ("after", after)):
        (caught, forgiven), (failed, accepted) = counts = confusion(pairs, 2)
        low, high = kappa_interval(counts) or (0, 0)
        print(
            f"{name}: kappa {kappa(pairs):.2f} ({low:.2f} to {high:.2f}), bad passed "
            f"{forgiven} of {caught + forgiven}, good failed {failed} of {failed + accepted}"
        )
    rng, places = random.Random(seed), range(len(testing))
    samples = (rng.choices(places, k=len(places)) for _ in range(_RESAMPLES))
    gains = sorted(kappa([after[n] for n in s]) - kappa([before[n] for n in s]) for s in samples)
    low, high = gains[_RESAMPLES // 40], gains[-1 - _RESAMPLES // 40]
    print(f"gain: {kappa(after) - kappa(before):.2f} ({low:.2f} to {high:.2f})")


def simulated(label: int, prompts: list[tuple[float, float]], rng: random.Random) -> Scored:
    """Most of a judge's error on an answer is the same under every prompt."""
    shared = rng.gauss(0, 0.8)
    odds = [(label - 0.5) * apart + lean + shared + rng.gauss(0, 0.6) for apart, lean in prompts]
    return Scored(label, tuple(1 / (1 + 2**-each) for each in odds))


def simulate(labels: int, seed: int) -> None:
    rng, tested = random.Random(seed), labels * 3 // 4
    for name, prompts in _SIMULATED.items():
        proposed = 0
        for _ in range(_TRIALS):
            cases = [[simulated(rng.randrange(2), prompts, rng)] for _ in range(tested)]
            proposed += cross_validate(cases, Metric("bias", threshold=0.5)).gains
        print(f"{name}: a proposal in {proposed / _TRIALS:.0%} of {_TRIALS} trials")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--project", type=Path, default=Path())
    parser.add_argument("--labels", type=int, default=50, help="how many rows to learn from")
    parser.add_argument("--rows", type=int, default=200, help="how many rows to test on")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--simulate", action="store_true")
    given = parser.parse_args()
    if given.simulate:
        simulate(given.labels, given.seed)
    elif given.file:
        measure(given.file, given.project / "baremo.toml", given.labels, given.rows, given.seed)
    else:
        parser.error("give a file, or --simulate")


if __name__ == "__main__":
    main()
