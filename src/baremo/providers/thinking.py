"""Thinking that a model wrote into its text, where no server has taken it out."""

import re

_NAME = r"(?:seed:)?think(?:ing)?|thought|reasoning"
# A tag between backticks is being talked about.
_TAG = re.compile(
    rf"(?<!`)(?:(?P<opens><(?:{_NAME})>|\[THINK\]|◁think▷|<\|channel\|>analysis<\|message\|>)"
    rf"|</(?:{_NAME})>|\[/THINK\]|◁/think▷|<\|channel\|>final<\|message\|>)",
    re.IGNORECASE,
)


def without_thinking(text: str) -> str | None:
    """What the model said. None if the text ends in the middle of its thinking."""
    said: list[str] = []
    start, thinking = 0, False
    for tag in _TAG.finditer(text):
        if tag["opens"]:
            if not thinking:
                said.append(text[start : tag.start()])
            thinking = True
        elif thinking or not start:  # some chat templates write the first opening tag themselves
            start, thinking = tag.end(), False
    if thinking:
        return None
    return "".join([*said, text[start:]]).strip() if start else text
