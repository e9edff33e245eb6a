"""promptfoo and baremo read the same files, and pass and fail the same recorded answers."""

import csv
import io
import json
import os
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

pytestmark = pytest.mark.promptfoo

QUIET = {
    "PROMPTFOO_CACHE_ENABLED": "false",
    "PROMPTFOO_DISABLE_DEBUG_LOG": "1",
    "PROMPTFOO_DISABLE_REMOTE_GENERATION": "1",
    "PROMPTFOO_DISABLE_SHARING": "1",
    "PROMPTFOO_DISABLE_TELEMETRY": "1",
    "PROMPTFOO_DISABLE_UPDATE": "1",
}
BAREMO = 'cases = "promptfooconfig.yaml"\nrepeats = 1\n[target]\nkind = "recorded"\n'
START = "prompts: ['{{question}}']\nproviders: [echo]\n"

ANSWERS = [
    *("Sí", "sí, claro", "Siempre", "el año", "el AÑO\n", "el\naño", "el ano", "el **año**"),
    *("3,5 kg de cartón", "3 o 5 kg, cartón", "12\n", "１２", "a\u00a0b", 'di "no"', '["a"]'),
]
TEXTS = ["sí", "Sí", "el año", 12]
LISTS = [["año", "sí"], '"3,5 kg", cartón', r'"di \"no\"",,"di ""no""",']
PATTERNS = [r"^\d+$", r"^\w+$", r"\bsí\b", r"el.a[ñn]o", r"a[^\S\n]b|\d,\d", r"(?<!el )a\S{2}"]
ASSERTIONS = [
    *(
        {"type": negation + kind, "value": value}
        for negation in ("", "not-")
        for kinds, values in [
            (("contains", "icontains"), TEXTS),
            (("contains-any", "icontains-any"), LISTS),
            (("starts-with", "equals"), ["Sí", "el ano"]),
            (("regex",), PATTERNS),
        ]
        for kind in kinds
        for value in values
    ),
    *({"type": kind, "value": v} for kind in ("contains-all", "icontains-all") for v in LISTS),
    {"type": "is-json"},
]
CELLS = [
    *('contains-all:"3,5 kg",cartón', "icontains-any: AÑO , sí", "not-contains-any:año,sí"),
    *("Sí", "is-verde: 12", "grade", "contains:el {{ period }}", "not-icontains:{{notes}}"),
    *("contains:sí{{blank}}", "starts-with(0.5):el"),
]
ORDER = {
    "type": "object",
    "required": ["total"],
    "properties": {
        "total": {"type": "integer", "minimum": 1},
        "mail": {"type": "string", "format": "email"},
        "day": {"type": "string", "format": "date"},
        "code": {"type": "string", "pattern": r"^\w+$"},
        "name": {"type": "string", "pattern": r"^[\p{L} ]+$"},
        "pair": {"type": "array", "items": [{"type": "string"}, {"type": "number"}]},
    },
}
SCHEMAS = [
    *("file://order.json", "file://order.yaml", {"required": ["total"]}),
    *("type: object\nrequired: [{{field}}]", '{"properties": {"total": {"const": 3}}}'),
]
FIELDS = [
    *('"mail": "a@b.cl"', '"mail": "a@b"', '"day": "2024-02-29"', '"day": "2025-02-29"'),
    *('"code": "año"', '"code": "a\\n"', '"name": "José Ñ"', '"pair": ["a", "b"]'),
]
JSON_ANSWERS = [
    *('{"total": 3}', '{"total": 3.0}', '{"total": "3"}', '{"total": 0}', '[{"total": 3}]', "no"),
    *('```json\n{"total": 3}\n```', 'A {"a": "}"} y {"total": 3}.', '{"a": {"total": 3}'),
]
# promptfoo closes the missing brace and passes this. For baremo, broken JSON fails.
REPAIRED = ("contains-json 4", '{"a": {"total": 3}')
WITH_SCHEMAS = {
    "order.json": ORDER,
    "order.yaml": "required: [total]\nproperties: {total: {type: number, maximum: 2.50}}\n",
    "c.json": [
        {
            "vars": {"question": f"{kind} {n}", "field": "total"},
            "providerOutput": answer,
            "synthetic": True,
            "assert": [{"type": kind, "value": schema}],
        }
        for kind in ("is-json", "contains-json")
        for n, schema in enumerate(SCHEMAS)
        for answer in JSON_ANSWERS + [f'{{"total": 1, {field}}}' for field in FIELDS if n == 0]
    ],
}


def every_assertion():
    tests = [
        {"vars": {"question": f"assertion {n}"}, "providerOutput": answer, "assert": [assertion]}
        for n, assertion in enumerate(ASSERTIONS)
        for answer in ANSWERS
    ]
    sheet = io.StringIO()
    csv.writer(sheet).writerows(
        [
            ("question", "period", "notes", "blank", "__providerOutput", "__expected"),
            ("filled", "mes", "x", "y", "síy", "contains:sí{{blank}}"),
            *(
                (f"cell {n} of {{{{period}}}}", "año", "cartón", "", answer, cell)
                for n, cell in enumerate(CELLS)
                for answer in ANSWERS
                if answer == answer.strip()
            ),
        ]
    )
    return {
        "promptfooconfig.yaml": START + "tests: [file://a.json, file://b.csv, file://c.json]",
        **WITH_SCHEMAS,
        "a.json": tests,
        "b.csv": sheet.getvalue().encode(),
    }


VARIABLES_AND_DEFAULTS = {
    "promptfooconfig.yaml": START
    + """
definitions:
  brief: {type: regex, value: '^.{1,20}$'}
assertionTemplates:
  both: {type: assert-set, assert: [{type: contains, value: uno}, {type: contains, value: dos}]}
defaultTest:
  vars: {shop: la tienda, word: uno}
  assert: [{type: not-contains, value: no puedo}]
tests:
  - {vars: {question: plain}, providerOutput: no puedo}
  - vars: {question: no defaults}
    options: {disableDefaultAsserts: true}
    providerOutput: no puedo
    assert: [{type: contains, value: no puedo}]
  - {vars: {question: 'file://asked/*.txt'}, providerOutput: bien}
  - vars: {question: [a, b], word: [uno, 2], context: [p, q]}
    providerOutput: uno
    assert: [{type: contains, value: '{{word}}'}]
  - vars: {question: 'kept {{word}}', word: [uno, dos]}
    options: {disableVarExpansion: true}
    providerOutput: uno,dos
    assert: [{type: equals, value: '{{word}}'}]
  - {vars: {question: 'numbers {{sizes}}', sizes: [1, 2]}, providerOutput: bien}
  - vars: {question: '¿Abre {{ place }}?', place: '{{shop}} del centro', input: other}
    providerOutput: la tienda del centro abre
    assert: [{type: starts-with, value: '{{place}}'}]
  - {vars: {question: '{{shop}} {{unknown}} {{word}}'}, providerOutput: bien}
  - {vars: {question: 'half {{ open'}, providerOutput: bien}
  - vars: {question: block, word: "dos\\n"}
    providerOutput: uno y dos
    assert: [{type: contains, value: '{{word}}'}]
  - vars: {question: 'data {{order}}', order: 'file://order.yaml'}
    providerOutput: {total: 3, items: [a]}
    assert: [{type: is-json}, {type: contains, value: '"total":3'}]
  - vars: [order.yaml, question.yaml]
    providerOutput: la tienda
    assert: [{type: equals, value: '{{shop}}'}]
  - vars: {question: [set]}
    providerOutput: uno
    assert: [$ref: '#/assertionTemplates/both']
  - vars: {question: pointer}
    providerOutput: uno y dos
    assert: [$ref: '#/assertionTemplates/both', $ref: '#/definitions/brief']
  - vars: {question: words}
    providerOutput: dos
    assert: [{type: contains-any, value: 'file://words.json'}]
  - vars: {question: threshold}
    threshold: 0.7
    providerOutput: uno
    assert: [{type: contains, value: uno}, {type: contains, value: dos}]
  - file://more/*.yaml
  - file://blank.csv
scenarios:
  - config:
      - {vars: {word: uno}, assert: [{type: contains, value: '{{word}}'}]}
      - {vars: {word: dos}, options: {disableDefaultAsserts: true}}
    tests:
      - vars: {question: 'first {{word}}'}
        providerOutput: uno, no puedo
        assert: [{type: icontains, value: UNO}]
      - vars: {question: 'second {{word}}'}
        providerOutput: dos
        assert: [{type: contains, value: dos}]
  - file://scenario.yaml
""",
    "asked/1.txt": "¿Abren el lunes?\n",
    "asked/2.txt": "¿Abre {{shop}}?\n",
    "order.yaml": "total: 3\nitems: [1, 2]\n",
    "question.yaml": "question: from a file, {{total}}\n",
    "words.json": ["uno", "dos"],
    "more/a.yaml": "- {vars: beside.yml, providerOutput: bien}",
    "more/beside.yml": "question: beside its test",
    "blank.csv": "question,shop,__providerOutput\nin {{shop}}.,,bien\nat {{shop}}.,casa,bien\n",
    "scenario.yaml": "config: [vars: {word: tres}]\n"
    "tests: [{vars: {question: 'third {{word}}'}, providerOutput: no puedo}]",
}
DEFAULT_OPTIONS = {
    "promptfooconfig.yaml": START
    + """
defaultTest:
  options: {disableVarExpansion: true, disableDefaultAsserts: true}
  assert: [{type: contains, value: arroz}]
tests:
  - {vars: {question: 'one {{pantry}}', pantry: [arroz, huevos]}, providerOutput: huevos}
  - vars: {question: 'two {{pantry}}', pantry: [arroz, huevos]}
    options: {disableVarExpansion: false}
    providerOutput: arroz
scenarios:
  - config: [vars: {question: three}]
    tests: [{providerOutput: huevos, assert: [{type: contains, value: huevos}]}]
"""
}


@pytest.fixture
def promptfoo(tmp_path, serve):
    """promptfoo(folder) gives (question, answer, passed) for each of its runs."""
    program = shutil.which("promptfoo")
    package = Path(program or "").resolve().parent.parent.parent / "package.json"
    if not (program and package.is_file() and '"version": "0.126.' in package.read_text("utf-8")):
        pytest.skip("promptfoo 0.126 is not on PATH; .ci/run installs it")
    # It posts an event even with telemetry off. Where it cannot be cut off, that ends here.
    proxy = serve(lambda request: "").url
    isolated = ["unshare", "--net", "--map-root-user"]
    if not shutil.which("unshare") or subprocess.run([*isolated, "true"]).returncode:
        isolated = []
    environment = QUIET | {"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, "PATH": os.environ["PATH"]}
    environment |= {"HOME": str(tmp_path), "PROMPTFOO_CONFIG_DIR": str(tmp_path / "promptfoo")}

    def run(folder):
        output = tmp_path / "results.json"
        flags = ["--no-cache", "--no-write", "--no-share", "--no-table", "--no-progress-bar"]
        done = subprocess.run(
            [*isolated, program, "eval", "-c", "promptfooconfig.yaml", "-o", output, *flags],
            cwd=folder,
            env=environment,
            capture_output=True,
            text=True,
        )
        assert output.is_file(), done.stdout + done.stderr
        results = json.loads(output.read_bytes())["results"]["results"]
        assert [one["error"] for one in results if not one.get("gradingResult")] == []
        return [
            (r["prompt"]["raw"], as_text(r["response"]["output"]), r["success"]) for r in results
        ]

    return run


def as_text(output):
    return output if isinstance(output, str) else json.dumps(output, separators=(",", ":"))


@pytest.mark.parametrize(
    "files",
    [every_assertion(), VARIABLES_AND_DEFAULTS, DEFAULT_OPTIONS],
    ids=["every assertion", "variables and defaults", "default options"],
)
def test_both_tools_pass_and_fail_the_same_tests(make_project, baremo, promptfoo, files):
    results = promptfoo(make_project(BAREMO, files).root)
    theirs = Counter((q, a, passed != ((q, a) == REPAIRED)) for q, a, passed in results)
    run = baremo("run", "--json")
    assert run.code == 1, run.err
    ours = Counter(
        (c["case"]["input"], c["case"]["answer"], c["passed"]) for c in run.json["cases"]
    )
    assert (ours - theirs, theirs - ours) == (Counter(), Counter())
    assert {passed for _, _, passed in theirs} == {True, False}
