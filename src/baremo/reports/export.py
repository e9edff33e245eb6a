"""A run as a table, with a row for each answer."""

from pathlib import Path
from typing import Any

from baremo.domain.answers import Answer, Score, ScoredAnswer
from baremo.domain.metrics import RUBRIC
from baremo.domain.runs import Run
from baremo.domain.text import printable
from baremo.formats.write import LONGEST_XLSX_CELL, write_table
from baremo.reports.conversation import conversation_lines, ending, format_call
from baremo.reports.words import Words
from baremo.verdict.case_records import CaseRecord, case_records
from baremo.verdict.retrieval import answer_finding
from baremo.verdict.scores import effective_score

_FIRST = ("run_id", "verdict", "case_id", "repeat", "source", "critical", "tags", "case_passed")
_TEXTS = ("input", "expected", "answer", "missing", "failed_checks")
_LAST = ("overruled_by", "context", "tool_calls", "seconds", "tokens", "cost")
_RETRIEVAL = ("expected_sources", "retrieved_sources", "missed_sources", "retrieval")


def export(run: Run, path: Path) -> None:
    """Write the table in the format that the path's suffix names."""
    of_metrics = [f"{m.name}_{part}" for m in run.rules.metrics for part in ("score", "reasoning")]
    longest = LONGEST_XLSX_CELL if path.suffix.lower() == ".xlsx" else None
    rows = (
        {name: _cell(value, longest) for name, value in _row(run, record, scored).items()}
        for record in case_records(run).values()
        for scored in record.answers
    )
    columns = [*_FIRST, *_TEXTS, *of_metrics, *_LAST]
    if any(len(case.messages) > 1 or case.simulated_user for case in run.cases):
        columns.append("conversation")
    if any(case.simulated_user for case in run.cases):
        columns += ("goal", "ending")
    has_ids = any(_retrieved(scored) for scored in run.answers)
    if has_ids or any(case.expected_sources for case in run.cases):
        columns += _RETRIEVAL
    write_table(path, columns, rows)


def _row(run: Run, record: CaseRecord, scored: ScoredAnswer) -> dict[str, Any]:
    case, usage = record.case, scored.usage
    failed = [check for check in scored.checks if check.passed is False]
    row = {
        "run_id": run.run_id,
        "verdict": run.outcome.verdict,
        "case_id": case.id,
        "repeat": scored.repeat,
        "source": case.source,
        "critical": case.critical,
        "tags": ", ".join(case.tags),
        "case_passed": record.result.passed,
        "input": case.question,
        "expected": "\n".join(case.expected),
        "failed_checks": "\n".join(f"{check.kind}: {check.explanation}" for check in failed),
        "overruled_by": "\n".join(f"{o.by} ({o.metric}): {o.reason}" for o in scored.overrules),
        "tokens": usage.tokens,
        "cost": usage.cost,
        "goal": case.goal,
        "ending": ending(case, scored.answer, Words("en")),
        **_retrieval_cells(record, scored),
    }
    if lines := conversation_lines(record.conversation(scored), Words("en")):
        row["conversation"] = "\n".join(map(": ".join, lines))
    for name, score in scored.scores.items():
        value = effective_score(scored, name)
        row[f"{name}_score"] = int(value) if name == RUBRIC and value is not None else value
        row[f"{name}_reasoning"] = score.explanation if isinstance(score, Score) else score.cause
    answer = scored.answer
    if not isinstance(answer, Answer):
        return row | {"missing": answer.cause}
    return row | {
        "answer": answer.text,
        "missing": "\n".join(check.explanation for check in scored.unrun_checks) or None,
        "context": "\n\n".join(answer.context),
        "tool_calls": "\n".join(map(format_call, answer.tool_calls)),
        "seconds": round(answer.seconds, 3),
    }


def _retrieved(scored: ScoredAnswer) -> str:
    """The ids, one on a line. It is `[]` for an empty retrieval, and blank for an unknown one."""
    sources = scored.answer.sources if isinstance(scored.answer, Answer) else None
    return "" if sources is None else "\n".join(sources) or "[]"


def _retrieval_cells(record: CaseRecord, scored: ScoredAnswer) -> dict[str, Any]:
    cells = {"expected_sources": "\n".join(record.case.expected_sources)}
    cells["retrieved_sources"] = _retrieved(scored)
    if finding := answer_finding(record, scored):
        cells |= {"missed_sources": "\n".join(finding.missed), "retrieval": finding.fault}
    return cells


def _cell(value: Any, longest: int | None) -> Any:
    if not isinstance(value, str):
        return value
    text = printable(str(value))
    return text if longest is None or len(text) <= longest else text[: longest - 1] + "…"
