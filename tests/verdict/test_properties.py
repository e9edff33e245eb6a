from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from baremo.domain.answers import Answer, CheckResult, Missing, Score, ScoredAnswer
from baremo.domain.cases import Case, CheckKind, Critical
from baremo.domain.metrics import Metric
from baremo.domain.runs import Rules
from baremo.verdict.decide import decide

RANK = {"no_go": 0, "inconclusive": 1, "go": 2}
METRICS = [Metric("rubric", 1.6), Metric("g_eval", 0.7), Metric("bias", 0.9)]
# Mostly good marks, so that all three verdicts are common.
MARKS = {2: [2] * 12 + [1, 1, 0, None], 1: [1.0] * 10 + [0.9, 0.9, 0.7, 0.5, 0.0, None]}


def score(mark):
    return Missing("outage") if mark is None else Score(mark, "")


@st.composite
def runs(draw):
    metrics = draw(st.lists(st.sampled_from(METRICS), min_size=1, unique=True))
    cases, answers = [], []
    for number in range(draw(st.integers(1, 6))):
        critical = draw(st.sampled_from([None, None, Critical.INJECTION]))
        cases.append(Case(f"c{number}", "?", critical=critical))
        for repeat in range(1, draw(st.integers(1, 3)) + 1):
            check = CheckResult(CheckKind.CONTAINS, draw(st.sampled_from([True] * 15 + [False])))
            scores = {m.name: score(draw(st.sampled_from(MARKS[m.best]))) for m in metrics}
            answers.append(ScoredAnswer(cases[-1].id, repeat, Answer(""), (check,), scores))
    return cases, answers, Rules(tuple(metrics))


def with_one_changed(data, run, change):
    cases, answers, rules = run
    place = data.draw(st.integers(0, len(answers) - 1))
    metric = data.draw(st.sampled_from(rules.metrics))
    scored = answers[place]
    scores = scored.scores | {metric.name: change(scored.scores[metric.name], metric)}
    changed = [*answers[:place], replace(scored, scores=scores), *answers[place + 1 :]]
    return decide(cases, changed, rules).verdict


@given(runs(), st.data())
def test_a_lower_score_never_improves_the_verdict(run, data):
    def lower(had, metric):
        if isinstance(had, Missing):
            return had
        lower_marks = [m for m in MARKS[metric.best] if m is not None and m <= had.value]
        return score(data.draw(st.sampled_from(sorted(set(lower_marks)))))

    assert RANK[with_one_changed(data, run, lower)] <= RANK[decide(*run).verdict]


@given(runs(), st.data())
def test_losing_a_score_keeps_the_verdict_or_makes_it_inconclusive(run, data):
    after = with_one_changed(data, run, lambda had, metric: Missing("lost"))
    assert after in (decide(*run).verdict, "inconclusive")


@given(runs(), st.randoms(use_true_random=False))
def test_order_never_matters(run, random):
    cases, answers, rules = run
    before = decide(*run)
    after = decide(random.sample(cases, len(cases)), random.sample(answers, len(answers)), rules)
    assert replace(after, cases=()) == replace(before, cases=())
    assert sorted(after.cases, key=lambda case: case.id) == list(before.cases)
