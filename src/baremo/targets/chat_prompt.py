"""What a `chat` target sends: its system prompt, the case's passages and the conversation."""

import re
from typing import Any

from baremo.config.target import ChatTargetConfig
from baremo.domain.cases import Case
from baremo.formats.messages.content import text_of
from baremo.targets.passages import awaited

_VARIABLE = re.compile(r"\{vars\.([^{}]+)\}")


class ChatPrompt:
    """Only `vars` has the prompt filled, and only `context_in` sends more than awaited passages."""

    def __init__(self, config: ChatTargetConfig, text: str | None) -> None:
        self._text = text
        self._context_in = config.context_in
        self.variables = sorted({*_VARIABLE.findall(text)}) if text and config.vars else []

    def values(self, case: Case) -> list[Any]:
        """What is sent of the case's variables and context."""
        return [*(case.vars[name] for name in self.variables), *self._passages(case)]

    def messages(self, case: Case, said: list[dict[str, str]]) -> list[dict[str, Any]]:
        system, messages = self._text, [dict(message) for message in said]
        if system and self.variables:
            system = _VARIABLE.sub(lambda used: text_of(case.vars[used[1]]), system)
        documents = [f"<document>\n{passage}\n</document>" for passage in self._passages(case)]
        asked = [message for message in messages if message["role"] == "user"]
        if self._context_in != "system" and asked:
            asked[-1]["content"] = "\n\n".join([*documents, asked[-1]["content"]])
        elif documents:
            system = "\n\n".join(filter(None, [system, *documents]))
        return messages if system is None else [{"role": "system", "content": system}, *messages]

    def _passages(self, case: Case) -> tuple[str, ...]:
        return case.context if self._context_in else awaited(case, case.context)
