"""Turns a run into the rows of its tables, and those rows back into a run."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import UTC
from statistics import median
from typing import Any, cast

import orjson

from baremo.domain.answers import (
    Answer,
    CheckResult,
    Missing,
    Overrule,
    Score,
    ScoredAnswer,
    ToolCall,
    Transcript,
    Turn,
    Usage,
)
from baremo.domain.cases import Case, RemaskedCase
from baremo.domain.costs import Costs
from baremo.domain.metrics import G_EVAL
from baremo.domain.run_json import parse_as, to_json
from baremo.domain.runs import FINGERPRINTED, Fingerprints, Rules, Run
from baremo.domain.verdicts import BugStatus, CaseResult, Outcome, Reason, Verdict
from baremo.store.table import Table
from baremo.store.tables.runs import (
    ANSWERS,
    CASE_RESULTS,
    OVERRULES,
    RETRIEVALS,
    REUSED_SCORES,
    RUN_CASES,
    RUN_COSTS,
    RUNS,
    SCORES,
    SIMULATOR_USAGE,
    TURNS,
)

Row = dict[str, Any]
# An overrule writes the summaries again. The details are written once and only added to.
SUMMARY_TABLES = (RUNS, CASE_RESULTS)
DETAIL_TABLES = (
    *(RUN_CASES, ANSWERS, TURNS, RETRIEVALS, SCORES, OVERRULES),
    *(REUSED_SCORES, SIMULATOR_USAGE, RUN_COSTS),
)

# Fields that are stored as they are, in columns of the same name.
_RUN_FIELDS = (
    *("run_id", "project", "judge", "baremo_version", "git_commit", "branch"),
    *("inputs", "rescored_from", "baseline"),
)
_OUTCOME_FIELDS = ("mean", "overall", "pass_rate", "missing")
_RESULT_FIELDS = ("mean", "passed", "critical_failed", "flaky", "missing")
_ANSWER_FIELDS = ("text", "model", "seconds", "first_token_seconds", "retries")
_SCORE_FIELDS = ("explanation", "model", "system_fingerprint")
_USAGE_FIELDS = ("input_tokens", "output_tokens", "cached_tokens", "cost")


def summary_rows(run: Run) -> dict[Table, list[Row]]:
    cases = {case.id: case for case in run.cases}
    results = [_result_row(run, cases[result.id], result) for result in run.outcome.cases]
    return {RUNS: [_run_row(run)], CASE_RESULTS: results}


def detail_rows(run: Run) -> dict[Table, list[Row]]:
    rows: dict[Table, list[Row]] = {table: [] for table in DETAIL_TABLES}
    rows[RUN_CASES] = [_case_row(run, case) for case in run.cases]
    cases = {case.id: case for case in run.cases}
    for scored in run.answers:
        key = _answer_key(run, scored)
        rows[ANSWERS].append(key | _answer_row(scored))
        rows[TURNS] += (key | _turn_row(*turn) for turn in enumerate(scored.answer.turns, 1))
        rows[RETRIEVALS] += (key | row for row in _retrieval_rows(cases[scored.case_id], scored))
        rows[SCORES] += (key | _score_row(*score) for score in scored.scores.items())
        rows[OVERRULES] += (overrule_row(run, scored, overrule) for overrule in scored.overrules)
        reused = (name for name, s in scored.scores.items() if isinstance(s, Score) and s.reused)
        rows[REUSED_SCORES] += (key | {"metric": name} for name in reused)
        if scored.simulator_usage:
            rows[SIMULATOR_USAGE].append(key | _columns(scored.simulator_usage, _USAGE_FIELDS))
    costs = {f"{name}_cost": spent.whole_cost for name, spent in Costs.of(run).parts.items()}
    rows[RUN_COSTS] = [{"run_id": run.run_id, "currency": run.currency, **costs}]
    return rows


def overrule_row(run: Run, scored: ScoredAnswer, overrule: Overrule) -> Row:
    return _answer_key(run, scored) | {
        "metric": overrule.metric,
        "score": overrule.value,
        "overruled_by": overrule.by,
        "reason": overrule.reason,
    }


def _run_row(run: Run) -> Row:
    outcome = run.outcome
    low, high = outcome.interval or (None, None)
    answers = [scored.answer for scored in run.answers if isinstance(scored.answer, Answer)]
    seconds = sorted(answer.seconds for answer in answers)
    means = {metric.name: outcome.metric_mean(metric.name) for metric in run.rules.metrics}
    return {
        **_columns(run, (*_RUN_FIELDS, "started_at", "finished_at")),
        **_columns(outcome, _OUTCOME_FIELDS),
        **_columns(run.usage, _USAGE_FIELDS),
        **{f"{name}_fingerprint": getattr(run.fingerprints, name) for name in FINGERPRINTED},
        "verdict": outcome.verdict and outcome.verdict.value,
        "reasons": [reason.text for reason in outcome.reasons],
        "interval_low": low,
        "interval_high": high,
        "metrics_json": _json({name: mean for name, mean in means.items() if mean is not None}),
        "cases": len(run.cases),
        "answers": len(run.answers),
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


def _result_row(run: Run, case: Case, result: CaseResult) -> Row:
    return {
        **_case_columns(run, case),
        **_columns(result, _RESULT_FIELDS),
        "case_fingerprint": case.fingerprint,
        "overall": result.metrics.get(G_EVAL),
        "bug": result.bug and result.bug.value,
        "metrics_json": _json(result.metrics),
    }


def _case_row(run: Run, case: Case) -> Row:
    return _case_columns(run, case) | {
        "started_at": run.started_at,
        "input": case.question,
        "expected": case.expected,
        "ticket": case.ticket,
        "case_json": _json(case),
    }


def _case_columns(run: Run, case: Case) -> Row:
    return {
        "run_id": run.run_id,
        "case_id": case.id,
        "source": case.source.value,
        "critical": case.critical and case.critical.value,
        "tags": case.tags,
    }


def _answer_key(run: Run, scored: ScoredAnswer) -> Row:
    return {"run_id": run.run_id, "case_id": scored.case_id, "repeat": scored.repeat}


def _answer_row(scored: ScoredAnswer) -> Row:
    answer = scored.answer
    row = _columns(answer.usage, _USAGE_FIELDS)
    row["checks_json"] = _json(scored.checks)
    row["failed_checks"] = [str(check.kind) for check in scored.checks if check.passed is False]
    if isinstance(answer, Missing):
        return row | {"missing": answer.cause, "timed_out": answer.timed_out}
    row["tool_calls_json"] = _json(answer.tool_calls)
    return row | _columns(answer, (*_ANSWER_FIELDS, "context"))


def _turn_row(number: int, turn: Turn) -> Row:
    row = _columns(turn, ("role", "text", "scripted", "context"))
    return row | {"turn": number, "tool_calls_json": _json(turn.tool_calls)}


def _retrieval_rows(case: Case, scored: ScoredAnswer) -> list[Row]:
    turns = enumerate(Transcript.of(case, scored.answer).turns, 1)
    return [{"turn": n, "sources": turn.sources} for n, turn in turns if turn.sources is not None]


def _score_row(metric: str, score: Score | Missing) -> Row:
    row = _columns(score.usage, _USAGE_FIELDS) | {"metric": metric}
    if isinstance(score, Missing):
        return row | {"missing": score.cause, "timed_out": score.timed_out}
    return row | _columns(score, _SCORE_FIELDS) | {"score": float(score.value)}


def _columns(record: object, names: Iterable[str]) -> Row:
    return {name: getattr(record, name) for name in names}


def _json(value: object) -> str:
    return to_json(value).decode()


def read_run(rows: Mapping[Table, list[Row]]) -> Run:
    """The run that has these rows in the summary and detail tables."""
    (row,) = rows[RUNS]
    interval = (row["interval_low"], row["interval_high"])
    outcome = Outcome(
        verdict=Verdict(row["verdict"]) if row["verdict"] else None,
        reasons=parse_as(tuple[Reason, ...], row["reasons_json"]),
        interval=None if None in interval else interval,
        cases=tuple(map(_read_result, rows[CASE_RESULTS])),
        **_fields(row, _OUTCOME_FIELDS),
    )
    return Run(
        started_at=row["started_at"].replace(tzinfo=UTC),
        finished_at=row["finished_at"].replace(tzinfo=UTC),
        rules=parse_as(Rules, row["rules_json"]),
        fingerprints=parse_as(Fingerprints, row["fingerprints_json"]),
        cases=tuple(_read_case(case["case_json"]) for case in rows[RUN_CASES]),
        answers=_read_answers(rows),
        outcome=outcome,
        currency=next((costs["currency"] for costs in rows[RUN_COSTS]), None),
        **_fields(row, _RUN_FIELDS),
    )


def _read_case(written: str) -> Case:
    return parse_as(cast(type[Case], Case | RemaskedCase), written)


def _read_result(row: Row) -> CaseResult:
    return CaseResult(
        id=row["case_id"],
        metrics=orjson.loads(row["metrics_json"]),
        bug=BugStatus(row["bug"]) if row["bug"] else None,
        **_fields(row, _RESULT_FIELDS),
    )


def _read_answers(rows: Mapping[Table, list[Row]]) -> tuple[ScoredAnswer, ...]:
    turns, scores, overrules = (_by_answer(rows[table]) for table in (TURNS, SCORES, OVERRULES))
    retrievals, played = _by_answer(rows[RETRIEVALS]), _by_answer(rows[SIMULATOR_USAGE])
    reused = _by_answer(rows[REUSED_SCORES])
    answers = []
    for row in rows[ANSWERS]:
        key = case_id, repeat = row["case_id"], row["repeat"]
        sources = {reply["turn"]: tuple(reply["sources"]) for reply in retrievals[key]}
        scored = ScoredAnswer(
            case_id,
            repeat,
            _read_answer(row, turns[key], sources),
            parse_as(tuple[CheckResult, ...], row["checks_json"]),
            {score["metric"]: _read_score(score, reused[key]) for score in scores[key]},
            tuple(map(_read_overrule, overrules[key])),
            next(map(_read_usage, played[key]), None),
        )
        answers.append(scored)
    return tuple(answers)


def _by_answer(rows: Iterable[Row]) -> defaultdict[tuple[str, int], list[Row]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["case_id"], row["repeat"]].append(row)
    return grouped


def _read_answer(
    row: Row, turn_rows: list[Row], sources: dict[int, tuple[str, ...]]
) -> Answer | Missing:
    turns = tuple(_read_turn(turn, sources.get(turn["turn"])) for turn in turn_rows)
    if row["missing"] is not None:
        return replace(_read_missing(row), turns=turns)
    return Answer(
        context=tuple(row["context"]),
        tool_calls=_read_calls(row),
        usage=_read_usage(row),
        turns=turns,
        sources=Transcript(turns).sources if turns else next(iter(sources.values()), None),
        **_fields(row, _ANSWER_FIELDS),
    )


def _read_turn(row: Row, sources: tuple[str, ...] | None) -> Turn:
    context, calls = tuple(row["context"]), _read_calls(row)
    return Turn(row["role"], row["text"], context, calls, row["scripted"], sources)


def _read_calls(row: Row) -> tuple[ToolCall, ...]:
    return tuple(ToolCall(**call) for call in orjson.loads(row["tool_calls_json"]))


def _read_score(row: Row, reused_rows: list[Row]) -> Score | Missing:
    if row["missing"] is not None:
        return _read_missing(row)
    reused = any(each["metric"] == row["metric"] for each in reused_rows)
    return Score(row["score"], usage=_read_usage(row), reused=reused, **_fields(row, _SCORE_FIELDS))


def _read_overrule(row: Row) -> Overrule:
    return Overrule(row["metric"], row["score"], row["overruled_by"], row["reason"])


def _read_missing(row: Row) -> Missing:
    return Missing(row["missing"], row["timed_out"], _read_usage(row))


def _read_usage(row: Row) -> Usage:
    # Older runs stored null counts for a missing answer or score.
    return Usage(
        row["input_tokens"] or 0, row["output_tokens"] or 0, row["cached_tokens"] or 0, row["cost"]
    )


def _fields(row: Row, names: Iterable[str]) -> Row:
    return {name: row[name] for name in names}
