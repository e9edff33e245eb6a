"""A simulated user in case files and sheets."""

import pytest

from baremo.cases.load import load_set
from baremo.cases.write import write_cases
from baremo.domain.cases import SimulatedUser, UserReply
from baremo.domain.errors import InputError
from baremo.privacy.fill import fill_placeholders

SHEET = (
    "Pregunta;Usuario simulado\n"
    'Hola;"Objetivo: Bloquear la tarjeta\nMáx. turnos: 4"\n'
    'Hola;"respuestas:\n- {cuando: dígitos, decir: 0049}\n- {cuando: seguro, decir: no}"\n'
    "Hola;\n"
)


def test_every_format_keeps_the_user_and_twins_get_ids_of_their_own(make_project):
    project = make_project(files={"cases/set.csv": SHEET.encode("cp1252")})
    cases = load_set(project)

    replies = (UserReply("dígitos", "0049"), UserReply("seguro", "no"))
    users = [SimulatedUser((), "Bloquear la tarjeta", 4), SimulatedUser(replies), None]
    assert [case.simulated_user for case in cases] == users
    assert len({case.id for case in cases}) == len({case.fingerprint for case in cases}) == 3
    for suffix in ("yaml", "json", "jsonl", "csv", "xlsx"):
        write_cases(project.root / f"out.{suffix}", cases)
        assert load_set(make_project(f'cases = ["out.{suffix}"]')) == cases
    assert load_set(make_project(files={"cases/set.csv": "Pregunta\nHola"})) == cases[2:]


def test_an_id_tells_nothing_of_a_password_and_a_pattern_is_filled_as_one(make_project):
    def load(password):
        replies = [{"when": "clave", "say": password}, {"when": r"\[PHONE_1\]", "say": "Sí"}]
        cases = [{"input": "Hola", "simulated_user": {"replies": replies}}, {"input": "Hola"}]
        project = make_project(files={"cases/set.json": cases})
        return fill_placeholders(load_set(project)[0], project.config.privacy)

    assert load("gatito").id == load("perro azul").id
    assert load("gatito").simulated_user.replies[1].when == r"\+56\ 9\ 0000\ 0001"


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("Bloquear la tarjeta", "not a set of names"),
        ("{}", "either 'replies' or a 'goal'"),
        ("{goal: a, replies: [{when: a, say: b}]}", "not both"),
        ("{goal: a, max_turn: 3}", "Did you mean 'max_turns'"),
        ("{goal: a, max_turns: 0}", "from 1 to 100"),
        ("{goal: a}\n  max_turns: 3", "outside 'simulated_user'"),
        ("{replies: []}", "at least one"),
        ("{replies: [{when: a}]}", "reply 1: 'say' needs a text"),
        ("{replies: [{when: a, say: [RUT_1]}]}", "in quotes"),
        ("{replies: [{when: a, say: Sí, claro}]}", "holds a comma"),
        ("{replies: [{when: '(', say: b}]}", "regular expression"),
        ("{replies: [{when: a, say: b}, {when: a, say: c}]}", "never be said"),
    ],
)
def test_a_mistake_is_refused(make_project, written, said):
    case = f"- input: Hola\n  expected: Hola\n  simulated_user: {written}"
    with pytest.raises(InputError, match=said):
        load_set(make_project(files={"cases/set.yaml": case}))
