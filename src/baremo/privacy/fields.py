"""Visits every text of a case, an answer or a metric, to list it or to replace it.

A field that is left out here is never masked, guarded or filled.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeVar

from baremo.checks.registry import CHECK_TYPES
from baremo.checks.values import Edits
from baremo.domain.answers import Answer, Missing, Score, ScoredAnswer, ToolCall, Turn
from baremo.domain.cases import Case, Check, Message, SimulatedUser, UserReply
from baremo.domain.metrics import Level, Metric
from baremo.privacy.detectors.cues import key_for
from baremo.privacy.source_ids import told_apart, with_name_in_words
from baremo.privacy.structure.contexts import (
    LABEL,
    ROOT,
    KeyContext,
    item_contexts,
    member_contexts,
)
from baremo.privacy.structure.key_words import is_known, words_of
from baremo.privacy.structure.roles import TOOL

if TYPE_CHECKING:
    from baremo.privacy.anonymizer import Anonymizer

T = TypeVar("T")
# Takes a text and the key that it is under in structured data, if any, and gives the new text.
TextMap = Callable[[str, str], str]
# Given in place of a key, for a text that is itself a label: a key, a tag, a tool or a model.
AS_LABEL = "\0key"
# The same for the id of a document, which may be a file that is named after a person.
AS_SOURCE = "\0source"


def fields_of(record: T, map_text: Callable[[T, TextMap], object]) -> list[tuple[str, str]]:
    """Each (text, key) of a record, in the order in which `map_text` visits them."""
    fields = []

    def collect(text: str, key: str) -> str:
        fields.append((text, key))
        return text

    map_text(record, collect)
    return fields


def case_fields(case: Case) -> Sequence[tuple[str, str]]:
    """`fields_of` a case. Cached, since a run guards, fills and masks each case."""
    return _case_fields(ByIdentity(case))


class ByIdentity:
    """A case as a cache key. The case itself cannot be hashed, because of its `vars`."""

    def __init__(self, case: Case) -> None:
        self.case = case

    def __hash__(self) -> int:
        return id(self.case)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ByIdentity) and other.case is self.case


@lru_cache(maxsize=4096)
def _case_fields(key: ByIdentity) -> Sequence[tuple[str, str]]:
    return fields_of(key.case, map_case_text)


def text_to_search(anonymizer: "Anonymizer", text: str, key: str) -> str:
    """What the detectors read for a field: its text after its key, or nothing.

    The key is a cue: `{"rut": 12345678}` says what the number is. A one-word label such as
    `claude-3` or `mora` is skipped, because it would be taken for a name.
    """
    if key == AS_SOURCE:
        return with_name_in_words(anonymizer, text) or text_to_search(anonymizer, text, AS_LABEL)
    if key != AS_LABEL:
        return f"{key}: {text}" if key else text
    if is_known(text):
        return ""
    one_word = " " not in text and not (text.istitle() and text.isalpha())
    return "" if one_word and (text.isalpha() or not anonymizer.identifiers(text)) else text


def map_data_text(value: Any, edit: TextMap, context: KeyContext = ROOT) -> Any:
    """Map the keys and values of JSON-like data. An unchanged number or date keeps its type."""
    if isinstance(value, dict):
        return _map_table(value, edit, context)
    if isinstance(value, list | tuple):
        items = zip(value, item_contexts(value, context), strict=True)
        return type(value)(map_data_text(item, edit, inner) for item, inner in items)
    if value is None or isinstance(value, bool):
        return value
    written = str(value)
    text = edit(written, _cue(context, written))
    return value if text == written else text


def _map_table(table: dict[Any, Any], edit: TextMap, context: KeyContext) -> dict[Any, Any]:
    contexts = member_contexts([(str(key), value) for key, value in table.items()], context)
    return {
        map_data_text(key, edit, context if str(key)[:1].isdigit() and context.role else LABEL): (
            map_data_text(value, edit, inner)
        )
        for (key, value), inner in zip(table.items(), contexts, strict=True)
    }


def _cue(context: KeyContext, text: str) -> str:
    """The key to read before a value: its whole path if that may identify it, or the last key."""
    if context.is_label:
        return AS_LABEL
    if context.role or (context.path and text.startswith(("{", "[{", "[[", "[("))):
        return f'"{"/".join(map(" ".join, context.path))}"'
    return context.key.replace("_", " ")


def _map_call(call: ToolCall, edit: TextMap) -> ToolCall:
    """The tool's name is a cue too: the `value` of `check_rut` is a RUT."""
    context = KeyContext(((*words_of(call.name), TOOL),))
    return ToolCall(
        edit(call.name, AS_LABEL),
        map_data_text(call.arguments, edit, context),
        map_data_text(call.result, edit, context),
    )


def _map_labels(labels: Sequence[str], edit: TextMap) -> tuple[str, ...]:
    return tuple(edit(label, AS_LABEL) for label in labels)


def _map_sources(sources: tuple[str, ...] | None, edit: TextMap) -> tuple[str, ...] | None:
    return sources and tuple(edit(source, AS_SOURCE) for source in sources)


def _map_case_sources(case: Case, edit: TextMap) -> dict[str, Any]:
    expected, retrieved = case.expected_sources, case.retrieved_sources
    forms = told_apart([(one, edit(one, AS_SOURCE)) for one in expected + (retrieved or ())], {})
    return {
        "expected_sources": tuple(forms[one] for one in expected),
        "retrieved_sources": retrieved and tuple(forms[one] for one in retrieved),
    }


def map_case_text(case: Case, edit: TextMap) -> Case:
    def data(value: Any) -> Any:
        return map_data_text(value, edit) if value else value

    def check_value(check: Check) -> Any:
        if check.kind in CHECK_TYPES:
            return CHECK_TYPES[check.kind].value.map_text(check.value, edits)
        # The name of a user's own check is a cue: the value of `rut_correcto` is a RUT.
        (context,) = member_contexts([(check.kind, check.value)], ROOT)
        return map_data_text(check.value, edit, context)

    edits = Edits(data, label=lambda text: edit(text, AS_LABEL), pattern=data)
    return replace(
        case,
        input=edit(case.input, "")
        if isinstance(case.input, str)
        else tuple(Message(turn.role, edit(turn.content, "")) for turn in case.input),
        vars=data(case.vars),
        expected=data(case.expected),
        criteria=data(case.criteria),
        context=data(case.context),
        checks=tuple(replace(check, value=check_value(check)) for check in case.checks),
        tool_results=data(case.tool_results),
        answer=data(case.answer),
        bad_answer=data(case.bad_answer),
        ticket=case.ticket and edit(case.ticket, "ticket"),
        tags=_map_labels(case.tags, edit),
        simulated_user=case.simulated_user and map_user_text(case.simulated_user, edit),
        **_map_case_sources(case, edit),
    )


def map_user_text(user: SimulatedUser, edit: TextMap) -> SimulatedUser:
    """A reply's `when` is a cue: what is said to "clave" is a password."""
    replies = tuple(
        UserReply(edit(one.when, ""), edit(one.say, key_for(one.say, one.when)))
        for one in user.replies
    )
    return replace(user, replies=replies, goal=user.goal and edit(user.goal, ""))


def map_answer_text(answer: Answer | Missing, edit: TextMap) -> Answer | Missing:
    """What was said and called. A missing answer's cause is left to `map_explanation_text`."""
    if isinstance(answer, Missing):
        return replace(answer, turns=_map_turns(answer.turns, edit))
    if answer.turns:
        mapped = answer.with_turns(_map_turns(answer.turns, edit))
        return replace(mapped, model=answer.model and edit(answer.model, AS_LABEL))
    return replace(
        answer,
        text=edit(answer.text, ""),
        context=tuple(edit(passage, "") for passage in answer.context),
        tool_calls=tuple(_map_call(call, edit) for call in answer.tool_calls),
        model=answer.model and edit(answer.model, AS_LABEL),
        sources=_map_sources(answer.sources, edit),
    )


def _map_turns(turns: Sequence[Turn], edit: TextMap) -> tuple[Turn, ...]:
    # The texts come first and in order, so that a password follows the turn that asked for it.
    texts = [edit(turn.text, "") for turn in turns]
    return tuple(
        replace(
            turn,
            text=text,
            context=tuple(edit(passage, "") for passage in turn.context),
            tool_calls=tuple(_map_call(call, edit) for call in turn.tool_calls),
            sources=_map_sources(turn.sources, edit),
        )
        for turn, text in zip(turns, texts, strict=True)
    )


def map_metric_text(metric: Metric, edit: TextMap) -> Metric:
    levels = tuple(
        Level(level.score, edit(level.means, ""), edit(level.example, ""))
        for level in metric.levels
    )
    return replace(metric, criteria=map_data_text(metric.criteria, edit), levels=levels)


def map_explanation_text(scored: ScoredAnswer, edit: TextMap) -> ScoredAnswer:
    """What was said about an answer: explanations, overrules' reasons and causes."""

    def explained(score: Score | Missing) -> Score | Missing:
        if isinstance(score, Missing):
            return replace(score, cause=edit(score.cause, ""))
        return replace(score, explanation=edit(score.explanation, ""))

    answer = scored.answer
    if isinstance(answer, Missing):
        answer = replace(answer, cause=edit(answer.cause, ""))
    return ScoredAnswer(
        scored.case_id,
        scored.repeat,
        answer,
        tuple(replace(check, explanation=edit(check.explanation, "")) for check in scored.checks),
        {metric: explained(score) for metric, score in scored.scores.items()},
        tuple(replace(one, reason=edit(one.reason, "")) for one in scored.overrules),
        scored.simulator_usage,
    )
