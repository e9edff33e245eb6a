"""A ticket with steps to reproduce gives the case that its steps describe."""

import pytest

from baremo.cases.bugs.reports import read_reports
from baremo.domain.cases import Message
from baremo.domain.errors import InputError


@pytest.fixture
def report(tmp_path):
    def read(text, name="bug.txt"):
        (tmp_path / name).write_text(text, "utf-8")
        ((only,), _) = read_reports(tmp_path / name, name)
        return only

    return read


@pytest.mark.parametrize("marks", ['""', "“”", "«»", "''", "‘’", "``", "„“", ("{{", "}}")])
@pytest.mark.parametrize(
    "ticket",
    [
        "Usuario: qa-7\nPasos para reproducir:\n1. Ir a <Ayuda>\n2. Escribir <Q> y tocar <Enviar>\n"
        "Resultado esperado: A\nResultado obtenido: B",
        "h3. Pasos\n# Ingresar a <Mi cuenta>\n# Preguntar al bot <Q>\n# Clic en el botón <Enviar>\n"
        "*Resultado esperado:* A\n*Resultado actual:* El bot responde <B>",
        "**To Reproduce**\nSteps to reproduce the behavior:\n1. Open the bot and type <Q>\n"
        "2. Hit the <Send> button\n3. It replies <B>\n\n**Expected behavior**\nA\n\n"
        "**Screenshots**\n-",
        "Passos para reproduzir\n- O bot pergunta <Como posso ajudar?>\n- Digitar no campo "
        "<Mensagem>:\n  <Q>\n\nResultado esperado\nA\n\nResultado obtido\nB",
    ],
    ids=["plain text", "Jira", "GitHub", "Portuguese"],
)
def test_the_typed_message_is_the_question(report, ticket, marks):
    found = report(ticket.replace("<", marks[0]).replace(">", marks[1]))
    case = found.case
    assert (case.input, case.expected, case.bad_answer, found.guessed) == ("Q", ("A",), "B", False)


@pytest.mark.parametrize(
    ("steps", "asked"),
    [
        ("1. Don't log in. Ask 'what's my limit?'", "what's my limit?"),
        ("1. Enviar el mensaje: cuanto puedo girar", "cuanto puedo girar"),
        ("1. Preguntar ¿Abren hoy?", "¿Abren hoy?"),
        ("1. Send this:\n```\nSum:\n- 1\n- 2\n```\n2. See the error", "Sum:\n- 1\n- 2"),
        ('1. Ask "What is "APR" here?"', 'What is "APR" here?'),
        ('1. Enter "hunter2" in the password field\n2. Then "my balance"', "my balance"),
        ("1. Escribir:\n\n> hay stock\n", "hay stock"),
        ('1. Escribir "abrir cuenta" en el campo "Mensaje"', "abrir cuenta"),
    ],
)
def test_other_ways_to_give_the_message(report, steps, asked):
    assert report(f"Steps:\n{steps}").case.input == asked


def test_several_messages_are_a_conversation(report):
    case = report(
        'Pasos:\n1. Escribir "bloquear tarjeta"\n2. Bot: "¿Cuál?"\n3. Responder "la de débito"\n'
        '4. El asistente pregunta "¿Cuál?"'
    ).case
    assert case.input == (
        Message("user", "bloquear tarjeta"),
        Message("assistant", "¿Cuál?"),
        Message("user", "la de débito"),
    )
    assert case.bad_answer == "¿Cuál?"


@pytest.mark.parametrize(
    "text",
    [
        'Pasos:\n1. Preguntar "¿Hay té?" o "¿Venden té?"',
        'Pasos:\n1. Abrir el chat\n2. "¿Hay té?"',
        'Dice "¿Algo más?" cuando le pregunto "¿Hay té?"',
    ],
)
def test_a_doubtful_question_is_pointed_out(report, text):
    found = report(text)
    assert (found.case.input, found.guessed) == ("¿Hay té?", True)


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ('1. Clic en "Ayuda"\n2. El bot dice "¿Qué necesitas?"', "what was asked.\n"),
        ('1. "¿Hay té?"\n2. "¿Algo más?"', "any of 2 quoted texts"),
    ],
)
def test_a_note_with_no_clear_question_is_refused(report, steps, message):
    with pytest.raises(InputError, match=message):
        report(f"Pasos:\n{steps}")


@pytest.mark.parametrize(
    "header",
    [
        "ID;Pasos para reproducir;Resultado esperado;Resultado obtenido",
        "Issue key;Custom field (Steps to Reproduce);Expected Result;Actual Result",
    ],
)
def test_steps_in_a_column(report, header):
    case = report(f"{header}\nSOP-1;Escribir «hay té»;Sí;No\n", "bugs.csv").case
    assert (case.ticket, case.input, case.expected) == ("SOP-1", "hay té", ("Sí",))
    assert case.bad_answer == "No"
