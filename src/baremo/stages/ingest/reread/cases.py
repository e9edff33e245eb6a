"""What a reworded question means for the cases that were sampled from it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from baremo.domain.candidates import Candidate
from baremo.stages.ingest.examples import conversation
from baremo.stages.ingest.reread.remasking import Rewording


def reworded(candidates: Sequence[Candidate], changes: Iterable[Rewording]) -> Iterator[Candidate]:
    """Each that copies a changed conversation, as it would be sampled now, with its own id."""
    examples = {
        (conversation(one.old), one.old["answer"]): one.new for one in changes if one.old["example"]
    }
    # A badly rated answer is never proposed.
    unanswered = {turns: row for (turns, _), row in examples.items()}
    for one in candidates:
        turns = one.case.messages
        row = examples.get((turns, one.proposed)) if one.proposed else unanswered.get(turns)
        if one.question_id and row:
            proposed = one.proposed and row["answer"]
            asked = conversation(row) if row["history_json"] else row["text"]
            if (asked, proposed) != (one.case.input, one.proposed):
                case = replace(one.case, input=asked)
                yield replace(one, case=case, proposed=proposed, question_id=row["question_id"])


def question_links(
    known: Iterable[tuple[str, str]], changes: Iterable[Rewording]
) -> set[tuple[str, str]]:
    """Each (case, question) that erasing the case must reach once these questions have new ids."""
    new_ids = defaultdict(set)
    for change in changes:
        new_ids[change.old["question_id"]].add(change.new["question_id"])
    return {(case, new) for case, question in known for new in new_ids.get(question, ())}
