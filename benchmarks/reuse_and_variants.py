"""False alarms where scores are reused, and among several variants. Seeded.

python benchmarks/reuse_and_variants.py [--trials 1000]

A simulated bot has a few wordings for each of 20 cases, each with a true level. The judge is a
level off, up or down, one time in five. Runs go through baremo's own comparison.
"""

import argparse
import random
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from baremo.domain.answers import Answer, Score, ScoredAnswer
from baremo.domain.cases import Case
from baremo.domain.metrics import RUBRIC, Metric
from baremo.domain.runs import Fingerprints, Rules, Run
from baremo.history.compare import compare
from baremo.history.experiments import compare_variants
from baremo.statistics.permutation import p_of_drop
from baremo.verdict.decide import decide
from baremo.verdict.scores import answers_by_case

CASES = tuple(Case(f"c{number}", "?") for number in range(20))
REPEATS = 5
NOISE = 0.2
RULES = Rules((Metric(RUBRIC, 1.6),))
# For each case, the true level of each wording. The first is given most often.
Bot = list[list[int]]
Memory = dict[tuple[str, str], Score]


@dataclass
class World:
    dice: random.Random = field(default_factory=lambda: random.Random(0))

    def bot(self, wordings: int) -> Bot:
        return [self.dice.choices((2, 1, 0), (85, 10, 5), k=wordings) for _ in CASES]

    def run(self, bot: Bot, memory: Memory | None, words: str = "") -> Run:
        """With no `memory`, every repeat is judged. Other `words` make every answer a new one."""
        answers = []
        for case, levels in zip(CASES, bot, strict=True):
            weights = [2.0**-place for place in range(len(levels))]
            for repeat, at in enumerate(
                self.dice.choices(range(len(levels)), weights, k=REPEATS), 1
            ):
                text = f"{words} {at} {levels[at]}"
                score = self.score(levels[at], (case.id, text), memory)
                answers.append(ScoredAnswer(case.id, repeat, Answer(text), (), {RUBRIC: score}))
        now, outcome = datetime.now(UTC), decide(CASES, answers, RULES)
        made_with = Fingerprints(variant=words)
        return Run(words, "", now, now, RULES, made_with, CASES, tuple(answers), outcome)

    def score(self, level: int, key: tuple[str, str], memory: Memory | None) -> Score:
        if memory and key in memory:
            return replace(memory[key], reused=True)
        if self.dice.random() < NOISE:
            level = self.dice.choice((0, 2)) if level == 1 else 1
        if memory is not None:
            memory[key] = Score(level, "")
        return Score(level, "")


def by_repeats(before: Run, after: Run) -> bool:
    """The alarm of a test that takes every reused score for another opinion."""
    old, new = (answers_by_case(run.answers) for run in (before, after))
    pairs = [
        tuple([scored.scores[RUBRIC].value for scored in of[case.id]] for of in (old, new))
        for case in CASES
    ]
    return p_of_drop(pairs) <= 0.05


def reuse(world: World) -> Iterator[tuple[str, Callable[[], tuple[bool, ...]]]]:
    def trial(wordings: int, baseline: str, words: str = "", broken: int = 0) -> tuple[bool, ...]:
        bot, memory = world.bot(wordings), {}
        before = world.run(bot, None if baseline == "judged whole" else memory)
        worse = [[0] * wordings] * broken + bot[broken:]
        after = world.run(worse, memory if baseline == "shared" else {}, words)
        found = compare(before, after)
        return found.regressed, found.undecided, by_repeats(before, after)

    for name, wordings in (("steady bot", 1), ("three wordings", 3)):
        for baseline in ("shared", "judged apart", "judged whole"):
            yield f"{name}, baseline {baseline}", lambda w=wordings, b=baseline: trial(w, b)
        yield f"{name}, all reworded", lambda w=wordings: trial(w, "shared", "new")
    yield "steady bot, 3 cases broken", lambda: trial(1, "shared", broken=3)
    yield "steady bot, 6 cases broken", lambda: trial(1, "shared", broken=6)


def variants(world: World) -> Iterator[tuple[str, Callable[[], tuple[bool, ...]]]]:
    def trial(count: int, wordings: int, *, reusing: bool) -> tuple[bool, ...]:
        bot, memory = world.bot(wordings), {} if reusing else None
        runs = [world.run(bot, memory, f"v{number}") for number in range(count + 1)]
        found = compare_variants(runs).variants
        apart = any(by_repeats(runs[0], run) for run in runs[1:])
        return any(each.worse for each in found), any(each.undecided for each in found), apart

    yield "2 equal variants", lambda: trial(2, 3, reusing=False)
    yield "5 equal variants", lambda: trial(5, 3, reusing=False)
    yield "5 equal steady variants, reusing", lambda: trial(5, 1, reusing=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1_000)
    trials = parser.parse_args().trials
    missed = 0
    print("| | alarm | undecided | alarm of a plain test |\n|---|---|---|---|")
    for study in (reuse, variants):
        for label, trial in study(World()):
            rates = [
                sum(each) / trials for each in zip(*(trial() for _ in range(trials)), strict=True)
            ]
            print(f"| {label} | {' | '.join(f'{rate:.1%}' for rate in rates)} |", flush=True)
            missed += "broken" not in label and rates[0] > 0.05
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
