"""A message's content, which is a text or a list of blocks, and what of it is said to the user."""

import re
from typing import Any

import orjson

from baremo.formats.json_values import JsonObject, as_list, as_object, storable, well_formed

# Gemini's and Bedrock's blocks have no type, and are known by their keys.
_TEXT_TYPES = (None, "text", "input_text", "output_text")
_CALL_TYPES = ("tool_use", "tool_call", "function_call")
_RESULT_TYPES = ("tool_result", "tool_call_response")
_UNSAID_TYPE = re.compile(r"tool|thinking|reasoning|function_call|^step-start$")

_THINKING = r"(?:seed:)?think(?:ing)?|thought|reasoning"
# A tag between backticks is being talked about.
_THINKING_TAG = re.compile(
    rf"(?<!`)(?:(?P<opens><(?:{_THINKING})>|\[THINK\]|◁think▷|<\|channel\|>analysis<\|message\|>)"
    rf"|</(?:{_THINKING})>|\[/THINK\]|◁/think▷|<\|channel\|>final<\|message\|>)",
    re.IGNORECASE,
)


def blocks_of(content: Any) -> list[Any]:
    return content if isinstance(content, list) else [content]


def block_text(block: Any) -> Any:
    """What a block holds as its text, whether said or thought. None for an image or a call."""
    if not isinstance(block, dict):
        return block
    if "guardContent" in block:
        return _guarded_text(as_object(as_object(block["guardContent"]).get("text")))
    text = block.get("text")
    if text in (None, "") and block.get("type") in _TEXT_TYPES:
        return block.get("content", text)  # as OpenTelemetry writes it
    return text


def _guarded_text(guarded: JsonObject) -> Any:
    """The text that Bedrock passes to a guardrail. A grounding source is a retrieved passage."""
    qualifiers = as_list(guarded.get("qualifiers"))
    is_source = "grounding_source" in qualifiers and "query" not in qualifiers
    return None if is_source else guarded.get("text")


def said_texts(content: Any) -> list[str]:
    """The texts that the user sees: no thinking, tool call or image."""
    texts = (block_text(block) for block in blocks_of(content) if _is_said(block))
    return [text for text in texts if isinstance(text, str)]


def said_in(content: Any) -> str:
    """`said_texts` as one text, since a model may split a sentence between blocks."""
    return content if isinstance(content, str) else "".join(said_texts(content))


def text_of(value: Any) -> str:
    """Any value of a reply as a text: content blocks as what they say, and the rest as JSON."""
    is_content = isinstance(value, list) and value and all(map(_is_typed_block, value))
    if isinstance(value, str) or is_content:
        return well_formed(said_in(value))
    return orjson.dumps(storable(value)).decode()


def has_tool_call(content: Any) -> bool:
    return _has_block(content, _CALL_TYPES, "toolUse")


def has_tool_result(content: Any) -> bool:
    return _has_block(content, _RESULT_TYPES, "toolResult", "functionResponse")


def are_blocks(value: Any) -> bool:
    """Tells a list of content blocks from other JSON, such as a user may paste."""
    types = (*_TEXT_TYPES[1:], *_CALL_TYPES, *_RESULT_TYPES)
    return _has_block(value, types, "toolUse", "toolResult", "guardContent") or any(
        as_object(block).keys() == {"text"} for block in as_list(value)
    )


def without_thinking(text: str) -> str | None:
    """The text without the thinking that a model wrote into it. None if it ends while thinking."""
    said: list[str] = []
    start, thinking = 0, False
    for tag in _THINKING_TAG.finditer(text):
        if tag["opens"]:
            if not thinking:
                said.append(text[start : tag.start()])
            thinking = True
        elif thinking or not start:  # some chat templates write the first opening tag themselves
            start, thinking = tag.end(), False
    if thinking:
        return None
    return "".join([*said, text[start:]]).strip() if start else text


def _is_said(block: Any) -> bool:
    return not isinstance(block, dict) or (
        block.get("type") in _TEXT_TYPES and not block.get("thought")
    )


def _is_typed_block(value: Any) -> bool:
    kind = as_object(value).get("type")
    if kind in ("text", "output_text"):
        return isinstance(value.get("text"), str)
    return isinstance(kind, str) and bool(_UNSAID_TYPE.search(kind))


def _has_block(content: Any, types: tuple[str, ...], *keys: str) -> bool:
    return isinstance(content, list) and any(
        isinstance(block, dict) and (block.get("type") in types or any(k in block for k in keys))
        for block in content
    )
