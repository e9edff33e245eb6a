"""Which labels count for a metric: each answer once, and none that the judge has been shown."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations

from baremo.domain.errors import InputError
from baremo.domain.labels import Item, Label
from baremo.domain.metrics import Metric
from baremo.domain.text import counted, folded
from baremo.privacy.placeholders import PLACEHOLDER
from baremo.scoring.scorer import Judge
from baremo.stages.calibrate.label_file import FILE
from baremo.stages.calibrate.scales import wording
from baremo.statistics.agreement import agreed, confusion, weighted_kappa


@dataclass(frozen=True, slots=True)
class LabellerAgreement:
    labellers: tuple[str, str]
    answers: int
    agreement: float
    kappa: float | None


@dataclass(frozen=True, slots=True)
class CountedLabels:
    """The labels that count for a metric, with notes on those that were left out."""

    metric: Metric
    labels: tuple[Label, ...]
    labellers: tuple[LabellerAgreement, ...]
    notes: tuple[str, ...]


def gather(
    metrics: Sequence[Metric],
    labels: Sequence[Label],
    judge: Judge,
    instructions: str | None,
    mask: Callable[[str], str],
) -> list[CountedLabels]:
    """The evidence for each of the metrics that has labels.

    The labels are masked, so the prompt's own texts are compared with them under `mask`.
    """
    labelled = {label.item.metric for label in labels}
    return [_evidence(m, labels, judge, instructions, mask) for m in metrics if m.name in labelled]


def refuse_nothing_to_judge(gathered: Sequence[CountedLabels]) -> None:
    if not gathered:
        raise InputError(
            f"{FILE} has no labels on the rubric or the selected metrics.",
            "Give some with `baremo label`, or name a file of them: `baremo calibrate FILE`.",
        )
    for each in gathered:
        if not each.labels:
            cause = " ".join([f"No label on {each.metric.name} can count.", *each.notes])
            raise InputError(cause, "Label other answers, or choose a judge that can score these.")


def _evidence(
    metric: Metric,
    labels: Sequence[Label],
    judge: Judge,
    instructions: str | None,
    mask: Callable[[str], str],
) -> CountedLabels:
    by_answer: defaultdict[str, list[Label]] = defaultdict(list)
    for label in labels:
        if label.item.metric == metric.name:
            by_answer[label.item.key].append(label)
    deciding = [_deciding_label(group) for group in by_answer.values()]
    in_prompt = [level.example for level in metric.levels] + [instructions, metric.criteria]
    shown = [_words(mask(text)) for text in in_prompt if text]
    unseen = [label for label in deciding if not _is_example(label.item, shown)]
    refusals = [judge.refuse(label.item.case, metric) for label in unseen]
    counting = [label for label, refusal in zip(unseen, refusals, strict=True) if not refusal]
    today = {key: mask(text) for key, text in wording(metric).items()}
    notes = _notes(
        examples=len(deciding) - len(unseen),
        refusals=[refusal for refusal in refusals if refusal],
        disputed=sum(len({label.value for label in group}) > 1 for group in by_answer.values()),
        reworded=sum(label.given_under != today for label in counting),
    )
    between = _between_labellers(list(by_answer.values()), metric)
    return CountedLabels(metric, tuple(counting), between, notes)


def _deciding_label(group: list[Label]) -> Label:
    """A person's label counts before a model's, and then the lower one."""
    return min(group, key=lambda label: (label.by_model, label.value))


def _is_example(item: Item, shown: list[str]) -> bool:
    """An example is the answer alone, or holds it together with its question."""
    answer, question = _words(item.answer.text), _words(item.case.question)
    # Any two names mask to the same placeholder, which makes them no more the same answer.
    has_words = bool(_words(PLACEHOLDER.sub("", item.answer.text)).strip())
    return any(
        (has_words and answer == text) or (answer in text and question in text) for text in shown
    )


def _words(text: str) -> str:
    """Padded, so that `in` matches whole words. A placeholder's number depends on its setting."""
    text = re.sub(r"_\d+\]", "]", text)
    letters = "".join(letter if letter.isalnum() else " " for letter in folded(text))
    return f" {' '.join(letters.split())} "


def _notes(*, examples: int, refusals: list[str], disputed: int, reworded: int) -> tuple[str, ...]:
    notes = []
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
