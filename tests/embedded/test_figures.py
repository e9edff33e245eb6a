import pytest
from hypothesis import given
from hypothesis import strategies as st

from baremo.scoring.judges.embedded import prose
from baremo.scoring.judges.embedded.figures import figures, unmatched


def absent(reference, answer, language):
    wanted = figures(reference, language)
    assert wanted
    return unmatched(wanted, figures(answer, language, lenient=True))


@pytest.mark.parametrize(
    ("reference", "answer", "language"),
    [
        ("$3.990", "tres mil novecientos noventa pesos", "es"),
        ("$1.250.000", "un millón doscientos cincuenta mil", "es"),
        ("$35.000", "35 lucas", "es"),
        ("45 días", "cuarenta y cinco días", "es"),
        ("1,5 kilos", "1500 gramos", "es"),
        ("10%", "diez por ciento", "es"),
        ("5 de marzo de 2027", "05/03/2027", "es"),
        ("May 3, 2027", "5/3/2027", "en"),
        ("2027-03-05", "5 de marzo de 2027", "es"),
        ("18:30", "6:30 pm", "en"),
        ("19:00", "7 de la tarde", "es"),
        ("14 days", "two weeks", "en"),
        ("6 meses", "medio año", "es"),
        ("1,204", "one thousand two hundred and four", "en"),
        ("1998–99", "1998 to 1999", "en"),
        ("unos 200 gramos", "205 gramos", "es"),
        ("7th", "the seventh", "en"),
    ],
)
def test_one_figure_written_two_ways(reference, answer, language):
    assert not absent(reference, answer, language)


@pytest.mark.parametrize(
    ("reference", "answer", "language"),
    [
        ("$3.990", "$39.900", "es"),
        ("$3.990", "3,99", "es"),
        ("$3.990", "US$3.990", "es"),
        ("30 días", "30 horas", "es"),
        ("5 días hábiles", "5 días corridos", "es"),
        ("15 de marzo", "15 de mayo", "es"),
        ("5 de marzo de 2027", "03/05/2027", "es"),
        ("-5 grados", "5 grados", "es"),
        ("200 gramos", "unos 205 gramos", "es"),
        ("around 1990", "1995", "en"),
        ("11", "once upon a time", "en"),
    ],
)
def test_figures_that_differ(reference, answer, language):
    assert absent(reference, answer, language)


@given(st.text(st.sampled_from([*"0123456789.,:/-$ ", "²", "٣"])) | st.text())
def test_any_text_holds_its_own_figures(text):
    assert not unmatched(figures(text, "es"), figures(text, "es", lenient=True))


@given(st.lists(st.text("abc ", min_size=1).map(str.strip).filter(bool)), st.integers(2, 30))
def test_passages_fit_and_lose_no_letter(pieces, room):
    def size(text):
        return sum(map(str.isalpha, text))

    runs = prose.passages(pieces, size, room)
    assert all(size(run) <= room for run in runs)
    letters = iter("".join(runs))
    assert all(letter in letters for letter in "".join(pieces).replace(" ", ""))


def test_sentences_keep_amounts_and_initials_whole():
    text = "El Sr. J. Soto pagó $3.990. **Gracias**.\n- NiÃ±os gratis"
    assert prose.sentences(text) == ["El Sr. J. Soto pagó $3.990.", "Gracias.", "Niños gratis"]
