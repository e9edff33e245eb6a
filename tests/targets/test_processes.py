"""The `python` and `command` targets, with real crashes and real kills."""

import json
import os
import subprocess
import sys
import time
import venv
from contextlib import suppress

import psutil
import pytest

from baremo.domain.answers import Answer, ToolCall
from baremo.domain.errors import ConfigError
from support.asking import ask, ask_each, case

BOT = """
    import ctypes, os, re, subprocess, sys, time

    def linger():
        sleeper = [sys.executable, "-c", "import time; time.sleep(600)"]
        child = subprocess.Popen(sleeper, start_new_session=os.path.exists("detach"))
        with open("pids.tmp", "w") as file:
            file.write(f"{os.getpid()} {child.pid}")
        os.replace("pids.tmp", "pids")

    def answer(text):
        print("12.345.678-5", file=sys.stderr)
        if text == "exit": sys.exit(3)
        if text == "_exit": os._exit(4)
        if text == "segfault": ctypes.string_at(0)
        if text == "raise": raise KeyError("saldo")
        if text == "linger": linger()
        if text == "spin":
            linger()
            re.match("(a+)+b", "a" * 99)
        while text == "flood": os.write(1, b"x" * 2**20)
        time.sleep(0.15)
        return text.upper()

    if __name__ == "__main__":
        print(answer(sys.stdin.read()))
"""
KINDS = {
    "python": 'kind = "python"\ncallable = "bot:answer"',
    "command": f'kind = "command"\ncommand = {json.dumps([sys.executable, "bot.py"])}',
}


@pytest.fixture(params=KINDS)
def bot(request, make_project):
    def make(top="", files=()):
        return make_project(
            f"{top}\n[target]\n{KINDS[request.param]}", {"bot.py": BOT, **dict(files)}
        )

    return make


def python(make_project, code, extra="", files=()):
    return make_project(f"[target]\n{KINDS['python']}\n{extra}", {"bot.py": code, **dict(files)})


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def all_ended(project):
    def ended(pid):
        with suppress(psutil.NoSuchProcess):
            return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
        return True

    return eventually(lambda: all(map(ended, (project.root / "pids").read_text().split())))


def test_a_crash_costs_its_own_answer_and_nothing_is_printed(bot, capfd):
    texts = ["año", "exit", "b", "_exit", "c", "segfault", "d", "raise"]
    answers = ask_each(bot(), [case(text) for text in texts], at_once=True)
    assert [answer.text for answer in answers[::2]] == ["AÑO", "B", "C", "D"]
    assert not any(isinstance(answer, Answer) for answer in answers[1::2])
    assert "KeyError" in answers[-1].cause and "saldo" in answers[-1].cause
    assert capfd.readouterr() == ("", "")


def test_an_endless_loop_is_ended_with_all_that_it_started(bot):
    project = bot("timeout = 3", {"detach": ""})
    hung, next_one = ask_each(project, [case("spin"), case("a")])
    assert hung.timed_out and next_one.text == "A"
    assert all_ended(project)


def test_what_a_target_leaves_in_the_background_neither_blocks_nor_stays(bot):
    project = bot()
    assert ask(project, case("linger")).text == "LINGER"
    assert all_ended(project)


def test_no_process_outlives_a_kill(bot):
    project = bot(files={"detach": ""})
    code = (
        "from baremo.config.project import load_project; from support.asking import *; "
        "ask(load_project(), case('spin'))"
    )
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen([sys.executable, "-c", code], env=environment) as asking:
        assert eventually((project.root / "pids").exists)
        family = psutil.Process(asking.pid).children(recursive=True)
        asking.kill()
    (project.root / "pids").write_text(" ".join(str(member.pid) for member in family))
    assert len(family) >= 3 and all_ended(project)


def test_a_command_that_never_stops_writing_is_ended(make_project):
    project = make_project(f"[target]\n{KINDS['command']}", {"bot.py": BOT})
    assert "more than 16 MB" in ask(project, case("flood")).cause


def test_a_command_gets_a_conversation_and_vars_and_may_print_json(make_project):
    code = """
        import json, os, sys
        who = json.loads(os.environ["BAREMO_VARS"])["who"]
        print(json.dumps({"text": json.load(sys.stdin)[-1]["content"] + who, "docs": ["d"]}))
    """
    config = f'[target]\n{KINDS["command"]}\nanswer = "text"\ncontext = "docs"'
    talk = case([("user", "a"), ("user", "$(id); `id` ")], vars={"who": "ñ"})
    answer = ask(make_project(config, {"bot.py": code}), talk)
    assert (answer.text, answer.context) == ("$(id); `id` ñ", ("d",))


def test_a_command_need_not_read_its_input(make_project):
    project = make_project(f"[target]\n{KINDS['command']}", {"bot.py": "print('ok')"})
    assert ask(project, case("a" * 2**20)).text == "ok"


@pytest.mark.parametrize(
    "code",
    [
        "def answer(text): print('noise'); return text + '!'",
        "async def answer(text): return {'answer': text + '!'}",
        "def answer(text): yield text; yield '!'",
        "async def answer(text): yield text; yield '!'",
        "import sys\ndef answer(text): return text + sys.stdin.read() + '!'",
    ],
)
def test_a_function_may_be_sync_async_or_a_generator(make_project, code):
    answers = ask_each(python(make_project, code), [case("a"), case("b")])
    assert [answer.text for answer in answers] == ["a!", "b!"]


def test_a_function_gets_messages_vars_and_a_session_and_returns_a_dict(make_project):
    code = """
        def answer(messages, vars, session_id):
            call = {"name": "saldo", "arguments": vars, "result": 10}
            return {"answer": session_id, "context": [messages[0]["content"]], "tool_calls": [call]}
    """
    talk = case([("user", "a"), ("user", "b")], vars={"n": 1})
    first, second = ask_each(python(make_project, code), [talk, talk])
    assert first.text != second.text
    assert (first.context, first.tool_calls) == (("a",), (ToolCall("saldo", {"n": 1}, "10"),))


def test_a_function_that_returns_nothing_has_not_answered(make_project):
    assert "None" in ask(python(make_project, "def answer(text): pass")).cause


def test_a_file_is_imported_with_its_neighbours(make_project):
    files = {"app/main.py": "from paths import Bot\nbot = Bot()", "app/paths.py": ""}
    files["app/paths.py"] = "class Bot:\n    def ask(self, text): return 'ok'"
    project = make_project('[target]\nkind = "python"\ncallable = "app/main.py:bot.ask"', files)
    assert ask(project).text == "ok"


def test_another_interpreter_needs_no_baremo(make_project, tmp_path):
    venv.create(tmp_path / "env")
    interpreter = "../env/Scripts/python.exe" if os.name == "nt" else "../env/bin/python"
    code = "import sys\ndef answer(text): return sys.prefix"
    assert ask(python(make_project, code, f'python = "{interpreter}"')).text.endswith(
        os.sep + "env"
    )


def test_an_edit_is_picked_up_even_if_size_and_time_are_the_same(make_project):
    project = python(make_project, "from words import *", files={"words.py": "answer = str.upper"})
    subprocess.run([sys.executable, "-m", "compileall", "-q", "words.py"], check=True)
    assert ask(project).text == "HOLA"
    words = project.root / "words.py"
    before = words.stat()
    words.write_text("answer = str.lower")
    os.utime(words, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert ask(project).text == "hola"


def test_slow_calls_run_side_by_side_up_to_the_workers(make_project):
    code = "import os, time\ndef answer(text): time.sleep(0.3); return str(os.getpid())"
    answers = ask_each(python(make_project, code, "workers = 2"), [case()] * 8, at_once=True)
    assert len({answer.text for answer in answers}) == 2


def test_a_target_that_allows_one_process_gets_one(make_project):
    code = "import os, time\nos.mkdir('lock')\ndef answer(text): time.sleep(0.15); return 'ok'"
    answers = ask_each(python(make_project, code), [case()] * 5, at_once=True)
    assert [answer.text for answer in answers] == ["ok"] * 5


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("import no_such_module", "ModuleNotFoundError at bot.py:1: No module named"),
        ("def answer(:", "SyntaxError"),
        ("def other(): pass", "has no attribute 'answer'"),
        ("answer = 3", "not a function"),
        ("import os; os._exit(9)", "exited with code 9"),
        ("raise ValueError('12.345.678-5')", "raised ValueError at bot.py:1."),
    ],
)
def test_code_that_does_not_load_is_a_config_error(make_project, code, message):
    with pytest.raises(ConfigError) as raised:
        ask(python(make_project, code))
    assert message in raised.value.cause


def test_an_inherited_key_leaves_the_cause(make_project, monkeypatch):
    monkeypatch.setenv("OTHER_SERVICE_KEY", "sk-0123456789abcdef")
    code = "import os\ndef answer(text): raise OSError(os.environ['OTHER_SERVICE_KEY'])"
    assert ask(python(make_project, code)).cause.endswith("at bot.py:2: ${OTHER_SERVICE_KEY}")
