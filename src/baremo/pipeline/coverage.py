"""The share of recent traffic that the set covers, for `baremo check`."""

from collections.abc import Sequence
from typing import Any

from baremo.config.project import Project
from baremo.domain.cases import Case
from baremo.sampling.coverage import Coverage, coverage_of
from baremo.sampling.picks import Question
from baremo.store.questions import ingest_commits, recent_questions
from baremo.store.store import Store

# Every pair of them is compared.
_MOST_QUESTIONS = 4000


def coverage(project: Project, cases: Sequence[Case]) -> Coverage | None:
    """None while no question has been ingested."""
    questions = [as_question(row) for row in recent_traffic(project)]
    return coverage_of(questions, [case.question for case in cases])


def recent_traffic(project: Project) -> list[dict[str, Any]]:
    store = Store(project.store_folder)
    if not ingest_commits(store):
        return []
    return recent_questions(store, project.config.sample.days, _MOST_QUESTIONS).to_dicts()


def as_question(row: dict[str, Any]) -> Question:
    return Question(row["text"], row["traffic"], disliked=row["disliked"] > 0)
