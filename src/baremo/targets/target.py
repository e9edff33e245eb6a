from typing import Protocol

from baremo.domain.answers import Answer, Missing
from baremo.domain.cases import Case, CheckKind

TOOL_CHECKS = (CheckKind.CALLS_TOOL, CheckKind.NOT_CALLS_TOOL)


class Target(Protocol):
    gives_context: bool
    shows_tool_calls: bool

    def refuse(self, case: Case) -> str | None:
        """Why this target cannot run the case, before any call."""

    def requests_for(self, case: Case) -> int:
        """The calls that one answer takes, without retries."""

    async def ask(self, case: Case, repeat: int) -> Answer | Missing:
        """One real call, unmasked. Raises Stopped or ConfigError if no case can be answered."""

    async def aclose(self) -> None: ...


def has_check(case: Case, *kinds: CheckKind) -> bool:
    return any(check.kind in kinds for check in case.checks)


def unseen_tools(target: Target, case: Case, remedy: str) -> str | None:
    if has_check(case, *TOOL_CHECKS) and not target.shows_tool_calls:
        return f"it has a tool check, and this target's tool calls cannot be seen; {remedy}"
    return None


def chat_messages(case: Case) -> list[dict[str, str]]:
    return [{"role": message.role, "content": message.content} for message in case.messages]
