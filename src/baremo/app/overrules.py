"""A person's score in place of the judge's, on one answer of a stored run."""

from dataclasses import replace

from baremo.app.workspace import UseCases
from baremo.domain.answers import Missing, Overrule, ScoredAnswer
from baremo.domain.errors import InputError
from baremo.domain.metrics import RUBRIC
from baremo.domain.runs import Run
from baremo.domain.text import printable
from baremo.stages.decide import decide


class Overrules(UseCases):
    def add(
        self, run: str, *, case: str, repeat: int, metric: str, score: float, by: str, reason: str
    ) -> Run:
        """Decide a run again, with a person's score in place of the judge's. Both are kept."""
        if not by.strip() or not reason.strip():
            raise InputError("An overrule needs a name and a reason.", "Fill in --by and --reason.")
        _refuse_off_the_scale(metric, score)
        masked_reason = self.anonymizer.mask(printable(reason).strip())
        overrule = Overrule(metric, float(score), printable(by).strip(), masked_reason)
        with self.store.runs.editing(run) as old:
            if self.store.runs.has_lost_cases(old):
                raise InputError(
                    f"Cases of run {old.run_id} have been erased, so it cannot be decided again.",
                    "Make a new run.",
                )
            judged = _find_answer(old, case, repeat, metric)
            overruled = replace(judged, overrules=(*judged.overrules, overrule))
            answers = tuple(overruled if scored is judged else scored for scored in old.answers)
            decided = decide(self.store, replace(old, answers=answers), self._baseline_of(old))
            self.store.runs.save_overrule(decided, overruled, overrule)
        return decided

    def _baseline_of(self, run: Run) -> Run | None:
        if run.baseline and run.baseline not in self.store.runs.ids():
            raise InputError(
                f"Run {run.run_id} was held against a file, and must be again.",
                "Add that baseline to the history first: `baremo import FILE`.",
            )
        return self.store.runs.load(run.baseline) if run.baseline else None


def _refuse_off_the_scale(metric: str, score: float) -> None:
    if metric == RUBRIC and score not in (0, 1, 2):
        raise InputError(f"{score:g} is not a level of the rubric.", "Give 0, 1 or 2.")
    if metric != RUBRIC and not 0 <= score <= 1:
        raise InputError(f"{score:g} is off the scale of {metric}.", "Give a score from 0 to 1.")


def _find_answer(run: Run, case: str, repeat: int, metric: str) -> ScoredAnswer:
    scored = next((s for s in run.answers if (s.case_id, s.repeat) == (case, repeat)), None)
    if scored is None:
        raise InputError(
            f"Run {run.run_id} has no repeat {repeat} of a case '{case}'.",
            "`baremo report` shows its cases and repeats.",
        )
    if metric not in scored.scores:
        raise InputError(
            f"That answer has no score on {metric}.",
            f"Give --metric as one of: {', '.join(scored.scores)}.",
        )
    if isinstance(scored.answer, Missing):
        raise InputError("That answer is missing, so nobody can score it.", "Run the case again.")
    if metric == RUBRIC and scored.failed_a_check:
        raise InputError(
            "That answer failed a check, which makes it 0 whoever scores it.",
            "If the check is wrong, mend it in the case's file and run again.",
        )
    return scored
