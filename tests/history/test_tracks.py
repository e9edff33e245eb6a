import json
import shutil
import subprocess
import sys

import pytest

from baremo.domain.errors import ConfigError
from baremo.history import git
from baremo.history.tracks import tracked
from baremo.net.errors import TransportFault
from baremo.privacy.anonymizer import Anonymizer
from support.loopback import Reply

RECORDED = '[target]\nkind = "recorded"\n[target.tracks]\n'


def fingerprints(project):
    return tracked(project, Anonymizer.of(project))


def test_files_folders_and_globs_are_hashed_one_by_one(make_project):
    files = {"p/a.md": "Hola", "kb/x.md": "X", "kb/sub/y.pdf": b"\0\r\n", "kb/.DS_Store": "?"}
    project = make_project(RECORDED + 'prompt = "p/*.md"\ndocuments = ["kb/"]', files)
    before = fingerprints(project)
    assert list(before.files["documents"]) == ["kb/sub/y.pdf", "kb/x.md"]
    assert (before.prompt_texts, before.tools) == ({"p/a.md": "Hola"}, None)
    (project.root / "kb/sub/y.pdf").write_bytes(b"\0\n")
    after = fingerprints(project)
    assert (after.prompt == before.prompt, after.documents == before.documents) == (True, False)


def test_windows_line_ends_are_no_change_and_a_masked_value_is_one(make_project):
    def of(prompt):
        return fingerprints(make_project(RECORDED + 'prompt = "p.md"', {"p.md": prompt}))

    first = of(b"Escribe a\nana@correo.cl")
    assert first.prompt_texts == {"p.md": "Escribe a\n[EMAIL_1]"}
    assert of(b"Escribe a\r\nana@correo.cl") == first
    assert of(b"Escribe a\neva@correo.cl").prompt != first.prompt


def test_a_chat_target_is_tracked_by_itself(make_project):
    config = '[target]\nkind = "chat"\nbase_url = "http://127.0.0.1:1"\nmodel = "m"\n'
    config += 'system_prompt = "p.md"\ntools = "t.json"'
    found = fingerprints(make_project(config, {"p.md": "Hola", "t.json": []}))
    assert (found.model, list(found.files)) == ("m", ["prompt", "tools"])


@pytest.mark.parametrize(("variable", "is_kept"), [("MODEL", True), ("BOT_ADDRESS", False)])
def test_a_model_from_the_environment_is_tracked_and_kept_unless_it_may_be_a_secret(
    make_project, monkeypatch, variable, is_kept
):
    project, models = make_project(RECORDED + f'model = "${{{variable}}}"'), set()
    for name in ("private-one", "private-two"):
        monkeypatch.setenv(variable, name)
        models.add(fingerprints(project).model)
    assert (len(models), "private" in str(models)) == (2, is_kept)


@pytest.mark.parametrize("path", ["nope.md", "*.txt", "empty"])
def test_a_path_that_matches_nothing_is_an_error(make_project, path):
    project = make_project(RECORDED + f'documents = "{path}"')
    (project.root / "empty").mkdir()
    with pytest.raises(ConfigError, match="matches no file"):
        fingerprints(project)


def test_tracking_the_whole_project_leaves_the_store_out(make_project, monkeypatch):
    project = make_project(RECORDED + 'documents = ["**/*"]', {"home/commits/a": "1"})
    monkeypatch.setenv("BAREMO_HOME", str(project.root / "home"))
    assert list(fingerprints(project).files["documents"]) == ["baremo.toml"]


def test_a_version_url_gets_the_targets_headers_only_on_its_server(
    make_project, serve, monkeypatch
):
    versions = ["1", "1\n", "2", "2"]
    own, other = (serve(lambda request: versions.pop(0)) for _ in "12")
    monkeypatch.setenv("BOT_TOKEN", "a-long-secret")

    def version_at(server):
        config = f"""
            [target]
            kind = "http"
            url = "{own.url}/ask?q={{input}}"
            headers = {{ Authorization = "${{BOT_TOKEN}}", Session = "{{session_id}}" }}
            tracks = {{ version_url = "{server.url}/version" }}
        """
        return fingerprints(make_project(config)).version

    assert version_at(own) == version_at(own) != version_at(own) == version_at(other)
    sent = [server.requests[0].headers for server in (own, other)]
    assert [(headers["Authorization"], headers["Session"]) for headers in sent] == [
        ("a-long-secret", None),
        (None, None),
    ]


@pytest.mark.parametrize(("reply", "cause"), [(Reply("x", 503), "HTTP 503"), (" ", "gave nothing")])
def test_a_version_that_cannot_be_had_is_an_error(make_project, serve, reply, cause):
    project = make_project(RECORDED + f'version_url = "{serve(lambda request: reply).url}"')
    with pytest.raises(ConfigError, match=cause):
        fingerprints(project)


@pytest.mark.parametrize(("status", "transient"), [(503, True), (500, True), (404, False)])
def test_a_version_url_that_is_down_is_a_fault_that_a_flow_retries(
    make_project, serve, status, transient
):
    server = serve(lambda request: Reply("x", status))
    with pytest.raises(ConfigError) as raised:
        fingerprints(make_project(RECORDED + f'version_url = "{server.url}"'))
    fault = raised.value.__context__
    assert isinstance(fault, TransportFault) and fault.transient is transient


def test_a_version_command_runs_in_the_project(make_project):
    command = json.dumps([sys.executable, "-c", "print(open('version').read())"])
    project = make_project(RECORDED + f"version_command = {command}", {"version": "1"})
    first = fingerprints(project).version
    (project.root / "version").write_text("2")
    assert fingerprints(project).version != first
    (project.root / "version").unlink()
    with pytest.raises(ConfigError, match="exited with code 1"):
        fingerprints(project)


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_the_branch_comes_from_git_or_on_a_detached_head_from_ci(tmp_path, monkeypatch):
    def run(*arguments):
        author = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
        return subprocess.check_output(["git", *author, *arguments], cwd=tmp_path, text=True)

    for name in (*git._BRANCH_VARIABLES, *git._COMMIT_VARIABLES):
        monkeypatch.delenv(name, raising=False)
    assert git.checkout(tmp_path) == (None, None)
    run("init", "-q", "-b", "feature/x")
    run("commit", "-q", "--allow-empty", "--no-gpg-sign", "-m", "First")
    commit = run("rev-parse", "HEAD").strip()
    monkeypatch.setenv("GITHUB_REF_NAME", "7/merge")
    monkeypatch.setenv("GITHUB_HEAD_REF", "idea")
    assert git.checkout(tmp_path) == (commit, "feature/x")
    run("checkout", "-q", "--detach")
    assert git.checkout(tmp_path) == (commit, "idea")
