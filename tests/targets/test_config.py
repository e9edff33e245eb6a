import pytest

from baremo.domain.errors import ConfigError
from baremo.targets.open import definition, open_target
from support.asking import ask, case, checked, http_config

HTTP = 'kind = "http"\nurl = "http://localhost/{input}"\n'


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (HTTP + 'anwser = "a"', "line 4: unknown key 'target.anwser'. Did you mean 'answer'?"),
        (HTTP + 'callable = "a:b"', "line 4: 'target.callable': it belongs to kind python"),
        (HTTP + "[target.tracks]\npromt = 'a'", "line 5: unknown key 'target.tracks.promt'. Did"),
        (HTTP + "[target.auth]\nclient_id = 'a'", "line 4: 'target.auth': it takes either"),
        (HTTP + 'body = { q = "{{input}}" }', "line 4: 'target.body': placeholders take single"),
        (HTTP + 'body = { q = "{sesion_id}" }', "write {session_id}"),
        (HTTP + 'headers = { a = "{var.rut}" }', "write {vars.rut}"),
        (HTTP + "body = '{\"q\": {input}}'", "not valid JSON"),
        (HTTP + 'headers = { a = "{token}" }', "needs a [target.auth]"),
        (HTTP + 'client_key = "a.pem"', "needs client_cert"),
        (HTTP + "requests_per_minute = 0", "line 4: 'target.requests_per_minute'"),
        ('kind = "http"\nurl = "http://localhost"', "the request holds no case"),
        ('kind = "http"\nurl = "localhost:80"', "line 3: 'target.url': it must start with http"),
        ('kind = "http"', "'target.url' is required"),
        ('kind = "htp"', "line 2: 'target.kind': it must be one of http, chat"),
        ('url = "http://localhost"', "'target.kind': it must be one of"),
        ('kind = "recorded"\nurl = "x"', 'belongs to kind http, and this target is "recorded"'),
        ('kind = "python"\ncallable = "bot.py"', '"module:function"'),
        ('kind = "command"\ncommand = "cat | wc"', "without a shell"),
        ('kind = "command"\ncommand = ["sh", "-c", "echo {input}"]', "standard input"),
        ('kind = "command"\ncommand = []', "names no program"),
    ],
)
def test_a_mistake_is_named_with_its_line(make_project, table, message):
    with pytest.raises(ConfigError) as raised:
        make_project(f"[target]\n{table}\n")
    assert message in raised.value.cause


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('kind = "python"\ncallable = "bot.py:f"', "no such file"),
        ('kind = "command"\ncommand = "./no-such-bot"', "not found"),
        (HTTP + 'headers = { a = "${BAREMO_UNSET}" }', "BAREMO_UNSET"),
        (HTTP + 'ca_bundle = "ca.pem"', "ca_bundle"),
        ('kind = "chat"\nmodel = "m"', "base_url"),
        ('kind = "chat"\nbase_url = "http://localhost"\nsystem_prompt = "Sé amable"', "a file"),
    ],
)
def test_what_cannot_work_fails_before_any_call(make_project, table, message):
    with pytest.raises(ConfigError, match=message):
        open_target(make_project(f"[target]\n{table}\n"))


def test_a_project_needs_a_target(make_project):
    with pytest.raises(ConfigError, match=r"no \[target\]"):
        open_target(make_project())


def test_the_definition_follows_the_address_and_not_the_secrets(make_project, monkeypatch):
    def defined(url, secret):
        monkeypatch.setenv("BOT_URL", url)
        monkeypatch.setenv("BOT_TOKEN", secret)
        headers = f'headers = {{ X-Id = "${{BOT_TOKEN}}", Authorization = "Bearer {secret}" }}'
        return definition(make_project(http_config(f"${{BOT_URL}}?api_key={secret}", headers)))

    first = defined("http://localhost:1", "primer-secreto")
    assert "primer-secreto" not in str(first)
    assert first == defined("http://localhost:1", "segundo-secreto")
    assert first != defined("http://localhost:2", "primer-secreto")


@pytest.mark.parametrize(
    "table",
    [
        'kind = "python"\ncallable = "bot:f"',
        'kind = "python"\ncallable = "bot.py:f"',
        'kind = "command"\ncommand = "python bot.py"',
    ],
)
def test_the_definition_follows_the_code(make_project, table):
    before = definition(make_project(f"[target]\n{table}", {"bot.py": "a"}))
    assert before != definition(make_project(f"[target]\n{table}", {"bot.py": "b"}))


def test_the_recorded_target_gives_the_cases_answer_and_refuses_what_it_cannot_know(make_project):
    project = make_project('[target]\nkind = "recorded"')
    assert ask(project, case(answer="Sí")).text == "Sí"
    assert ask(project, case(answer="")).cause == "the answer is empty"
    target = open_target(project)
    assert "no `answer`" in target.refuse(case())
    assert "no duration" in target.refuse(checked("max_seconds", 1, answer="a"))
    assert "cannot be seen" in target.refuse(checked("not_calls_tool", "pay", answer="a"))
