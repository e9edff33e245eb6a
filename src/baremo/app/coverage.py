"""The share of recent traffic that the set covers, for `baremo check`."""

from collections.abc import Sequence
from typing import Any

from baremo.config.project import Project
from baremo.domain.cases import Case
from baremo.domain.health import Coverage
from baremo.privacy.anonymizer import Anonymizer
from baremo.stages.sample.coverage import coverage_of
from baremo.stages.sample.picks import Question
from baremo.store.store import Store

# Every pair of them is compared.
_MOST_QUESTIONS = 4000


def coverage(project: Project, cases: Sequence[Case]) -> Coverage | None:
    """None while no question has been ingested."""
    rows = stored_traffic(project, project.config.sample.recent_days)
    if not rows:
        return None
    return coverage_of([as_question(row) for row in rows], comparable(project, cases))


def stored_traffic(project: Project, days: int | None = None) -> list[dict[str, Any]]:
    store = Store(project.store_folder)
    return (
        store.questions.traffic(_MOST_QUESTIONS, days).to_dicts()
        if store.questions.ingest_commits()
        else []
    )


def comparable(project: Project, cases: Sequence[Case]) -> list[str]:
    """Each case's question, with placeholders where a stored question would have them."""
    anonymizer = Anonymizer.of(project)
    return [anonymizer.mask_identifiers(case.question) for case in cases]


def as_question(row: dict[str, Any]) -> Question:
    return Question(row["text"], row["traffic"], disliked=row["disliked"] > 0)
