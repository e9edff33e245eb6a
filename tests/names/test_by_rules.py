import subprocess
import sys
from itertools import chain

import pytest
from hypothesis import given
from hypothesis import strategies as st

from baremo.privacy.names.by_rules import find_names


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("hola soy juan perez y no me llega", ["juan perez"]),
        ("HABLA CON XIMENA MUÑOZ", ["XIMENA MUÑOZ"]),
        ("me llamo tiare painequeo y quiero ayuda", ["tiare painequeo"]),
        ("Soy María de los Ángeles Soto-Larraín.", ["María de los Ángeles Soto-Larraín"]),
        ("Ask Dr. Okafor or John F. O'Neill's aide", ["Okafor", "John F. O'Neill"]),
        ("Apellidos: Zubizarreta Goikoa\nComuna: Macul", ["Zubizarreta Goikoa"]),
        ("Rosa Flores compró una rosa", ["Rosa Flores"]),
        ("la señora luz no tiene luz", ["luz"]),
        ("Jose\u0301 y Camila", ["Jose\u0301", "Camila"]),
        ("Atentamente,\nKatiuska", ["Katiuska"]),
        ("Soy cliente de Falabella en Santiago desde julio", []),
        ("Vivo en San Pedro, calle Manuel Rodríguez", []),
        ("Mi nombre es [NAME_1], RUT [RUT_1]", []),
        ("My name is misspelled. Will you mark the bill?", []),
        ("Estimado Cliente: gracias", []),
    ],
)
def test_names_are_found_and_other_words_stay(text, names):
    assert [text[start:end] for start, end in find_names(text)] == names


WORDS = ["Ana", "soto", "de", "J", "Luz", "me llamo", "san", "[NAME_1]", " ", " ", ". ", "-", "\n"]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3)).map("".join))
def test_spans_are_in_order_and_hold_no_placeholder(text):
    spans = find_names(text)
    bounds = [0, *chain(*spans), len(text)]
    assert bounds == sorted(bounds)
    assert not any("[" in text[start:end] or start == end for start, end in spans)


def test_rules_need_no_numpy():
    code = "import sys, baremo.privacy.names.by_rules; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
