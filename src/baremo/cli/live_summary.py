"""What `baremo check --live` shows of its one call."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import orjson

from baremo.cli.output import grid, say, say_next, styled
from baremo.domain.answers import Answer, Missing
from baremo.domain.text import one_line

if TYPE_CHECKING:
    from rich.console import Console

    from baremo.app.runs.live import Trial

_MOST_PASSAGES = 5
_WIDTH = 200


def live_document(trial: "Trial") -> dict[str, Any]:
    answer = trial.answer if isinstance(trial.answer, Answer) else None
    return {
        "ok": trial.ok,
        "case_id": trial.case_id,
        "input": trial.question,
        "answer": answer.text if answer else None,
        "missing": trial.answer.cause if isinstance(trial.answer, Missing) else None,
        "context": answer.context if answer else (),
        "tool_calls": answer.tool_calls if answer else (),
        "model": answer.model if answer else None,
        "seconds": answer.seconds if answer else None,
        "first_token_seconds": answer.first_token_seconds if answer else None,
        "fields": trial.fields,
        "advice": trial.advice,
    }


def print_live(console: "Console", trial: "Trial") -> None:
    title, style = ("The target answered", "green") if trial.ok else ("No answer", "red")
    console.print(styled(title, f"bold {style}"))
    console.print(grid(_rows(trial)))
    for note in trial.advice:
        say(console, note, "yellow")
    if not trial.ok:
        say_next(console, "See that your bot is running, and mend [target] in baremo.toml.")


def _rows(trial: "Trial") -> Iterator[tuple[str, str]]:
    yield "case", trial.case_id or "none: a greeting was sent"
    yield "input", one_line(trial.question, _WIDTH)
    answer = trial.answer
    if isinstance(answer, Missing):
        yield "cause", answer.cause
        return
    yield "answer, masked", answer.text or "(empty)"
    yield "context", "\n".join(_passages(answer)) or "none"
    yield "tool calls", "\n".join(_calls(answer)) or "none"
    if answer.model:
        yield "model", answer.model
    first = answer.first_token_seconds
    yield "time", f"{answer.seconds:.2f} s" + (f", first token at {first:.2f} s" if first else "")
    if trial.fields:
        yield "reply's fields", ", ".join(trial.fields)


def _passages(answer: Answer) -> Iterator[str]:
    for number, passage in enumerate(answer.context[:_MOST_PASSAGES], 1):
        yield f"{number}. {one_line(passage, _WIDTH)}"
    if len(answer.context) > _MOST_PASSAGES:
        yield f"and {len(answer.context) - _MOST_PASSAGES} more"


def _calls(answer: Answer) -> Iterator[str]:
    for call in answer.tool_calls:
        result = "" if call.result is None else f" gave {one_line(call.result, _WIDTH)}"
        yield f"{call.name} {orjson.dumps(call.arguments).decode()}{result}"
