"""Masks the matched rows again, and updates the candidates that were sampled from them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from baremo.domain.candidates import Candidate
from baremo.privacy.alignment import could_be_source, unmasked_parts
from baremo.privacy.anonymizer import Anonymizer
from baremo.stages.ingest.extract import clip
from baremo.stages.ingest.mask import is_follow_up, mask_calls, question_id
from baremo.stages.ingest.reread.match import Row
from baremo.stages.ingest.reread.scan import Rescan, RowId
from baremo.store.questions import StoredRows, case_input, conversation
from baremo.store.table import Table
from baremo.store.tables.questions import ANSWER_VOTES, QUESTION_COUNTS

_QUESTION = ("question_id", "text")
_CONVERSATION = ("text", "history_json", "answer", "comment")
# The changed rows of a table that one ingest wrote, by their position.
Changes = Mapping[tuple[Table, int], Mapping[int, "RowChange"]]


@dataclass(frozen=True, slots=True)
class RowChange:
    old: Row
    new: Row


def mask_again(rescans: Sequence[Rescan], stored: StoredRows, anonymizer: Anonymizer) -> Changes:
    """The rows whose text or question id changes. Their counts, times and users stay."""
    questions = _questions(rescans, stored, anonymizer)
    ids = {
        (row_id[0], original.question): questions[row_id].new["question_id"]
        for rescan in rescans
        for row_id, original in rescan.originals.items()
    }
    votes = _votes(rescans, stored, ids, anonymizer)
    changes: dict[tuple[Table, int], dict[int, RowChange]] = defaultdict(dict)
    for table, rows in ((QUESTION_COUNTS, questions), (ANSWER_VOTES, votes)):
        for (ingest, at), change in rows.items():
            if change.new != change.old:
                changes[table, ingest][at] = change
    return changes


def _questions(
    rescans: Sequence[Rescan], stored: StoredRows, anonymizer: Anonymizer
) -> dict[RowId, RowChange]:
    originals = {row_id: one for rescan in rescans for row_id, one in rescan.originals.items()}
    rows = {
        (ingest, at): stored[QUESTION_COUNTS, ingest].row(at, named=True)
        for ingest, at in originals
    }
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
    changes = {}
    for row_id, old in rows.items():
        new = masked[source[row_id]]
        if not is_follow_up(old):
            new = new | {"question_id": question_id(new["text"])}
        columns = (*_QUESTION, *_CONVERSATION) if old["example"] else _QUESTION
        changes[row_id] = RowChange(old, _updated(old, new, columns))
    return changes


def _votes(
    rescans: Sequence[Rescan],
    stored: StoredRows,
    question_ids: Mapping[tuple[int, str], str],
    anonymizer: Anonymizer,
) -> dict[RowId, RowChange]:
    """Each vote follows its question, whose new id is found by its ingest and its raw form."""
    found = {row_id: one for rescan in rescans for row_id, one in rescan.votes.items()}
    rows = {(ingest, at): stored[ANSWER_VOTES, ingest].row(at, named=True) for ingest, at in found}
    calls = {row_id: call for row_id, (_, call) in found.items() if rows[row_id]["example"]}
    masked = dict(zip(calls, mask_calls([*calls.values()], anonymizer), strict=True))
    changes = {}
    for row_id, old in rows.items():
        new = _updated(old, masked[row_id], _CONVERSATION) if old["example"] else old
        new_id = question_ids.get((row_id[0], found[row_id][0]), old["question_id"])
        changes[row_id] = RowChange(old, new | {"question_id": new_id})
    return changes


def _updated(old: Row, masked: Row, columns: Iterable[str]) -> Row:
    """What this reading lacks, such as a batch's answer, stays as it was stored."""
    return old | {name: masked[name] for name in columns if masked[name] and old[name]}


def _batch_answer(batch_id: str, row: Row, rescans: Sequence[Rescan]) -> str | None:
    parts = unmasked_parts(row["answer"] or "")
    answers = (answer for rescan in rescans for answer in rescan.batch_answers.get(batch_id, ()))
    fitting = {answer for answer in answers if could_be_source(parts, answer)}
    return fitting.pop() if len(fitting) == 1 else None


def apply_changes(stored: StoredRows, changes: Changes) -> StoredRows:
    """All the rows of each file that has a changed one."""
    frames = {}
    for (table, ingest), changed in changes.items():
        rows = enumerate(stored[table, ingest].iter_rows(named=True))
        frames[table, ingest] = table.frame(
            [changed[at].new if at in changed else row for at, row in rows]
        )
    return frames


def updated_candidates(
    candidates: Iterable[Candidate], changes: Iterable[RowChange]
) -> Iterator[Candidate]:
    """Those that copy a changed conversation, as they would be sampled now, with the same ids."""
    copied = [(one.old, one.new) for one in changes if one.old["example"]]
    # A candidate may have left out the talk that came before its question.
    bare = [(old | {"history_json": None}, new | {"history_json": None}) for old, new in copied]
    examples = {(conversation(old), old["answer"]): new for old, new in (*bare, *copied)}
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
