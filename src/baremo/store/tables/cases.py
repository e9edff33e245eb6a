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

# Whose conversation a sampled case may copy. Retention erases the question and spares the case,
# which erasure by user or by log must still reach.
CASE_ORIGINS = Table("case_origins", case_id=str, log_key=str, user_key=str)

# The ids that a sampled case's question has had, where reading its log again changed them.
CASE_QUESTIONS = Table("case_questions", case_id=str, question_id=str)
