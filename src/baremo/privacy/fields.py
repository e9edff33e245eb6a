"""Every text of a case or an answer. A field left out here is not masked, guarded or filled."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from baremo.domain.answers import Answer, Missing, Score, ScoredAnswer, ToolCall, Turn
from baremo.domain.cases import Case, CheckKind, Message
from baremo.domain.metrics import Level, Metric
from baremo.privacy.structure.key_words import is_known, words_of
from baremo.privacy.structure.places import LABEL, TOP, Place, item_places, member_places
from baremo.privacy.structure.roles import TOOL

if TYPE_CHECKING:
    from baremo.privacy.anonymizer import Anonymizer

T = TypeVar("T")
# Takes a text and the key that it is under in structured data, if any, and gives the new text.
Change = Callable[[str, str], str]
# In place of a key, for a text that is itself a label: a key, a tag, a tool or a model.
KEY = "\0key"
_TEXTLESS_CHECKS = (CheckKind.MAX_SECONDS, CheckKind.NO_PERSONAL_DATA)


def fields_of(record: T, changed: Callable[[T, Change], object]) -> list[tuple[str, str]]:
    fields = []

    def note(text: str, key: str) -> str:
        fields.append((text, key))
        return text

    changed(record, note)
    return fields


def searched(anonymizer: "Anonymizer", text: str, key: str) -> str:
    """What is searched for a field. It ends in the field's text, or is empty.

    A value is read after its key, since `{"rut": 12345678}` says what the number is. A one-word
    label, such as `claude-3` or `mora`, is passed over, or it would be taken for a name.
    """
    if key != KEY:
        return f"{key}: {text}" if key else text
    if is_known(text):
        return ""
    one_word = " " not in text and not (text.istitle() and text.isalpha())
    return "" if one_word and (text.isalpha() or not anonymizer.identifiers(text)) else text


def changed_data(value: Any, change: Change, place: Place = TOP) -> Any:
    """JSON-like data. A number or a date that does not change keeps its type."""
    if isinstance(value, dict):
        return _changed_table(value, change, place)
    if isinstance(value, list | tuple):
        items = zip(value, item_places(value, place), strict=True)
        return type(value)(changed_data(item, change, inner) for item, inner in items)
    if value is None or isinstance(value, bool):
        return value
    written = str(value)
    text = change(written, _key(place, written))
    return value if text == written else text


def _changed_table(table: dict[Any, Any], change: Change, place: Place) -> dict[Any, Any]:
    places = member_places([(str(key), value) for key, value in table.items()], place)
    return {
        changed_data(key, change, place if str(key)[:1].isdigit() and place.role else LABEL): (
            changed_data(value, change, inner)
        )
        for (key, value), inner in zip(table.items(), places, strict=True)
    }


def _key(place: Place, text: str) -> str:
    """All the keys above a value, quoted as in JSON, if they may say what it is; else the last."""
    if place.is_label:
        return KEY
    if place.role or (place.path and text.startswith(("{", "[{", "[[", "[("))):
        return f'"{"/".join(map(" ".join, place.path))}"'
    return place.key.replace("_", " ")


def _changed_call(call: ToolCall, change: Change) -> ToolCall:
    """The tool's name is a cue too: the `value` of `check_rut` is a RUT."""
    place = Place(((*words_of(call.name), TOOL),))
    return ToolCall(
        change(call.name, KEY),
        changed_data(call.arguments, change, place),
        changed_data(call.result, change, place),
    )


def changed_case(case: Case, change: Change) -> Case:
    def data(value: Any) -> Any:
        return changed_data(value, change) if value else value

    return replace(
        case,
        input=change(case.input, "")
        if isinstance(case.input, str)
        else tuple(Message(turn.role, change(turn.content, "")) for turn in case.input),
        vars=data(case.vars),
        expected=data(case.expected),
        criteria=data(case.criteria),
        context=data(case.context),
        checks=tuple(
            check if check.kind in _TEXTLESS_CHECKS else replace(check, value=data(check.value))
            for check in case.checks
        ),
        tool_results=data(case.tool_results),
        answer=data(case.answer),
        bad_answer=data(case.bad_answer),
        ticket=case.ticket and change(case.ticket, "ticket"),
        tags=tuple(change(tag, KEY) for tag in case.tags),
    )


def changed_answer(answer: Answer | Missing, change: Change) -> Answer | Missing:
    if isinstance(answer, Missing):
        return replace(answer, turns=_changed_turns(answer.turns, change))
    if answer.turns:
        changed = answer.with_turns(_changed_turns(answer.turns, change))
    else:
        (turn,) = _changed_turns([answer.as_turn], change)
        changed = replace(answer, text=turn.text, context=turn.context, tool_calls=turn.tool_calls)
    return replace(changed, model=answer.model and change(answer.model, KEY))


def _changed_turns(turns: Sequence[Turn], change: Change) -> tuple[Turn, ...]:
    # The texts come first and in order, so that a password follows the turn that asked for it.
    texts = [change(turn.text, "") for turn in turns]
    return tuple(
        Turn(
            turn.role,
            text,
            tuple(change(passage, "") for passage in turn.context),
            tuple(_changed_call(call, change) for call in turn.tool_calls),
            turn.scripted,
        )
        for turn, text in zip(turns, texts, strict=True)
    )


def changed_metric(metric: Metric, change: Change) -> Metric:
    levels = tuple(
        Level(level.score, change(level.means, ""), change(level.example, ""))
        for level in metric.levels
    )
    return replace(metric, criteria=changed_data(metric.criteria, change), levels=levels)


def changed_remarks(scored: ScoredAnswer, change: Change) -> ScoredAnswer:
    """What was said about an answer: explanations, reasons, and why something is missing."""

    def remark(score: Score | Missing) -> Score | Missing:
        if isinstance(score, Missing):
            return replace(score, cause=change(score.cause, ""))
        return replace(score, explanation=change(score.explanation, ""))

    answer = scored.answer
    if isinstance(answer, Missing):
        answer = replace(answer, cause=change(answer.cause, ""))
    return ScoredAnswer(
        scored.case_id,
        scored.repeat,
        answer,
        tuple(replace(check, explanation=change(check.explanation, "")) for check in scored.checks),
        {metric: remark(score) for metric, score in scored.scores.items()},
        tuple(replace(one, reason=change(one.reason, "")) for one in scored.overrules),
    )
