"""How many questions are taken for follow-ups when they come after another question.

python benchmarks/follow_ups.py QUESTIONS.jsonl

Each line of the file is {"text"}.
"""

import argparse
import json
from pathlib import Path

from baremo.domain.cases import Message
from baremo.stages.sample.follow_ups import context_turns

EARLIER = (Message("user", "Quiero bloquear mi tarjeta"), Message("assistant", "Claro."))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    lines = parser.parse_args().questions.read_text("utf-8").splitlines()
    found = sum(bool(context_turns(json.loads(line)["text"], EARLIER)) for line in lines)
    print(f"{found:,} of {len(lines):,} are taken for follow-ups")


if __name__ == "__main__":
    main()
