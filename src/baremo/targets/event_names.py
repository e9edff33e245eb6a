"""What an event's names say that it is. A name is read word by word, in any naming style."""

import re
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_TEXT = _words("""
    text token tokens delta chunk content block part partial message msg answer response reply
    output completion generation assistant agent ai bot model llm chat on stream streaming data
    new item thread messages texto respuesta mensaje contenido fragmento
""")
_CLOSING = _words("done end finish finished complete completed stop close final full result fin")
_WORK = _words("tool tools function call node step steps subagent mcp herramienta")
_ASIDE = _WORK | _words("""
    think thinking thought thoughts reasoning analysis plan razonamiento pensamiento
    args arguments code action observation source sources context citation citations references
    documents retriever retrieval search fuentes status estado progress state snapshot activity
    ping heartbeat keepalive metadata meta usage debug log trace audio tts image file custom raw
    annotation annotations title suggestions chain user human system developer
""")
_FAILED = _words("""
    error errors err exception fail failed failure abort aborted cancel canceled cancelled
    incomplete truncated timeout interrupted stopped filter filtered blocked refusal overloaded
    unavailable fallo fallido falla cancelado
""")


class Kind(IntEnum):
    """An event with several names is the greatest of their kinds."""

    TEXT = 0
    CLOSING = 1
    REPLACING = 2
    UNKNOWN = 3
    ASIDE = 4
    FAILURE = 5


def kind_of(names: Iterable[str]) -> Kind:
    """An event with no name is text."""
    return max(map(_kind, names), default=Kind.TEXT)


def is_of_a_step(names: Iterable[str]) -> bool:
    """A tool or a step may fail or finish, and the agent go on."""
    return any(_words_in(name) & _WORK for name in names)


@lru_cache(maxsize=1024)
def _kind(name: str) -> Kind:
    words = _words_in(name)
    if words & _FAILED and not words & _WORK:
        return Kind.FAILURE
    if words & _ASIDE:
        return Kind.ASIDE
    others = words - _TEXT
    if others == {"replace"}:
        return Kind.REPLACING
    if not words or others - _CLOSING:
        return Kind.UNKNOWN
    return Kind.CLOSING if others else Kind.TEXT


def _words_in(name: str) -> set[str]:
    return {word.lower() for word in _WORD.findall(name)}
