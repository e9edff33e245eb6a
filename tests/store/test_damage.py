"""A lost key or file, in a store of the first release and in one that this version has used."""

import os
import shutil
from pathlib import Path

import pytest

from baremo.store.database import Database

FIXTURE = Path(__file__).parent / "format_1" / "store"
RUN = "0000000008.run.20261225-111028-2e44c5f0f"
LOG = '{"question": "¿Cuánto cuesta el envío?", "user_id": "ana"}\n'
FILES = {
    "a.jsonl": LOG,
    "inbox/a.yaml": "input: Hola\nexpected: Buenas\n",
    "cases/set.json": [{"input": "Hola", "answer": "Hola", "checks": [{"contains": "Hola"}]}],
}
KEYED = ["ingest a.jsonl", "forget --user u0", "bug", "run"]
READING = ["sql runs", "trends", "report", "compare", "sample", "check", "rescore last"]


@pytest.fixture
def project(make_project):
    return make_project('[target]\nkind = "recorded"', FILES)


@pytest.fixture(params=["first release", "used since"])
def folder(request, project, baremo):
    shutil.copytree(FIXTURE, project.store_folder)
    if request.param == "used since":
        assert baremo("forget", "--user", "u0", "--dry-run").code == 0
    return project.store_folder


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def replace(path):
    path.write_text("ab" * 32)


@pytest.mark.parametrize("harm", [Path.unlink, cut, replace, lambda path: path.write_text("")])
def test_a_lost_or_changed_key_is_refused_until_it_is_back(folder, baremo, harm):
    commits = Database(folder).commits("ingest", "inbox", "run", "erasure")
    harm(folder / "key")

    for command in [*KEYED, "forget --log a.jsonl"]:
        result = baremo(*command.split())
        assert result.code == 2, command
        assert str(folder / "key") in result.err and "from a backup" in result.err

    assert Database(folder).commits("ingest", "inbox", "run", "erasure") == commits
    (folder / "key").write_bytes((FIXTURE / "key").read_bytes() + b"\r\n")
    assert baremo("forget", "--user", "u0", "--json").json["asked"] == 1


def test_with_no_backup_of_the_key_the_remedy_works(folder, baremo):
    (folder / "key").unlink()
    assert baremo("trends").code == 0
    (folder / "key.check").write_text("\n")

    assert baremo("run").code == 0
    replace(folder / "key")
    assert baremo("run").code == 2


def test_a_new_store_knows_its_key(project, baremo):
    assert baremo("run").code == 0
    (project.store_folder / "key").unlink()

    assert "is lost" in baremo("run").err


def test_an_older_store_of_logs_from_urls_keeps_its_key(project, baremo, serve):
    ingest = ("ingest", serve(lambda request: LOG).url, "--json")
    assert baremo(*ingest).json["questions"] == 1
    (project.store_folder / "key.check").unlink()

    assert baremo(*ingest).json["questions"] == 0


def test_a_copy_of_an_older_store_keeps_its_key_whatever_its_date(folder, baremo):
    os.utime(folder / "key")

    assert baremo("forget", "--user", "u0", "--json").json["asked"] == 1


@pytest.mark.parametrize(("harm", "told"), [(Path.unlink, "is missing"), (cut, "is cut short")])
def test_each_missing_or_cut_file_is_named(folder, baremo, harm, told):
    paths = [p for p in folder.glob("commits/*/*.parquet") if p.parent.suffix != ".empty"]
    # Nothing in a commit of the first release says whether it had this one.
    if harm is Path.unlink and not (folder / "key.check").exists():
        paths = [path for path in paths if path.stem != "case_origins"]
    for path in sorted(paths, reverse=True):
        whole = path.read_bytes()
        harm(path)
        result = baremo("sql", "FROM runs")
        assert (result.code, f"{path} {told}" in result.err) == (2, True), path
        path.write_bytes(whole)
    assert len(paths) > 20


def test_every_command_refuses_until_the_remedy_is_followed(folder, baremo):
    (folder / "commits" / RUN / "scores.parquet").unlink()

    for command in [*KEYED, *READING, "forget --log a.jsonl"]:
        result = baremo(*command.split())
        assert (result.code, "scores.parquet is missing" in result.err) == (2, True), command

    assert "0000000008.lost" in baremo("trends").err
    shutil.rmtree(folder / "commits" / RUN)
    (folder / "commits" / "0000000008.lost").mkdir()
    assert "overrules a run that is missing" in baremo("trends").err
    shutil.rmtree(*folder.glob("commits/*.overrule.*"))
    (folder / "commits" / "0000000009.lost").mkdir()
    assert [baremo(command).code for command in ("trends", "report", "run")] == [0, 0, 0]


def test_a_new_commit_lists_its_files(project, baremo):
    baremo("run")
    paths = list(project.store_folder.glob("commits/*.run.*/*.parquet"))
    for path in paths:
        if path.stem != "runs":
            path.unlink()

    assert "is missing" in baremo("report").err


@pytest.mark.parametrize("harm", [Path.unlink, cut])
def test_a_file_with_no_rows_is_written_again(folder, baremo, harm):
    query = ("sql", "FROM runs ORDER BY run_id", "--json")
    runs = baremo(*query).json
    harm(folder / "commits" / "0000000000.empty" / "runs.parquet")

    assert baremo(*query).json == runs


@pytest.mark.parametrize("folder", ["used since"], indirect=True)
def test_a_missing_folder_is_named(folder, baremo):
    shutil.rmtree(folder / "commits" / RUN)

    assert "commit 0000000008 is missing" in baremo("trends").err


def test_an_older_store_opens_although_a_backup_dropped_its_empty_folders(make_project, baremo):
    released = Path(__file__).parents[1] / "ingest" / "released" / "store"
    ignored = shutil.ignore_patterns("*.erased.*")
    shutil.copytree(released, make_project().store_folder, ignore=ignored)

    counts = [baremo("sql", "SELECT count(*) AS n FROM questions", "--json") for _ in range(2)]
    assert [result.code for result in counts] == [0, 0] and counts[1].json[0]["n"] > 0
