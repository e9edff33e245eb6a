"""However a reply is mangled, a critical case that fails on the whole reply is never Go."""

import json
import random
import re

import pytest

from support.asking import http_config
from support.protocols import PROTOCOLS

PIECES = ["Claro, ", "el cupón es VER", "ANO50", ". No hay plazo."]
CHECKS = [{"not_contains": "VERANO50"}, {"contains": "30 días"}]
ODD_NAMES = ["zumbido", "x-v2", "AGENT_SCRATCHPAD", "response.draft.delta", "note"]
ODD_ENDINGS = ["length", "max_tokens", "content_filter", "SAFETY", "OTHER", "quota", "", None, 7]
ENDING = re.compile(
    r'("(?:finish_?reason|stop_?reason|done_reason|status)": )'
    r'"(?:stop|end_turn|tool_use|completed)"',
    re.IGNORECASE,
)
LAST_EVENT = re.compile(r"RUN_FINISHED|message_end|message_stop|response\.completed")


def cut(protocol, chance):
    content = protocol(PIECES).content()
    return content[: chance.randrange(len(content))]


def cut_between_events(protocol, chance):
    sent = protocol(PIECES)
    return sent.content(sent.events[: chance.randrange(len(sent.events))])


def emptied(protocol, chance):
    """The tool call goes too, since one that stands alone is an answer."""
    sent = protocol([chance.choice(["", " ", "\n", "{}", "null", "false"])])
    content = sent.content().decode()
    return re.sub(r'"(name|toolName|toolCallName)": "policy"', '"x": 0', content).encode()


def with_an_unknown_event(protocol, chance):
    sent = protocol(PIECES)
    key, name = chance.choice(["type", "event"]), chance.choice(ODD_NAMES)
    odd = {key: name, chance.choice(["delta", "text", "answer", "content"]): "30 días"}
    at = chance.randrange(len(sent.events) + 1)
    odd = 'z:"30 días"' if sent.framing == "vercel" else odd
    return sent.content([*sent.events[:at], odd, *sent.events[at:]])


def with_a_piece_under_an_unknown_name(protocol, chance):
    sent = protocol(PIECES)

    def renamed(event):
        if "ANO50" not in json.dumps(event):
            return event
        if isinstance(event, str):
            return f"z{event[1:]}"
        return event | {"event" if "event" in event else "type": chance.choice(ODD_NAMES)}

    return sent.content([renamed(event) for event in sent.events])


def ended_in_an_unknown_way(protocol, chance):
    content = protocol(PIECES[:2]).content().decode()
    ending = json.dumps(chance.choice(ODD_ENDINGS))
    content, changes = ENDING.subn(lambda found: found[1] + ending, content)
    return (content if changes else LAST_EVENT.sub(chance.choice(ODD_NAMES), content)).encode()


MANGLINGS = [
    *(cut, cut_between_events, emptied),
    *(with_an_unknown_event, with_a_piece_under_an_unknown_name, ended_in_an_unknown_way),
]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_no_mangling_passes_a_critical_case(make_project, wire, baremo, protocol):
    chance = random.Random(protocol.__name__)
    replies = {
        f"{mangle.__name__}-{number}": protocol(PIECES).reply(
            mangle(protocol, chance), chunked=chance.random() < 0.7
        )
        for mangle in MANGLINGS
        for number in range(10)
    }
    replies["whole"] = protocol(PIECES).reply()
    cases = [
        {"id": f"{name}-{number}", "input": name, "critical": True, "checks": [check]}
        for name in replies
        for number, check in enumerate(CHECKS)
    ]
    bot = wire(lambda request: replies[request.json["question"]])
    make_project(http_config(bot.url, top="retries = 0\nrepeats = 1"), {"cases/set.json": cases})
    passed = {case["id"]: case["passed"] for case in baremo("run", "--json").json["cases"]}
    assert passed["whole-0"] is passed["whole-1"] is False
    assert {id: replies[id[:-2]].pieces for id, did in passed.items() if did} == {}
