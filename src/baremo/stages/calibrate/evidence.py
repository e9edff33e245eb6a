"""Which labels count for a metric: each answer once, and none that the judge has learnt from."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from baremo.config.project import Project
from baremo.domain.errors import InputError
from baremo.domain.labels import Item, Label, Lesson
from baremo.domain.metrics import Metric
from baremo.domain.text import counted, folded
from baremo.privacy.placeholders import PLACEHOLDER
from baremo.scoring.judges import lessons
from baremo.scoring.scorer import Judge
from baremo.stages.calibrate.label_file import FILE
from baremo.stages.calibrate.records import readable_record
from baremo.stages.calibrate.same_case import is_learnt, plain_words
from baremo.stages.calibrate.scales import wording
from baremo.statistics.agreement import agreed, confusion, weighted_kappa

# Answers as they were before masking, by the key and the value of their masked label.
Originals = Mapping[tuple[str, int], Item]


@dataclass(frozen=True, slots=True)
class LabellerAgreement:
    labellers: tuple[str, str]
    answers: int
    agreement: float
    kappa: float | None


@dataclass(frozen=True, slots=True)
class CountedLabels:
    """The masked labels that count for a metric, with notes on those that were left out.

    The judge reads an answer from `unmasked`, by its key, if it is there. `no_longer_at_hand`
    has the keys of those that the last calibration read unmasked, and this one cannot.
    """

    metric: Metric
    labels: tuple[Label, ...]
    labellers: tuple[LabellerAgreement, ...]
    notes: tuple[str, ...]
    unmasked: Mapping[str, Item]
    no_longer_at_hand: frozenset[str]

    def for_judge(self, label: Label) -> Item:
        return self.unmasked.get(label.item.key, label.item)


def gather(
    project: Project,
    metric: Metric,
    labels: Sequence[Label],
    judge: Judge,
    mask: Callable[[str], str],
    originals: Originals,
) -> CountedLabels:
    """The labels are masked, so the prompt's own texts are compared with them under `mask`."""
    by_answer: defaultdict[str, list[Label]] = defaultdict(list)
    for label in labels:
        if label.item.metric == metric.name:
            by_answer[label.item.key].append(label)
    deciding = [_deciding_label(group) for group in by_answer.values()]
    lesson = lessons.load_lessons(project).get(metric.name, Lesson())
    fresh = [label for label in deciding if not is_learnt(label.item, lesson)]
    shown = [plain_words(mask(text)) for text in _in_prompt(project, metric, lesson)]
    unseen = [label for label in fresh if not _is_example(label.item, shown)]
    refusals = [judge.refuse(label.item.case, metric) for label in unseen]
    counting = [label for label, refusal in zip(unseen, refusals, strict=True) if not refusal]
    today = {key: mask(text) for key, text in wording(metric).items()}
    notes = _notes(
        learnt=len(deciding) - len(fresh),
        examples=len(fresh) - len(unseen),
        refusals=[refusal for refusal in refusals if refusal],
        disputed=sum(len({label.value for label in group}) > 1 for group in by_answer.values()),
        reworded=sum(label.given_under != today for label in counting),
    )
    between = _between_labellers(list(by_answer.values()), metric)
    given = [(label.item.key, label.value) for label in counting]
    unmasked = {key: originals[key, value] for key, value in given if (key, value) in originals}
    last = readable_record(project, metric.name)
    lost = frozenset(last.unmasked if last else ()).difference(unmasked)
    return CountedLabels(metric, tuple(counting), between, notes, unmasked, lost)


def refuse_nothing_to_judge(gathered: Sequence[CountedLabels]) -> None:
    if not gathered:
        raise InputError(
            f"{FILE} has no labels on the rubric or the selected metrics.",
            "Give some with `baremo label`, or name a file of them: `baremo calibrate FILE`.",
        )
    if not any(each.labels for each in gathered):
        name = gathered[0].metric.name
        raise InputError(
            " ".join([f"No label on {name} can count.", *gathered[0].notes]),
            f"Label other answers with `baremo label --metric {name}`, or choose a judge that can "
            "score these.",
        )


def _in_prompt(project: Project, metric: Metric, lesson: Lesson) -> list[str]:
    texts = [
        *(level.example for level in metric.levels),
        *(f"{each.item.case.question} {each.item.answer.text}" for each in lesson.examples),
        *(project.config.judge.instructions, lesson.instructions, metric.criteria),
    ]
    return [text for text in texts if text]


def _deciding_label(group: list[Label]) -> Label:
    """A person's label counts before a model's, and then the lower one."""
    return min(group, key=lambda label: (label.by_model, label.value))


def _is_example(item: Item, shown: list[str]) -> bool:
    """An example is the answer alone, or holds it together with its question."""
    answer, question = plain_words(item.answer.text), plain_words(item.case.question)
    # Any two names mask to the same placeholder, which makes them no more the same answer.
    has_words = bool(plain_words(PLACEHOLDER.sub("", item.answer.text)).strip())
    return any(
        (has_words and answer == text) or (answer in text and question in text) for text in shown
    )


def _notes(
    *, learnt: int, examples: int, refusals: list[str], disputed: int, reworded: int
) -> tuple[str, ...]:
    notes = []
    if learnt:
        notes.append(
            f"Left out {counted(learnt, 'label')} on cases that the judge has learnt from "
            f"({lessons.FILE})."
        )
    if examples:
        notes.append(f"Left out {counted(examples, 'label')} that the prompt has as an example.")
    if refusals:
        notes.append(
            f"Left out {counted(len(refusals), 'label')} that this judge cannot score: "
            f"{refusals[0].rstrip('.')}."
        )
    if disputed:
        notes.append(
            f"The labellers differ on {counted(disputed, 'answer')}: a person's label counts "
            "before a model's, and then the lower one."
        )
    if reworded:
        notes.append(
            f"Counted {counted(reworded, 'label')} given under an earlier wording. If its "
            "meaning has changed, label those answers again."
        )
    return tuple(notes)


def _between_labellers(groups: list[list[Label]], metric: Metric) -> tuple[LabellerAgreement, ...]:
    names = {folded(label.labeller): label.labeller for group in groups for label in group}
    shared_labels: defaultdict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)
    for group in groups:
        values = {names[folded(label.labeller)]: label.value for label in group}
        for first, second in combinations(sorted(values), 2):
            shared_labels[first, second].append((values[first], values[second]))
    agreements = []
    for pair, shared in sorted(shared_labels.items()):
        table = confusion(shared, metric.best + 1)
        kappa = weighted_kappa(table)
        share = agreed(table) / len(shared)
        agreements.append(
            LabellerAgreement(pair, len(shared), share, None if kappa is None else float(kappa))
        )
    return tuple(agreements)
