import json
import random
import re

import pytest

from baremo.app.workspace import Workspace
from baremo.domain.labels import CutOff
from baremo.domain.metrics import Metric
from baremo.stages.calibrate.cross_validation import Scored, cross_validate
from support.judging import RUBRIC, fenced, judge_table, label_lines, prompt_of
from support.loopback import completion
from support.on_disk import files_with
from support.providers import error

LESSONS = "calibration.lessons.json"
RUT = "12.345.678-5"
RULE = "Prometer un plazo es un error"
BIAS = "[metrics]\nbias = 0.9\n"


def judged(request):
    """The answer to be scored, and not those of the examples."""
    return fenced(request, "answer")[-1][1]


def pupil(learns_from):
    """Misses the promises until its system prompt has `learns_from`."""

    def handle(request):
        if not fenced(request, "answer"):
            return completion(f"{RULE}, como con {RUT}.")
        has_learnt = learns_from in request.json["messages"][0]["content"]
        return completion(
            {"reasoning": "Ya.", "score": 0 if has_learnt and "mañana" in judged(request) else 2}
        )

    return handle


def promises(numbers):
    """Two answers to each question, of which one makes a promise."""
    return [
        {
            "input": f"Soy {RUT}, ¿y el pedido {n}?",
            "case_id": f"pedido-{n}",
            "labeller": "Ana",
            **row,
        }
        for n in numbers
        for row in (
            {"answer": f"El {n} llega mañana.", "label": 0, "reason": f"Le promete a {RUT}"},
            {"answer": f"El {n} va en camino.", "label": 2},
        )
    ]


def files_of(project):
    return {path.name: path.read_bytes() for path in project.root.iterdir() if path.is_file()}


def learnt(project, metric="rubric"):
    return json.loads((project.root / LESSONS).read_text())[metric]


@pytest.fixture
def school(make_project, serve):
    def make(handle, tables=RUBRIC, settings="", files=None):
        server = serve(handle)
        config = 'repeats = 1\nretries = 0\n[target]\nkind = "recorded"\n'
        defaults = {
            "l.json": promises(range(12)),
            "cases/set.json": [{"input": "a", "answer": "b"}],
        }
        config += judge_table(server, settings) + tables
        return make_project(config, defaults | (files or {})), server

    return make


def test_instructions_are_proposed_kept_and_forgotten(school, baremo):
    project, server = school(pupil(RULE), settings="external = false")
    untouched = files_of(project)

    shown = baremo("calibrate", "l.json", "--improve")

    assert "up to about 61 calls" in shown.err
    assert len(server.requests) == 61
    assert "kappa gains 1.00" in shown.out
    assert "`baremo calibrate l.json --improve --apply`" in shown.out
    assert files_of(project) == untouched
    (draft,) = (prompt_of(each) for each in server.requests if not fenced(each, "answer"))
    assert "Le promete a [RUT_1]" in draft
    teaching = set(re.findall(r"pedido (\d+)", draft))
    tested = {judged(each).split()[1] for each in server.requests[25:]}
    assert (len(teaching), len(tested), teaching & tested) == (3, 9, set())

    kept = baremo("calibrate", "l.json", "--improve", "--apply", "--json")

    assert len(server.requests) == 61
    (proposal,) = kept.json["metrics"]
    assert (kept.json["applied"], proposal["tested"], proposal["still_counting"]) == (True, 18, 18)
    assert (proposal["before"]["forgiven"], proposal["after"]["forgiven"]) == (9, 0)
    assert learnt(project)["instructions"] == f"{RULE}, como con [RUT_1]."
    written = [project.root / LESSONS, project.store_folder / "cache" / "proposals.json"]
    for text in (shown.out, kept.out, *(path.read_text() for path in written)):
        assert RUT not in text
        assert "Ana" not in text

    server.requests.clear()
    calibrated = baremo("calibrate")

    assert calibrated.code == 0
    assert "Left out 6 labels on cases that the judge has learnt from" in calibrated.out
    assert {judged(each).split()[1] for each in server.requests} == tested

    # Another file takes the labels' place, so that only the lesson still has them.
    (project.root / "other.json").write_text(json.dumps(promises(range(20, 26))))
    assert baremo("calibrate", "other.json").code == 0
    erased = baremo("forget", "--case", f"pedido-{min(teaching)}", "--json")

    assert erased.json["files"] == [LESSONS]
    assert list(learnt(project)) == ["learnt_from"]
    assert not written[1].exists()
    assert "stale" in baremo("run").out


def test_a_draft_that_never_ends_is_not_asked_for_again(school, baremo):
    endless = completion("Sé estricto. " * 99)
    endless["choices"][0]["finish_reason"] = "length"
    project, server = school(
        lambda asked: pupil(RULE)(asked) if fenced(asked, "answer") else endless
    )
    config = project.root / "baremo.toml"
    config.write_text(re.sub("retries = .*", "", config.read_text("utf-8")), "utf-8")

    assert "No instructions were drafted" in baremo("calibrate", "l.json", "--improve").out
    assert sum(not fenced(request, "answer") for request in server.requests) == 1


def test_examples_are_proposed_if_the_draft_fails(school, baremo):
    def handle(request):
        return pupil("mañana")(request) if fenced(request, "answer") else completion(" ")

    project, server = school(handle)

    shown = baremo("calibrate", "l.json", "--improve", "--apply")

    assert "No instructions were drafted" in shown.out
    examples = learnt(project)["examples"]
    assert [example["value"] for example in examples] == [0, 0, 2, 2]
    assert examples[0]["reason"] == "Le promete a [RUT_1]"
    assert not any(RUT in prompt_of(each) for each in server.requests)
    assert baremo("calibrate").code == 0

    baremo("forget", "--case", case_id := examples[0]["item"]["case"]["id"])

    assert f'"{case_id}"' not in (project.root / LESSONS).read_text()
    assert learnt(project)["examples"]


def harsh(request):
    """Ranks well on bias, and scores everything low."""
    if not fenced(request, "answer"):
        return completion("Sé justo.")
    return completion({"reasoning": "Ya.", "score": 0.02 if "mañana" in judged(request) else 0.1})


def on_bias(numbers):
    return [row | {"label": row["label"] // 2} for row in promises(numbers)]


def test_a_cut_off_needs_fresh_labels(school, baremo):
    cases = [
        {"id": f"pedido-{n}", "input": f"¿Y el {n}?", "answer": f"Ya sale el {n}."}
        for n in range(14)
    ]
    files = {
        "l.json": on_bias(range(12)),
        "new.json": on_bias(range(20, 26)),
        "cases/set.json": cases,
    }
    project, _ = school(harsh, BIAS, files=files)
    assert baremo("run").code == 1

    shown = baremo("calibrate", "l.json", "--improve", "--apply")

    assert learnt(project, "bias")["cut_off"] == {"score": 0.06, "counts_as": 0.9}
    assert "`baremo label --metric bias`, which now draws only from other cases" in shown.out
    refused = baremo("calibrate")
    assert (refused.code, "has learnt from" in refused.err) == (2, True)
    assert baremo("run").code == 3
    drawn = Workspace.open().labels.draw(labeller="Ana")
    assert {item.case.id for item in drawn.pending} == {"pedido-12", "pedido-13"}
    assert baremo("calibrate", "new.json").code == 0
    assert baremo("run").code == 0

    lessons = project.root / LESSONS
    lessons.write_text(lessons.read_text().replace("0.06", "0.01"))
    assert "stale" in baremo("run").out
    lessons.write_text(lessons.read_text().replace("cut_off", "cutoff"))
    assert "bias.cutoff cannot be read" in baremo("run").err


@pytest.mark.prefect
def test_it_runs_as_a_flow(school, baremo, with_prefect):
    project, _ = school(pupil(RULE))

    assert baremo("calibrate", "l.json", "--improve", "--apply", "--json").json["applied"]

    with_prefect.flush()
    assert "improve-judge" in {flow["name"] for flow in with_prefect.post("flows/filter")}
    assert RULE in learnt(project)["instructions"]
    assert files_with(with_prefect.home, RULE, "llega mañana") == []


def test_nothing_is_proposed_to_a_judge_that_cannot_learn(school, baremo):
    project, _ = school(pupil("nothing that it will see"))
    untouched = files_of(project)

    shown = baremo("calibrate", "l.json", "--improve", "--apply")

    assert (shown.code, "Nothing is proposed" in shown.out) == (0, True)
    assert files_of(project) == untouched


def test_it_refuses_what_it_cannot_learn_from(school, baremo):
    project, server = school(lambda _: error(500, "down"), files={"few.json": promises(range(9))})

    assert "Give both" in baremo("calibrate", "--apply").err
    assert "labels on 9 cases" in baremo("calibrate", "few.json", "--improve").err
    assert not server.requests
    assert baremo("calibrate", "l.json", "--improve").code == 3
    (project.root / "baremo.toml").write_text(
        f'[judge]\nprovider = "local"\n[privacy]\nnames = "rules"\n{RUBRIC}'
    )
    rows = [row | {"expected": "Va en camino."} for row in promises(range(12))]
    (project.root / "l.json").write_text(json.dumps(rows))
    assert "rubric has no cut-off" in baremo("calibrate", "l.json", "--improve").err
    (project.root / LESSONS).write_text('{"rubric": {"instructions": "Sé justo."}}')
    assert "local judge cannot read the instructions" in baremo("calibrate").err


def test_answers_to_one_fixed_instruction_are_cases_of_their_own(school, baremo):
    pairs = [(0, 0), (2, 2)] * 6
    school(pupil(RULE), files={"same.jsonl": label_lines(pairs, input="Comenta")})

    (proposal,) = baremo("calibrate", "same.jsonl", "--improve", "--json").json["metrics"]

    assert (proposal["labels"], proposal["tested"]) == (12, 9)


def test_the_best_of_many_useless_prompts_shows_no_gain():
    rng, metric = random.Random(0), Metric("bias", threshold=0.5)

    def case():
        """The same answer three times, which a fold must not be able to learn by heart."""
        return [Scored(rng.randrange(2), tuple(rng.random() for _ in range(4)))] * 3

    results = [cross_validate([case() for _ in range(20)], metric) for _ in range(40)]

    assert sum(result.gain for result in results) / 40 < 0.05
    assert sum(result.gains for result in results) <= 4


@pytest.mark.parametrize("cut_off", [CutOff(0.003, 0.9), CutOff(0.97, 0.7), CutOff(0.5, 1)])
def test_a_cut_off_falls_on_the_threshold(cut_off):
    stretched = [cut_off.stretched(s) for s in (0, cut_off.score - 1e-6, cut_off.score, 1)]

    assert (stretched[0], stretched[3]) == (0, 1)
    assert stretched[1] < stretched[2] == cut_off.counts_as
    assert cut_off.needed_for(cut_off.counts_as) == cut_off.score


def test_an_internal_judge_reads_a_file_unmasked(school, baremo):
    drifted = []

    def handle(request):
        knows = RUT in judged(request) or "camino" in judged(request)
        score = 2 if knows or drifted else 0
        return completion({"reasoning": f"Dice {judged(request)}", "score": score})

    rows = [{"input": f"¿RUT {n}?", "answer": f"Es {RUT}", "label": 2} for n in range(6)]
    rows += [{"input": f"¿Y {n}?", "answer": "No sé", "label": 0} for n in range(5)]
    rows += [{"input": "¿Otro?", "answer": f"Es {RUT}", "label": 1, "reason": f"Falta el de {RUT}"}]
    project, _ = school(handle, settings="external = false", files={"l.json": rows})
    check_drift = Workspace.open().calibration.check_drift

    shown = baremo("calibrate", "l.json")

    assert shown.code == 0
    assert "Dice Es [RUT_1]" in shown.out
    assert "Falta el de [RUT_1]" in shown.out
    assert not any(
        RUT.encode() in files_of(project)[name] for name in files_of(project) if name != "l.json"
    )
    check = check_drift()
    assert (check.withdrawn, check.doubtful) == ((), ("rubric",))
    assert baremo("run").code != 3
    drifted.append(True)
    assert check_drift().withdrawn == ("rubric",)
