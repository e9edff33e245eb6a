"""One row for each erasure. It holds keyed hashes and ids, never text."""

from datetime import datetime

from baremo.store.table import Table

ERASURES = Table(
    "erasures",
    erasure_id=str,
    requested_at=datetime,
    retention=bool,
    before=datetime,
    log_keys=list[str],
    user_keys=list[str],
    question_ids=list[str],
    case_ids=list[str],
    label_keys=list[str],
)
