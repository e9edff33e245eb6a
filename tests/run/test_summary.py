"""What a run's steps return is given to Prefect, so it may hold no text of a case or an answer."""

from baremo.app.runs.evaluation import Evaluation
from baremo.app.runs.plan import RunOptions
from baremo.app.runs.summary import RunSummary
from baremo.app.workspace import Workspace
from support.loopback import Reply
from support.shop import RUBRIC, cases


def test_the_steps_return_ids_and_causes_although_the_bot_echoes_its_input(shop, make_project):
    echoes = {
        "q1": Reply({"error": "algo reservado"}, 400),
        "q2": Reply({"error": {"message": "algo reservado"}}),
        "q3": Reply({"algo reservado": "algo reservado"}),
        "q4": "algo reservado, nota=0",
    }
    shop.answers |= {f"reservada {id}": reply for id, reply in echoes.items()}
    inputs = {id: {"input": f"reservada {id}"} for id in echoes}
    project = make_project(shop.config("repeats = 1"), cases(5, **inputs))

    with Evaluation(Workspace(project), RunOptions()) as evaluation:
        returned = [evaluation.plan(), evaluation.check_history(), evaluation.ask_and_score()]
        evaluation.decide()
    summary = RunSummary.of(evaluation.result.run)

    assert "reservad" in repr(evaluation.result.run.answers[:3])
    assert "reservad" not in repr([*returned, summary])
    assert (returned[0].answers, returned[2].answers, returned[2].scores) == (5, 2, 2)
    assert [group.case_ids for group in summary.missing] == [["q1"], ["q2"], ["q3"]]
    assert summary.missing[0].cause == "the target answered HTTP 400 Bad Request"
    assert [case.id for case in summary.failing] == ["q4"]


def test_a_case_that_passes_low_on_the_rubric_is_listed_apart(shop, make_project):
    shop.answers["q1"] = "nota=1"
    scoring = f"{RUBRIC}[metrics]\ng_eval = true"
    project = make_project(shop.config("repeats = 1", scoring), cases(1))

    summary = RunSummary.of(Workspace(project).runs.run(RunOptions()).run)

    assert (summary.failing, [case.id for case in summary.low]) == ([], ["q1"])
