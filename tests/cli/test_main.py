import json
import signal
import subprocess
import sys
import time

import psutil
import pytest

from baremo.app.runs import evaluation
from baremo.cli import output
from baremo.cli.app import COMMANDS
from baremo.cli.main import call
from support.shop import cases


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help_and_takes_json_and_a_project(baremo, name):
    result = baremo(name, *["list"] * (name == "cases"), "--help")
    assert result.code == 0 and "--json" in result.out and "--project" in result.out


def test_help_gives_the_exit_codes_and_fits_the_terminal(baremo, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    shown = baremo("run", "--help").out
    assert shown.startswith("Usage: baremo run") and "1 for No-Go" in shown
    assert "--baseline RUN" in shown and max(map(len, shown.splitlines())) <= 80


@pytest.mark.parametrize("arguments", [["rnu"], ["run", "--nope"], ["run", "--repeats", "x"], []])
def test_bad_usage_exits_2(baremo, arguments):
    result = baremo(*arguments, "--json")
    assert result.code == 2 and result.json["error"] in result.err


def test_no_command_is_no_go_ahead(baremo):
    assert baremo().code == 2


def test_the_shared_flags_may_come_first(shop, make_project, baremo, monkeypatch, tmp_path):
    project = make_project(shop.config(), cases(1))
    monkeypatch.chdir(tmp_path)
    assert baremo("--project", project.root, "--json", "run").json["verdict"] == "go"


@pytest.mark.parametrize("fault", [ValueError("RUT 12.345.678-5"), SystemExit(0)])
def test_a_crash_exits_4_and_quotes_nothing(make_project, monkeypatch, capsys, fault):
    def crash(*arguments):
        raise fault

    make_project()
    monkeypatch.delenv("BAREMO_DEBUG", raising=False)
    monkeypatch.setattr(evaluation, "plan_run", crash)
    assert call(["run"]) == 4
    assert "12.345" not in capsys.readouterr().err


def test_a_run_with_no_answer_points_to_the_live_check(serve, make_project, baremo):
    bot = serve(lambda request: {"reply": "Sí"})
    target = f'url = "{bot.url}"\nbody = {{ q = "{{input}}" }}\nanswer = "answer"'
    make_project(f'[target]\nkind = "http"\n{target}', {"cases/a.csv": "input,contains\nhola,sí"})
    assert "Next: No answer came. `baremo check --live`" in baremo("run").out
    assert "mend [target]" in baremo("check", "--live").out


@pytest.mark.skipif(sys.platform == "win32", reason="a signal is sent as POSIX does")
def test_ctrl_c_ends_a_prompt_at_once_with_polars_loaded():
    script = (
        "import polars; from baremo.cli import output, prompts;"
        "print(prompts.ask_line(output.console(), '?'))"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as asking:
        assert asking.stdout.read(1) == b"?"
        while psutil.Process(asking.pid).status() != psutil.STATUS_SLEEPING:
            time.sleep(0.01)
        asking.send_signal(signal.SIGINT)
        assert asking.wait(60) == 0
        assert asking.stdout.read().strip() == b"None"


def test_a_run_starts_before_polars_or_duckdb_is_loaded():
    script = "import sys, baremo.cli.main, baremo.cli.commands.runs; print(*sys.modules)"
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    assert not {b"polars", b"duckdb", b"numpy"} & set(printed.split())


@pytest.mark.parametrize("arguments", [["trends"], ["sql", "runs"], ["sql", "case_history"]])
def test_a_run_id_is_whole_at_80_columns(shop, make_project, baremo, monkeypatch, arguments):
    make_project(shop.config(), cases(1))
    run_id = baremo("run", "--json").json["run_id"]
    monkeypatch.setattr(output, "_WIDTH_WHEN_PIPED", 80)
    assert run_id in baremo(*arguments).out


def test_a_run_loads_no_heavy_library_and_switches_telemetry_off(shop, make_project):
    make_project(shop.config(), cases(1))
    script = (
        "import json, os, sys; from baremo.cli.main import call; call(['run']);"
        "print(json.dumps([list(sys.modules), dict(os.environ)]))"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    modules, environment = json.loads(printed.splitlines()[-1])
    heavy = {"prefect", "great_expectations", "scipy", "sklearn", "pandas", "onnxruntime", "jinja2"}
    assert not heavy & set(modules)
    assert (environment["DO_NOT_TRACK"], environment["GX_ANALYTICS_ENABLED"]) == ("1", "false")


@pytest.mark.parametrize("arguments", [["run"], ["trends"], ["sql", "runs"]])
def test_numpy_is_loaded_only_to_compare(make_project, arguments):
    case = {"input": "hola", "answer": "sí", "checks": [{"contains": "sí"}]}
    make_project('[target]\nkind = "recorded"', {"cases/set.json": [case]})
    script = f"import sys; from baremo.cli.main import call; print(call({arguments}), *sys.modules)"
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    code, *modules = printed.splitlines()[-1].split()
    assert code == b"0" and b"numpy" not in modules
