"""A run as the rows of its tables, and back."""

import math
from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC
from statistics import median
from typing import Any

import orjson

from baremo.domain.answers import (
    Answer,
    CheckResult,
    Missing,
    Overrule,
    Score,
    ScoredAnswer,
    ToolCall,
    Usage,
)
from baremo.domain.cases import Case, CheckKind
from baremo.domain.metrics import G_EVAL
from baremo.domain.run_json import parse_as, to_json
from baremo.domain.runs import Fingerprints, Rules, Run
from baremo.domain.verdicts import BugStatus, CaseResult, Outcome, Reason, Verdict
from baremo.store.table import Table
from baremo.store.tables.runs import ANSWERS, CASE_RESULTS, OVERRULES, RUN_CASES, RUNS, SCORES

Row = dict[str, Any]
_PLAIN_FIELDS = (
    *("run_id", "project", "judge", "baremo_version", "git_commit", "branch"),
    *("inputs", "rescored_from", "baseline"),
)
_FINGERPRINTED = ("prompt", "documents", "tools", "version", "target", "set", "rubric", "judge")


def summary_rows(run: Run) -> dict[Table, list[Row]]:
    cases = {case.id: case for case in run.cases}
    results = [_result_row(run, cases[result.id], result) for result in run.outcome.cases]
    return {RUNS: [_run_row(run)], CASE_RESULTS: results}


def detail_rows(run: Run) -> dict[Table, list[Row]]:
    return {
        RUN_CASES: [_case_row(run, case) for case in run.cases],
        ANSWERS: [_answer_row(run, scored) for scored in run.answers],
        SCORES: [
            _score_row(run, scored, metric, score)
            for scored in run.answers
            for metric, score in scored.scores.items()
        ],
        OVERRULES: [
            overrule_row(run, scored, overrule)
            for scored in run.answers
            for overrule in scored.overrules
        ],
    }


def overrule_row(run: Run, scored: ScoredAnswer, overrule: Overrule) -> Row:
    return _place(run, scored) | {
        "metric": overrule.metric,
        "score": overrule.value,
        "overruled_by": overrule.by,
        "reason": overrule.reason,
    }


def run_from(rows: Mapping[Table, list[Row]]) -> Run:
    (row,) = rows[RUNS]
    interval = (row["interval_low"], row["interval_high"])
    outcome = Outcome(
        verdict=Verdict(row["verdict"]) if row["verdict"] else None,
        reasons=parse_as(tuple[Reason, ...], row["reasons_json"]),
        interval=None if None in interval else interval,
        cases=tuple(map(_result_from, rows[CASE_RESULTS])),
        **{name: row[name] for name in ("mean", "overall", "pass_rate", "missing")},
    )
    return Run(
        started_at=row["started_at"].replace(tzinfo=UTC),
        finished_at=row["finished_at"].replace(tzinfo=UTC),
        rules=parse_as(Rules, row["rules_json"]),
        fingerprints=parse_as(Fingerprints, row["fingerprints_json"]),
        cases=tuple(parse_as(Case, case["case_json"]) for case in rows[RUN_CASES]),
        answers=_answers_from(rows),
        outcome=outcome,
        **{name: row[name] for name in _PLAIN_FIELDS},
    )


def _run_row(run: Run) -> Row:
    outcome = run.outcome
    low, high = outcome.interval or (None, None)
    answers = [scored.answer for scored in run.answers if isinstance(scored.answer, Answer)]
    seconds = sorted(answer.seconds for answer in answers)
    return {
        **{name: getattr(run, name) for name in (*_PLAIN_FIELDS, "started_at", "finished_at")},
        **{f"{name}_fingerprint": getattr(run.fingerprints, name) for name in _FINGERPRINTED},
        **_usage_row(run.usage),
        "verdict": outcome.verdict and outcome.verdict.value,
        "reasons": [reason.text for reason in outcome.reasons],
        "mean": outcome.mean,
        "interval_low": low,
        "interval_high": high,
        "overall": outcome.overall,
        "pass_rate": outcome.pass_rate,
        "metrics_json": _json(_metric_means(run)),
        "cases": len(run.cases),
        "answers": len(run.answers),
        "missing": outcome.missing,
        "critical_failures": sum(case.critical_failed for case in outcome.cases),
        "flaky_cases": sum(case.flaky for case in outcome.cases),
        "partial": run.rules.partial,
        "seconds_median": median(seconds) if seconds else None,
        "seconds_p95": seconds[math.ceil(0.95 * len(seconds)) - 1] if seconds else None,
        "retries": sum(answer.retries for answer in answers),
        "model": run.fingerprints.model,
        "served_models": list(run.fingerprints.served_models),
        "reasons_json": _json(outcome.reasons),
        "rules_json": _json(run.rules),
        "fingerprints_json": _json(run.fingerprints),
    }


def _metric_means(run: Run) -> dict[str, float]:
    means = {metric.name: run.outcome.metric_mean(metric.name) for metric in run.rules.metrics}
    return {name: mean for name, mean in means.items() if mean is not None}


def _result_row(run: Run, case: Case, result: CaseResult) -> Row:
    return _case_columns(run, case) | {
        "case_fingerprint": case.fingerprint,
        "mean": result.mean,
        "overall": result.metrics.get(G_EVAL),
        "passed": result.passed,
        "critical_failed": result.critical_failed,
        "flaky": result.flaky,
        "missing": result.missing,
        "bug": result.bug and result.bug.value,
        "metrics_json": _json(result.metrics),
    }


def _result_from(row: Row) -> CaseResult:
    return CaseResult(
        id=row["case_id"],
        metrics=orjson.loads(row["metrics_json"]),
        bug=BugStatus(row["bug"]) if row["bug"] else None,
        **{name: row[name] for name in ("mean", "passed", "critical_failed", "flaky", "missing")},
    )


def _case_row(run: Run, case: Case) -> Row:
    return _case_columns(run, case) | {
        "started_at": run.started_at,
        "input": case.question,
        "expected": list(case.expected),
        "ticket": case.ticket,
        "case_json": _json(case),
    }


def _case_columns(run: Run, case: Case) -> Row:
    return {
        "run_id": run.run_id,
        "case_id": case.id,
        "source": case.source.value,
        "critical": case.critical and case.critical.value,
        "tags": list(case.tags),
    }


def _answer_row(run: Run, scored: ScoredAnswer) -> Row:
    row = _place(run, scored)
    row["checks_json"] = _json(scored.checks)
    row["failed_checks"] = [check.kind.value for check in scored.checks if check.passed is False]
    answer = scored.answer
    row |= _usage_row(answer.usage)
    if isinstance(answer, Missing):
        return row | {"missing": answer.cause, "timed_out": answer.timed_out}
    return row | {
        "text": answer.text,
        "context": list(answer.context),
        "tool_calls_json": _json(answer.tool_calls),
        "model": answer.model,
        "seconds": answer.seconds,
        "first_token_seconds": answer.first_token_seconds,
        "retries": answer.retries,
    }


def _score_row(run: Run, scored: ScoredAnswer, metric: str, score: Score | Missing) -> Row:
    row = _place(run, scored) | _usage_row(score.usage)
    if isinstance(score, Missing):
        return row | {"metric": metric, "missing": score.cause, "timed_out": score.timed_out}
    return row | {
        "metric": metric,
        "score": float(score.value),
        "explanation": score.explanation,
        "model": score.model,
        "system_fingerprint": score.system_fingerprint,
    }


def _answers_from(rows: Mapping[Table, list[Row]]) -> tuple[ScoredAnswer, ...]:
    scores: defaultdict[tuple[str, int], dict[str, Score | Missing]] = defaultdict(dict)
    for row in rows[SCORES]:
        scores[row["case_id"], row["repeat"]][row["metric"]] = _score_from(row)
    overrules = defaultdict(list)
    for row in rows[OVERRULES]:
        overrule = Overrule(row["metric"], row["score"], row["overruled_by"], row["reason"])
        overrules[row["case_id"], row["repeat"]].append(overrule)
    return tuple(
        ScoredAnswer(
            row["case_id"],
            row["repeat"],
            _answer_from(row),
            tuple(
                CheckResult(CheckKind(check["kind"]), check["passed"], check["explanation"])
                for check in orjson.loads(row["checks_json"])
            ),
            scores[row["case_id"], row["repeat"]],
            tuple(overrules[row["case_id"], row["repeat"]]),
        )
        for row in rows[ANSWERS]
    )


def _answer_from(row: Row) -> Answer | Missing:
    if row["missing"] is not None:
        return Missing(row["missing"], row["timed_out"], _usage_from(row))
    return Answer(
        context=tuple(row["context"]),
        tool_calls=tuple(ToolCall(**call) for call in orjson.loads(row["tool_calls_json"])),
        usage=_usage_from(row),
        **{
            name: row[name]
            for name in ("text", "model", "seconds", "first_token_seconds", "retries")
        },
    )


def _score_from(row: Row) -> Score | Missing:
    if row["missing"] is not None:
        return Missing(row["missing"], row["timed_out"], _usage_from(row))
    served = (row["model"], row["system_fingerprint"])
    return Score(row["score"], row["explanation"], *served, _usage_from(row))


def _place(run: Run, scored: ScoredAnswer) -> Row:
    return {"run_id": run.run_id, "case_id": scored.case_id, "repeat": scored.repeat}


def _usage_row(usage: Usage) -> Row:
    return {
        "input_tokens": usage.input_tokens,
        "output_tokens": usage.output_tokens,
        "cached_tokens": usage.cached_tokens,
        "cost": usage.cost,
    }


def _usage_from(row: Row) -> Usage:
    """In older runs, the counts of what is missing are null."""
    return Usage(
        row["input_tokens"] or 0, row["output_tokens"] or 0, row["cached_tokens"] or 0, row["cost"]
    )


def _json(value: object) -> str:
    return to_json(value).decode()
