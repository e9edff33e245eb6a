"""Own checks and metrics in real worker processes, wherever answers are scored."""

import json
import venv
from pathlib import Path
from textwrap import dedent

import pytest

from baremo.config.project import load_project
from baremo.domain.errors import ConfigError
from baremo.scoring.own.functions import load_own_code

RECORDED = 'repeats = 1\nconcurrency = 1\n[target]\nkind = "recorded"\n'
RUT = "12.345.678-5"


def recorded(*checks, answer="Cuesta $3.990"):
    return [
        {"id": f"c{n}", "input": f"q{n}", "answer": answer, "checks": [check]}
        for n, check in enumerate(checks)
    ]


def answers(run):
    return [case["answers"][0] for case in run["cases"]]


def results(run):
    return [(a["checks"][0]["passed"], a["checks"][0]["explanation"]) for a in answers(run)]


def edit(name, old, new):
    text = Path(name).read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new))


def test_only_a_boolean_or_a_share_is_a_result(make_project, baremo):
    code = """
        import decimal, os, sys, time

        async def gives(value):
            print("noise")
            return eval(value)

        def share(input):
            return eval(input)
    """
    of_checks = {
        "True": (True, ""),
        "(False, 'muy caro')": (False, "muy caro"),
        "False": (False, "gives returned False"),
        "1": (None, "returned a number; it must return True or False"),
        "'yes'": (None, "returned a value of type str"),
        "None": (None, "returned None"),
        "[True, 'ok']": (None, "type list"),
        "(True, False)": (None, "a reason of type bool"),
        "(x for x in [True])": (None, "type generator"),
        "1 / 0": (None, "raised ZeroDivisionError at checks.py:6: division by zero"),
        "sys.exit(0)": (None, "raised SystemExit"),
        "os._exit(0)": (None, "exited with code 0"),
        "time.sleep(600)": (None, "did not finish within the timeout of 2 s"),
        "(True, '\\ud83d')": (True, "\ufffd"),
    }
    shares = {"0": 0, "1": 1, "(0.5, 'regular')": 0.5, "decimal.Decimal('0.25')": 0.25}
    shares |= dict.fromkeys(["True", "1.5", "-0.1", "float('nan')", "float('inf')", "'1'", "1j"])
    cases = recorded(*({"gives": value} for value in of_checks))
    for case, share in zip(cases, [*shares, "1", "1", "1"], strict=True):
        case["input"] = share
    config = '[checks]\ngives = "checks.py:gives"\n[metrics.share]\npython = "checks.py:share"\n'
    make_project(
        f"{RECORDED}{config}[own_code]\ntimeout = 2", {"checks.py": code, "cases/a.json": cases}
    )
    run = baremo("run", "--json").json
    for (passed, why), (wanted, said) in zip(results(run), of_checks.values(), strict=True):
        assert passed is wanted
        assert said in why
    scores = [case["metrics"]["share"] for case in run["cases"]]
    assert scores[: len(shares)] == list(shares.values())


def test_a_function_gets_the_filled_case_and_only_masked_text_is_kept(make_project, baremo):
    bot = f"""
        def answer(messages):
            calls = [{{"name": "buscar", "arguments": {{"id": 7}}}}]
            return {{"text": "Tu RUT es {RUT}", "calls": calls, "docs": ["pasaje"]}}
    """
    code = """
        import json

        def sees(**given):
            json.dump(given, open("../given.json", "w"))
            return False, given["answer"]

        def rut(value, answer, limit=3):
            raise ValueError(f"{value} no está en: {answer}")

        def default(value=5):
            return value == 5
    """
    config = """
        repeats = 1
        [target]
        kind = "python"
        callable = "bot.py:answer"
        answer = "text"
        tool_calls = "calls"
        context = "docs"
        vars = { pais = "CL" }
        [checks]
        sees = "checks:sees"
        rut_correcto = "checks:rut"
        default = "checks:default"
    """
    checks = [{"sees": {"de": ["[RUT_1]"]}}, {"rut_correcto": 9876543}, "default"]
    case = {"input": "Soy [RUT_1]", "expected": "Hola", "vars": {"a": 1}, "checks": checks}
    project = make_project(config, {"bot.py": bot, "checks.py": code, "cases/a.json": [case]})
    run = baremo("run", "--json")
    given = json.loads((project.root.parent / "given.json").read_text())
    filled = given["input"].removeprefix("Soy ")
    assert filled.startswith("39.999.001")
    assert given == {
        "answer": f"Tu RUT es {RUT}",
        "value": {"de": [filled]},
        "input": f"Soy {filled}",
        "expected": ["Hola"],
        "vars": {"pais": "CL", "a": 1},
        "context": ["pasaje"],
        "tool_calls": [{"name": "buscar", "arguments": {"id": 7}, "result": None, "turn": 1}],
        "turns": [
            {"role": "user", "text": f"Soy {filled}"},
            {"role": "assistant", "text": f"Tu RUT es {RUT}"},
        ],
    }
    assert [c["passed"] for c in answers(run.json)[0]["checks"]] == [False, None, True]
    assert "Tu RUT es [RUT_" in results(run.json)[0][1]
    assert "ValueError at checks.py:9: [RUT_" in run.out
    for secret in (RUT, "9876543"):
        assert secret not in run.out + run.err

    edit("baremo.toml", 'tool_calls = "calls"', 'tool_calls = "llamadas"')
    assert "llamadas" in answers(baremo("run", "--json").json)[0]["answer"]["cause"]


@pytest.mark.parametrize(
    ("code", "check", "said"),
    [
        ("import no_such_module", "mio", "ModuleNotFoundError at checks.py:1"),
        ("def other(): pass", "mio", "has no attribute 'f'"),
        ("def f(anwser): pass", "mio", "'anwser', which cannot be given. Did you mean 'answer'?"),
        ("def f(answer): pass", {"mio": "No"}, "its function takes no `value`"),
        ("def f(tool_calls): pass", "mio", "this target's cannot be seen"),
    ],
)
def test_what_cannot_work_is_refused_before_any_call(shop, make_project, baremo, code, check, said):
    files = {"checks.py": code, "cases/a.json": [{"input": "q", "checks": [check]}]}
    target = f'[target]\nkind = "http"\nurl = "{shop.bot.url}"\nbody = {{ q = "{{input}}" }}\n'
    make_project(f'{target}[checks]\nmio = "checks.py:f"', files)
    result = baremo("check" if "import" in code else "run")
    assert result.code == 2
    assert said in " ".join((result.out + result.err).split())
    assert not shop.bot.requests


def test_the_code_is_loaded_by_the_users_interpreter(make_project, tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    config = '[checks]\nmio = "checks.py:f"\n'
    project = make_project(config, {"checks.py": "import pytest\ndef f(): pass"})
    assert load_own_code(project).functions
    edit("baremo.toml", config, f'{config}[own_code]\npython = "../env/bin/python"\n')
    with pytest.raises(ConfigError, match=r"No module named 'pytest'(.|\n)*\[own_code\]"):
        load_own_code(load_project(project.root))


PRICES = {
    "checks.py": """
        def monto(answer, value):
            from lib.money import says
            return says(answer, value)

        def brevedad(answer):
            return min(1, 40 / len(answer))
    """,
    "lib/money.py": "from .digits import digits\ndef says(text, n): return digits(text) == str(n)",
    "lib/digits.py": "def digits(text): return ''.join(filter(str.isdigit, text))",
    "unused.py": "",
}
OWN = dedent("""
    [target.tracks]
    model = "v1"
    [checks]
    monto = "checks.py:monto"
    [metrics]
    brevedad = { python = "checks.py:brevedad", threshold = 0.7 }
""")


def test_go_needs_no_judge_and_an_edited_helper_is_seen(make_project, baremo):
    make_project(RECORDED + OWN, PRICES | {"cases/a.json": recorded({"monto": 3990})})
    first = baremo("run", "--json")
    assert (first.code, first.json["judge"]) == (0, "")
    Path("baseline.json").write_text(first.out)
    Path("unused.py").write_text("# edited")
    assert baremo("run", "--if-changed", "--json").json["run_id"] == first.json["run_id"]

    edit("cases/a.json", "3.990", "4.990")
    edit("lib/digits.py", "''.join(filter(str.isdigit, text))", "'3990'")
    weakened = baremo("run", "--baseline", "baseline.json", "--json").json
    assert weakened["verdict"] == "inconclusive"
    assert "your own checks or metrics has changed" in weakened["reasons"][0]
    compared = baremo("compare", first.json["run_id"], weakened["run_id"], "--json").json
    assert compared["changed"] == compared["incomparable"] == ["code"]
    assert [file["path"] for file in compared["changes"][0]["files"]] == ["lib/digits.py"]

    again = baremo("rescore", first.json["run_id"], "--json").json
    assert again["fingerprints"]["code"] == weakened["fingerprints"]["code"]


def test_masked_text_never_turns_a_failure_into_a_pass(make_project, baremo):
    code = """
        import re

        def sin_rut(answer):
            return not re.search(r"\\d-\\d", answer)

        def limpia(answer):
            return float(sin_rut(answer))
    """
    config = '[checks]\nsin_rut = "checks.py:sin_rut"\n[metrics]\nlimpia = "checks.py:limpia"'
    cases = recorded("sin_rut", "sin_rut")
    cases[0]["answer"] = f"Es {RUT}"
    make_project(RECORDED + config, {"checks.py": code, "cases/a.json": cases})

    def outcome(*command):
        run = baremo(*command, "--json").json
        shares = [case["metrics"]["limpia"] for case in run["cases"]]
        return run["verdict"], [passed for passed, _ in results(run)], shares

    assert outcome("run") == outcome("rescore", "last") == ("no_go", [False, True], [0, 1])
    edit("checks.py", "answer)\n\n", "answer) and '$' not in answer\n\n")
    assert outcome("rescore", "last") == ("no_go", [None, False], [None, 0])
    edit("checks.py", "'$'", "'%'")
    assert outcome("rescore", "last") == ("inconclusive", [None, True], [None, 1])


def test_one_missing_check_blocks_go_until_a_resume_runs_the_mended_code(make_project, baremo):
    cases = recorded(*[{"monto": 3990}] * 9, {"monto": None})
    files = PRICES | {"cases/a.json": cases}
    make_project(RECORDED + OWN, files)
    edit("checks.py", "says(answer, value)", "says(answer, int(value))")
    broken = baremo("run")
    assert broken.code == 3
    assert "1 check: the check monto raised TypeError" in broken.out
    baremo("report", "--html", "page.html", "--export", "answers.csv")
    for name in ("page.html", "answers.csv"):
        assert "the check monto raised TypeError" in Path(name).read_text()
    edit("checks.py", "int(value)", "value or 1")
    resumed = baremo("run", "--resume", "--json")
    assert "Your own code has changed" in resumed.err
    assert [passed for passed, _ in results(resumed.json)] == [True] * 9 + [False]
    assert resumed.code == 0


def test_a_bug_is_proved_by_an_own_check_or_metric(make_project, baremo):
    sheet = f"Pregunta,Respuesta incorrecta,Monto\nuno,$4.990,3990\ndos,{'a ' * 50},\ntres,5,5\n"
    make_project(RECORDED + OWN, PRICES | {"bugs.csv": sheet})
    bugs = baremo("bug", "bugs.csv", "--json").json["bugs"]
    assert [bug["proof"]["fails"] for bug in bugs] == [True, True, False]
    assert "brevedad 0.4" in bugs[1]["proof"]["why"]
    typed = ("--input", "cuatro", "--answer", "$1", "--check", "monto: 2", "--json")
    assert baremo("bug", *typed).json["bugs"][0]["proof"]["fails"]
