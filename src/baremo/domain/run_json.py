"""A run as one JSON document: what `run --json` prints, and `--baseline` and `import` read."""

import re
from collections import defaultdict
from dataclasses import fields
from functools import cache
from typing import Any, TypeVar, cast

import orjson
from pydantic import TypeAdapter

from baremo.domain.answers import Missing, ScoredAnswer
from baremo.domain.costs import Costs
from baremo.domain.errors import InputError
from baremo.domain.runs import Run

T = TypeVar("T")
FORMAT = 1
_RUN_ID = re.compile(r"\d{8}-\d{6}-[0-9a-f]{6,12}")
_NESTED = ("cases", "answers", "outcome")
_REMEDY = "Give a file that `baremo run --json` printed for a finished run."


def to_json(value: object) -> bytes:
    return orjson.dumps(value, default=str, option=orjson.OPT_NON_STR_KEYS | orjson.OPT_UTC_Z)


def parse_as(kind: type[T], text: str | bytes) -> T:
    """Read JSON as a domain type. Raises ValueError if it does not fit."""
    return cast(T, _adapter(cast(Any, kind)).validate_json(text))


def run_document(run: Run) -> dict[str, Any]:
    """The document for a run. Its values may be dataclasses, which `to_json` can write."""
    outcome = run.outcome
    answers = defaultdict(list)
    for scored in run.answers:
        answers[scored.case_id].append(scored)
    cases = {case.id: case for case in run.cases}
    return {
        "run_id": run.run_id,
        **_fields_of(outcome, without=("cases",)),
        "reasons": [reason.text for reason in outcome.reasons],
        "reason_details": outcome.reasons,
        "usage": run.usage,
        "costs": Costs.of(run),
        "variant": run.variant,
        **_fields_of(run, without=_NESTED),
        "format": FORMAT,
        "cases": [
            _fields_of(result) | {"case": cases[result.id], "answers": answers[result.id]}
            for result in outcome.cases
        ],
    }


def parse_run(content: bytes | str, place: str = "The file") -> Run:
    """Read a run's JSON. `place` names it in errors."""
    try:
        document = orjson.loads(content)
        if document["format"] > FORMAT:
            raise InputError(f"{place} was written by a newer baremo.", "Upgrade baremo.")
        results = document["cases"]
        nested = {
            "cases": [result["case"] for result in results],
            "answers": [scored for result in results for scored in result["answers"]],
            "outcome": document | {"reasons": document["reason_details"]},
        }
        run = parse_as(Run, orjson.dumps(document | nested))
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{place} is not a run's JSON.", _REMEDY) from None
    if run.outcome.verdict is None:
        raise InputError(f"{place} holds a stopped run, which has no verdict.", _REMEDY)
    if not _is_consistent(run):
        raise InputError(f"{place} has been altered: its parts do not agree.", _REMEDY)
    return run


def _ends_in_its_answer(scored: ScoredAnswer) -> bool:
    answer = scored.answer
    if isinstance(answer, Missing) or not answer.turns:
        return True
    return answer.turns[-1].is_reply and answer.turns[-1].text == answer.text


def _is_consistent(run: Run) -> bool:
    ids = [case.id for case in run.cases]
    return (
        _RUN_ID.fullmatch(run.run_id) is not None
        and ids == [result.id for result in run.outcome.cases]
        and sorted(ids) == sorted({scored.case_id for scored in run.answers})
        and all(map(_ends_in_its_answer, run.answers))
        and len({(scored.case_id, scored.repeat) for scored in run.answers}) == len(run.answers)
    )


def _fields_of(value: Any, without: tuple[str, ...] = ()) -> dict[str, Any]:
    return {f.name: getattr(value, f.name) for f in fields(value) if f.name not in without}


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
