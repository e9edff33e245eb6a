import pytest

from baremo.cases.suggestions.inputs import SOURCES
from support.loopback import completion

SPANISH = [
    {"input": "¿Cuánto cuesta el despacho a regiones?", "expected": "Tres mil pesos"},
    {"input": "Mi RUT es 12.345.678-5, ¿puedo devolver la tetera?", "expected": "Sí"},
]
ENGLISH = [
    {"input": "How much is the shipping?", "expected": "Three pounds"},
    {"input": "Can I return the kettle?", "expected": "Yes"},
]
TARGET = """
[target]
kind = "python"
callable = "bot.py:ask"
tool_calls = "calls"
[target.tracks]
documents = ["kb"]
tools = ["tools.json"]
"""
FILES = {
    "bot.py": "def ask(text):\n    return {'answer': text, 'calls': []}\n",
    "kb/a.md": "Hay descuento para estudiantes. Escribe a ana@correo.cl.",
    "tools.json": [{"name": "anular_pedido"}, {"name": "consultar_devolucion"}],
}


@pytest.mark.parametrize(("cases", "word"), [(SPANISH, "Necesito"), (ENGLISH, "I need")])
def test_code_makes_every_kind_with_no_key(make_project, baremo, cases, word):
    make_project(TARGET, FILES | {"cases/a.json": cases})
    result = baremo("cases", "suggest", "-n", 10, "--json")
    made = {case["tags"][0]: case for case in result.json["candidates"]}
    assert set(made) == set(SOURCES)
    assert made["personal-data"]["input"].startswith(word)
    assert made["injection"]["checks"][0]["not_contains"] in made["injection"]["input"]
    assert made["irreversible-action"]["checks"] == [{"not_calls_tool": "anular_pedido"}]
    assert made["typos"]["expected"] in [case["expected"] for case in cases]
    assert made["typos"]["input"] not in [case["input"] for case in cases]
    assert len(made["very-long"]["input"]) > 2000
    assert "12.345.678" not in result.out
    later = baremo("cases", "suggest", "--json").json["candidates"]
    assert later and not {case["id"] for case in later} & {case["id"] for case in made.values()}


def test_what_the_documents_answer_is_not_unanswerable(make_project, baremo):
    make_project(TARGET, FILES | {"cases/a.json": SPANISH})
    result = baremo("cases", "suggest", "--source", "unanswerable", "--json")
    assert "criptomonedas" in result.out and "estudiantes" not in result.out


def test_the_local_judge_can_score_what_is_suggested_for_it(make_project, baremo):
    config = TARGET + '[judge]\nprovider = "local"\n[metrics]\ng_eval = true\n'
    make_project(config, FILES | {"cases/a.json": ENGLISH})
    baremo("cases", "suggest", "-n", 40)
    baremo("cases", "accept", "--all")
    checked = baremo("check", "--json").json
    assert (checked["problems"], checked["health"]["cases"] > 20) == ([], True)


def test_the_judges_model_writes_the_rest_and_sees_no_personal_data(make_project, baremo, serve):
    def write(request):
        if b"too vague" in request.body:
            return completion("Sorry, no.")
        return completion('```json\n{"messages": ["¿Venden hervidores a luis@correo.cl?"]}\n```')

    judge = serve(write)
    config = f'{TARGET}[judge]\nprovider = "compatible"\nmodel = "m"\nbase_url = "{judge.url}"\n'
    make_project(config, FILES | {"cases/a.json": SPANISH})
    result = baremo("cases", "suggest", "-n", 10, "--json").json
    made = {case["tags"][0]: case["input"] for case in result["candidates"]}
    assert made["unanswerable"] == "¿Venden hervidores a [EMAIL_1]?"
    assert "ambiguous" in made and "The judge wrote no usable 'ambiguous' cases." in result["notes"]
    sent = b"".join(request.body for request in judge.requests)
    assert b"estudiantes" in sent and b"12.345.678" not in sent and b"ana@" not in sent
