import pytest

from baremo.privacy.names.pieces import join, split


@pytest.mark.parametrize(
    ("text", "scores", "names"),
    [
        ("Ana de la Cruz vino", {"Ana": 2, "Cruz": 2}, ["Ana de la Cruz"]),
        ("Ana y Luis, Eva", {"Ana": 2, "Luis": 2, "Eva": 2}, ["Ana", "Luis", "Eva"]),
        ("Ana B. Soto-Paz", {"Ana": 2, "Soto": 2, "Paz": 2}, ["Ana B. Soto-Paz"]),
        ("Ana Mesa y su mesa", {"Ana": 2, "Mesa": 0.5, "mesa": 0.5}, ["Ana Mesa"]),
        ("Ana\nLuis. Eva", {"Ana": 2, "Luis": 2, "Eva": 2}, ["Ana", "Luis", "Eva"]),
        ("de Ana a Luis", {"Ana": 2, "a": 2, "Luis": 2}, ["Ana", "Luis"]),
        ("DE ANA A LUIS", {"ANA": 2, "A": 2, "LUIS": 2}, ["ANA", "LUIS"]),
        ("ANA A. SOTO", {"ANA": 2, "A": 2, "SOTO": 2}, ["ANA A. SOTO"]),
        ("ana o eva o'neil", {"ana": 2, "o": 2, "eva": 2, "neil": 2}, ["ana", "eva o'neil"]),
        ("vino el Pato", {"el": 2, "Pato": 2}, ["Pato"]),
        ("plan B de [NAME_1]", {"B": 2, "de": 2, "[NAME_1]": 2}, []),
    ],
)
def test_scores_become_whole_names(text, scores, names):
    pieces = split(text)
    spans = join(pieces, [scores.get(piece.text, 0) for piece in pieces])
    assert [text[start:end] for start, end in spans] == names
