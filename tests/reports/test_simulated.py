"""How the reports show a simulated user's goal and the end of the conversation."""

import csv

import pytest

from baremo.domain.answers import Answer, CheckResult, Missing, ScoredAnswer, Turn
from baremo.domain.cases import Case, SimulatedUser, UserReply
from support.runs import make_run, stored

TURNS = (
    Turn("user", "Hola", scripted=True),
    Turn("assistant", "¿Dígitos?"),
    Turn("user", "4321"),
    Turn("assistant", "No pude."),
)
WITH_GOAL = SimulatedUser(goal="Bloquear la tarjeta")
WITH_REPLIES = SimulatedUser((UserReply("gitos", "4321"),))


@pytest.mark.parametrize(
    ("user", "answer", "ending"),
    [
        (WITH_GOAL, Answer("").with_turns(TURNS), "The simulated user ended it after 2 replies"),
        (WITH_REPLIES, Answer("").with_turns(TURNS), "has nothing to say to the last one"),
        (WITH_GOAL, Missing("out of turns", turns=TURNS), "left unfinished after 2 replies"),
    ],
)
def test_every_report_has_the_goal_and_the_ending(make_project, baremo, user, answer, ending):
    scored = ScoredAnswer("", 1, answer, (CheckResult("contains", False, "it lacks it"),))
    project = make_project()
    cases = [Case("a", "Hola", simulated_user=user)]
    stored(project, make_run({"a": [scored]}, cases=cases, metrics=()))
    files = {"--html": "a.html", "--markdown": "a.md", "--junit": "a.xml", "--export": "a.csv"}
    assert baremo("report", *(word for pair in files.items() for word in pair)).code == 0
    for name in files.values():
        text = (project.root / name).read_text("utf-8")
        assert ending in text, name
        assert ("Bloquear la tarjeta" in text) == bool(user.goal), name
    with (project.root / "a.csv").open(encoding="utf-8-sig") as file:
        assert "User: 4321" in next(csv.DictReader(file))["conversation"]
