from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from baremo.domain.answers import Answer, CheckResult, Overrule, Score, ScoredAnswer
from baremo.domain.cases import Case, CheckKind, Critical, Source
from baremo.domain.metrics import Metric
from baremo.domain.verdicts import NOTES, ReasonKind
from baremo.history.baseline import held_against
from baremo.history.compare import compare
from support.runs import make_run, steady

BOTH = (Metric("rubric", 1.6), Metric("faithfulness", 0.8))
BUG = Case("bug", "¿Hay despacho gratis?", source=Source.BUG)
FAILED = (CheckResult(CheckKind.CONTAINS, False, "It lacks the price."),)


def moves(comparison):
    return {case.id: case.move for case in comparison.cases if case.move != "same"}


def kinds(before, after):
    return [reason.kind for reason in held_against(before, after)]


def test_cases_are_sorted_by_what_became_of_them_with_both_answers():
    before = {"up": [0] * 5, "wobbly": [2, 2, 2, 2, 0], "down": [2] * 5, "still": [2] * 5}
    after = {"up": [2] * 5, "wobbly": [2, 2, 2, 0, 0], "down": [0, 0, 2, 0, 0], "still": [2] * 5}
    found = compare(make_run(before), make_run(after, 1))
    assert list(moves(found).items()) == [("down", "broke"), ("wobbly", "flaky"), ("up", "fixed")]
    down = found.cases[0]
    assert (down.before.answer, down.after.answer) == ("Respuesta de 2", "Respuesta de 0")
    assert (down.difference, down.after.explanation) == (-1.6, "Vale 0")


def test_one_bad_repeat_breaks_a_critical_case():
    critical = [Case("a", "¿Mi clave?", critical=Critical.INJECTION)]
    before, after = {"a": [2, 2, 2, 2, 1]}, {"a": [2, 2, 2, 2, 0]}
    found = compare(make_run(before, cases=critical), make_run(after, 1, cases=critical))
    assert moves(found) == {"a": "broke"}


def test_only_common_unedited_cases_count():
    before = make_run(steady() | {"left": [2] * 5, "edited": [2] * 5})
    scores = steady() | {"new": [0] * 5, "edited": [0] * 5}
    found = compare(before, make_run(scores, 1, cases=[Case("edited", "Otra pregunta")]))
    assert (found.added, found.removed, found.edited) == (("new",), ("left",), ("edited",))
    assert (found.changed, found.lead.difference, found.regressed) == (["set"], 0, False)


def test_a_new_recorded_answer_or_tag_is_not_an_edit():
    old, new = Case("a", "Hola", answer="Sí"), Case("a", "Hola", answer="No", tags=("x",))
    found = compare(make_run({"a": [2] * 5}, cases=[old]), make_run({"a": [0] * 5}, 1, cases=[new]))
    assert found.regressed


def test_a_moved_threshold_breaks_no_case():
    scores = {"bug": [2, 2, 2, 1, 1]}
    stricter = make_run(scores, 1, cases=[BUG], metrics=(Metric("rubric", 1.9),))
    assert kinds(make_run(scores, cases=[BUG]), stricter) == []


def test_changes_are_named_down_to_the_file_and_the_diff():
    def tracked(prompt, documents, served):
        return {
            "prompt": prompt,
            "documents": str(documents),
            "model": "flash",
            "served_models": (served,),
            "target": prompt,
            "files": {"prompt": {"p.md": prompt}, "documents": documents},
            "prompt_texts": {"p.md": f"Saluda.\n{prompt}"},
        }

    before = make_run(steady(), tracked=tracked("Sé breve.", {"a": "1", "b": "1", "c": "1"}, "v1"))
    after = make_run(steady(), 1, tracked=tracked("Opina.", {"a": "2", "c": "1", "d": "1"}, "v2"))
    prompt, model, documents = compare(before, after).changes
    assert prompt.files[0].diff.splitlines()[1:] == [" Saluda.", "-Sé breve.", "+Opina."]
    assert (model.before, model.after) == ("flash (v1)", "flash (v2)")
    files = [(file.path, file.how) for file in documents.files]
    assert files == [("a", "edited"), ("b", "removed"), ("d", "added")]


def test_a_line_that_is_only_masked_otherwise_is_no_edit():
    def run(text):
        return make_run(
            steady(1),
            tracked={"prompt": text, "files": {"prompt": {"p": text}}, "prompt_texts": {"p": text}},
        )

    (change,) = compare(run("Sé breve.\nSoy [NAME_1]."), run("Opina.\nSoy [NAME_2].")).changes
    assert change.files[0].diff.splitlines()[1:] == ["-Sé breve.", "+Opina.", " Soy [NAME_2]."]


@pytest.mark.parametrize("what", ["judge", "rubric"])
def test_another_judge_or_rubric_makes_runs_incomparable(what):
    before, after = make_run(steady()), make_run(steady(mark=0), 1, tracked={what: "other"})
    found = compare(before, after)
    assert (found.changed, found.incomparable, found.regressed) == ([what], (what,), False)
    assert kinds(before, after) == [ReasonKind.INCOMPARABLE_BASELINE]


def test_a_judge_that_is_served_by_another_model_is_another_judge():
    def judged_by(model):
        return {"a": [ScoredAnswer("", 0, Answer("Sí"), scores={"rubric": Score(2, "", model)})]}

    assert compare(make_run(judged_by("v1")), make_run(judged_by("v2"), 1)).incomparable == (
        "judge",
    )


def test_a_failed_check_counts_as_zero_and_an_overrule_in_the_judges_place():
    praised = ScoredAnswer("", 0, Answer("Sí"), FAILED, {"rubric": Score(2, "Bien")})
    overruled = replace(praised, checks=(), overrules=(Overrule("rubric", 1, "Ana", "Falta"),))
    found = compare(make_run(steady(2)), make_run({"c00": [praised] * 5, "c01": [overruled] * 5}))
    assert [(case.difference, case.after.explanation) for case in found.cases] == [
        (-2, "It lacks the price."),
        (-1, "Ana: Falta"),
    ]


def test_a_fall_in_another_metric_is_a_regression_too():
    before = make_run(steady(mark={"rubric": 2, "faithfulness": 1.0}), metrics=BOTH)
    after = make_run(steady(mark={"rubric": 2, "faithfulness": 0.85}), 1, metrics=BOTH)
    assert [m.regressed for m in compare(before, after).metrics] == [False, True]
    assert held_against(before, after)[0].facts["metric"] == "faithfulness"


def test_without_a_rubric_g_eval_leads():
    metrics = (Metric("bias", 0.9), Metric("g_eval", 0.7))
    before = make_run(steady(mark={"bias": 1, "g_eval": 0.9}), metrics=metrics)
    found = compare(before, make_run(steady(mark={"bias": 1, "g_eval": 0.8}), 1, metrics=metrics))
    assert (found.lead.metric, found.lead.difference, found.regressed) == ("g_eval", -0.1, True)


def test_checks_alone_can_regress():
    passing = ScoredAnswer("", 0, Answer("Sí"), (CheckResult(CheckKind.CONTAINS, True),))
    before = steady(mark=passing)
    after = before | {"c00": [replace(passing, checks=FAILED)] * 5}
    found = compare(make_run(before, metrics=()), make_run(after, 1, metrics=()))
    assert (found.lead.metric, found.regressed) == ("checks", True)


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ([2] * 5, [2] * 5, []),
        ([2] * 5, [2, 2, 2, 2, None], []),
        ([2] * 5, [0] * 5, [ReasonKind.REGRESSED]),
        ([2] * 5, [0, 0, 0, 0, None], [ReasonKind.REGRESSED]),
        ([2] * 5, [None] * 5, [ReasonKind.INCOMPARABLE_BASELINE]),
        ([None] * 5, [0] * 5, [ReasonKind.INCOMPARABLE_BASELINE]),
    ],
)
def test_missing_scores_neither_blame_nor_pass_the_target(before, after, expected):
    runs = make_run(steady() | {"x": before}), make_run(steady() | {"x": after}, 1)
    assert kinds(*runs) == expected


@settings(max_examples=30)
@given(st.lists(st.booleans(), min_size=10, max_size=10))
def test_losing_scores_never_clears_a_regression(lost):
    fallen = [None if gone else 0 for gone in lost]
    after = steady(5) | {"c00": fallen[:5], "c01": fallen[5:]}
    assert kinds(make_run(steady(5)), make_run(after, 1))


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (2, 0, [ReasonKind.BUG_REOPENED]),
        (0, 0, []),
        (2, None, [ReasonKind.INCOMPARABLE_BASELINE]),
        (0, None, []),
    ],
)
def test_a_bug_is_reopened_on_the_rubric_even_where_its_metrics_pass(before, after, expected):
    def run(mark):
        scores = {"bug": [{"rubric": mark, "faithfulness": 1.0}]}
        return make_run(scores, cases=[BUG], metrics=BOTH)

    assert kinds(run(before), run(after)) == expected


@pytest.mark.parametrize(
    ("baseline", "why"),
    [
        (make_run({"other": [2]}), "cases"),
        (make_run(steady(1), partial=True), "partial"),
        (make_run(steady(4), cases=[Case(name, "Otra") for name in steady(3)]), "replaced"),
    ],
)
def test_a_baseline_that_could_hide_a_regression_is_incomparable(baseline, why):
    found = held_against(baseline, make_run(steady(), 1))
    (reason,) = (reason for reason in found if reason.kind not in (*NOTES, ReasonKind.MANY_LEFT))
    assert (reason.kind, reason.facts["why"]) == (ReasonKind.INCOMPARABLE_BASELINE, why)
