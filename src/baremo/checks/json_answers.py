"""The JSON in an answer, and whether it fits a schema."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NoReturn

from baremo.checks.subject import Subject
from baremo.domain.cases import Check, StrictCheck

_STRING_OR_BRACE = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[{}]', re.DOTALL)
_MOST_OBJECTS = 100


def not_json(text: str) -> str | None:
    try:
        _parsed(text)
    except (ValueError, RecursionError):
        fenced = text.lstrip().startswith("```")
        return "the answer is not JSON" + (": it is inside a code fence" if fenced else "")
    return None


def misfit(check: Check, subject: Subject, seconds: float) -> str | None:
    """Why the answer does not fit the schema. For `contains-json`, one object in it is enough."""
    from baremo.checks.schema import breach  # it loads jsonschema

    text, reason = subject.answer.text, "the answer holds no JSON object"
    is_within = isinstance(check, StrictCheck)
    if not is_within and (problem := not_json(text)):
        return problem
    for value in islice(_objects(text), _MOST_OBJECTS) if is_within else [_parsed(text)]:
        try:
            if not (found := breach(check.value, value, seconds)):
                return None
        except TimeoutError:
            return "the schema takes too long on this answer; simplify its patterns or references"
        except RecursionError:
            return "the answer is nested too deep, or the schema refers to itself without end"
        place, rule = found
        wanted = subject.quoted(check, rule, instead=f"'{rule.partition(':')[0]}'")
        reason = f"the answer breaks the schema at {place}, which wants {wanted}"
    return reason


def _parsed(text: str) -> Any:
    def refuse(constant: str) -> NoReturn:
        raise ValueError(constant)

    return json.loads(text, parse_constant=refuse)


def _objects(text: str) -> Iterator[Any]:
    """The outermost objects among other text. What is inside a broken one does not count."""
    end = 0
    while (start := text.find("{", end)) >= 0:
        depth = 0
        for token in _STRING_OR_BRACE.finditer(text, start):
            depth += (token[0] == "{") - (token[0] == "}")
            end = token.end()
            if not depth:
                break
        with suppress(ValueError, RecursionError):
            yield _parsed(text[start:end])
