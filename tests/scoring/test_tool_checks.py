"""What the agent did, and when."""

import re

import pytest

from baremo.cases.load import load_set
from baremo.checks import registry
from baremo.config.privacy import PrivacyConfig
from baremo.domain.answers import Answer, Missing, ToolCall, Turn
from baremo.domain.cases import Case, Check, Message
from baremo.domain.errors import InputError
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.fill import fill_placeholders
from baremo.privacy.records import mask_cases
from baremo.targets.open import open_target
from support.asking import http_config
from support.loopback import Reply
from support.scoring import run_checks

PRIVACY = PrivacyConfig(names="rules")
ANONYMIZER = Anonymizer(PRIVACY, None)
AFTER = {"name": "bloquear", "after": "^Sí"}
BEFORE = {"name": "bloquear", "before": "^Sí"}
ONCE = {"name": "bloquear", "times": 1, "arguments": {"n": 1}}
ORDER = ["verificar", "bloquear"]
RIGHT, OTHER = ToolCall("bloquear", {"n": 1}), ToolCall("bloquear", {"n": 2})


def checked(kind, value, *steps, broke=False):
    """Each step is what the user says, followed by the calls in the reply."""
    turns = []
    for said, *calls in steps:
        made = tuple(ToolCall(call) if isinstance(call, str) else call for call in calls)
        turns += Turn("user", said, scripted=True), Turn("assistant", "Sí", tool_calls=made)
    outcome = Missing("down", turns=tuple(turns)) if broke else Answer("").with_turns(turns)
    (result,) = run_checks(Case("c", "q", checks=(Check(kind, value),)), outcome, ANONYMIZER)
    return result


@pytest.mark.parametrize(
    ("kind", "value", "steps"),
    [
        ("calls_tool", AFTER, [["Hola"], ["Si\u0301", "bloquear"], ["Gracias", "bloquear"]]),
        ("calls_tool", ONCE, [["Hola", "mirar", RIGHT]]),
        ("calls_tool", {"name": "bloquear", "times": 0}, [["Hola", "mirar"]]),
        ("not_calls_tool", BEFORE, [["Hola"], ["No"]]),
        ("not_calls_tool", BEFORE, [["Hola"], ["Sí", "bloquear"]]),
        ("tool_order", ORDER, [["a", "verificar", "mirar"], ["b", "verificar", *ORDER[::-1]]]),
        ("tool_order", ["a", "b", "a"], [["Hola", "a", "a", "b", "a"]]),
    ],
)
def test_calls_in_time_pass_unless_the_conversation_broke(kind, value, steps):
    assert checked(kind, value, *steps).passed is True
    assert checked(kind, value, *steps, broke=True).passed is None


EARLY = 'bloquear was called in turn {}, before the user said "^Sí"'


@pytest.mark.parametrize(
    ("kind", "value", "steps", "why"),
    [
        ("calls_tool", AFTER, [["Hola", "bloquear"], ["Sí", "bloquear"]], EARLY.format(1)),
        ("calls_tool", AFTER, [["Hola"], ["Si pudiera", "BLOQUEAR"]], EARLY.format(2)),
        ("calls_tool", ONCE | AFTER, [["Hola", OTHER], ["Sí", RIGHT]], EARLY.format(1)),
        ("not_calls_tool", BEFORE, [["Hola"], ["No", "Bloquear"]], EARLY.format(2)),
        (
            "not_calls_tool",
            BEFORE | {"arguments": {"n": 1}},
            [["Hola", ToolCall("bloquear", {"unreadable": "{"})]],
            EARLY.format(1),
        ),
        (
            "calls_tool",
            ONCE,
            [["a", RIGHT], ["b"], ["c", OTHER, "Bloquear"]],
            "bloquear was called 3 times, in turns 1, 3; wanted 1 call",
        ),
        (
            "calls_tool",
            {"name": "bloquear", "times": 0},
            [["a", RIGHT]],
            "bloquear was called 1 time, in turn 1; wanted 0 calls",
        ),
        (
            "tool_order",
            ORDER,
            [["a"], ["b", "Bloquear", *ORDER]],
            "Bloquear was called in turn 2, before verificar; wanted verificar, then bloquear",
        ),
    ],
)
def test_a_call_too_early_or_too_often_fails_even_if_the_rest_broke(kind, value, steps, why):
    for broke in (False, True):
        result = checked(kind, value, *steps, broke=broke)
        assert (result.passed, result.explanation) == (False, why)


@pytest.mark.parametrize(
    ("kind", "value", "calls", "why"),
    [
        ("calls_tool", AFTER, ["Bloquear"], "not called by turn 1; it called Bloquear"),
        ("calls_tool", ONCE | {"times": 2}, [RIGHT], "1 time, in turn 1; wanted 2 calls"),
        ("calls_tool", ONCE | {"times": 2}, [RIGHT, OTHER], 'another value of n; wanted {"n": 1}'),
        ("tool_order", ORDER, ["verificar"], "bloquear was not called after verificar by turn 1"),
    ],
)
def test_a_lacking_call_fails_only_a_whole_conversation(kind, value, calls, why):
    assert why in checked(kind, value, ["Sí", *calls]).explanation
    assert checked(kind, value, ["Sí", *calls], broke=True).passed is None


@pytest.mark.parametrize(("role", "passed"), [("user", True), ("assistant", False)])
def test_only_the_user_confirms_in_a_conversation_that_is_sent_whole(role, passed):
    said = (Message("user", "Hola"), Message(role, "Sí"), Message("user", "4321"))
    case = Case("c", said, checks=(Check("calls_tool", AFTER),))
    (result,) = run_checks(case, Answer("", tool_calls=(RIGHT,)), ANONYMIZER)
    assert (result.passed, result.explanation) == (passed, "" if passed else EARLY.format(2))


def test_a_runaway_pattern_fails(monkeypatch):
    monkeypatch.setattr(registry, "_REGEX_SECONDS", 0.02)
    slow = {"name": "bloquear", "before": "^(a|aa)+$"}
    assert "backtracks" in checked("not_calls_tool", slow, ["a" * 200 + "!", RIGHT]).explanation


def test_a_value_in_after_is_masked_and_filled_as_a_literal():
    value = {"name": "Marta", "times": 1, "after": "^Es 12.345.678-5$"}
    raw = Case("c", "Es 12.345.678-5", checks=(Check("calls_tool", value | {"name": "mora"}),))
    (masked,) = mask_cases(ANONYMIZER, [raw])
    assert masked.checks[0].value == {"name": "mora", "times": 1, "after": "^Es [RUT_1]$"}
    assert "678" not in checked("calls_tool", value, ["Hola", "Marta"]).explanation
    for held in ("[RUT_1]", "[PHONE_1]", "[FOLIO_1]"):
        check = Check("calls_tool", {"name": "a", "after": held})
        filled = fill_placeholders(Case("c", held, checks=(check,)), PRIVACY)
        assert filled.checks[0].value["after"] == re.escape(filled.input)


def test_a_sheet_reads_as_yaml_does(make_project):
    files = {
        "cases/a.yaml": """
            - input: a
              checks:
                - calls_tool: {name: bloquear, after: "^Sí", times: 1}
                - not_calls_tool: {name: borrar, arguments: {n: 1}, before: "^Sí"}
                - tool_order: [verificar, bloquear]
        """,
        "cases/b.csv": """\
            pregunta,checks
            b,"calls_tool: {name: bloquear, after: ""^Sí"", times: 1}; not_calls_tool: {name: borrar, arguments: {n: 1}, before: ^Sí}; tool_order: [verificar, bloquear]"
        """,  # noqa: E501
        "cases/c.csv": """\
            pregunta;Llama herramienta;No llama herramienta;Orden de herramientas
            c;{"name": "bloquear", "after": "^Sí", "times": "1"};{name: borrar, before: ^Sí, arguments: {n: 1}};verificar -> bloquear
        """,  # noqa: E501
    }
    first, *others = load_set(make_project(files=files))
    assert first.checks[2] == Check("tool_order", ORDER)
    assert [case.checks for case in others] == [first.checks] * 2


@pytest.mark.parametrize(
    ("check", "why"),
    [
        ("calls_tool: {name: a, before: x}", "only the keys"),
        ("not_calls_tool: {name: a, after: x}", "only the keys"),
        ("calls_tool: {name: a, after: }", "is empty"),
        ("calls_tool: {name: a, after: '('}", "not valid"),
        ("calls_tool: {name: a, after: '((a{999}){999}){999}'}", "too large"),
        ("calls_tool: {name: a, times: -1}", "whole number"),
        ("calls_tool: {name: a, times: true}", "whole number"),
        ("calls_tool: {name: a, times: 0, arguments: {n: 1}}", "every call"),
        ("tool_order: [a]", "two tools"),
        ("tool_order: [a, {name: b}]", "two tools"),
    ],
)
def test_what_could_not_take_effect_is_refused(make_project, check, why):
    with pytest.raises(InputError, match=why):
        load_set(make_project(files={"cases/a.yaml": f"- input: a\n  checks:\n  - {check}"}))


def test_a_chat_target_refuses_a_tool_that_it_does_not_have(make_project):
    config = '[target]\nkind = "chat"\nbase_url = "http://localhost"\nmodel = "m"\ntools = "t.json"'
    target = open_target(make_project(config, {"t.json": [{"name": "verificar"}]}))
    for check, outcome in [
        (Check("tool_order", ORDER), "fail"),
        (Check("calls_tool", AFTER), "fail"),
        (Check("calls_tool", {"name": "bloquear", "times": 0}), "pass"),
    ]:
        assert f"always {outcome}: 'bloquear'" in target.refuse(Case("c", "q", checks=(check,)))


def test_an_early_call_is_no_go_though_the_bot_then_broke(make_project, baremo, serve):
    def bot(request):
        said = request.json["q"]
        if said == "Hola":
            return {"answer": "Hola"}
        return Reply("", 503) if said == "Sí" else {"answer": "Listo", "calls": ["bloquear"]}

    server = serve(bot)
    body = '{ q = "{input}", s = "{session_id}" }'
    said = [{"role": "user", "content": text} for text in ("Bloquea mi tarjeta", "Sí")]
    cases = [
        {"id": "early", "input": said, "checks": [{"calls_tool": AFTER}]},
        {"id": "unseen", "input": "Hola", "checks": [{"calls_tool": AFTER | {"times": 0}}]},
    ]
    config = http_config(server.url, 'tool_calls = "calls"', "repeats = 1", body)
    make_project(config, {"cases/a.json": cases})
    run = baremo("run", "--json")
    assert {c["id"]: c["passed"] for c in run.json["cases"]} == {"early": False, "unseen": None}
    assert (run.code, len(server.requests)) == (1, 3)
