import json

import pytest

from baremo.cases.load import load_set
from baremo.cases.write import write_cases
from baremo.checks import registry
from baremo.checks.schema_values import SCHEMA
from baremo.config.privacy import PrivacyConfig
from baremo.domain.answers import Answer
from baremo.domain.cases import Case, Check
from baremo.domain.errors import InputError
from baremo.privacy.anonymizer import Anonymizer
from baremo.privacy.fill import fill_placeholders
from baremo.privacy.records import mask_cases
from support.scoring import run_checks

ANONYMIZER = Anonymizer(PrivacyConfig(names="rules"), None)
RUT = "12.345.678-5"
DRAFT = "$schema: 'http://json-schema.org/draft-0{}/schema#'".format


def checked(schema, answer):
    check = Check("json_schema", SCHEMA.read("json_schema", schema))
    (result,) = run_checks(Case("c", "q", checks=(check,)), Answer(answer), ANONYMIZER)
    return result


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        ("{type: object, required: [total]}", '{"total": 1}', '```json\n{"total": 1}\n```'),
        ("{minimum: 0.50, multipleOf: 0.01}", "19.99", "19.995"),
        ("{multipleOf: 2}", "4", "1e999"),
        ("{uniqueItems: true}", '[1, true, [0], [false], {}, [], "1"]', '[{"a": 1}, {"a": 1.0}]'),
        ("{prefixItems: [{type: string}]}", '["a", 1]', "[1]"),
        (f"{{{DRAFT(7)}, items: [{{type: string}}]}}", '["a", 1]', "[1]"),
        (f"{{{DRAFT(4)}, minimum: 1, exclusiveMinimum: true}}", "2", "1"),
        ("{format: date}", '"2024-02-29"', '"2025-02-29"'),
        ("{format: date-time}", '"2025-01-01T10:00:00Z"', '"2025-01-01"'),
        ("{format: email}", '"a.b@correo.cl"', '"no tengo @"'),
        ("{format: uri}", '"https://a.cl/b?c=%20"', '"www.a.cl"'),
        (r"{pattern: '^\d+$'}", '"12"', r'"12\n"'),
        (r"{pattern: '^\p{Lu}[\p{L} ]+$'}", '"Ñuñoa Sur"', '"ñuñoa"'),
        ("{patternProperties: {^n: {type: number}}}", '{"n1": 1, "a": "b"}', '{"n1": "1"}'),
        ("{patternProperties: {^n: {}}, additionalProperties: false}", '{"n": 1}', '{"a": 1}'),
        ("{type: array, items: {$ref: '#'}}", "[[[]]]", "[[1]]"),
        ("{if: {type: number}, then: {$ref: '#/$defs/a'}, $defs: {a: {const: 1}}}", "1", "2"),
    ],
)
def test_what_fits(schema, good, bad):
    assert (checked(schema, good).passed, checked(schema, bad).passed) == (True, False)


def test_unique_items_does_not_compare_every_pair():
    assert checked("{uniqueItems: true}", json.dumps([{"n": n} for n in range(30_000)])).passed


@pytest.mark.parametrize(
    ("schema", "answer", "ending"),
    [
        ("{required: [a, total]}", {"a": RUT}, '$, which wants "required: total"'),
        (
            "{properties: {items: {items: {type: number}}}}",
            {"items": [1, "Ana"]},
            '$.items[1], which wants "type: number"',
        ),
        ("{additionalProperties: {type: number}}", {"Ana": "a"}, '$.*, which wants "type: number"'),
        ("{additionalProperties: false}", {RUT: 1}, '$, which wants "additionalProperties: false"'),
        (f"{{const: {RUT}}}", "Ana", "$, which wants 'const'"),
    ],
)
def test_the_reason_says_where_and_quotes_nothing_of_the_answer(schema, answer, ending):
    reason = checked(schema, json.dumps(answer)).explanation
    assert reason == f"the answer breaks the schema at {ending}"


SLOW, LONG = "^(a|aa)+$", "a" * 200 + "!"
DOUBLING = {f"n{n}": {"allOf": [{"$ref": f"#/$defs/n{n + 1}"}] * 2} for n in range(40)}


@pytest.mark.parametrize(
    ("schema", "answer", "why"),
    [
        ({"not": {"pattern": SLOW}}, LONG, "too long"),
        (f"{{{DRAFT(7)}, pattern: '{SLOW}', items: {{$ref: '#'}}}}", [LONG], "too long"),
        ({"additionalProperties": False, "patternProperties": {SLOW: {}}}, {LONG: 1}, "too long"),
        ({"$ref": "#/$defs/n0", "$defs": DOUBLING | {"n40": {}}}, 1, "too long"),
        ({"$ref": "#"}, 1, "without end"),
    ],
)
def test_a_hostile_schema_fails_and_does_not_hang(monkeypatch, schema, answer, why):
    monkeypatch.setattr(registry, "_SCHEMA_SECONDS", 0.1)
    assert why in checked(schema, json.dumps(answer)).explanation


@pytest.mark.parametrize(
    ("schema", "why"),
    [
        ("schemas/order.json", "reads no file"),
        ("{$ref: 'URL/order.json'}", "no file or address is fetched"),
        ("{$id: 'URL/', items: {$ref: order.json}}", "no file or address is fetched"),
        ("{$dynamicRef: 'file://order.json'}", "no file or address is fetched"),
        ("{$schema: 'URL/meta'}", "not draft"),
        ("{$ref: '#/$defs/a'}", "no part"),
        ("{$ref: '#/const', const: {$ref: URL}}", "no part"),
        ("{items: {$id: 'URL/a'}}", "of its own"),
        ("{properties: {a: {type: text}}}", r"not valid at '\$.properties.a.type'"),
        (f"{{{DRAFT(7)}, $defs: {{a: {{type: 1}}}}}}", "not valid"),
        (f"{{{DRAFT(7)}, $defs: [a]}}", "not valid"),
        ("{items: {requierd: [a]}}", "'requierd' would have no effect"),
        ("{then: {type: number}}", "'then' would have no effect"),
        (f"{{{DRAFT(7)}, prefixItems: [{{}}]}}", "no effect"),
        (f"{{{DRAFT(7)}, items: {{$ref: '#', minimum: 1}}}}", "beside a"),
        ("{format: rut}", "'rut' cannot be checked"),
        ("{pattern: '('}", "pattern in the schema"),
        (r"{pattern: '\p{Nothing}'}", "pattern in the schema"),
        ("{patternProperties: {a: {}}, unevaluatedProperties: false}", "no time limit"),
    ],
)
def test_a_schema_is_refused_at_load_and_nothing_is_fetched(make_project, serve, schema, why):
    server = serve(lambda request: {})
    case = f"- input: a\n  checks:\n  - json_schema: {schema.replace('URL', server.url)}"
    with pytest.raises(InputError, match=why):
        load_set(make_project(files={"cases/a.yaml": case}))
    assert not server.requests


def test_masking_hides_a_schemas_values_and_keeps_its_rules():
    fields = {
        "rut": {"type": "string", "pattern": r"^\d{7,8}-[\dk]$", "maxLength": 12},
        "nombre": {"type": "string", "title": "Nombre", "$ref": "#/$defs/Marta"},
        "password": {"type": "string", "minLength": 8},
        "telefono": {"type": "integer", "minimum": 900000000, "maximum": 999999999},
        "estado": {"enum": ["activa", "bloqueada"]},
    }
    rules = {"properties": fields, "required": [*fields], "$defs": {"Marta": {"format": "email"}}}
    values = {"properties": {"clave": {"const": "hunter22"}, RUT: {}}, "description": f"De {RUT}"}
    checks = (Check("json_schema", rules), Check("json_schema", values | {"pattern": f"^{RUT}"}))
    (masked,) = mask_cases(ANONYMIZER, [Case("c", "q", checks=checks)])
    assert masked.checks[0].value == rules
    assert "678" not in str(masked) and "hunter" not in str(masked)
    filled = fill_placeholders(masked, ANONYMIZER.config).checks[1].value
    assert filled["pattern"].startswith(r"^39\.999\.001")


def test_sheets_and_promptfoos_assertions_become_the_check(make_project):
    files = {
        "cases/a.csv": 'pregunta,checks\na,"json_schema: {type: object, required: [total]}"\n',
        "cases/b.yaml": """
            - vars: {question: b}
              assert:
                - {type: is-json, value: "required: [total]"}
                - {type: contains-json, value: {required: [total]}}
                - {type: not-contains-json, value: {required: [total]}}
                - {type: is-json, value: {type: string, nullable: true}}
        """,
    }
    project = make_project(files=files)
    sheet, imported = load_set(project)
    assert sheet.checks == (Check("json_schema", {"type": "object", "required": ["total"]}),)
    assert imported.unsupported == ("not-contains-json", "is-json")
    for name in ("a.csv", "b.yaml"):
        (project.root / "cases" / name).unlink()
    write_cases(project.root / "cases/a.csv", [imported])
    (exported,) = load_set(project)
    for text, passed in [('Es {"total": 1}.', [False, True]), ('{"a": {"total": 1}', [False] * 2)]:
        assert [one.passed for one in run_checks(exported, Answer(text), ANONYMIZER)] == passed
