"""Intents in 50 picks from skewed traffic, against 50 questions drawn at random.

python benchmarks/sampling.py QUESTIONS.jsonl [--lines 1000] [--draws 30]

Each line of the file is {"text", "intent"}. The intents are ranked at random, and the one of rank
k is asked in proportion to 1/k, in any of its wordings.
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

from baremo.stages.sample.picks import Question, pick
from baremo.stages.sample.similarity import NEAR, similarities

PICKS = 50


def skewed_traffic(intent_of: dict[str, str], lines: int, chance: random.Random) -> list[str]:
    wordings = defaultdict(list)
    for text, intent in intent_of.items():
        wordings[intent].append(text)
    ranked = chance.sample(sorted(wordings), len(wordings))
    weights = [1 / rank for rank in range(1, len(ranked) + 1)]
    return [chance.choice(wordings[each]) for each in chance.choices(ranked, weights, k=lines)]


def one_draw(intent_of: dict[str, str], lines: int, seed: int) -> tuple[int, float, int]:
    """Intents picked, intents in a random draw, and how many of the ten commonest were picked."""
    chance = random.Random(seed)
    traffic = skewed_traffic(intent_of, lines, chance)
    questions = [Question(text, count) for text, count in Counter(traffic).items()]
    picked = {intent_of[questions[each.index].text] for each in pick(questions, PICKS)}
    drawn = mean(len({intent_of[t] for t in chance.sample(traffic, PICKS)}) for _ in range(100))
    commonest = Counter(intent_of[text] for text in traffic).most_common(10)
    return len(picked), drawn, sum(intent in picked for intent, _ in commonest)


def nearness(intent_of: dict[str, str]) -> tuple[float, float]:
    """With 50 random cases: the share that has one near, and the share that has its intent's."""
    texts, near, right = list(intent_of), [], []
    for seed in range(5):
        cases = random.Random(seed).sample(texts, PICKS)
        others = [text for text in texts if text not in cases]
        for text, alike in zip(others, similarities(others, cases)[1], strict=True):
            near.append(alike.max() >= NEAR)
            if near[-1]:
                right.append(intent_of[cases[alike.argmax()]] == intent_of[text])
    return sum(near) / len(near), sum(right) / len(right)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("--lines", type=int, default=1000)
    parser.add_argument("--draws", type=int, default=30)
    arguments = parser.parse_args()
    rows = map(json.loads, arguments.questions.read_text("utf-8").splitlines())
    intent_of = {row["text"]: row["intent"] for row in rows}
    draws = [one_draw(intent_of, arguments.lines, seed) for seed in range(arguments.draws)]
    picked, drawn, commonest = map(mean, zip(*draws, strict=True))
    print(f"intents: {picked:.1f} picked, {drawn:.1f} at random ({picked / drawn - 1:+.0%})")
    print(f"of the ten commonest: {commonest:.1f}")
    wider, nine = sum(p >= 1.25 * d for p, d, _ in draws), sum(c >= 9 for _, _, c in draws)
    print(f"of {len(draws)} draws, {wider} have 25% more intents and {nine} have nine of the ten")
    near, right = nearness(intent_of)
    print(f"{near:.0%} are near one of 50 random cases, {right:.0%} of them of the same intent")


if __name__ == "__main__":
    main()
