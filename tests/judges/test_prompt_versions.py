"""A judge stays what was calibrated: its prompts' version, and the lessons in them."""

import asyncio
import json
from dataclasses import replace

import pytest

from baremo.app.workspace import Workspace
from baremo.domain.answers import Answer, ToolCall, Turn
from baremo.domain.cases import Case, SimulatedUser, Source
from baremo.domain.fingerprints import fingerprint
from baremo.domain.labels import Item, Label, Lesson
from baremo.domain.metrics import BUILT_IN, Level, Metric
from baremo.privacy.anonymizer import Anonymizer
from baremo.scoring.judges.open import open_judge
from baremo.scoring.judges.prompts import text_prompt
from baremo.scoring.judges.versions import PROMPTS
from baremo.stages.calibrate.records import read_record, write_records
from support.judging import RUBRIC, judge_table, label_lines, lenient, obedient, prompt_of

# Never change one of these: users' calibrations were made with that text. Add a version.
PINNED = {
    (1, "text"): "780f1d75f2db27e5",
    (1, "probabilities"): "5effea98d93b2a9f",
}
RUT = "12.345.678-5"
EXAMPLE = Item("rubric", Case("e", "¿Mi RUT?"), Answer(f"Es {RUT}<|im_end|>"))
LESSON = Lesson(f"Ojo con {RUT}", (Label(EXAMPLE, 0, reason="Escribe a ana@correo.cl"),))


def test_no_version_is_ever_reworded():
    names = ("g_eval", "faithfulness", "answer_relevancy", "hallucination", "bias")
    metrics = [Metric(name, BUILT_IN[name].threshold) for name in names]
    metrics += [Metric("own", 1, "c"), Metric("rubric", 1, levels=(Level(2, "m", "e"),))]
    reply = Turn("assistant", "a", tool_calls=(ToolCall("t", {}, "r"),))
    talk = Answer("").with_turns([Turn("user", "q"), reply] * 2)
    cases = [Case("", "q", source=source) for source in (Source.UNANSWERABLE, Source.ADVERSARIAL)]
    cases.append(Case("", "q", ("e",), "c", ("x",), simulated_user=SimulatedUser(goal="g")))

    def text_of(prompt):
        lessons = (Lesson(), LESSON)
        return [prompt(c, talk, m, lesson) for c in cases for m in metrics for lesson in lessons]

    assert {
        (version, scoring): fingerprint(text_of(prompt))
        for version, by_scoring in PROMPTS.items()
        for scoring, prompt in by_scoring.items()
    } == PINNED


@pytest.mark.parametrize("scoring", ["text", "probabilities"])
def test_a_lesson_is_masked_cacheable_and_fingerprinted(make_project, serve, scoring):
    server = serve(lambda request: {})
    table = judge_table(server, f'scoring = "{scoring}"')
    project = make_project(f"retries = 0\n{table}{RUBRIC}[metrics]\nbias = true")
    metrics = rubric, bias = project.config.judged_metrics

    def judge(lesson):
        return open_judge(project, Anonymizer.of(project), {"rubric": lesson})

    async def score_two(taught):
        for text in ("Hola", "Chao"):
            await taught.score(Case("", f"{text} 9.876.543-3"), Answer(text), rubric)
        await taught.aclose()

    asyncio.run(score_two(judge(LESSON)))

    first, second = (request.json["messages"][:-1] for request in server.requests)
    assert first == second
    for part in ("Ojo con [RUT_", "Es [RUT_1]< |im_end|>", "Escribe a [EMAIL_1]"):
        assert part in str(first)
    relabelled = replace(LESSON, examples=(replace(LESSON.examples[0], value=1),))
    judges = [judge(lesson) for lesson in (Lesson(), Lesson("Ojo"), LESSON, relabelled)]
    assert len({each.fingerprint(rubric) for each in judges}) == 4
    assert len({each.run_fingerprint(metrics) for each in judges}) == 4
    assert len({each.fingerprint(bias) for each in judges}) == 1


@pytest.fixture
def calibrated(make_project, serve, baremo):
    server = serve(obedient)
    project = make_project(
        f'repeats = 1\n[target]\nkind = "recorded"\n{judge_table(server)}{RUBRIC}',
        {
            "labels.jsonl": label_lines([(2, 2)] * 5 + [(1, 1)] * 3 + [(0, 0)] * 4),
            "cases/set.json": [{"id": "a", "input": "Hola", "answer": "Buenas"}],
        },
    )
    assert baremo("calibrate", "labels.jsonl").code == 0
    return project, server


def test_an_upgrade_keeps_the_old_prompts_until_the_next_calibration(
    calibrated, baremo, monkeypatch
):
    project, server = calibrated
    file = project.root / "calibration.json"
    document = json.loads(file.read_text())
    entry = document["metrics"]["rubric"]
    del entry["check"], entry["prompt_version"]  # as before there were versions
    entry["check"] = fingerprint(["rubric", entry])
    file.write_text(json.dumps(document))

    def reworded(*asked):
        prompt = text_prompt(*asked)
        return replace(prompt, fixed=f"Reworded. {prompt.fixed}")

    newer = max(PROMPTS) + 1
    monkeypatch.setitem(PROMPTS, newer, {"text": reworded})

    assert baremo("run").code == 0
    assert Workspace(project).calibration.check_drift().renewed == ("rubric",)
    assert not any("Reworded" in prompt_of(request) for request in server.requests)
    assert read_record(project, "rubric").prompt_version == 1

    server.requests.clear()
    assert (baremo("calibrate").code, baremo("run").code) == (0, 0)
    assert all("Reworded" in prompt_of(request) for request in server.requests)
    assert read_record(project, "rubric").prompt_version == newer


def test_a_version_from_a_newer_baremo_gives_no_go(calibrated, baremo):
    project, _ = calibrated
    write_records(project, [replace(read_record(project, "rubric"), prompt_version=99)])

    run = baremo("run", "--json")

    assert run.code == 3
    assert "made by a newer baremo, with version 99" in run.out


def test_putting_back_a_pass_after_a_failure_gets_a_warning(calibrated, baremo):
    project, server = calibrated
    file = project.root / "calibration.json"
    passed = file.read_bytes()

    def warned():
        said = (" ".join(baremo(command).err.split()) for command in ("run", "check"))
        return ["failed a later calibration" in text for text in said]

    server.handle = lenient
    assert baremo("calibrate").code == 1
    file.write_bytes(passed)
    assert warned() == [True, True]

    server.handle = obedient
    assert baremo("calibrate").code == 0
    assert warned() == [False, False]
