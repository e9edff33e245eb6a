"""How a case names an own check, and which names the config may give one."""

import pytest

from baremo.cases.load import load_set
from baremo.cases.write import write_cases
from baremo.domain.cases import Check
from baremo.domain.errors import ConfigError, InputError

CONFIG = '[checks]\nmonto_correcto = "checks.py:f"\nes_breve = "checks.py:f"\n'
VALUES = {
    "3990": 3990,
    "1.5": 1.5,
    "3.990": "3.990",
    "0049": "0049",
    '"3990"': "3990",
    "tres mil": "tres mil",
    '["a", 2]': ["a", 2],
    '{"min": 1, "max": [2]}': {"min": 1, "max": [2]},
    "false": False,
    "0": 0,
}


def checks_in(make_project, name, text):
    project = make_project(f'cases = "{name}"\n{CONFIG}', {name: text})
    return [case.checks for case in load_set(project)]


def quoted(cell):
    return '"' + cell.replace('"', '""') + '"'


def test_a_value_is_the_same_from_yaml_a_cell_a_column_or_an_export(make_project):
    wanted = [(Check("contains", "x"), Check("monto_correcto", v)) for v in VALUES.values()]
    files = {
        "list.yaml": ("", "- input: q{n}\n  checks:\n  - contains: x\n  - monto_correcto: {v}\n"),
        "key.yaml": ("", "- input: q{n}\n  checks: [contains: x]\n  monto_correcto: {v}\n"),
        "cell.csv": ("Pregunta;Verificaciones\n", "q{n};{cell}\n"),
        "column.csv": ("Pregunta;checks;Monto Correcto (CLP)\n", "q{n};contiene: x;{column}\n"),
    }
    for name, (header, row) in files.items():
        rows = (
            row.format(n=n, v=v, cell=quoted(f"contiene: x; monto correcto: {v}"), column=quoted(v))
            for n, v in enumerate(VALUES)
        )
        assert checks_in(make_project, name, header + "".join(rows)) == wanted, name
    project = make_project(f'cases = "list.yaml"\n{CONFIG}')
    for name in ("out.csv", "out.xlsx", "out.yaml"):
        write_cases(project.root / name, load_set(project))
        assert [c.checks for c in load_set(make_project(f'cases = "{name}"\n{CONFIG}'))] == wanted


def test_a_check_needs_no_value_and_reaches_a_promptfoo_file(make_project):
    bare = Check("es_breve", None)
    assert checks_in(make_project, "a.yaml", "- {input: q, checks: [es_breve]}") == [(bare,)]
    sheet = "input,checks\nq,not_contains: x; es_breve\n"
    assert checks_in(make_project, "a.csv", sheet) == [(Check("not_contains", "x"), bare)]
    tests = "defaultTest: {checks: [es_breve]}\ntests: [{vars: {q: a}, assert: [{type: is-json}]}]"
    assert checks_in(make_project, "promptfooconfig.yaml", tests) == [(bare, Check("is_json"))]


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("a.yaml", "- {input: q, checks: [monto_corecto: 1]}", "Did you mean 'monto_correcto'"),
        ("a.yaml", "- {input: q, checks: [python: 'evil.py:f']}", "not a known check"),
        ("a.csv", "input,checks\nq,contains: a; monto_corecto: 1", "mean 'monto_correcto'"),
        ("a.csv", "input,expected,Monto corecto\nq,a,1", "Did you mean 'monto_correcto'"),
        ("a.csv", 'input,monto_correcto\nq,"[a, b]"', "is not JSON"),
    ],
)
def test_a_slip_in_a_case_is_refused(make_project, name, text, said):
    with pytest.raises(InputError, match=said):
        checks_in(make_project, name, text)


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ('[checks]\ncontiene = "a.py:f"', "taken by the built-in check or case field 'contains'"),
        ('[checks]\nPregunta = "a.py:f"', "case field 'input'"),
        ('[checks]\nnotas = "a.py:f"', "input or notes"),
        ('[checks]\nbias = "a.py:f"', "taken by the metric 'bias'"),
        ('[checks]\nes_breve = "a.py:f"\nEsBreve = "a.py:g"', "taken by your check 'es_breve'"),
        ('[checks]\n"a: b" = "a.py:f"', "cannot be the name"),
        ('[checks]\ntono = "a.py"', "line 2: 'checks.tono': write it as"),
        ('[checks]\ntono = "a.py:f"\n[metrics.tono]\npython = "a.py:g"', "your check 'tono'"),
        ('[metrics.faithfulness]\npython = "a.py:f"', "taken by the metric 'faithfulness'"),
        ('[metrics.tono]\npython = "a.py:f"\ncriteria = "amable"', "takes no criteria"),
    ],
)
def test_a_name_that_means_something_else_is_refused(make_project, config, said):
    with pytest.raises(ConfigError, match=said):
        load_set(make_project(config))
