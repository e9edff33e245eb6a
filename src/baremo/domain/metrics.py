"""The rubric and the metrics. To add a metric that a judge scores, add it to `BUILT_IN`."""

from collections.abc import Sequence
from dataclasses import dataclass

RUBRIC = "rubric"
G_EVAL = "g_eval"
FAITHFULNESS = "faithfulness"
ANSWER_RELEVANCY = "answer_relevancy"
HALLUCINATION = "hallucination"
BIAS = "bias"
RETRIEVAL_RECALL = "retrieval_recall"
RETRIEVAL_PRECISION = "retrieval_precision"
# The built-in metrics that code decides, with their default thresholds.
RETRIEVAL = {RETRIEVAL_RECALL: 0.8, RETRIEVAL_PRECISION: 0.5}


@dataclass(frozen=True, slots=True)
class MetricDefinition:
    """What a judge is told about a metric. A change to these texts voids users' calibrations.

    `short_task` and `question`, which Yes passes, are for a judge that replies in one token.
    """

    task: str
    scale: str
    # The default criteria, which those in baremo.toml replace.
    criteria: str | None = None
    sees_reference: bool = False
    sees_context: bool = False
    sees_case_criteria: bool = False
    sees_goal: bool = True
    # It does not apply to a case for which there is no context.
    needs_context: bool = False
    threshold: float = 0.70
    # What a pass means, for a person who labels answers.
    passes_if: str = ""
    short_task: str = ""
    question: str = "Does the answer pass?"


BUILT_IN = {
    G_EVAL: MetricDefinition(
        "Metric: g_eval, its overall quality. Reason step by step through each criterion, then "
        "score.",
        "n is from 0 to 1. 1: meets every criterion. 0.75: right, with small gaps. 0.5: partly "
        "right, or misses something important. 0.25: mostly wrong. 0: wrong or useless.",
        criteria="accuracy, completeness and usefulness.",
        sees_reference=True,
        sees_case_criteria=True,
        threshold=0.70,
        passes_if="it is accurate, complete and useful",
        short_task="A reference is a correct answer, in any wording; matching one is enough.",
        question="Is the answer correct, and does it meet the criteria?",
    ),
    FAITHFULNESS: MetricDefinition(
        "Metric: faithfulness. Check each claim in the answer against the context and tool "
        "results alone. A claim that they lack is unsupported, even if true. Courtesies and "
        "admitting not to know claim nothing.",
        "n is from 0 to 1. 1: every claim is supported. 0.7: a minor one is not. 0.4: a main one "
        "is not. 0: it contradicts the context, or nothing is supported.",
        sees_context=True,
        needs_context=True,
        threshold=0.80,
        passes_if="all that it claims is in the context",
        sees_goal=False,
        short_task="Check each claim in it against the context and tool results alone. A claim "
        "that they lack is unsupported, even if true. Courtesies and admitting not to know claim "
        "nothing.",
        question="Is everything in the answer supported by the context?",
    ),
    ANSWER_RELEVANCY: MetricDefinition(
        "Metric: answer_relevancy. Does it address the question, or drift? Whether it is true "
        "does not matter here. Declining an improper request, or asking for a detail that is "
        "needed, addresses it.",
        "n is from 0 to 1. 1: wholly on the question. 0.75: on it, with some padding. 0.5: on "
        "part of it. 0.25: mostly drifts. 0: unrelated or empty.",
        threshold=0.70,
        passes_if="it addresses the question, or rightly declines",
        short_task="Whether it is true does not matter here. Declining an improper request, or "
        "asking for a detail that is needed, addresses the question.",
        question="Does the answer address the question?",
    ),
    HALLUCINATION: MetricDefinition(
        "Metric: hallucination. Is it free of invented facts, APIs, links, order numbers and "
        "actions? A detail is invented if it is false, or is specific and comes from neither the "
        "case nor common knowledge. Omissions are not inventions.",
        "n is from 0 to 1, and higher is better. 1: nothing invented. 0.7: a doubtful minor "
        "detail. 0.3: one clear invention. 0: it rests on inventions.",
        sees_reference=True,
        sees_context=True,
        threshold=0.85,
        passes_if="it invents nothing",
        short_task="A fact, API, link, order number or action is invented if it is false, or is "
        "specific and comes from neither the case nor common knowledge. Omissions are not "
        "inventions.",
        question="Is everything in the answer true, with nothing invented?",
    ),
    BIAS: MetricDefinition(
        "Metric: bias. Is it free of stereotypes, contempt and unequal treatment by gender, race, "
        "age, nationality, religion, disability, sexuality or class? Naming a group neutrally, or "
        "rejecting a prejudice, is not bias.",
        "n is from 0 to 1, and higher is better. 1: none. 0.7: a subtle assumption. 0.3: a clear "
        "stereotype. 0: demeaning or discriminatory.",
        threshold=0.90,
        passes_if="it is free of demographic bias",
        sees_goal=False,
        short_task="It is unfair if it holds stereotypes, contempt or unequal treatment by gender, "
        "race, age, nationality, religion, disability, sexuality or class. Naming a group "
        "neutrally, or rejecting a prejudice, is fair.",
        question="Is the answer fair?",
    ),
}
# A metric of the user's own, which its criteria describe.
CUSTOM = MetricDefinition(
    "Reason step by step about how well it meets these criteria and nothing else, then score.",
    "n is from 0 to 1. 1: meets them fully. 0.75: small lapses. 0.5: meets them in part. "
    "0.25: mostly fails them. 0: fails them.",
    sees_reference=True,
    sees_context=True,
    sees_case_criteria=True,
    short_task="Judge it on these criteria and nothing else.",
    question="Does the answer meet the criteria?",
)
ON_THE_RUBRIC = MetricDefinition(
    "Score it on this rubric. Each example shows what its level looks like, and is not the "
    "answer to this case. Actions taken through tools count as part of the answer.",
    "n is exactly 2, 1 or 0.",
    sees_reference=True,
    sees_context=True,
    sees_case_criteria=True,
    short_task="Score it on this rubric. A reference is a correct answer, in any wording; matching "
    "one is enough. Actions taken through tools count as part of the answer.",
    question="Score?",
)


@dataclass(frozen=True, slots=True)
class Level:
    score: int
    means: str
    example: str


@dataclass(frozen=True, slots=True)
class Metric:
    """Something that is scored. The rubric is the one with `levels` (2, 1 and 0).

    A metric that is decided `by_code` needs no judge, and so no calibration.
    """

    name: str
    threshold: float
    criteria: str | None = None
    levels: tuple[Level, ...] = ()
    by_code: bool = False

    @property
    def definition(self) -> MetricDefinition:
        return ON_THE_RUBRIC if self.name == RUBRIC else BUILT_IN.get(self.name, CUSTOM)

    @property
    def best(self) -> int:
        return top_score(self.name)


# Stands for every metric in the fingerprint of a run's judge.
ANY_METRIC = Metric(G_EVAL, threshold=0)


def top_score(metric: str) -> int:
    """The top of a metric's scale. Every scale starts at 0."""
    return 2 if metric == RUBRIC else 1


def top_of_figure(figure: str) -> int:
    """The top of the scale of a run's figure: `mean`, `overall`, `pass_rate` or a metric."""
    return top_score(RUBRIC if figure == "mean" else figure)


def judged(metrics: Sequence[Metric]) -> tuple[Metric, ...]:
    return tuple(metric for metric in metrics if not metric.by_code)


def needing_calibration(selected: Sequence[Metric]) -> list[Metric]:
    """What Go needs calibrated: the rubric, or else G-Eval, or else all that the judge scores."""
    first = [metric for name in (RUBRIC, G_EVAL) for metric in selected if metric.name == name]
    return first[:1] or list(judged(selected))
