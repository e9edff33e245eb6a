"""The cases and answers that the page's script draws. Each distinct text is written once."""

from typing import Any

from baremo.domain.answers import Answer, Score, ScoredAnswer
from baremo.domain.metrics import G_EVAL, RUBRIC, Metric
from baremo.domain.runs import Run
from baremo.domain.text import printable
from baremo.reports.export import written_call
from baremo.reports.figures import pressing_first
from baremo.reports.words import Words
from baremo.verdict.case_records import CaseRecord
from baremo.verdict.scores import effective_score

_LONGEST_TEXT = 20_000
_SCRIPT_PHRASES = (
    *("repeat", "no_answer", "flaky_case", "tags", "context", "tool_calls", "overruled"),
    *("check_failed", "mark_good", "mark_partly", "mark_bad", "mark_missing", "does_not_apply"),
)


class _Texts:
    """Called with a text, it gives that text's place in the page's one list of them."""

    def __init__(self) -> None:
        self.places: dict[str, int] = {}

    def __call__(self, text: str) -> int:
        return self.places.setdefault(text, len(self.places))

    def listed(self) -> list[str]:
        return [printable(t[:_LONGEST_TEXT]) + "…" * (len(t) > _LONGEST_TEXT) for t in self.places]


def case_data(run: Run, say: Words) -> dict[str, Any]:
    texts = _Texts()
    cases = [_case(run, record, texts, say) for record in pressing_first(run)]
    return {
        "say": {key: say(key) for key in _SCRIPT_PHRASES},
        "metrics": [say.name("metric", metric.name) for metric in run.rules.metrics],
        "cases": cases,
        "texts": texts.listed(),
    }


def _case(run: Run, record: CaseRecord, texts: _Texts, say: Words) -> dict[str, Any]:
    case, result = record.case, record.result
    turns = "\n".join(f"{turn.role}: {turn.content}" for turn in case.messages)
    facts = {
        "question": [turns if len(case.messages) > 1 else case.question],
        "expected": case.expected,
        "criteria": [case.criteria],
        "context": case.context,
        "bad_answer": [case.bad_answer],
        "ticket": [case.ticket],
    }
    states = {
        "failing": result.failed,
        "flaky": result.flaky,
        "critical": case.critical,
        "missing": result.missing,
    }
    return {
        "id": printable(case.id),
        "question": texts(case.question),
        "source": case.source,
        "kind": say.name("source", case.source)
        + (f": {say.name('bug', result.bug)}" if result.bug else ""),
        "critical": case.critical and say.name("critical_kind", case.critical),
        "tags": list(map(printable, case.tags)),
        "states": [state for state, holds in states.items() if holds],
        "mean": say.number(result.mean if run.rules.metric(RUBRIC) else record.mean(G_EVAL)),
        "facts": [(say(key), texts(text)) for key, some in facts.items() for text in some if text],
        "answers": [_answer(record, scored, texts, say) for scored in record.answers],
    }


def _answer(record: CaseRecord, scored: ScoredAnswer, texts: _Texts, say: Words) -> dict[str, Any]:
    answer = scored.answer
    shown: dict[str, Any] = {
        "tone": _tone(record, scored),
        "scores": [_score(scored, metric, texts, say) for metric in record.metrics],
    }
    if (on_rubric := effective_score(scored, RUBRIC)) is not None:
        shown["mark"] = f"{on_rubric:g}"
    if not isinstance(answer, Answer):
        return shown | {"missing": texts(answer.cause)}
    notes = [
        ("check_failed", f"{c.kind}: {c.explanation}") for c in scored.checks if c.passed is False
    ]
    notes += [("overruled", f"{o.by} ({o.metric}): {o.reason}") for o in scored.overrules]
    notes += [("tool_calls", written_call(call)) for call in answer.tool_calls]
    return shown | {
        "text": texts(answer.text),
        "seconds": say.number(answer.seconds),
        "notes": [(key, texts(text)) for key, text in notes],
        "context": list(map(texts, answer.context)),
    }


def _score(
    scored: ScoredAnswer, metric: Metric, texts: _Texts, say: Words
) -> tuple[str, str, int] | None:
    score, value = scored.scores.get(metric.name), effective_score(scored, metric.name)
    if score is None:
        return None
    why = texts(score.explanation if isinstance(score, Score) else score.cause)
    return _tone_of(value, metric), say.number(value, "g" if metric.name == RUBRIC else ".2f"), why


def _tone(record: CaseRecord, scored: ScoredAnswer) -> str:
    applying = (metric for metric in record.metrics if metric.name in scored.scores)
    tones = {_tone_of(effective_score(scored, metric.name), metric) for metric in applying}
    if scored.failed_a_check:
        tones.add("bad")
    if not isinstance(scored.answer, Answer):
        tones.add("missing")
    return next((tone for tone in ("bad", "missing", "partly") if tone in tones), "good")


def _tone_of(value: float | None, metric: Metric) -> str:
    if value is None:
        return "missing"
    if metric.name == RUBRIC:
        return "good" if value == metric.best else "partly" if value else "bad"
    return "good" if value >= metric.threshold else "bad"
