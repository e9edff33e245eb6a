import sys
from urllib.parse import parse_qs

import pytest

from baremo.domain.answers import Answer
from baremo.domain.cases import Case
from baremo.domain.errors import ConfigError, Stopped
from baremo.privacy.anonymizer import Anonymizer
from baremo.scoring.judges.open import open_judge
from support.asking import ask
from support.judging import RUBRIC, judge_table, lenient, scores
from support.loopback import Reply, completion
from support.providers import error

SCOPE = "https://cognitiveservices.azure.com/.default"
OAUTH = 'token_url = "{}/token"\nclient_id = "qa"\nclient_secret = "${{ENTRA_SECRET}}"\n'
VERTEX = "/v1beta1/projects/p/locations/global/endpoints/openapi"


def printing(text):
    return f"command = ['{sys.executable}', '-c', '''print({text!r})''']\n"


def judged(project, times=1):
    request = (Case("a", "Hola"), Answer("Hola"), project.config.selected_metrics[0])
    return [score.value for score in scores(project, *[request] * times)]


def test_azure_with_entra_renews_a_token_once_for_all_workers(make_project, serve, monkeypatch):
    def entra(request):
        if parse_qs(request.body.decode()).get("scope") != [SCOPE]:
            return Reply({"error": "invalid_scope"}, 400)
        return {"access_token": f"token-{len(login.requests)}", "expires_in": 3599}

    def azure(request):
        fresh = request.headers["Authorization"] == "Bearer token-2"
        return lenient(request) if fresh and not request.headers["api-key"] else error(401, "No")

    login, server = serve(entra), serve(azure)
    monkeypatch.setenv("ENTRA_SECRET", "entra-secret-for-tests")
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "a-key-left-over")
    project = make_project(
        f'[judge]\nprovider = "azure"\nmodel = "d"\nbase_url = "{server.url}/openai/v1"\n'
        f'[judge.auth]\n{OAUTH.format(login.url)}scope = "{SCOPE}"\n{RUBRIC}'
    )

    assert judged(project, 6) == [2] * 6
    assert len(login.requests) == 2


@pytest.mark.parametrize("printed", ["ya29.token", '{"accessToken": "ya29.token"}'])
def test_vertex_with_a_command(make_project, serve, printed):
    server = serve(lenient)
    project = make_project(
        f'[judge]\nprovider = "gemini"\nmodel = "google/g"\nbase_url = "{server.url}{VERTEX}"\n'
        f"[judge.auth]\n{printing(printed)}{RUBRIC}"
    )

    assert judged(project) == [2]
    (sent,) = server.requests
    assert sent.path == f"{VERTEX}/chat/completions"
    assert sent.headers["Authorization"] == "Bearer ya29.token"


def test_a_token_that_is_always_refused_stops_the_run(make_project, serve):
    server = serve(lambda request: error(401, "Bad token ya29.token"))
    project = make_project(f"{judge_table(server)}[judge.auth]\n{printing('ya29.token')}{RUBRIC}")

    with pytest.raises(Stopped, match="token of the auth table") as raised:
        judged(project)

    assert "ya29" not in str(raised.value)


def test_only_a_call_needs_the_secret_and_auth_changes_no_fingerprint(make_project, serve):
    server = serve(lenient)
    found = []
    for auth in ("", f"[judge.auth]\n{OAUTH.format(server.url)}"):
        project = make_project(judge_table(server) + auth + RUBRIC)
        judge = open_judge(project, Anonymizer.of(project))
        found.append(judge.fingerprint(project.config.selected_metrics[0]))

    assert found[0] == found[1]
    with pytest.raises(ConfigError, match="ENTRA_SECRET"):
        judge.load()
    assert not server.requests


def test_a_key_and_a_token_are_not_both_taken(make_project):
    with pytest.raises(ConfigError, match="take api_key_env out"):
        make_project('[judge]\napi_key_env = "OURS"\n[judge.auth]\ncommand = "az"')


def test_a_chat_target_takes_a_token_too(make_project, serve):
    server = serve(lambda request: completion("Hola"))
    project = make_project(
        f'[target]\nkind = "chat"\nbase_url = "{server.url}"\n[target.auth]\n{printing("t-123456")}'
    )

    assert ask(project).text == "Hola"
    assert server.requests[0].headers["Authorization"] == "Bearer t-123456"
