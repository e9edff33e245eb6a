"""Turns labels into a change of the judge's prompt: examples, or instructions that it drafts."""

from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace

import orjson

from baremo.domain.answers import Missing
from baremo.domain.labels import Item, Label, Lesson
from baremo.domain.metrics import Metric
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.records import mask_data
from baremo.scoring.judges.remote import Writer
from baremo.stages.calibrate.label_rows import item_cells
from baremo.stages.calibrate.scales import label_name, meanings

_EXAMPLES_PER_LEVEL = 2
_MOST_DRAFTED_FROM = 8
_DRAFTING = (
    "A judge grades the answers of an AI assistant on this scale:\n{scale}\n"
    "Each text is an answer that the judge got wrong. It was too harsh on {harsh} of them and too "
    "lenient on {lenient}. Work out what it overlooks, and tell it in at most three short "
    "sentences, with no list. Say what kind of answer deserves which grade, and quote none. Reply "
    "with those sentences alone."
)


@dataclass(frozen=True, slots=True)
class Graded:
    """A masked label, and the level that today's judge gives to its answer."""

    label: Label
    level: int

    @property
    def agrees(self) -> bool:
        return self.level == self.label.value


def with_examples(lesson: Lesson, graded: Sequence[Graded]) -> Lesson:
    """As many at each level, so that the examples do not tilt the judge towards one."""
    ranked = _most_telling_first(graded)
    by_level = [
        [label for label in ranked if label.value == level][:_EXAMPLES_PER_LEVEL]
        for level in {label.value for label in ranked}
    ]
    chosen = [label for label in ranked if any(label in labels for labels in by_level)]
    return replace(lesson, examples=(*lesson.examples, *chosen))


async def with_instructions(
    lesson: Lesson,
    graded: Sequence[Graded],
    metric: Metric,
    writer: Writer,
    anonymizer: Anonymizer,
) -> Lesson | Missing:
    """One request to the judge's model, which is shown the disagreements and their reasons."""
    levels = {each.label.item.key: each.level for each in graded}
    wrong = _most_telling_first([each for each in graded if not each.agrees])[:_MOST_DRAFTED_FROM]
    scale = "\n".join(
        f"{level}: {means}" if metric.levels else means for level, means in meanings(metric).items()
    )
    harsh = sum(levels[label.item.key] < label.value for label in wrong)
    task = _DRAFTING.format(scale=scale, harsh=harsh, lenient=len(wrong) - harsh)
    texts = [_described(label, levels[label.item.key], metric) for label in wrong]
    async with aclosing(writer):
        draft = await writer.write(task, texts)
    if isinstance(draft, Missing):
        return Missing(*mask_data(anonymizer, [draft.cause]))
    (masked,) = mask_data(anonymizer, [draft])
    return replace(
        lesson,
        instructions=f"{lesson.instructions}\n{masked}".strip(),
        drafted_from=(*lesson.drafted_from, *wrong),
    )


def _most_telling_first(graded: Sequence[Graded]) -> list[Label]:
    """Disagreements, then those with a reason, then the shortest. Who gave a label is dropped."""
    ranked = sorted(
        graded,
        key=lambda each: (each.agrees, not each.label.reason, len(str(each.label.item))),
    )
    return [
        Label(Item(at.item.metric, at.item.case, at.item.answer), at.value, reason=at.reason)
        for at in (each.label for each in ranked)
    ]


def _described(label: Label, level: int, metric: Metric) -> str:
    cells = item_cells(label.item) | {
        "the judge's wrong grade": label_name(level, metric.best + 1),
        "the right grade": label_name(label.value, metric.best + 1),
        "why": label.reason,
    }
    shown = {name: cell for name, cell in cells.items() if name not in ("metric", "case_id")}
    return orjson.dumps({name: cell for name, cell in shown.items() if cell}, default=str).decode()
