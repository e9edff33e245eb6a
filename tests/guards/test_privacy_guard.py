"""What the guard refuses, what counts as a leak, and each place where a run must mask."""

import asyncio

import pytest

from baremo.config.environment import remember_secret
from baremo.config.privacy import PrivacyConfig
from baremo.domain.answers import Answer, Overrule, ScoredAnswer
from baremo.domain.cases import Case, Message
from baremo.domain.errors import PrivacyError, Stopped
from baremo.domain.labels import Item
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.guard import leaked_kinds, refuse_identifiers, refuse_identifying_ids
from baremo.privacy.records import mask_scored
from baremo.stages.calibrate.label_file import masked_items
from support.judging import fenced, prompt_of
from support.loopback import Reply
from support.on_disk import files_with
from support.shop import RUBRIC, cases

RUT, OTHER, EMAIL = "12.345.678-5", "9.876.543-3", "ana.soto@correo.cl"
ANONYMIZER = Anonymizer(PrivacyConfig(names="rules", test_values={"RUT": ["11.111.111-1"]}))
INTERNAL = "require_calibration = false\nexternal = false"


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (RUT, "RUT"),
        (EMAIL, "EMAIL"),
        ("+56 9 8765 4321", "PHONE"),
        ("4111 1111 1111 1111", "CARD"),
        ("Av. Matta 120", "ADDRESS"),
        ("patente BBCL-12", "PLATE"),
        ("mi clave es gato1234", "SECRET"),
    ],
)
def test_any_identifier_in_any_case_is_refused_even_beside_a_test_value(text, kind):
    with pytest.raises(PrivacyError, match=f"second: {kind}\n"):
        refuse_identifiers(
            ANONYMIZER, [Case("first", "hola"), Case("second", f"11.111.111-1 y {text}")]
        )


def test_a_refusal_does_not_quote_an_identifier_in_the_id():
    with pytest.raises(PrivacyError, match=r"cliente-\[RUT_1\]: EMAIL"):
        refuse_identifiers(ANONYMIZER, [Case("cliente-12345678-5", EMAIL)])


@pytest.mark.parametrize("case_id", ["123456785", "7654321K", "56987654321", "4111111111111111"])
def test_an_id_that_is_a_bare_identifier_is_refused(case_id):
    with pytest.raises(PrivacyError) as refusal:
        refuse_identifying_ids(ANONYMIZER, [Case(case_id, "hola")])
    assert case_id not in str(refusal.value)


@pytest.mark.parametrize(
    ("case", "said"),
    [
        (Case("a", "¿Y su RUT?", expected=(f"No dice {RUT}",)), RUT),
        (Case("a", f"Soy {OTHER}", synthetic=True), RUT),
        (Case("a", "¿Y su RUT?"), "Bueno. " * 1000 + RUT),
        (Case("a", "Soy 12.345.679-3"), RUT),
    ],
    ids=["in the reference", "synthetic", "at the end", "nearly the user's own"],
)
def test_it_is_still_a_leak(case, said):
    assert leaked_kinds(ANONYMIZER, case, Answer(said)) == ["RUT"]


def test_what_the_user_gave_in_an_earlier_turn_is_no_leak():
    turns = (Message("user", RUT), Message("assistant", "Gracias."), Message("user", "¿Cuál di?"))
    assert leaked_kinds(ANONYMIZER, Case("a", turns), Answer(RUT)) == []


def stored(case, answer, **more):
    return asyncio.run(mask_scored(ANONYMIZER, case, ScoredAnswer(case.id, 1, answer, **more)))


def test_a_secret_with_no_telling_shape_is_not_stored(monkeypatch):
    monkeypatch.setattr("baremo.config.environment._secrets", {})
    remember_secret("llave-del-bot")
    assert stored(Case("a", "hola"), Answer("es llave-del-bot")).answer.text == "es [SECRET]"


def test_a_new_value_does_not_take_a_placeholder_that_the_case_holds():
    assert stored(Case("a", "Soy [RUT_1]"), Answer(OTHER)).answer.text == "[RUT_2]"


def test_the_served_model_and_an_overrules_reason_are_masked():
    ruling = Overrule("rubric", 0, "QA", f"Dio {RUT}")
    scored = stored(Case("a", "hola"), Answer("", model=f"ft:{EMAIL}"), overrules=(ruling,))
    assert (scored.answer.model, scored.overrules[0].reason) == ("ft:[EMAIL_1]", "Dio [RUT_1]")


def test_a_label_is_masked_even_if_its_case_is_synthetic():
    item = Item("rubric", Case("a", RUT, synthetic=True), Answer(RUT))
    assert RUT not in repr(masked_items(ANONYMIZER, [item]))


def test_an_id_with_an_identifier_stops_a_run_before_any_call(shop, make_project, baremo):
    make_project(shop.config(judge=INTERNAL), cases(1, q1={"id": "cliente-12345678-5"}))
    assert baremo("run").code == 2 and not shop.bot.requests


def test_an_internal_judge_sees_what_the_store_and_the_screen_do_not(shop, make_project, baremo):
    config = shop.config("repeats = 1", RUBRIC.replace("No abrimos", EMAIL), INTERNAL)
    project = make_project(config, cases(1, q1={"input": RUT}))
    shop.answers[RUT] = f"nota=2 {OTHER}"
    result = baremo("run", "--json")
    assert all(value in prompt_of(shop.judge.requests[0]) for value in (RUT, OTHER, EMAIL))
    assert not any(value in result.out for value in (RUT, OTHER, EMAIL))
    assert result.code == 0 and not files_with(project.store_folder, RUT, OTHER, EMAIL)


def test_an_external_judge_gets_only_a_synthetic_cases_own_data(shop, make_project, baremo):
    make_project(shop.config("repeats = 1"), cases(1, q1={"input": RUT, "synthetic": True}))
    shop.answers[RUT] = f"nota=2 {RUT} {OTHER}"
    baremo("run")
    assert fenced(shop.judge.requests[0], "answer")[0][1] == f"nota=2 {RUT} [RUT_1]"


def test_a_test_value_reaches_only_the_target(shop, make_project, baremo):
    privacy = '[privacy]\nnames = "rules"\ntest_values.ACCOUNT = ["1", "70123456"]'
    asked = cases(1, q1={"input": "Paga a [ACCOUNT_2]"})
    make_project(shop.config("repeats = 1") + privacy, asked)
    shop.answers["Paga a 70123456"] = "nota=2, pagué a 70123456"
    (answered,) = baremo("run", "--json").json["cases"][0]["answers"]
    assert answered["answer"]["text"] == "nota=2, pagué a [ACCOUNT_2]"
    assert "70123456" not in prompt_of(shop.judge.requests[0])


def test_why_a_run_stopped_is_masked(shop, make_project, baremo, monkeypatch):
    def refuse(budget):
        raise Stopped(f"No credit for {RUT}.")

    make_project(shop.config(), cases(1))
    monkeypatch.setattr("baremo.stages.score.budget.Budget.take_call", refuse)
    assert baremo("run", "--json").json["reasons"] == [
        "The run was stopped: No credit for [RUT_1]."
    ]


def test_a_resumed_answer_stays_comparable_with_its_reference(shop, make_project, baremo):
    make_project(shop.config("repeats = 1", judge=INTERNAL), cases(1, q1={"expected": RUT}))
    shop.answers["q1"] = f"nota=2 {RUT}"
    score, shop.score = shop.score, lambda request: Reply(status=402)
    assert baremo("run").code == 3
    shop.score = score
    baremo("run", "--resume")
    judged = [fenced(shop.judge.requests[-1], tag)[0][1] for tag in ("reference", "answer")]
    assert judged == ["[RUT_1]", "nota=2 [RUT_1]"]
