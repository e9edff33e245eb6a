"""Own code beside the judge, overrules, the history, bugs and the review sheet."""

import csv
from pathlib import Path

from support.shop import RUBRIC, cases

CODE = """
    def breve(answer):
        return 1

    def dice(answer, value):
        return str(value) in answer

    def de_la_sucursal(answer, vars, context):
        return vars["sucursal"] in answer
"""
METRIC = '[metrics.breve]\npython = "checks.py:breve"\n'


def test_a_metric_of_code_does_not_stand_in_for_the_rubric(shop, make_project, baremo):
    scoring = f"{RUBRIC}{METRIC}[threshold]\npass_rate = 1"
    make_project(shop.config("repeats = 1", scoring), {"checks.py": CODE} | cases(6))
    shop.answers["q1"] = "nota=0"
    run = baremo("run", "--json").json
    assert (run["verdict"], run["cases"][0]["passed"]) == ("no_go", False)


def test_an_edit_keeps_overrules_and_is_named_as_code(shop, make_project, baremo):
    make_project(shop.config("repeats = 1", RUBRIC + METRIC), {"checks.py": CODE} | cases(1))
    first = baremo("run", "--json").json["run_id"]
    why = ("--case", "q1", "--by", "QA", "--reason", "Inventa el horario")
    assert baremo("overrule", first, *why, "--metric", "breve", "--score", 0).code == 1
    assert baremo("overrule", first, *why, "--score", 0).code == 1
    with Path("checks.py").open("a") as file:
        file.write("# edited")

    baremo("run")

    assert baremo("trends", "--json").json["points"][-1]["changed"] == ["code"]
    assert baremo("sql", "run_history", "--json").json[0]["changed"] == ["code"]
    again = baremo("rescore", first, "--json").json
    assert (again["verdict"], again["mean"]) == ("no_go", 0)


def test_a_module_beside_a_file_outside_the_project_is_covered(make_project, baremo):
    config = 'repeats = 1\n[target]\nkind = "recorded"\n[checks]\nmio = "../lib/checks.py:f"'
    files = {"../lib/checks.py": "from rule import f", "../lib/rule.py": "def f(): return True"}
    make_project(config, files | {"cases/a.yaml": "- {input: q, answer: a, checks: [mio]}"})
    assert "../lib/rule.py" in baremo("run", "--json").json["fingerprints"]["files"]["code"]


def test_a_proof_and_a_review_sheet_take_own_checks(make_project, baremo, monkeypatch):
    monkeypatch.setenv("SUCURSAL", "Centro")
    config = """
        [target]
        kind = "python"
        callable = "checks.py:breve"
        vars = { sucursal = "${SUCURSAL}" }
        [checks]
        dice = "checks.py:dice"
        de_la_sucursal = "checks.py:de_la_sucursal"
    """
    real = {"input": "¿Cuánto cuesta reponer la tarjeta?", "expected": "3990", "dice": 3990}
    make_project(config, {"checks.py": CODE, "cases/a.json": [real]})
    Path("bug.yaml").write_text(
        "- {input: dónde, bad_answer: En el Centro, context: x, checks: [de_la_sucursal]}"
    )
    assert baremo("bug", "bug.yaml", "--json").json["bugs"][0]["proof"]["fails"] is False

    baremo("cases", "suggest")
    baremo("cases", "export", "sheet.csv", "--candidates")
    rows = csv.DictReader(Path("sheet.csv").read_text("utf-8-sig").splitlines(keepends=True))
    typos = next(row["id"] for row in rows if row["tags"] == "typos")
    Path("sheet.csv").write_text(f"decision,id,Dice,De la sucursal\naceptar,{typos},12,Sí\n")
    assert baremo("cases", "review", "sheet.csv").code == 0
    accepted = next(case for case in baremo("cases", "list", "--json").json if case["id"] == typos)
    assert accepted["checks"] == [{"dice": 3990}, {"dice": 12}, {"de_la_sucursal": "Sí"}]
    assert "`context` of the check de_la_sucursal is empty" in baremo("run", "--dry-run").err
