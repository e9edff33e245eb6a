"""Bytes to text, in the encodings that Excel, Notepad and servers use."""

from itertools import combinations

import pytest

from baremo.formats.text import decode, decode_reply, read_text

QUESTIONS = (
    "¿Cuánto demora el despacho a Concepción?",
    "Olvidé mi contraseña, ¿qué hago?",
    "¿Puedo cambiar la dirección después de pagar?",
    "El cupón no se aplicó a mi compra",
    "¿Atienden los sábados en Viña del Mar?",
    "Necesito la boleta del año pasado",
)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252", "mac_roman", "cp850"])
def test_a_sheet_of_two_questions_is_read_right(encoding):
    sheets = [f"pregunta;id\n{one};1\n{other};2\n" for one, other in combinations(QUESTIONS, 2)]
    assert [decode(sheet.encode(encoding)) for sheet in sheets] == sheets


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "mac_roman", "cp850"])
def test_accents_count_however_late_they_come(tmp_path, encoding):
    text = "hola, quiero saber el precio\n" * 10_000 + "\n".join(QUESTIONS)
    (tmp_path / "a.csv").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "a.csv") == text


@pytest.mark.parametrize(
    ("text", "encoding", "declared"),
    [
        ("año", "cp1252", None),
        ("año", "cp1252", "utf-8"),
        ("año", "utf-8", "no-such-charset"),
        ("año", "utf-8", "ISO-8859-1"),
        ("Привет", "cp1251", "windows-1251"),
        ("\x1b[32mlisto\x1b[0m", "utf-8", None),
        ("", "utf-8", None),
    ],
)
def test_a_reply_is_read_whatever_charset_it_declares(text, encoding, declared):
    assert decode_reply(text.encode(encoding), declared) == text
