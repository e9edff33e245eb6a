import json
import re
import subprocess
import sys
from itertools import chain
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from baremo.config.privacy import PrivacyConfig
from baremo.domain.errors import ModelError
from baremo.domain.text import folded
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.names.by_model import find_names

pytestmark = pytest.mark.model

NAMED = [
    ("Buenas, soy Yesenia Painequeo y no me cargó la tarjeta", ["Yesenia Painequeo"]),
    ("La señora Luz Marina Huaiquipán pidió hora", ["Luz Marina Huaiquipán"]),
    ("El pedido es de María José del Río", ["María José del Río"]),
    ("Oye Tiare, me prestai la tarjeta?", ["Tiare"]),
    ("Habla con Paz de contabilidad", ["Paz"]),
    ("Li Wei and Siobhan O'Rourke approved it", ["Li Wei", "Siobhan O'Rourke"]),
    ("omg Harry Styles and Zendaya were there", ["Harry Styles", "Zendaya"]),
    ("Felipe IV encargó la obra a Pietro Tacca.", ["Felipe IV", "Pietro Tacca"]),
    ("La obra fue encargada por Felipe IV a Pietro Tacca.", ["Felipe IV", "Pietro Tacca"]),
    ("Kowalczyk", ["Kowalczyk"]),
]
NAMELESS = [
    "Necesito cambiar unas zapatillas Nike en Falabella el lunes",
    "¿Cuánto sale el despacho a Puerto Varas?",
    "La sucursal queda en avenida Vicuña Mackenna",
    "La sucursal queda en avenida Pedro de Valdivia",
    "Se cortó la luz y no tengo paz",
    "Can I pay with Visa at Starbucks on Friday?",
    "Soy [NAME_1], mi RUT es [RUT_1]",
    "Muchas gracias",
]
PLAIN = [
    "cuanto cobran de mantencion",
    "cartola de marzo",
    "necesito la cartola de abril",
    "vale vista",
    "card is lost, please help",
    "¿Cuál es la probabilidad de nieve mañana?",
    "va a nevar mañana",
    "Establece un recordatorio de repetición",
    "¿Cuál es el pronóstico del tiempo para Denver?",
    "quiero el pollo sin cebollin",
    "chao",
    "caro",
    "Anula mi pedido",
]


def names_in(texts):
    found = zip(texts, find_names(texts, None), strict=True)
    return [[text[start:end] for start, end in spans] for text, spans in found]


@pytest.mark.parametrize("typed", [str, str.lower, str.upper, folded])
def test_names_are_found_however_they_are_typed(typed):
    expected = [list(map(typed, names)) for _, names in NAMED]
    assert names_in([typed(text) for text, _ in NAMED]) == expected


def test_what_makes_a_question_useful_stays():
    texts = NAMELESS + [text.lower() for text in NAMELESS if "[" not in text]
    assert names_in(texts) == [[]] * len(texts)


def test_short_questions_with_rare_words_stay():
    assert names_in(PLAIN) == [[]] * len(PLAIN)


def test_the_sentence_decides_what_an_unknown_word_is():
    texts = ["me llamo zorvina", "cuanto cuesta la zorvina", "a nombre de kelbor", "sin kelbor"]
    assert names_in(texts) == [["zorvina"], [], ["kelbor"], []]


def test_few_chat_questions_are_changed_and_their_names_are_found():
    files = [f"benchmarks/questions/{name}.txt" for name in ("seen", "unseen", "named")]
    seen, unseen, masked = re.findall(
        r"([\d.]+)%", run_module("-m", "benchmarks.questions", *files)
    )
    assert float(seen) <= 3
    assert float(unseen) <= 3.3  # as documented; the aim is 3
    assert float(masked) >= 95


def test_a_long_text_is_covered_to_its_end():
    text = "El despacho sigue sin llegar y nadie responde. Lo compró Camila Antilef. " * 80
    assert names_in([text]) == [["Camila Antilef"] * 80]


def test_a_name_is_found_after_any_amount_of_noise():
    texts = [f"{noise * 1500} Me llamo Pedro Lagos" for noise in ("x", "9", "😀", "-", "\ud800")]
    assert [names[-1] for names in names_in(texts)] == ["Pedro Lagos"] * len(texts)


def test_a_text_is_read_alike_whatever_its_batch():
    texts = [text for text, _ in NAMED] + NAMELESS + ["", " ", "42"]
    assert find_names(texts, None) == [find_names([text], None)[0] for text in texts]


@settings(max_examples=40)
@given(st.text(max_size=30))
def test_any_text_gives_ordered_spans(noise):
    text = f"{noise}Ana{noise}"
    bounds = [0, *chain(*find_names([text], None)[0]), len(text)]
    assert bounds == sorted(bounds)


def test_a_missing_model_is_an_error_even_with_nothing_to_read(tmp_path):
    with pytest.raises(ModelError):
        find_names([], tmp_path)


def run_module(*arguments):
    root = Path(__file__).parents[2]
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=root, capture_output=True, text=True, check=True).stdout


def test_the_goals_hold_on_outside_data(shared_data, tmp_path):
    rows = [
        json.loads(line)
        for path in sorted(shared_data.glob("pii/*.jsonl"))
        for line in path.read_bytes().splitlines()[::6]
    ]
    (tmp_path / "some.jsonl").write_text("\n".join(map(json.dumps, rows)))
    table = run_module("-m", "benchmarks.names", tmp_path / "some.jsonl", "--only", "accuracy")
    (row,) = [line.split() for line in table.splitlines() if line.startswith("| model")]
    assert float(row[3]) >= 95
    assert float(row[5]) >= 93
    assert float(row[6].strip("()")) <= 2


def test_the_head_is_rebuilt_alike_from_its_seed(tmp_path):
    code = """
import sys
from pathlib import Path
from scripts.name_head.__main__ import rebuild
rebuild(Path(sys.argv[1]), 0.002)
"""
    head = tmp_path / "head.onnx"
    assert "recall" in run_module("-c", code, head)
    first = head.read_bytes()
    head.unlink()
    run_module("-c", code, head)
    assert head.read_bytes() == first


def test_a_key_in_baremos_own_message_is_no_name():
    mask = Anonymizer(PrivacyConfig()).mask
    for message in ("OpenAI cut the reply off; raise max_tokens", "Failed check max_seconds: 3 s"):
        assert mask(message) == message
    assert "Max" not in mask("My son Max turns five today")
