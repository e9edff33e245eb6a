import re

import pytest

from baremo.history.prompt_diff import prompt_diff
from baremo.history.prompts import masked_prompt
from baremo.history.tracks import tracked
from baremo.privacy.anonymizer import Anonymizer
from support.names import WITH_MODEL, take_for_names

PYTHON = '''\
PARECIDO_MINIMO = 0.2


@cache
def raices(texto):
    """Las palabras del texto."""
    token = obtener_token()
    return [raiz for raiz in texto if peso(raiz) > PARECIDO_MINIMO]
'''


@pytest.fixture
def anonymizer(make_project, monkeypatch):
    mistakes = ("parecido", "raices", "raiz", "cartola")
    take_for_names(monkeypatch, *mistakes, "Yasna", "Huenupan", "Yerko Paillalef")
    return Anonymizer.of(make_project(WITH_MODEL))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("bot.py", PYTHON),
        ("bot.ts", "const cartola = raices(process.env.X), apiKey = process.env.API_KEY;\n"),
        ("prompt.md", f"Sigue estas reglas:\n\n```python\n{PYTHON}```\n"),
        ("prompt.txt", "Usa {cartola} y {{ raiz }}, y llama a buscar_cartola si PARECIDO_MINIMO."),
    ],
)
def test_code_is_not_read_as_prose(anonymizer, name, text):
    assert anonymizer.mask(text) != text
    assert masked_prompt(anonymizer, name, text) == text


@pytest.mark.parametrize(
    ("name", "text", "values"),
    [
        ("a.py", 'cliente = "Yasna Huenupan"  # de Yerko Paillalef', "yasna huenupan yerko"),
        ("a.py", 'RUT = 12345678\nCORREO = f"{raiz} ana@correo.cl"', "12345678 correo.cl"),
        ("a.py", 'password = "Tr3s.tigres"\nclave = leer("sk-" "x")', "tigres"),
        ("a.py", "SALDO_JUAN_PEREZ = 5\nsaldoJuanPerez = 5", "juan perez"),
        ("a.py", 'yasna = Cliente("Yasna")', "yasna"),
        ("a.py", "cuenta_yasna_huenupan = 1", "yasna huenupan"),
        ("a.js", "const saludo = <p>Hola Yasna, dice Yerko Paillalef</p>", "yasna yerko"),
        ("a.md", "```python\nAtiende a Yasna\n```\nSigue a\n@yerko_p", "yasna yerko"),
        ("a.yaml", "gerente: yasna\nYerko Paillalef: hola", "yasna yerko"),
    ],
)
def test_personal_data_in_code_is_masked(anonymizer, name, text, values):
    masked = masked_prompt(anonymizer, name, text)
    assert [value for value in values.split() if value in masked.lower()] == []
    assert masked_prompt(anonymizer, name, masked) == masked


def test_a_run_keeps_the_code_readable(anonymizer, make_project):
    config = f'[target]\nkind = "recorded"\n[target.tracks]\nprompt = "bot.py"\n{WITH_MODEL}'
    kept = tracked(make_project(config, {"bot.py": f"{PYTHON}# ana@correo.cl"}), anonymizer)
    assert kept.prompt_texts == {"bot.py": f"{PYTHON}# [EMAIL_1]"}


def edits(before, after):
    return re.findall(r"^[-+].*", prompt_diff(before, after) or "", re.MULTILINE)


def test_a_person_added_above_renumbers_the_rest_without_changing_it():
    rest = "Escala a [NAME_{0}].\n[PART_A_OF_NAME_{0}] avisa a [NAME_{1}].\nFirma [NAME_{1}] {2}."
    before, after = rest.format(1, 2, "hoy"), "Saluda a [NAME_1].\n" + rest.format(2, 3, "ya")
    assert edits(before, after) == [
        "+Saluda a [NAME_1].",
        "-Firma [NAME_3] hoy.",
        "+Firma [NAME_3] ya.",
    ]


def test_renumbering_alone_is_no_diff():
    assert prompt_diff("Soy [NAME_2].\nY [NAME_3].", "Soy [NAME_1].\nY [NAME_2].") is None


def test_a_line_that_names_another_of_the_people_is_an_edit():
    staff = "Ventas: [NAME_1]\nCobros: [NAME_2]\n"
    assert edits(f"{staff}Escala a [NAME_1].\nSé breve.", f"{staff}Escala a [NAME_2].\nOpina.") == [
        *("-Escala a [NAME_1].", "-Sé breve."),
        *("+Escala a [NAME_2].", "+Opina."),
    ]


def test_a_removed_person_does_not_pass_for_the_one_who_took_their_number():
    before, after = "Ventas: [NAME_1]\nCobros: [NAME_2]", "Cobros: [NAME_1]"
    assert edits(before, after) == ["-Ventas: [NAME_2]"]


def test_lines_that_an_earlier_version_masked_otherwise_are_no_edit():
    before = "[NAME_1]_MINIMO = 0.2\nEs de [NAME_2].\nCONFIRMAR = True"
    after = "# Reglas\nPARECIDO_MINIMO = 0.2\nEs de Té Pudú.\nCONFIRMAR = False"
    assert edits(before, after) == ["+# Reglas", "-CONFIRMAR = True", "+CONFIRMAR = False"]


@pytest.mark.parametrize(
    "edited", ["Escala a [NAME_1] si insiste.", "Escala a quien esté libre.", "Escala a [EMAIL_1]."]
)
def test_an_edit_beside_a_placeholder_is_not_taken_for_masking(edited):
    assert f"+{edited}" in edits("Escala a [NAME_1].\nSé breve.", f"{edited}\nOpina.")
