"""The stored rows with today's masking. Their counts, times and users stay as they are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from baremo.privacy.alignment import fits, kept_parts
from baremo.privacy.anonymizer import Anonymizer
from baremo.stages.ingest.examples import masked_examples
from baremo.stages.ingest.reread.origins import Row
from baremo.stages.ingest.reread.reading import Place, Reread
from baremo.stages.ingest.tally import clipped
from baremo.store.tables.questions import QUESTION_COUNTS

_QUESTION = ("question_id", "text")
_CONVERSATION = (*_QUESTION, "history_json", "answer", "comment")


@dataclass(frozen=True, slots=True)
class Rewording:
    old: Row
    new: Row


def remasked(
    logs: Sequence[Reread], stored: Mapping[int, pl.DataFrame], anonymizer: Anonymizer
) -> dict[Place, Rewording]:
    """The rows that change."""
    found = {place: asked for log in logs for place, asked in log.found.items()}
    rows = {(number, at): stored[number].row(at, named=True) for number, at in found}
    # As in an ingest, a question is masked within its example's conversation.
    sources: dict[tuple[int, str], Place] = {}
    for place in sorted(found, key=lambda place: not rows[place]["example"]):
        sources.setdefault((place[0], found[place].question), place)
    places = [*dict.fromkeys([*sources.values(), *(p for p in rows if rows[p]["example"])])]
    for place in places:
        if found[place].call.batch_id and not found[place].call.answer:
            found[place].call.answer = _batch_answer(found[place].call.batch_id, rows[place], logs)
    calls = {key: (clipped(found[place].call), None) for key, place in enumerate(places)}
    masked = dict(zip(places, masked_examples(calls, anonymizer, 0).to_dicts(), strict=True))
    changed = {}
    for place, old in rows.items():
        source = masked[place if old["example"] else sources[place[0], found[place].question]]
        fields = _CONVERSATION if old["example"] else _QUESTION
        # What this reading lacks, such as a batch's answer, stays as it was stored.
        new = old | {name: source[name] for name in fields if source[name] and old[name]}
        if new != old:
            changed[place] = Rewording(old, new)
    return changed


def _batch_answer(batch_id: str | None, row: Row, logs: Sequence[Reread]) -> str | None:
    parts = kept_parts(row["answer"] or "")
    answers = (answer for log in logs for answer in log.batch_answers.get(batch_id or "", ()))
    fitting = {answer for answer in answers if fits(parts, answer)}
    return fitting.pop() if len(fitting) == 1 else None


def rewritten(
    stored: Mapping[int, pl.DataFrame], changed: Mapping[Place, Rewording]
) -> dict[int, pl.DataFrame]:
    """All the rows of each commit that has a changed one."""
    frames = {}
    for number in sorted({number for number, _ in changed}):
        rows = enumerate(stored[number].iter_rows(named=True))
        frames[number] = QUESTION_COUNTS.frame(
            [changed[number, at].new if (number, at) in changed else row for at, row in rows]
        )
    return frames
