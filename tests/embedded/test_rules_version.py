"""A change to the local judge's scores needs a new RULES_VERSION, so that users are told of it.

The model is replaced by a function of the two texts, so that only the rules are measured. After
adding one to RULES_VERSION, run this file with Python to record the new results.
"""

import ast
import asyncio
import json
import random
from pathlib import Path
from unittest.mock import patch

import yaml

from baremo.config.project import Project
from baremo.config.settings import Config
from baremo.domain.answers import Answer
from baremo.domain.cases import Case, Critical, Source
from baremo.domain.fingerprints import fingerprint
from baremo.domain.metrics import Metric
from baremo.local_model import entailment
from baremo.scoring.judges import embedded
from baremo.scoring.judges.embedded.judge import RULES_VERSION, EmbeddedJudge

RECORDED = Path(__file__).with_name("rules_version.json")
EXAMPLES = yaml.safe_load(Path(__file__).with_name("examples.yaml").read_text("utf-8"))
METRICS = (Metric("rubric", 1.6), Metric("faithfulness", 0.8), Metric("hallucination", 0.85))


def probabilities(premise, hypothesis):
    """Spread over the whole range, so that a threshold that moves changes some score."""
    dice = random.Random(premise + hypothesis)
    strongest = dice.random()
    return (strongest, 0, 0) if dice.random() < 0.65 else (0, 0, strongest)


async def result(example):
    """A hash of the example's scores and of every pair of texts that the model was shown."""
    shown = set()

    def model(pairs, folder):
        shown.update(pairs)
        return [probabilities(*pair) for pair in pairs]

    expected = (example["expected"],) if "expected" in example else ()
    critical = Critical(example["critical"]) if "critical" in example else None
    source = Source(example.get("source", "real"))
    case = Case("c", example["input"], expected, source=source, critical=critical)
    answers = [Answer(text, expected) for level in (2, 1, 0) for text in example.get(level, ())]
    judge = EmbeddedJudge(Project(Path(), Config()))
    with patch.multiple(entailment, entailment=model, token_count=lambda text, _: len(text) // 3):
        scores = await asyncio.gather(*(judge.score(case, a, m) for a in answers for m in METRICS))
    return fingerprint([[getattr(score, "value", None) for score in scores], sorted(shown)])


def results():
    return {fingerprint(example): asyncio.run(result(example)) for example in EXAMPLES}


def literals():
    """A hash of the rules' words, patterns and numbers, wherever they are and however named."""
    found = []
    for path in Path(embedded.__file__).parent.glob("*.py"):
        if path.stem not in ("judge", "findings", "earlier_replies"):  # these hold messages
            nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
            docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
            found += [n.value for n in nodes if isinstance(n, ast.Constant) and n not in docstrings]
    return fingerprint(sorted(repr(value) for value in found if value is not None))


def test_the_rules_give_the_results_recorded_for_their_version():
    recorded, now = json.loads(RECORDED.read_text("utf-8")), results()
    assert recorded["version"] == RULES_VERSION, f"run `python {__file__}`"
    shared = now.keys() & recorded["results"].keys()
    assert len(shared) > len(now) / 2, f"run `python {__file__}` to record the new examples"
    changed = [key for key in shared if now[key] != recorded["results"][key]]
    assert not changed, "the rules have changed: give RULES_VERSION a new value"
    assert literals() == recorded["literals"], (
        "a word or a number in the rules has changed: give RULES_VERSION a new value, "
        f"or if no score can differ, run `python {__file__}`"
    )


if __name__ == "__main__":
    document = {"version": RULES_VERSION, "literals": literals(), "results": results()}
    RECORDED.write_text(json.dumps(document, indent=2) + "\n", "utf-8")
