"""What promptfoo's files mean. test_beside_promptfoo.py asks promptfoo itself."""

import pytest

from baremo.cases.load import load_set
from baremo.cases.write import write_cases
from baremo.domain.errors import InputError
from baremo.domain.run_json import parse_run, to_json

JUDGED = "[metrics]\ng_eval = true\n"
RECORDED = '[target]\nkind = "recorded"\n'


@pytest.fixture
def listed(make_project, baremo):
    def cases(name, content, **others):
        make_project(f'cases = "{name}"\n' + JUDGED, {name: content, **others})
        return baremo("cases", "list", "--json").json

    return cases


def test_a_quoted_item_keeps_its_comma(listed):
    (case,) = listed("a.csv", 'question,__expected\n¿Peso?,"contains-all:""3,5 kg"",cartón"\n')
    assert case["checks"] == [{"contains": "3,5 kg"}, {"contains": "cartón"}]


def test_a_scenario_with_no_tests_gives_a_case_for_each_config(listed):
    config = """
        defaultTest: {assert: [{type: contains, value: días}]}
        tests: [{vars: {question: ¿Cuánto demora?}}]
        scenarios:
          - config: [{vars: {question: ¿Y a regiones?}}, {vars: {question: ¿Y al extranjero?}}]
    """
    assert [(case["input"], case["checks"]) for case in listed("a.yaml", config)] == [
        (question, [{"contains": "días"}])
        for question in ("¿Cuánto demora?", "¿Y a regiones?", "¿Y al extranjero?")
    ]


def test_a_glob_gives_a_case_for_each_file(listed):
    files = {"q/1.txt": "¿Abren {{day}}?\n", "q/2.txt": "¿Aceptan mascotas?\n"}
    cases = listed("a.yaml", "tests: [vars: {question: 'file://q/*.txt', day: hoy}]", **files)
    assert [case["input"] for case in cases] == ["¿Abren hoy?", "¿Aceptan mascotas?"]


def test_options_turn_off_default_asserts_and_expansion(listed):
    config = """
        evaluateOptions: {repeat: 4}
        defaultTest:
          options: {disableVarExpansion: true}
          assert: [{type: not-contains, value: no puedo}]
        tests:
          - vars: {question: q, despensa: [arroz, huevos]}
            options: {disableDefaultAsserts: true}
            assert: [{type: contains, value: no puedo}]
    """
    (case,) = listed("a.yaml", config)
    assert (case["vars"], case["repeats"]) == ({"despensa": ["arroz", "huevos"]}, 4)
    assert (case["expected"], case["checks"]) == ("no puedo", [{"contains": "no puedo"}])


def test_provider_output_is_the_recorded_answer(listed, make_project, baremo):
    (case,) = listed(
        "a.csv", "question,__providerOutput,__expected\nhola,buenas tardes,contains: a\n"
    )
    assert (case["input"], case["answer"]) == ("hola", "buenas tardes")
    make_project('cases = "a.csv"\n[target]\nkind = "python"\ncallable = "bot.py:ask"')
    assert "only a `recorded` target reads `providerOutput`" in baremo("cases", "list").err


def test_the_prompts_say_which_variable_is_the_input(listed):
    tests = "\ntests: [vars: {topic: té, guide: a much longer text}]"
    assert listed("a.yaml", "prompts: ['Habla de {{topic}}']" + tests)[0]["input"] == "té"


def test_our_own_cases_are_never_templates(listed):
    (case,) = listed("a.yaml", "tests: [{input: '{{x}} {{7*7}}', vars: {x: [a, b]}}]")
    assert (case["input"], case.get("unsupported")) == ("{{x}} {{7*7}}", None)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            {"a.yaml": "tests:\n- vars:\n    query:\n    context:\n"},
            "line 2: the case has no input",
        ),
        ({"a.yaml": "tests: [vars: {query: null, city: Talca}]"}, "has no input"),
        ({"a.yaml": "tests: file://b.csv", "b.csv": "query,city\nq,a\n,b\n"}, "row 3: .* no input"),
        ({"a.csv": 'query,__expected\nq,"contains-any:""a,b"\n'}, "quote is not closed"),
        ({"a.yaml": "tests: [vars: b.yaml]", "b.yaml": "[a]"}, "not a set of names"),
        (
            {"a.yaml": "x: {$ref: '#/x'}\ntests: [{vars: {q: a}, assert: [$ref: '#/x']}]"},
            "in a circle",
        ),
        (
            {"a.yaml": "tests: [vars: {q: '" + "{{a}}" * 5000 + "', a: " + "b" * 5000 + "}]"},
            "longer than 10,000,000 characters",
        ),
    ],
)
def test_mistakes_stop_the_load(make_project, files, message):
    with pytest.raises(InputError, match=message):
        load_set(make_project(f'cases = "{next(iter(files))}"', files))


@pytest.mark.parametrize(
    ("config", "test", "names"),
    [
        ("extensions: ['file://hooks.py:before']", "", ["extensions"]),
        ("redteam: {plugins: [pii]}", "", ["redteam"]),
        ("inventedLater: true", "", ["inventedLater"]),
        ("evaluateOptions: {timeoutMs: 5, cache: true}", "", ["timeoutMs"]),
        ("env: {PROMPTFOO_DISABLE_TEMPLATING: true}", "", ["PROMPTFOO_DISABLE_TEMPLATING"]),
        ("defaultTest: {options: {postprocess: output.a}}", "", ["postprocess"]),
        ("defaultTest: {vars: {$ref: '#/a'}}", "", ["$ref"]),
        ("defaultTest: {vars: {a: '{{ question | upper }}'}}", "", ["template"]),
        ("defaultTest: {vars: {a: '{{a}}'}}", "", ["template"]),
        ("defaultTest: {vars: {a: '" + "{{a}}" * 30 + "'}}", "", ["template"]),
        ("defaultTest: {vars: {a: 'package:b:c'}}", "", ["package:"]),
        ("", "options: {temperature: 0, rubricPrompt: a}", ["temperature", "rubricPrompt"]),
        ("", "provider: echo, prompts: [a]", ["provider", "prompts"]),
        ("", "skip: true", ["skip"]),
        ("", "options: {mi rut es 12.345.678-5: a, ana@correo.cl: b}", ["unknown"]),
        ("", "threshold: 0.5, assert: [type: is-json, type: is-json]", ["threshold"]),
        ("", "threshold: 0.9, assert: [{type: llm-rubric, value: a}]", ["threshold"]),
        ("", "assert: [{type: similar, value: a, threshold: 0.9}]", ["similar.threshold"]),
        ("", "assert: [{type: similar, value: a}, {type: factuality, value: b}]", ["factuality"]),
        (
            "",
            "assert: [{type: equals, value: a, normalizeUnicode: NFKC}]",
            ["equals.normalizeUnicode"],
        ),
        ("", "assert: [{type: assert-set, threshold: 0, assert: [type: is-json]}]", ["assert-set"]),
        ("", "assert: [{type: not-contains, value: '{{misspelt}}'}]", ["not-contains"]),
        ("", "assert: [{type: not-contains-any, value: [a, '']}]", ["not-contains-any"]),
        ("", "assert: [{type: regex, value: '(?i)a'}]", ["regex"]),
        ("", r"assert: [{type: not-regex, value: 'a\Z'}]", ["not-regex"]),
        ("", "assert: [{type: contains, value: a}, {type: similar, value: b}]", ["similar"]),
        ("", "assert: [$ref: 'other.yaml#/a']", ["$ref"]),
        ("description: a\noutputPath: a.json\nproviders: [id: echo]", "description: a", []),
        ("x-usual: &usual {type: is-json}", "assert: [*usual], options: {provider: a}", []),
        ("", "threshold: 0.6, assert: [type: is-json, {type: is-json, metric: a}]", []),
    ],
)
def test_what_is_not_implemented_is_listed(listed, config, test, names):
    (case,) = listed("a.yaml", f"{config}\ntests: [{{vars: {{question: q}}, {test}}}]")
    assert case.get("unsupported", []) == names


def test_a_sheets_thresholds_are_listed(listed):
    sheet = """\
        question,threshold,__expected1,__expected2,__threshold,__config:__expected2:threshold
        q,5,is-json,similar:a,0.5,0.9
    """
    (case,) = listed("a.csv", sheet)
    assert case["unsupported"] == ["threshold", "similar.threshold"]
    assert case["vars"] == {"threshold": "5"}


def test_prompts_and_providers_are_said_not_to_be_used(make_project, baremo):
    config = "prompts: ['Sé breve: {{q}}']\nproviders: [echo]\ntests: [vars: {q: a}]"
    make_project(files={"cases/a.yaml": config})
    assert "its prompts and providers are not used" in baremo("cases", "list").err


CAPITALS = """
    - vars: {question: q}
      providerOutput: LIMA
      assert: [{type: not-contains, value: lima}, {type: %s, value: Lima}, {type: regex, value: .}]
"""


@pytest.mark.parametrize(("kind", "code"), [("contains", 1), ("icontains", 0)])
@pytest.mark.parametrize("suffix", ["yaml", "csv"])
def test_capitals_count_as_in_promptfoo_after_an_export_too(
    make_project, baremo, kind, code, suffix
):
    project = make_project(RECORDED, {"cases/a.yaml": CAPITALS % kind})
    cases, run = load_set(project), baremo("run", "--json")
    assert run.code == code
    assert to_json(parse_run(run.out.encode()).cases[0].checks) == to_json(cases[0].checks)
    (project.root / "cases/a.yaml").unlink()
    write_cases(project.root / f"cases/a.{suffix}", cases)
    assert to_json(load_set(project)) == to_json(cases)


@pytest.mark.parametrize("words", ["[exact, plain]", "javascript", "exacto"])
def test_check_matching_must_suit_the_checks(make_project, words):
    case = f"- {{input: q, checks: [contains: a], check_matching: {words}}}"
    with pytest.raises(InputError, match="'check_matching'"):
        load_set(make_project(files={"cases/a.yaml": case}))


def test_ids_and_fingerprints_are_those_that_earlier_runs_stored(make_project):
    (case,) = load_set(make_project(files={"cases/a.yaml": CAPITALS % "contains"}))
    assert (case.id, case.fingerprint) == ("case-awkugtdlmo", "b165230a3ed8cc2f")
