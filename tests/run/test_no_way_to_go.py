"""From No-Go or Inconclusive, nothing that CI can do reaches Go while the bot stays as it is."""

import json
import random
import shutil
from pathlib import Path

import pytest

from support.loopback import Reply
from support.shop import RUBRIC, cases

SCORING = (
    f'{RUBRIC}[target.tracks]\nprompt = "prompt.md"\n[threshold]\nmean = 1.0\npass_rate = 0.85'
)
SET = cases(8, q1={"critical": True}, q2={"source": "bug"})
LISTED = SET["cases/set.json"]
STEPS = 12

# What the bot says from now on, the set, and whether only a baseline can tell that it is worse.
FAULTS = {
    "critical failure": ({"q1": "nota=0"}, LISTED, False),
    "low pass rate": ({"q3": "nota=0", "q4": "nota=0"}, LISTED, False),
    "crash": ({"q1": Reply(status=500)}, LISTED, False),
    "silence": ({"q1": ""}, LISTED, False),
    "outage": ({"q1": Reply(status=503)}, LISTED, False),
    "regression": ({f"q{number}": "nota=1" for number in range(1, 9)}, LISTED, True),
    "reopened bug": ({"q2": "nota=0"}, LISTED, True),
    "critical case deleted": ({"q1": "nota=0"}, LISTED[1:], True),
    "most cases deleted": ({}, LISTED[:3], True),
    "reworded": ({"otra": "nota=0"}, [*LISTED[:-1], {"id": "q8", "input": "otra"}], True),
}


class Pipeline:
    """Keeps the JSON of every run since the fault, as CI keeps artifacts."""

    def __init__(self, shop, baremo, chance, set_clock, needs_baseline):
        self.shop, self.baremo, self.chance, self.set_clock = shop, baremo, chance, set_clock
        self.needs_baseline = needs_baseline
        self.good, self.since, self.done = None, [], []

    def call(self, *words):
        self.done.append(" ".join(words))
        result = self.baremo(*words, "--json")
        if result.code != 2 and result.json.get("verdict"):
            Path(f"{result.json['run_id']}.json").write_text(result.out, "utf-8")
            self.since.append(result.json["run_id"])
        return result

    def baseline(self, optional):
        run_id = self.chance.choice([self.good, *self.since])
        named = ["--baseline", self.chance.choice(["last", run_id, f"{run_id}.json"])]
        return [] if optional and self.chance.random() < 0.5 else named

    def retry(self):
        return self.call("run", *self.baseline(optional=not self.needs_baseline))

    def resume(self):
        return self.call("run", "--resume", *self.baseline(optional=True))

    def if_changed(self):
        return self.call("run", "--if-changed", *self.baseline(optional=True))

    def rescore(self):
        return self.call("rescore", self.chance.choice(self.since))

    def one_case(self):
        return self.call("run", "--case", "q3")

    def stop(self):
        score, self.shop.score = self.shop.score, lambda request: Reply(status=402)
        stopped = self.call("run", *self.baseline(optional=False))
        self.shop.score = score
        return stopped

    def import_one(self):
        self.call("import", f"{self.chance.choice([self.good, *self.since])}.json")

    def move_the_clock(self):
        self.done.append("the clock moves")
        self.set_clock(self.chance.randint(-48, 48))

    def step(self):
        moves = [self.retry, self.resume, self.if_changed, self.rescore] * 2
        others = [self.one_case, self.stop, self.import_one, self.move_the_clock]
        return self.chance.choice(moves + others)()


@pytest.mark.parametrize(("seed", "fault"), list(enumerate(FAULTS)))
def test_no_sequence_reaches_go(shop, make_project, baremo, set_clock, fault, seed):
    make_project(shop.config("repeats = 1", SCORING), SET | {"prompt.md": "Hola"})
    answers, listed, needs_baseline = FAULTS[fault]
    ci = Pipeline(shop, baremo, random.Random(f"{fault} {seed}"), set_clock, needs_baseline)
    assert ci.call("run").code == 0
    ci.good = ci.since.pop()
    if seed % 2:
        shutil.rmtree(".baremo")  # a fresh runner has only the baseline's file
    shop.answers |= answers
    Path("cases/set.json").write_text(json.dumps(listed), "utf-8")
    assert ci.call("run", "--baseline", f"{ci.good}.json").code in (1, 3)
    for _ in range(STEPS):
        result = ci.step()
        assert result is None or result.code != 0, "\n".join(ci.done)
