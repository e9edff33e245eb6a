"""Masks the matched rows again, and updates the candidates that were sampled from them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import polars as pl

from baremo.domain.candidates import Candidate
from baremo.privacy.alignment import could_be_source, unmasked_parts
from baremo.privacy.anonymizer import Anonymizer
from baremo.stages.ingest.extract import clip
from baremo.stages.ingest.mask import mask_calls
from baremo.stages.ingest.reread.match import Row
from baremo.stages.ingest.reread.scan import Rescan, RowId
from baremo.store.questions import case_input, conversation
from baremo.store.tables.questions import QUESTION_COUNTS

_QUESTION = ("question_id", "text")
_CONVERSATION = (*_QUESTION, "history_json", "answer", "comment")


@dataclass(frozen=True, slots=True)
class RowChange:
    old: Row
    new: Row


def mask_again(
    rescans: Sequence[Rescan], stored: Mapping[int, pl.DataFrame], anonymizer: Anonymizer
) -> dict[RowId, RowChange]:
    """The rows whose text changes. Their counts, times and users stay as they are."""
    originals = {row_id: one for rescan in rescans for row_id, one in rescan.originals.items()}
    rows = {(ingest, at): stored[ingest].row(at, named=True) for ingest, at in originals}
    # As in an ingest, a question is masked within its example's conversation.
    examples: dict[tuple[int, str], RowId] = {}
    for row_id in sorted(rows, key=lambda row_id: not rows[row_id]["example"]):
        examples.setdefault((row_id[0], originals[row_id].question), row_id)
    source = {
        row_id: row_id if row["example"] else examples[row_id[0], originals[row_id].question]
        for row_id, row in rows.items()
    }
    calls = {row_id: originals[row_id].call for row_id in source.values()}
    for row_id, call in calls.items():
        if call.batch_id and not call.answer:
            call.answer = _batch_answer(call.batch_id, rows[row_id], rescans)
    masked = dict(zip(calls, mask_calls([*map(clip, calls.values())], anonymizer), strict=True))
    changes = {key: RowChange(old, _updated(old, masked[source[key]])) for key, old in rows.items()}
    return {row_id: change for row_id, change in changes.items() if change.new != change.old}


def _updated(old: Row, masked: Row) -> Row:
    """What this reading lacks, such as a batch's answer, stays as it was stored."""
    columns = _CONVERSATION if old["example"] else _QUESTION
    return old | {name: masked[name] for name in columns if masked[name] and old[name]}


def _batch_answer(batch_id: str, row: Row, rescans: Sequence[Rescan]) -> str | None:
    parts = unmasked_parts(row["answer"] or "")
    answers = (answer for rescan in rescans for answer in rescan.batch_answers.get(batch_id, ()))
    fitting = {answer for answer in answers if could_be_source(parts, answer)}
    return fitting.pop() if len(fitting) == 1 else None


def apply_changes(
    stored: Mapping[int, pl.DataFrame], changes: Mapping[RowId, RowChange]
) -> dict[int, pl.DataFrame]:
    """All the rows of each ingest that has a changed one."""
    frames = {}
    for ingest in sorted({ingest for ingest, _ in changes}):
        rows = enumerate(stored[ingest].iter_rows(named=True))
        frames[ingest] = QUESTION_COUNTS.frame(
            [changes[ingest, at].new if (ingest, at) in changes else row for at, row in rows]
        )
    return frames


def updated_candidates(
    candidates: Iterable[Candidate], changes: Iterable[RowChange]
) -> Iterator[Candidate]:
    """Those that copy a changed conversation, as they would be sampled now, with the same ids."""
    examples = {
        (conversation(one.old), one.old["answer"]): one.new for one in changes if one.old["example"]
    }
    # A candidate with a badly rated answer has none proposed, so only its turns can match.
    by_turns = {turns: row for (turns, _), row in examples.items()}
    for one in candidates:
        turns = one.case.messages
        row = examples.get((turns, one.proposed)) if one.proposed else by_turns.get(turns)
        if one.question_id and row:
            asked, proposed = case_input(row), one.proposed and row["answer"]
            if (asked, proposed) != (one.case.input, one.proposed):
                case = replace(one.case, input=asked)
                yield replace(one, case=case, proposed=proposed, question_id=row["question_id"])


def question_links(
    known: Iterable[tuple[str, str]], changes: Iterable[RowChange]
) -> set[tuple[str, str]]:
    """The (case id, new question id) pairs that let `forget` reach a case's question still."""
    new_ids = defaultdict(set)
    for change in changes:
        new_ids[change.old["question_id"]].add(change.new["question_id"])
    return {(case, new) for case, question in known for new in new_ids.get(question, ())}
