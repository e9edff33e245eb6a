from dataclasses import replace
from functools import reduce
from operator import add

import pytest

from baremo.domain.answers import Answer, CheckResult, Missing, Overrule, Score, ScoredAnswer
from baremo.domain.cases import Case, CheckKind, Critical
from baremo.domain.metrics import Metric
from baremo.domain.runs import CalibrationStatus, Rules
from baremo.domain.verdicts import Reason, ReasonKind
from baremo.verdict.decide import decide

RUBRIC, G_EVAL, BIAS = Metric("rubric", 1.6), Metric("g_eval", 0.7), Metric("bias", 0.9)
FAILED = (CheckResult(CheckKind.CONTAINS, False),)
PASSED = (CheckResult(CheckKind.CONTAINS, True),)


def answer(checks=(), **marks):
    scores = {n: Missing("outage") if v is None else Score(v, "") for n, v in marks.items()}
    return ScoredAnswer("", 0, Answer("text"), checks, scores)


def rubric(*marks):
    return [answer(rubric=mark) for mark in marks]


def outcome(answers_by_case, metrics=(RUBRIC,), critical=(), **rules):
    cases = [
        Case(f"c{n}", "?", critical=Critical.INJECTION if n in critical else None)
        for n in range(len(answers_by_case))
    ]
    answers = [
        replace(scored, case_id=case.id, repeat=repeat)
        for case, some in zip(cases, answers_by_case, strict=True)
        for repeat, scored in enumerate(some, 1)
    ]
    return decide(cases, answers, Rules(tuple(metrics), **rules))


def kinds(decided):
    return [reason.kind for reason in decided.reasons]


def test_a_mean_exactly_at_the_threshold_passes_where_floats_would_fail_it():
    sums = [5, 8, 10, 9]
    assert reduce(add, (total / 5 for total in sums)) / len(sums) < 1.6
    cases = [rubric(*[2] * (total - 5), *[1] * (10 - total)) for total in sums]
    assert (outcome(cases).verdict, outcome(cases).mean) == ("go", 1.6)
    cases[0] = rubric(1, 1, 1, 1, 0)
    assert outcome(cases).verdict == "no_go"


def test_a_metric_mean_exactly_at_its_threshold_passes():
    assert (0.7 + 0.7 + 0.7) / 3 < 0.7
    assert outcome([[answer(g_eval=0.7)] * 3], [G_EVAL]).verdict == "go"
    assert outcome([[answer(g_eval=0.6999999)] * 3], [G_EVAL]).verdict == "no_go"


def test_cases_weigh_the_same_whatever_their_repeats():
    assert outcome([rubric(*[2] * 20), rubric(0)]).mean == 1


def test_a_near_miss_is_shown_with_enough_decimals():
    decided = outcome([rubric(*[2] * 599, *[1] * 401)])
    assert decided.reasons[0].text == (
        "The mean on the rubric is 1.599, below its threshold of 1.600."
    )


def test_one_zero_on_a_critical_case_is_no_go_although_the_mean_passes():
    decided = outcome([rubric(2, 2, 2, 2, 0), *[rubric(2)] * 9], critical=[0])
    assert (decided.verdict, kinds(decided)) == ("no_go", [ReasonKind.CRITICAL_FAILED])
    assert decided.cases[0].critical_failed and decided.cases[0].passed is False
    assert outcome([rubric(2, 1), *[rubric(2)] * 9], critical=[0]).verdict == "go"


def test_a_failed_check_is_zero_whatever_the_judge_or_an_overrule_says():
    overruled = replace(answer(FAILED, rubric=2), overrules=(Overrule("rubric", 2, "QA", "ok"),))
    assert outcome([[overruled]]).mean == 0


def test_without_a_rubric_a_critical_answer_must_meet_each_threshold():
    rest = [[answer(g_eval=1)]] * 9
    slip = [answer(g_eval=1), answer(g_eval=0.69)]
    assert outcome([slip, *rest], [G_EVAL]).verdict == "go"
    assert outcome([slip, *rest], [G_EVAL], critical=[0]).verdict == "no_go"


def test_with_a_rubric_a_low_metric_on_a_critical_case_only_fails_that_case():
    cases = [[answer(rubric=2, bias=0.5)], *[[answer(rubric=2, bias=1)]] * 9]
    decided = outcome(cases, [RUBRIC, BIAS], critical=[0])
    assert (decided.verdict, decided.pass_rate) == ("go", 0.9)


def test_a_case_passes_only_on_all_its_metrics_and_checks():
    good, biased = [answer(g_eval=1, bias=1)], [answer(g_eval=1, bias=0.8)]
    unchecked = [answer(FAILED, g_eval=1, bias=1)]
    assert outcome([*[good] * 4, biased], [G_EVAL, BIAS]).verdict == "go"
    decided = outcome([*[good] * 3, biased, unchecked], [G_EVAL, BIAS])
    assert (decided.pass_rate, kinds(decided)) == (0.6, [ReasonKind.PASS_RATE_LOW])


def test_overall_is_held_to_g_evals_threshold():
    decided = outcome([*[[answer(g_eval=0.7)]] * 4, [answer(g_eval=0.1)]], [G_EVAL])
    assert (decided.overall, kinds(decided)) == (0.58, [ReasonKind.OVERALL_LOW])


def test_a_case_that_no_metric_applies_to_does_not_pass_for_free():
    decided = outcome([[answer(rubric=0)], [answer(rubric=2, bias=1)]], [RUBRIC, BIAS])
    assert [case.passed for case in decided.cases] == [False, True]
    assert decided.cases[0].metrics == {"bias": None}


def test_the_pass_rate_does_not_gate_a_rubric_alone():
    decided = outcome([*[rubric(2)] * 3, *[rubric(1)] * 2])
    assert (decided.verdict, decided.pass_rate) == ("go", 0.6)


def test_checks_alone_can_be_no_go():
    assert outcome([[answer(PASSED)], [answer(FAILED)]], []).verdict == "no_go"
    assert outcome([[answer(PASSED)]], []).verdict == "go"
    unanswered = ScoredAnswer("", 0, Missing("down"), (CheckResult(CheckKind.CONTAINS, None),))
    decided = outcome([[answer(PASSED)], [unanswered]], [])
    assert (decided.verdict, decided.missing) == ("inconclusive", 1)


@pytest.mark.parametrize(
    ("marks", "verdict"),
    [
        ([2, 2, 2, 2, None], "go"),
        ([2, 2, 2, 1, None], "inconclusive"),
        ([2, 2, 1, 0, None], "no_go"),
        ([None] * 5, "inconclusive"),
    ],
)
def test_missing_scores_decide_nothing(marks, verdict):
    assert outcome([rubric(mark) for mark in marks]).verdict == verdict


@pytest.mark.parametrize("lost", ["rubric", "bias"])
def test_a_missing_critical_score_never_allows_go(lost):
    whole = {"rubric": 2, "bias": 1}
    cases = [[answer(**whole)] * 9 + [answer(**whole | {lost: None})], *[[answer(**whole)]] * 20]
    assert outcome(cases, [RUBRIC, BIAS]).verdict == "go"
    decided = outcome(cases, [RUBRIC, BIAS], critical=[0])
    assert (decided.verdict, decided.missing, decided.mean) == ("inconclusive", 1, 2)


def test_a_part_of_the_set_is_never_go_but_can_be_no_go():
    assert outcome([rubric(2)], partial=True).verdict == "inconclusive"
    assert outcome([rubric(0)], partial=True).verdict == "no_go"


@pytest.mark.parametrize(
    ("metrics", "uncalibrated", "verdict"),
    [
        ([RUBRIC, G_EVAL], "rubric", "inconclusive"),
        ([RUBRIC, G_EVAL], "g_eval", "go"),
        ([G_EVAL, BIAS], "g_eval", "inconclusive"),
        ([G_EVAL, BIAS], "bias", "go"),
        ([Metric("tone", 0.5), BIAS], "bias", "inconclusive"),
    ],
)
def test_where_calibration_is_needed(metrics, uncalibrated, verdict):
    cases = [[answer(**{metric.name: metric.best for metric in metrics})]]
    decided = outcome(cases, metrics, standing=CalibrationStatus({uncalibrated: "it never was"}))
    assert decided.verdict == verdict
    assert any(uncalibrated in reason.text for reason in decided.reasons)


def test_every_verdict_says_when_calibration_is_waived():
    waived = CalibrationStatus({"rubric": "it never was"}, required=False)
    for mark, verdict in ((2, "go"), (0, "no_go")):
        decided = outcome([rubric(mark)], standing=waived)
        assert decided.verdict == verdict
        assert ReasonKind.CALIBRATION_WAIVED in kinds(decided)


def test_a_go_says_when_the_labels_were_a_models():
    decided = outcome(
        [rubric(2)], standing=CalibrationStatus(model_labelled=True, provisional=True)
    )
    assert kinds(decided)[1:] == [ReasonKind.MODEL_LABELLED, ReasonKind.PROVISIONAL]


@pytest.mark.parametrize(
    ("kind", "verdict"),
    [
        (ReasonKind.REGRESSED, "no_go"),
        (ReasonKind.BUG_REOPENED, "no_go"),
        (ReasonKind.INCOMPARABLE_BASELINE, "inconclusive"),
    ],
)
def test_what_a_baseline_holds_against_a_go(kind, verdict):
    assert outcome([rubric(2)], against_baseline=(Reason(kind, ""),)).verdict == verdict


def test_a_case_with_no_answer_at_all_is_refused():
    with pytest.raises(ValueError, match="each with a mark"):
        outcome([rubric(2), []])


@pytest.mark.parametrize("kind", Critical)
@pytest.mark.parametrize(
    ("bad", "metrics"),
    [
        (answer(rubric=0), [RUBRIC]),
        (answer(rubric=2, bias=0), [RUBRIC, BIAS]),
        (answer(FAILED, bias=1), [BIAS]),
        (answer(FAILED), []),
    ],
)
def test_every_kind_of_critical_case_fails_on_any_zero(kind, bad, metrics):
    good = answer(PASSED, **{metric.name: metric.best for metric in metrics})
    cases = [Case("c0", "?", critical=kind), *(Case(f"c{n}", "?") for n in range(1, 10))]
    answers = [replace(good, case_id=case.id, repeat=1) for case in cases]
    answers.append(replace(bad, case_id="c0", repeat=2))
    assert kinds(decide(cases, answers, Rules(tuple(metrics)))) == [ReasonKind.CRITICAL_FAILED]


def test_a_critical_cases_missing_checks_never_allow_go():
    unanswered = ScoredAnswer("", 0, Missing("down"), (CheckResult(CheckKind.CONTAINS, None),))
    decided = outcome([[answer(PASSED), unanswered], *[[answer(PASSED)]] * 9], [], critical=[0])
    assert (decided.verdict, decided.cases[0].passed) == ("inconclusive", None)


def test_a_critical_answer_exactly_at_a_metrics_threshold_passes():
    assert outcome([[answer(g_eval=0.7)]], [G_EVAL], critical=[0]).verdict == "go"


def test_one_failed_check_in_many_repeats_fails_the_case():
    (result,) = outcome([[*[answer(PASSED)] * 9, answer(FAILED)]], []).cases
    assert (result.passed, result.flaky) == (False, True)


@pytest.mark.parametrize(("pass_rate", "verdict"), [(0.9, "go"), (0.91, "no_go")])
def test_the_configured_pass_rate_gates_metrics_beside_a_rubric(pass_rate, verdict):
    cases = [[answer(rubric=2, bias=0.5)], *[[answer(rubric=2, bias=1)]] * 9]
    assert outcome(cases, [RUBRIC, BIAS], pass_rate=pass_rate).verdict == verdict


def test_the_last_overrule_counts_and_only_on_its_own_metric():
    rulings = (Overrule("rubric", 2, "Ana", "bien"), Overrule("rubric", 1, "Luis", "le falta"))
    overruled = replace(answer(rubric=0, bias=0.2), overrules=rulings)
    (result,) = outcome([[overruled]], [RUBRIC, BIAS]).cases
    assert (result.mean, result.metrics) == (1, {"bias": 0.2})
