"""Texts that differ in meaning before masking differ after it, and one value stays one."""

import asyncio
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from baremo.cases.identity import with_ids
from baremo.cases.masking import stray_placeholders
from baremo.config.privacy import PrivacyConfig
from baremo.domain.answers import Answer, ScoredAnswer
from baremo.domain.cases import Case
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.fill import fill_placeholders
from baremo.privacy.guard import leaked_kinds
from baremo.privacy.records import mask_cases, mask_for_judge, mask_scored, with_literals_marked
from support.loopback import Reply, completion

CONFIG = PrivacyConfig(names="rules", patterns={"POLIZA": r"POL-[\d-]+\d"})
ANONYMIZER = Anonymizer(CONFIG)
# For each sentence, values that all differ. The writings of one value are joined by a bar.
VALUES = {
    "Me llamo {}.": [
        *("Juan Pérez Soto|JUAN PEREZ SOTO", "Juan Pérez|Juan Perez", "Juan Soto", "Juan"),
        *("Juan Soto Pérez", "Juan Pablo Pérez Soto", "José María", "María José", "Carolina"),
    ],
    "Llama al {}.": [
        "+56 9 8765 4321|987654321|(+56) 9 8765-4321|56987654321|0056 9 8765 4321",
        *("+56 2 8765 4321|(2) 8765 4321", "+56 32 265 4321|322654321", "+56 42 265 4321"),
        *("+1 415 555 2671|(415) 555-2671", "+1 515 555 2671"),
    ],
    "Retira en {}.": [
        "Av. Matta 120, depto 4|avenida matta #120 dpto. 4|Avda. Matta N° 120, departamento 4",
        *("Av. Matta 120, depto 9", "Av. Matta 120", "Av. Matta 120, oficina 4", "Av. Matta 12"),
        *("Pasaje Matta 120|Psje. Matta 120", "Av. Matta 120-C", "Av. Matta 120, torre C depto 4"),
        *("Av. Costanera 120", "Av. Alameda 120", "12 Elm Street|12 Elm St", "12 Elm Road"),
    ],
    "Nació el {}.": ["1/11/1990|01-11-1990|1 de noviembre de 1990|1990-11-01", "11/1/1990"],
    "Su RUT es {}.": ["12.345.678-5|123456785|12345678|12.345.678", "12.345.678-9", "1.234.567-4"],
    "Su clave es {}.": ["gato1234", "Gato1234"],
    "Su póliza es {}.": ["POL-12-3", "POL-1-23"],
}
VALUES["Me llamo {}."] += ["[NAME_1]", "[NAME_2]", "[PART_AB_OF_NAME_1]"]
VALUES["Llama al {}."] += ["[PHONE_1]"]
VALUES["Su póliza es {}."] += ["[POLIZA_1]"]
WRONG = [
    ("Te recomiendo el sofá Valentina.", "Te recomiendo el sofá Valentina Plus."),
    ("Tu médico es Juan Pérez Soto.", "Tu médico es Juan Pérez."),
    ("Te atiende Carolina.", "Te atiende [NAME_1]."),
    ("Te atiende [NAME_1].", "Te atiende [NAME_1]."),
    ("Llama al +56 9 8765 4321.", "Llama al +56 2 8765 4321."),
    ("Retira en Av. Matta 120, depto 4.", "Retira en Av. Matta 120, depto 9."),
]
RIGHT = [
    ("Tu médico es Juan Pérez Soto.", "Tu médico es JUAN PEREZ SOTO."),
    ("Te atiende [NAME_1].", "Te atiende Camila Ejemplar."),
    ("Llama al +56 9 8765 4321.", "Llama al 987654321."),
    ("Retira en Av. Matta 120, depto 4.", "Retira en avenida Matta #120 dpto 4."),
]
TEST_VALUES = """
[privacy.test_values]
PHONE = "+56 9 8765 4321"
ADDRESS = "Av. Matta 120, depto 4"
"""


def judged(case, answer):
    case, answer, _ = asyncio.run(mask_for_judge(ANONYMIZER, case, answer))
    return case.expected[0], answer.text


def stored(case, answer):
    return asyncio.run(mask_scored(ANONYMIZER, case, ScoredAnswer("a", 1, answer))).answer


def views(case, said):
    """The reference and the answer: for a run's judge, in the store, and for a later judge."""
    filled = fill_placeholders(case, CONFIG)
    answer = with_literals_marked(ANONYMIZER, filled, Answer(said))
    (kept_case,), kept = mask_cases(ANONYMIZER, [case]), stored(case, answer)
    assert stored(kept_case, kept) == kept
    return [judged(filled, answer), (kept_case.expected[0], kept.text), judged(kept_case, kept)]


@st.composite
def exchanges(draw):
    sentence = draw(st.sampled_from(sorted(VALUES)))
    real = st.sampled_from([value for value in VALUES[sentence] if "[" not in value])

    def written(value):
        return sentence.format(draw(st.sampled_from(value.split("|"))))

    wanted = draw(real)
    said = draw(st.just(wanted) | st.sampled_from(VALUES[sentence]))
    before = " ".join(written(value) for value in draw(st.lists(real, max_size=3)))
    return Case("a", f"Hola. {before}", (written(wanted),)), written(said), said == wanted


@settings(max_examples=200)
@given(exchanges())
def test_reference_and_answer_are_equal_once_masked_only_if_they_mean_the_same(exchange):
    case, said, same = exchange
    for reference, answer in views(case, said):
        assert "[" in reference and "[" in answer
        assert (reference == answer) == same


@pytest.mark.parametrize("sentence", VALUES)
def test_a_conversation_keeps_all_its_values_apart(sentence):
    texts = [sentence.format(value.split("|")[0]) for value in VALUES[sentence]]
    for ordered in (texts, texts[::-1]):
        assert len(set(ANONYMIZER.mask_together(ordered))) == len(texts)


@pytest.mark.parametrize(
    ("reference", "said", "masked"),
    [
        ("Me llamo Ana Soto", "Hola, Ana", "Hola, [PART_A_OF_NAME_1]"),
        ("Me llamo [NAME_1]", "Hola, Camila", "Hola, [PART_A_OF_NAME_1]"),
        ("Me llamo Ana", "Hola, Ana Soto", "Hola, [NAME_1] [NAME_2]"),
        ("Av. Matta 120", "Av. Matta 120, depto 4", "[ADDRESS_1] [ADDRESS_2]"),
        ("Av. Matta 120", "Matta 120", "[ADDRESS_1]"),
        ("fono 8765 4321", "+56 9 8765 4321 o +56 2 8765 4321", "[PHONE_1] o [PHONE_2]"),
        ("+56 9 8765 4321", "+51 987 654 321", "[PHONE_2]"),
        ("Me llamo Ana", r"\[NAME\_1\] o [name_1]", "[LITERAL_NAME] o [LITERAL_NAME]"),
        ("Póliza [POLIZA_1]", "[POLIZA_1], según [DOC_1]", "[POLIZA_1], según [DOC_1]"),
    ],
)
def test_a_judge_can_see_how_two_values_are_related(reference, said, masked):
    assert [answer for _, answer in views(Case("a", "?", (reference,)), said)] == [masked] * 3


def test_a_value_that_only_the_answer_gives_away_takes_no_number_of_the_stored_case():
    case = Case("a", "¿Es la 70123456?", ("Es la cuenta 70999888.",))
    for reference, answer in views(case, "Es la cuenta 70123456."):
        assert (reference, answer) == ("Es la cuenta [ACCOUNT_1].", "Es la cuenta [ACCOUNT_2].")


def test_a_case_that_is_masked_later_than_its_answer_stays_apart_from_it():
    case, answer = Case("a", "?", ("Me llamo Ana",)), Answer("Me llamo [NAME_1]")
    assert judged(case, answer) == ("Me llamo [NAME_1]", "Me llamo [NAME_2]")
    assert stored(case, answer).text == "Me llamo [NAME_2]"


@pytest.mark.parametrize(
    ("whole", "part", "filled"),
    [
        ("Me llamo Ana Soto", "Hola, Ana", "Hola, Camila"),
        ("Me llamo Ana Soto Rojas", "Hola, Ana Soto", "Hola, Camila Ejemplar"),
        ("Me llamo Ana Soto Rojas", "Hola, Sra. Rojas", "Hola, Sra. Fingido"),
        ("Av. Matta 120, depto 4", "A Av. Matta 120", "A Calle Ficticia 101"),
    ],
)
def test_a_part_is_filled_with_a_part_and_turns_back(whole, part, filled):
    (case,) = mask_cases(ANONYMIZER, [Case("a", whole, (part,))])
    asked = fill_placeholders(case, CONFIG)
    assert asked.expected == (filled,)
    assert stray_placeholders(case) == []
    assert stored(case, Answer(filled)).text == case.expected[0]
    assert stored(case, Answer(asked.input)).text == case.input


def test_no_two_names_get_one_stand_in():
    case = Case("a", "?", tuple(f"[NAME_{number}]" for number in range(1, 200)))
    assert len(set(fill_placeholders(case, CONFIG).expected)) == 199


def test_parts_change_no_id_and_no_fingerprint():
    """The values are those of the first release."""
    case = Case("", "Me llamo Ana Soto", ("Hola, Ana",))
    as_first_stored = Case("", "Me llamo [NAME_1]", ("Hola, [NAME_1]",))
    assert with_ids([case], ANONYMIZER)[0].id == "case-ebvvhdqjqt"
    in_pieces = Case("", "me atendió soto o ana", ("Me llamo Ana Soto",))
    assert with_ids([in_pieces], ANONYMIZER)[0].id == "case-zhrfkyljmh"
    assert mask_cases(ANONYMIZER, [case])[0].fingerprint == "c0663988281fd617"
    assert as_first_stored.fingerprint == "c0663988281fd617"


@pytest.mark.parametrize(
    ("said", "kinds"),
    [
        ("Llama al +56 2 8765 4321", ["PHONE"]),
        ("Va a Av. Matta 120, depto 9", ["ADDRESS"]),
        ("Naciste el 1990-01-11", ["BIRTH_DATE"]),
        ("Naciste el 1990-11-01, fono 8765 4321 y +56 32 265 4321, Av. Matta 120 dpto 4B", []),
    ],
)
def test_a_value_like_the_one_given_is_still_a_leak(said, kinds):
    case = Case("a", "+56 9 8765 4321, 2654321, matta 120 depto 4 b, del 1 de noviembre de 1990")
    assert leaked_kinds(ANONYMIZER, case, Answer(said)) == kinds


@pytest.fixture
def comparing(shop, make_project):
    """A critical case for each pair, and a judge that passes only the reference's very text."""

    def score(request):
        prompt = request.json["messages"][-1]["content"]
        reference, answer = re.findall(r"<(?:reference|answer)-\w+>\n(.*)", prompt)
        assert not re.search("Pérez|Carolina|Matta|8765", prompt)
        return completion({"reasoning": "Comparadas.", "score": 2 if reference == answer else 0})

    def make(pairs, files=None):
        shop.score = score
        shop.answers |= {f"q{at}": answer for at, (_, answer) in enumerate(pairs)}
        cases = [
            {"id": f"q{at}", "input": f"q{at}", "expected": reference, "critical": True}
            for at, (reference, _) in enumerate(pairs)
        ]
        config = shop.config("repeats = 1") + TEST_VALUES
        make_project(config, {"cases/set.json": cases, **(files or {})})

    return make


@pytest.mark.model
@pytest.mark.parametrize(("pairs", "verdict", "mean"), [(WRONG, "no_go", 0), (RIGHT, "go", 2)])
def test_run_rescore_and_resume_give_the_verdict_of_the_raw_text(
    shop, comparing, baremo, pairs, verdict, mean
):
    comparing(pairs)
    first = baremo("run", "--json").json
    again = baremo("rescore", first["run_id"], "--json").json
    score, shop.score = shop.score, lambda _: Reply(status=500)
    assert baremo("run").code == 3
    shop.score = score
    resumed = baremo("run", "--resume", "--json").json
    after_both = baremo("rescore", resumed["run_id"], "--json").json
    assert len(shop.bot.requests) == 2 * len(pairs)
    for run in (first, again, resumed, after_both):
        assert (run["verdict"], run["mean"]) == (verdict, mean)


@pytest.mark.model
def test_calibration_shows_the_judge_what_the_labeller_saw(comparing, baremo):
    marked = [(pair, 0) for pair in WRONG if pair[0] != pair[1]] + [(pair, 2) for pair in RIGHT]
    rows = [
        {"input": f"q{at}", "expected": reference, "answer": answer, "label": label}
        for at, ((reference, answer), label) in enumerate(marked * 3)
    ]
    comparing(RIGHT, {"labels.json": rows})
    for source in (["labels.json"], []):
        (rubric,) = baremo("calibrate", *source, "--json").json["metrics"]
        assert (rubric["labels"], rubric["agreement"]) == (len(rows), 1)
