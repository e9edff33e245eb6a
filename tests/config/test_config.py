import pytest

from baremo.config.environment import resolve, without_secrets
from baremo.config.project import load_project
from baremo.domain.errors import ConfigError
from support.shop import RUBRIC


def load(tmp_path, content):
    (tmp_path / "baremo.toml").write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )
    return load_project(tmp_path).config


def test_the_defaults(tmp_path):
    config = load(tmp_path, RUBRIC + "[metrics]\ng_eval = true\nbias = 0.5\nfaithfulness = false")
    assert (config.repeats, config.concurrency, config.timeout, config.retries) == (5, 16, 60, 3)
    assert (config.judge.provider, config.threshold.pass_rate) == ("deepseek", 0.8)
    thresholds = {metric.name: metric.threshold for metric in config.selected_metrics}
    assert thresholds == {"rubric": 1.6, "g_eval": 0.7, "bias": 0.5}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_config_saved_by_notepad(tmp_path, encoding):
    assert (
        load(tmp_path, 'name = "atención"\r\nrepeats = 2\r\n'.encode(encoding)).name == "atención"
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nrepeat = 3", "line 2: unknown key 'repeat'. Did you mean 'repeats'?"),
        ("[threshold]\nmaen = 1", "line 2: unknown key 'threshold.maen'. Did you mean 'mean'?"),
        ("[threshold]\nconcurrency = 1", "belongs at the top of the file"),
        (
            "[threshold]\nmean = 80",
            "line 2: 'threshold.mean': it should be less than or equal to 2",
        ),
        ("[threshold]\nmean = nan", "'threshold.mean'"),
        ("repeats = true", "it must be a number"),
        ("[metrics]\nfaithfullness = 0.8", "did you mean 'faithfulness'?"),
        ("[metrics]\ntono = { threshold = 0.5 }", "custom one needs criteria"),
        ("[metrics]\nbias = { treshold = 0.5 }", "Did you mean 'threshold'?"),
        ('[rubric]\n2 = { means = "Bien" }', "'rubric.2.example' is required"),
        ('[schedule]\neval = "cada día"', "five cron fields"),
        ('[schedule]\ntimezone = "Chile"', "America/Santiago"),
        (
            '[target]\nkind = "recorded"\nurll = "x"',
            "The keys here are: tracks, prices, usage, kind.",
        ),
        ('[target]\nkind = "chat"\nprompt = "x"', "Did you mean 'system_prompt'?"),
        ('[target]\nkind = "command"\ncommand = "a"\nworker = 1', "The keys here are"),
        ('[target]\nkind = "recorded"\ntracks.promt = "x"', "Did you mean 'prompt'?"),
        ('[target]\nkind = "recorded"\ntracks.version_command = "a | b"', "without a shell"),
        ("repeats = 1,5", "not valid TOML"),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, text, message):
    with pytest.raises(ConfigError) as raised:
        load(tmp_path, text)
    assert message in str(raised.value)


def test_the_project_is_found_upward_but_a_named_folder_is_taken_as_it_is(tmp_path, monkeypatch):
    load(tmp_path, "")
    (tmp_path / "cases").mkdir()
    monkeypatch.chdir(tmp_path / "cases")
    assert load_project().root == tmp_path.resolve()
    with pytest.raises(ConfigError, match="baremo init"):
        load_project(tmp_path / "cases")


def test_a_variable_is_resolved_once_and_kept_out_of_messages(monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "s3cret-${HOME}")
    assert without_secrets(resolve("Bearer ${SHOP_TOKEN}")) == "Bearer ${SHOP_TOKEN}"
    with pytest.raises(ConfigError, match="Set NO_SUCH_TOKEN"):
        resolve("${NO_SUCH_TOKEN}")
