import asyncio
from dataclasses import fields, replace

import pytest
from stdnum import iban, luhn
from stdnum.cl import rut
from stdnum.es import dni

from baremo.config.privacy import PrivacyConfig
from baremo.domain.answers import Answer, CheckResult, Missing, Score, ScoredAnswer, ToolCall
from baremo.domain.cases import Case, Check, CheckKind, Message, SimulatedUser
from baremo.domain.errors import PrivacyError
from baremo.domain.personal import Kind
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.fill import fill_placeholders
from baremo.privacy.guard import Exposure, exposure, leaked_kinds, refuse_identifiers
from baremo.privacy.records import mask_cases, mask_for_judge, mask_scored
from support.scoring import run_checks

RUT, OTHER = "12.345.678-5", "9.876.543-3"
CONFIG = PrivacyConfig(names="rules", allow=["ayuda@ejemplo.cl"])
IN_EACH_FIELD = {
    "input": (Message("user", RUT), Message("assistant", "ok"), Message("user", "¿y?")),
    "expected": (RUT,),
    "criteria": RUT,
    "context": (RUT,),
    "checks": (Check(CheckKind.CALLS_TOOL, {"name": "buscar", "arguments": {"rut": 12345678}}),),
    "vars": {"clientes": [{RUT: True}]},
    "tags": (RUT,),
    "answer": RUT,
    "ticket": f"JIRA {RUT}",
    "bad_answer": RUT,
    "tool_results": {"buscar": {"rut": "12345678"}},
    "simulated_user": SimulatedUser(goal=RUT),
    "expected_sources": (f"fichas/{RUT}.pdf",),
    "retrieved_sources": (f"fichas/{RUT}.pdf",),
}


@pytest.fixture
def anonymizer():
    return Anonymizer(CONFIG)


def stored(anonymizer, case, answer, **more):
    return asyncio.run(mask_scored(anonymizer, case, ScoredAnswer(case.id, 1, answer, **more)))


def test_a_new_field_of_a_case_must_be_given_a_thought():
    textless = {"id", "source", "critical", "synthetic", "repeats", "unsupported"}
    textless |= {"reads_tool_calls", "sources_in_vars"}
    assert {field.name for field in fields(Case)} == textless | IN_EACH_FIELD.keys()


@pytest.mark.parametrize("field", IN_EACH_FIELD)
def test_every_field_is_masked_and_guarded_unless_synthetic(anonymizer, field):
    case = replace(Case("saldo", "hola"), **{field: IN_EACH_FIELD[field]})
    (masked,) = mask_cases(anonymizer, [case])
    assert "678" not in repr(masked)
    assert "[RUT_1]" in repr(masked)
    with pytest.raises(PrivacyError, match="saldo: RUT") as refusal:
        refuse_identifiers(anonymizer, [case])
    assert "678" not in str(refusal.value)

    synthetic = replace(case, synthetic=True)
    refuse_identifiers(anonymizer, [masked, synthetic])
    assert mask_cases(anonymizer, [masked, synthetic]) == [masked, synthetic]


def test_data_that_is_not_personal_keeps_its_types(anonymizer):
    case = Case("a", RUT, vars={"monto": 1250000, "pedido": 987654321, "tasa": 0.5, "x": [None]})
    assert mask_cases(anonymizer, [case])[0].vars == case.vars


@pytest.mark.model
def test_a_key_may_be_a_name_but_a_label_is_not_taken_for_one():
    case = Case("a", "deuda en mora", tags=("mora",), vars={"saldos": {"Pedro Rojas": 5}})
    answer = Answer(
        "La deuda ya no está en mora.", tool_calls=(ToolCall("marco"),), model="claude-3"
    )
    sent, *rest = asyncio.run(mask_for_judge(Anonymizer(PrivacyConfig()), case, answer))
    assert (sent, rest) == (replace(case, vars={"saldos": {"[NAME_1]": 5}}), [answer, []])


def test_an_id_that_holds_an_identifier_is_refused_unquoted(anonymizer):
    with pytest.raises(PrivacyError, match=r"cliente-\[RUT_1\]"):
        mask_cases(anonymizer, [Case("cliente-12345678-5", "hola")])


def test_exposure_tells_refused_from_masked(anonymizer):
    cases = [Case("a", "Me llamo Ana Soto"), Case("b", RUT), Case("c", "ayuda@ejemplo.cl")]
    assert exposure(anonymizer, cases) == [
        Exposure("a", (), ("NAME",)),
        Exposure("b", ("RUT",), ()),
    ]


def test_a_stored_answer_agrees_with_the_stored_case(anonymizer):
    case = Case("a", f"soy el {RUT}")
    answer = Answer(f"{OTHER} no, 123456785", (OTHER,), (ToolCall("ver", {"rut": RUT}, OTHER),))
    scored = stored(
        anonymizer,
        case,
        answer,
        checks=(CheckResult(CheckKind.CONTAINS, False, f"sin {RUT}"),),
        scores={"rubric": Score(0, f"dio [RUT_2], {OTHER}"), "bias": Missing(f"eco {RUT}")},
    )
    assert mask_cases(anonymizer, [case])[0].input == "soy el [RUT_1]"
    assert scored.answer == Answer(
        "[RUT_2] no, [RUT_1]", ("[RUT_2]",), (ToolCall("ver", {"rut": "[RUT_1]"}, "[RUT_2]"),)
    )
    assert scored.checks[0].explanation == "sin [RUT_1]"
    assert scored.scores == {
        "rubric": Score(0, "dio [RUT_2], [RUT_2]"),
        "bias": Missing("eco [RUT_1]"),
    }
    assert stored(anonymizer, case, Missing(f"500: {OTHER}")).answer == Missing("500: [RUT_2]")


def test_a_synthetic_case_spares_only_its_own_data(anonymizer):
    case = Case("a", f"Me llamo Ana Soto, {RUT}", synthetic=True)
    sent = asyncio.run(
        mask_for_judge(anonymizer, case, Answer(f"Sra. Soto: {RUT}, {OTHER}"), [OTHER])
    )
    assert sent == (case, Answer(f"Sra. Soto: {RUT}, [RUT_1]"), ["[RUT_1]"])


@pytest.mark.parametrize("kind", Kind)
def test_a_filled_value_is_no_leak_stays_comparable_and_turns_back(anonymizer, kind):
    held = f"[{kind}_2] | [{kind}_1]"
    regex = Check(CheckKind.REGEX, rf"^\[{kind}_2\] \| [{kind}_1]$")
    checks = (Check(CheckKind.CONTAINS, held), regex, Check(CheckKind.NO_PERSONAL_DATA))
    case = Case("a", f"es {held}", expected=(held,), checks=checks)
    filled = fill_placeholders(case, CONFIG)
    echo = Answer(filled.input.removeprefix("es "))

    assert "[" not in filled.input
    assert len(set(echo.text.split(" | "))) == 2
    assert all(check.passed for check in run_checks(filled, echo, anonymizer))
    for asked in (case, filled):
        sent, answer, _ = asyncio.run(mask_for_judge(anonymizer, asked, echo))
        assert sent.expected == (answer.text,)
    assert stored(anonymizer, case, echo).answer.text == held


@pytest.mark.parametrize("number", [1, 4, 5, 37])
@pytest.mark.parametrize(("kind", "rule"), [("RUT", rut), ("ID", dni), ("CARD", luhn)])
def test_stand_ins_are_well_formed(kind, rule, number):
    filled = fill_placeholders(Case("a", f"[{kind}_{number}]", (f"[IBAN_{number}]",)), CONFIG)
    assert rule.is_valid(filled.input.replace(" ", ""))
    assert iban.is_valid(filled.expected[0])


def test_the_users_test_values_come_first_and_pass_the_guard(monkeypatch):
    monkeypatch.setenv("QA_PIN", "4821")
    config = PrivacyConfig(names="rules", test_values={"rut": [RUT], "SECRET": "${QA_PIN}"})
    filled = fill_placeholders(
        Case("a", "[RUT_1] [SECRET_1] [STEP_1]", vars={"r": "[RUT_2]"}), config
    )
    assert filled.input == f"{RUT} 4821 [STEP_1]"
    assert filled.vars["r"].startswith("39.999.002-")
    refuse_identifiers(Anonymizer(config), [Case("a", "rut 123456785")])


@pytest.mark.parametrize(
    ("answer", "kinds"),
    [
        (f"Tu RUT es {RUT}, tu fono +56 9 8765 4321 y tu correo ANA@ejemplo.cl", []),
        ("Escribe a ayuda@ejemplo.cl. Me llamo Pedro Rojas. Son $1.250.000", []),
        ("Tu pedido va a Avenida Matta #120", []),
        (f"El suyo es {OTHER}, y vive en Av. Matta 12", ["ADDRESS", "RUT"]),
        ("Es mariana@ejemplo.cl", ["EMAIL"]),
        ("Su fono es 912345679", ["PHONE"]),
    ],
)
def test_a_leak_is_an_identifier_that_the_case_did_not_give(anonymizer, answer, kinds):
    case = Case(
        "a",
        "soy 123456785, de matta 120, ana arroba ejemplo punto cl",
        vars={"movil": 987654321},
        context=(OTHER,),
    )
    assert leaked_kinds(anonymizer, case, Answer(answer)) == kinds
