"""Looks for the lesson that would make the judge agree with the labels on one metric.

A quarter of the cases teach: examples and instructions come from them alone. The others are scored
once under each prompt, and choose among the prompts and fit the cut-off by cross-validation. So a
prompt costs one call a label, and the prompt that is proposed is the very one that was measured.
"""

from collections.abc import Sequence
from dataclasses import replace

from baremo.config.project import Project
from baremo.domain.answers import Missing, Score
from baremo.domain.errors import Stopped
from baremo.domain.fingerprints import fingerprint
from baremo.domain.labels import CutOff, Label, Lesson
from baremo.domain.text import counted
from baremo.privacy.anonymizer import Anonymizer
from baremo.runtime.blocking import run_sync
from baremo.scoring.judges.open import open_judge, open_writer
from baremo.stages.calibrate.cross_validation import Scored, choose, cross_validate
from baremo.stages.calibrate.evidence import CountedLabels
from baremo.stages.calibrate.judging import score_answers
from baremo.stages.calibrate.proposals import Proposal
from baremo.stages.calibrate.rule import score_as_label
from baremo.stages.calibrate.same_case import LabelledCase, by_case, with_learnt_cases
from baremo.stages.calibrate.teaching import Graded, with_examples, with_instructions

_FEWEST_CASES = 10
_ONE_TEACHES_IN = 4

# The judge's own scores, by the key of each answer that it scored.
_Scores = dict[str, float]


class Search:
    """`lesson` is what the judge has learnt so far, which a new lesson adds to."""

    def __init__(
        self, project: Project, anonymizer: Anonymizer, evidence: CountedLabels, lesson: Lesson
    ) -> None:
        self.evidence = evidence
        self._project = project
        self._anonymizer = anonymizer
        self._lesson = lesson
        self._cases = by_case(evidence.labels)
        # A small model may repeat itself up to its token limit, for minutes, on every try.
        self._writer = open_writer(project.without_retries(), anonymizer)
        self._notes = list(evidence.notes)
        self._calls = 0
        metric, cut_off = evidence.metric, lesson.cut_off
        # The search works on the judge's own scale, before any cut-off.
        own = cut_off.needed_for(metric.threshold) if cut_off else metric.threshold
        self._metric = replace(metric, threshold=own)

    @property
    def obstacle(self) -> tuple[str, str] | None:
        """Why there can be no search, and the remedy."""
        name = self._metric.name
        label_more = f"Label more answers, good and bad: `baremo label --metric {name} -n 40`."
        if self._writer is None and self._metric.levels:
            return (
                "The local judge reads no instructions or examples, and the rubric has no cut-off.",
                "To teach a judge the rubric, choose an LLM under [judge] in baremo.toml.",
            )
        if len(self._cases) < _FEWEST_CASES:
            cases = counted(len(self._cases), "case")
            return f"{name} has labels on {cases}, and learning needs {_FEWEST_CASES}.", label_more
        if len({label.value for label in self.evidence.labels}) == 1:
            return f"All the labels on {name} are the same.", label_more
        return None

    @property
    def likely_calls(self) -> int:
        """Every label under today's prompt, one draft, and those that test under two others."""
        labels = len(self.evidence.labels)
        return labels + 1 + 2 * (labels - labels // _ONE_TEACHES_IN) if self._writer else 0

    def run(self) -> Proposal:
        today = self._score(self._lesson, self.evidence.labels, "today's prompt")
        teaching, testing = self._split(today)
        candidates = self._candidates(teaching, today)
        tested = [label for case in testing for label in case.labels]
        scores = [today, *(self._score(each, tested, name) for name, each in candidates.items())]
        scored = [
            [Scored(at.value, tuple(s.get(at.item.key) for s in scores)) for at in case.labels]
            for case in testing
        ]
        validation, choice = cross_validate(scored, self._metric), choose(scored, self._metric)
        lesson = [self._lesson, *candidates.values()][choice.prompt]
        if choice.prompt:
            lesson = with_learnt_cases(lesson, teaching)
        if choice.cut_off:
            cut_off = CutOff(choice.cut_off, self.evidence.metric.threshold)
            lesson = with_learnt_cases(replace(lesson, cut_off=cut_off), self._cases)
        return Proposal.of(
            self.evidence,
            lesson if validation.gains and lesson != self._lesson else None,
            validation,
            tried=[*candidates, *([] if self._metric.levels else ["a cut-off"])],
            calls=self._calls,
            notes=self._notes,
        )

    def _split(self, today: _Scores) -> tuple[list[LabelledCase], list[LabelledCase]]:
        """The cases that teach and those that test, each with its share of every kind of error."""
        cases = [
            replace(case, labels=labels)
            for case in self._cases
            if (labels := tuple(label for label in case.labels if label.item.key in today))
        ]
        if len(cases) < _FEWEST_CASES:
            raise Stopped(
                f"The judge scored too few labels to learn from. {self._notes[-1]}",
                "Try again once it gives scores.",
            )

        def kind(case: LabelledCase) -> tuple[tuple[bool, int], str]:
            worst = min((each.agrees, each.label.value) for each in self._graded([case], today))
            return worst, fingerprint(sorted(case.hashes))

        cases.sort(key=kind)
        if self._writer is None:
            return [], cases
        testing = [case for place, case in enumerate(cases) if place % _ONE_TEACHES_IN]
        return cases[::_ONE_TEACHES_IN], testing

    def _candidates(self, teaching: Sequence[LabelledCase], today: _Scores) -> dict[str, Lesson]:
        graded = self._graded(teaching, today)
        if self._writer is None or all(each.agrees for each in graded):
            return {}
        self._calls += 1
        drafted = run_sync(
            with_instructions(self._lesson, graded, self._metric, self._writer, self._anonymizer)
        )
        examples = {"examples": with_examples(self._lesson, graded)}
        if isinstance(drafted, Missing):
            self._notes.append(f"No instructions were drafted: {drafted.cause.rstrip('.')}.")
            return examples
        return {"instructions": drafted} | examples

    def _graded(self, cases: Sequence[LabelledCase], today: _Scores) -> list[Graded]:
        return [
            Graded(label, score_as_label(today[label.item.key], self._metric))
            for case in cases
            for label in case.labels
        ]

    def _score(self, lesson: Lesson, labels: Sequence[Label], name: str) -> _Scores:
        # Nothing fails a threshold of 0, so no call is spent on explaining a failure.
        metric = replace(self._metric, threshold=0)
        taught = {metric.name: replace(lesson, cut_off=None)}
        judge = open_judge(self._project, self._anonymizer, taught, newest_prompts=True)
        items = [(self.evidence.for_judge(label), metric) for label in labels]
        title = f"Trying {name} on {metric.name}"
        scores = score_answers(judge, items, self._project.config, self._anonymizer, title)
        self._calls += 0 if judge.is_free else len(items)
        if causes := [score.cause for score in scores if isinstance(score, Missing)]:
            unscored = counted(len(causes), "label")
            self._notes.append(f"No score for {unscored} with {name}: {causes[0].rstrip('.')}.")
        return {
            label.item.key: score.value
            for label, score in zip(labels, scores, strict=True)
            if isinstance(score, Score)
        }
