import pytest

from baremo.cases.load import load_set
from baremo.domain.answers import Answer
from baremo.domain.cases import Check, CheckKind, Critical, Message
from baremo.domain.errors import InputError
from baremo.privacy.anonymizer import Anonymizer
from support.scoring import run_checks

JUDGED = "[metrics]\ng_eval = true\n"


@pytest.mark.parametrize(
    ("cell", "good", "bad"),
    [
        ("Note: 5 (five)", "Note: 5 (five)\n", "Note: 5 (five)!"),
        ("icontains:Lima", "en LIMA", "Quito"),
        ("not-icontains: lima", "Quito", "LIMA"),
        ("contains-any:a.b, c", "c", "axb"),
        ("contains-all:uno,dos", "dos y uno", "uno"),
        ("not-contains-any:uno,dos", "tres", "dos"),
        ("starts-with:Sí", "Sí, claro", "Claro. Sí"),
        (r"regex:^\d+$", "12", "a"),
        (r"not-regex:\d", "a\nb", "a\n1"),
        ("not-equals:no", "no sé", "no"),
        ("is-json", "{}", "{"),
        ("contains:{{ city }}", "a Talca", "{{ city }}"),
    ],
)
def test_assertions_become_checks_that_decide_alike(make_project, cell, good, bad):
    sheet = f'question,city,__expected\nq,Talca,"{cell}"\n'
    project = make_project(files={"cases/tests.csv": sheet})
    (case,) = load_set(project)

    def passes(text):
        return all(one.passed for one in run_checks(case, Answer(text), Anonymizer.of(project)))

    assert (case.unsupported, passes(good), passes(bad)) == ((), True, False)


def test_a_promptfoo_config(make_project):
    config = """
        prompts: ['Answer: {{topic}}']
        assertionTemplates:
          polite: {type: llm-rubric, value: Is polite}
        defaultTest:
          assert: [{type: latency, threshold: 1500}]
        tests:
          - description: two at once
            vars: {topic: [tea, coffee]}
            metadata: {critical: injection}
            assert: [{type: similar, value: A drink}, $ref: '#/assertionTemplates/polite']
          - vars: {topic: 'file://topic.txt'}
          - file://more.csv
    """
    files = {"promptfooconfig.yaml": config, "topic.txt": "mate\n", "more.csv": "topic\nmilk\n"}
    cases = load_set(make_project(JUDGED, {f"cases/{k}": v for k, v in files.items()}))
    assert [case.input for case in cases] == ["tea", "coffee", "mate", "milk"]
    assert {case.checks for case in cases} == {(Check(CheckKind.MAX_SECONDS, 1.5),)}
    tea = cases[0]
    assert (tea.expected, tea.criteria, tea.critical) == (
        ("A drink",),
        "Is polite",
        Critical.INJECTION,
    )
    assert not any(case.unsupported for case in cases)


@pytest.mark.parametrize(
    ("assertion", "kind"),
    [
        ("{type: python, value: 'file://grade.py'}", "python"),
        ("{type: contains, value: a, transform: output.text}", "contains"),
        ("{type: not-contains, value: '{{ question | upper }}'}", "not-contains"),
        ("{type: not-is-json, value: {required: [a]}}", "not-is-json"),
        ("{type: assert-set, threshold: 0.5, assert: [{type: is-json}]}", "assert-set"),
        ("{type: llm-rubric, value: With no judge to read it}", "llm-rubric"),
        ("{type: contains, value: a, weight: 0}", "contains"),
    ],
)
def test_what_has_no_equal_is_kept_by_name(make_project, assertion, kind):
    test = f"- vars: {{question: q}}\n  assert: [{assertion}]\n"
    project = make_project(files={"cases/t.yaml": test, "cases/grade.py": "raise SystemExit"})
    (case,) = load_set(project)
    assert (case.unsupported, case.checks) == ((kind,), ())


def test_a_test_keeps_the_default_tests_metadata_and_checks(make_project):
    config = """
        defaultTest: {metadata: {critical: true}, checks: [not_contains: a]}
        tests:
          - {vars: {question: q}, metadata: {owner: qa}, checks: [not_contains: b]}
    """
    (case,) = load_set(make_project(files={"cases/t.yaml": config}))
    assert (case.critical, {check.value for check in case.checks}) == (
        Critical.UNSTATED,
        {"a", "b"},
    )


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        ("__metadata:Crítico", "sí"),
        ("additional_metadata", '"{""critical"": true}"'),
        ("__metadata", '"{""Critical"": true}"'),
    ],
)
def test_critical_is_found_among_metadata(make_project, column, cell):
    (case,) = load_set(make_project(files={"cases/t.csv": f"question,{column}\nq,{cell}\n"}))
    assert case.critical is Critical.UNSTATED


def test_an_assertion_that_a_reference_column_displaces_is_not_dropped(make_project):
    sheet = "question,reference,__expected\nq,a,factuality:{{reference}}\nr,a,factuality:b\n"
    cases = load_set(make_project(JUDGED, {"cases/t.csv": sheet}))
    assert [case.unsupported for case in cases] == [(), ("factuality",)]


def test_a_run_refuses_unsupported_assertions_until_they_are_acknowledged(make_project, baremo):
    target = '[target]\nkind = "recorded"\n'
    sheet = {"cases/t.csv": "text,output,__expected1,__expected2\nq,hi,hi,javascript:false\n"}
    make_project(target, sheet)
    assert "javascript" in baremo("cases", "list").out
    checked, run = baremo("check"), baremo("run")
    assert (checked.code, run.code) == (2, 2)
    assert "javascript: 1 case" in checked.out
    assert 'ignore_assertions = ["javascript"]' in run.err
    make_project('ignore_assertions = ["javascript"]\n' + target, sheet)
    assert baremo("run").code == 0


@pytest.mark.parametrize("name", ["gone.txt", "../../outside.txt", "../.env.txt"])
def test_a_reference_that_is_not_followed_loses_no_case(make_project, baremo, tmp_path, name):
    (tmp_path / "outside.txt").write_text("private")
    test = f"- vars: {{question: q, notes: 'file://{name}'}}\n"
    make_project(files={"cases/t.yaml": test, ".env.txt": "private"})
    result = baremo("cases", "list", "--json")
    assert result.json[0]["unsupported"] == ["file://"]
    assert f"file://{name} is not read" in result.err
    assert "private" not in result.out


def test_files_that_include_each_other_are_refused(make_project):
    files = {"cases/a.yaml": "tests: file://b.yaml", "cases/b.yaml": "tests: file://a.yaml"}
    with pytest.raises(InputError, match="circle"):
        load_set(make_project(files=files))


def test_deepeval_ragas_and_openai_evals(make_project):
    files = {
        "cases/1.csv": "input,actual_output,expected_output,context,expected_tools\n"
        'q,a,e,one|two,"[{""name"": ""find""}]"\n',
        "cases/2.csv": "user_input,retrieved_contexts,response,reference\n"
        "r,\"['a|b', 'c\\'s']\",a,e\n",
        "cases/3.json": {"question": ["s", "t"], "ground_truths": [["e", "f"], ["g"]]},
        "cases/4.jsonl": '{"input": [{"role": "system", "content": "2+2?"}], "ideal": [4, "four"]}',
    }
    deepeval, ragas, columns, _, evals = load_set(make_project(files=files))
    assert (deepeval.answer, deepeval.expected, deepeval.context) == ("a", ("e",), ("one", "two"))
    assert deepeval.checks == (Check(CheckKind.CALLS_TOOL, "find"),)
    assert (ragas.answer, ragas.expected, ragas.context) == ("a", ("e",), ("a|b", "c's"))
    assert columns.expected == ("e", "f")
    assert (evals.input, evals.expected) == ((Message("user", "2+2?"),), ("4", "four"))
