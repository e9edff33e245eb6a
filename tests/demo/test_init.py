import pytest


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.model
def test_the_project_passes_check_as_written(baremo, tmp_path):
    made = baremo("init", "mi bot")
    assert made.code == 0
    assert "cd 'mi bot'" in made.out or 'cd "mi bot"' in made.out
    assert ".baremo/" in (tmp_path / "mi bot" / ".gitignore").read_text("utf-8")
    assert baremo("check", "--project", "mi bot").code == 0


def test_files_that_are_there_are_kept(baremo, tmp_path):
    (tmp_path / ".gitignore").write_text("mine")
    result = baremo("init", "--json").json
    assert (result["written"], result["kept"]) == (
        ["cases/first.yaml", "baremo.toml"],
        [".gitignore"],
    )
    assert (tmp_path / ".gitignore").read_text() == "mine"


def test_a_project_gets_nothing_added(baremo, tmp_path):
    (tmp_path / "baremo.toml").write_text("repeats = 1")
    result = baremo("init")
    assert result.code == 2
    assert "already a project" in result.err
    assert [path.name for path in tmp_path.iterdir()] == ["baremo.toml"]


def test_a_file_in_place_of_the_folder_is_a_clear_error(baremo, tmp_path):
    (tmp_path / "notes").write_text("mine")
    result = baremo("init", "notes")
    assert result.code == 2
    assert "a file stands where a folder is needed" in result.err
