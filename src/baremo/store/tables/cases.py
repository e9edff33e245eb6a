"""Candidates, and the links that let erasure reach them."""

from datetime import datetime

from baremo.store.table import Table

# One row each time that a candidate or a bug is added or changes status. The latest counts.
CANDIDATES = Table(
    "candidates",
    case_id=str,
    status=str,
    changed_at=datetime,
    input=str,
    expected=list[str],
    source=str,
    critical=str,
    tags=list[str],
    ticket=str,
    proposed=str,
    traffic=int,
    share=float,
    question_id=str,
    made_from=list[str],
    case_json=str,
)

# One row each time that a candidate's reference is drafted. The latest counts.
DRAFTS = Table(
    "drafts",
    case_id=str,
    reference=str,
    file=str,
    passage=str,
    unanswerable=bool,
    doubtful=bool,
    basis=str,
)

# The logs and users that a sampled case came from. Retention erases the question and spares the
# case, and erasure by user or by log must still find it.
CASE_ORIGINS = Table("case_origins", case_id=str, log_key=str, user_key=str)

# The ids that a sampled case's question has had, where reading its log again changed them.
CASE_QUESTIONS = Table("case_questions", case_id=str, question_id=str)
