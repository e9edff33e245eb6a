"""`baremo experiment` and `run --variant`."""

import pytest

from baremo.config.project import load_project
from baremo.domain.errors import ConfigError
from support.hostile import TEXT
from support.loopback import Reply
from support.on_disk import files_with
from support.shop import cases

VARIANTS = """
[variants.corto]
body = { modelo = "corto" }
prices = { input = 5, output = 5 }

[variants.barato]
body = { modelo = "barato" }
prices = { input = 1, output = 1 }
"""


@pytest.fixture
def lab(shop, make_project):
    """A bot with three models. `shop.answers` is by model and question."""

    def answer(request):
        key = request.json.get("modelo", "base"), request.json["question"]
        reply = shop.answers.get(key, shop.answers.get(key[0], "nota=2"))
        usage = {"input_tokens": 900, "output_tokens": 100}
        return reply if isinstance(reply, Reply) else {"answer": reply, "usage": usage}

    def make(
        top="repeats = 3", variants=VARIANTS, prices="prices = { input = 10, output = 10 }", **more
    ):
        config = shop.config(f'currency = "USD"\n{top}', **more)
        config = config.replace("[judge]", f"{prices}\n[judge]") + variants
        return make_project(config, cases(10, q9={"critical": True}))

    shop.answer = answer
    return make


def models_asked(shop):
    return [request.json.get("modelo", "base") for request in shop.bot.requests]


def by_name(result):
    return {variant["name"]: variant for variant in result.json["variants"]}


def test_the_cheapest_that_is_go_and_not_worse_is_recommended(shop, lab, baremo):
    lab()
    shop.answers |= {("barato", f"q{n}"): "nota=1" for n in (1, 2, 3)}
    result = baremo("experiment", "--json")
    found = by_name(result)
    assert (result.code, result.json["recommended"]) == (0, "corto")
    assert {name: (v["verdict"], v["worse"]) for name, v in found.items()} == {
        "base": ("go", False),
        "corto": ("go", False),
        "barato": ("go", True),
    }
    assert [v["cost"] for v in found.values()] == pytest.approx([0.3, 0.15, 0.03])
    cheap = found["barato"]
    assert (cheap["mean"], cheap["difference"]) == pytest.approx((1.7, -0.3))
    assert cheap["interval"][0] < -0.3 < cheap["interval"][1]
    assert [case["id"] for case in result.json["cases"]] == ["q1", "q2", "q3"]
    sentence = result.json["recommendation"]
    assert "Use corto" in sentence and "50% less" in sentence and "could have missed" in sentence


def test_a_critical_failure_rules_a_variant_out(shop, lab, baremo):
    lab()
    shop.answers["barato", "q9"] = shop.answers["corto", "q9"] = "nota=0"
    shown = baremo("experiment")
    assert (shown.code, "Keep base" in shown.out) == (0, True)
    assert "barato: 1 critical case failed: q9." in shown.out


def test_nothing_is_recommended_on_an_uncalibrated_judge(lab, baremo):
    lab(judge="")
    result = baremo("experiment", "--json")
    assert (result.code, result.json["recommended"]) == (0, None)


def test_without_costs_nothing_is_called_cheaper(shop, lab, baremo):
    lab(prices="")
    assert "Keep base" in baremo("experiment", "--json").json["recommendation"]
    shop.answers |= {("base", f"q{n}"): "nota=1" for n in (1, 2, 3)}
    result = baremo("experiment", "corto", "--json").json
    assert (result["recommended"], "cheapest" in result["recommendation"]) == ("corto", False)


def test_they_are_asked_in_turns(shop, lab, baremo):
    lab("repeats = 1\nconcurrency = 1")
    baremo("experiment")
    asked = models_asked(shop)
    rounds = [asked[at : at + 3] for at in range(0, 30, 3)]
    assert all(len(set(each)) == 3 for each in rounds)
    assert {each[0] for each in rounds} == {"base", "corto", "barato"}


def test_the_same_answer_is_judged_once_for_all(shop, lab, baremo):
    lab(judge="require_calibration = false\nreuse_scores = true")
    assert (baremo("experiment").code, len(shop.judge.requests)) == (0, 10)


def test_their_runs_stay_out_of_the_main_history(shop, lab, baremo):
    lab()
    first, second = (baremo("run", "--json").json["run_id"] for _ in range(2))
    baremo("experiment")
    one = baremo("run", "--variant", "corto", "--json").json
    assert (one["variant"], one["verdict"]) == ("corto", "go")
    stored = baremo("sql", "SELECT variant FROM runs ORDER BY position", "--json").json
    assert [row["variant"] for row in stored] == [None, None, "base", "corto", "barato", "corto"]
    assert [p["run_id"] for p in baremo("trends", "--json").json["points"]] == [first, second]
    assert baremo("compare", "--json").json["after"]["run_id"] == second
    assert baremo("report", "--json").json["run_id"] == second
    assert len(baremo("sql", "run_history", "--json").json) == 2
    assert baremo("report", one["run_id"]).code == 0
    assert baremo("rescore", one["run_id"], "--json").json["variant"] == "corto"
    assert baremo("run", "--baseline", "last", "--json").json["baseline"] == second


def test_a_variants_go_never_stands_for_the_targets(shop, lab, baremo):
    lab(prices='tracks.model = "m"')
    shop.answers["base"] = "nota=0"
    assert baremo("run", "--variant", "corto").code == 0
    assert baremo("run", "--if-changed").code == 1

    lab("repeats = 3\nbudget = { requests = 50 }")
    stopped = baremo("run", "--variant", "corto")
    assert "`baremo run --variant corto --resume`" in stopped.out
    lab()
    assert baremo("run", "--resume").code == 1
    shop.bot.requests.clear()
    assert baremo("run", "--variant", "corto", "--resume").code == 0
    assert len(shop.bot.requests) < 30


def test_a_stopped_experiment_is_resumed_without_paying_twice(shop, lab, baremo):
    lab("repeats = 3\nbudget = { requests = 70 }")
    stopped = baremo("experiment", "corto", "--html", "e.html", "--markdown", "e.md")
    assert (stopped.code, "`baremo experiment --resume`" in stopped.out) == (3, True)
    assert baremo("sql", "FROM runs", "--json").json == []
    assert "is of base, corto" in baremo("experiment", "barato", "--resume").err
    result = baremo("experiment", "--resume", "--json")
    assert (result.code, list(by_name(result))) == (0, ["base", "corto"])
    assert (len(shop.bot.requests), len(shop.judge.requests)) == (60, 60)
    assert "no unfinished experiment" in baremo("experiment", "--resume").err


def test_an_outage_in_one_variant_is_no_recommendation_and_can_be_made_up(shop, lab, baremo):
    lab()
    shop.answers["barato"] = Reply("", 504)
    result = baremo("experiment", "--json")
    assert (result.code, result.json["recommended"]) == (3, "corto")
    assert by_name(result)["barato"]["cost"] is None
    shop.answers.clear()
    shop.bot.requests.clear()
    assert baremo("experiment", "--resume", "--json").json["recommended"] == "barato"
    assert set(models_asked(shop)) == {"barato"}


def test_a_fault_names_its_variant(shop, lab, baremo):
    lab(variants='[variants.otro]\nbody = { x = "{vars.falta}" }')
    refused = baremo("experiment")
    assert (refused.code, shop.bot.requests) == (2, [])
    assert "Variant otro: The target cannot run" in refused.err
    assert "Variant otro: The target cannot run" in baremo("check").err
    assert "Its variants are: otro." in baremo("run", "--variant", "orto").err
    lab()
    shop.answers["barato"] = Reply("", 401)
    assert "Variant barato: The target refuses" in baremo("experiment").out
    lab(variants="")
    assert "no variant to compare" in baremo("experiment").err


def test_a_dry_run_adds_them_up(shop, lab, baremo):
    lab()
    assert "180" in baremo("experiment", "--dry-run").out
    assert shop.bot.requests == []


def test_a_variant_overrides_keys_and_merges_tables(make_project):
    project = make_project("""
        [target]
        kind = "http"
        url = "http://localhost:1/ask"
        body = { q = "{input}", options = { model = "a", tone = "formal" } }
        prices = { input = 2, cached_input = 1, output = 4 }
        [variants.b]
        body.options.model = "b"
        prices = { input = 0.2, output = 0.4 }
        [variants."en-local"]
        kind = "python"
        callable = "bot.py:answer"
    """)
    merged = project.as_variant("b").config.target
    assert merged.body == {"q": "{input}", "options": {"model": "b", "tone": "formal"}}
    assert (merged.url, merged.prices.cached_input) == ("http://localhost:1/ask", None)
    assert project.as_variant("en-local").config.target.prices is None


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("[variants.b]\nulr = 1", r"line 6: unknown key 'variants.b.ulr'. Did you mean 'url'"),
        ('[variants.b]\nsystem_prompt = "p.md"', "it belongs to kind chat"),
        ("[variants.base]", "rename that variant"),
        ('[variants."a b"]', "letters, digits"),
        ("[variants]\nb = 1", "'variants.b': it should be a table"),
        ("methdo = 1\n[variants.b]", r"^[^\n]*target.methdo[^\n]*\nbaremo's docs"),
    ],
)
def test_a_mistake_in_a_variant_is_explained(tmp_path, table, message):
    target = '[target]\nkind = "http"\nurl = "http://localhost:1"\nbody = "{input}"\n'
    (tmp_path / "baremo.toml").write_text(target + table)
    with pytest.raises(ConfigError, match=message):
        load_project(tmp_path)


@pytest.mark.parametrize("language", ["en", "es"])
def test_the_page_and_the_comment_show_text_as_text(shop, lab, baremo, page, language):
    project = lab(f'repeats = 3\nlanguage = "{language}"')
    shop.answers["barato", "q1"] = f"nota=0 ana@correo.cl {TEXT}".encode(errors="ignore").decode()
    baremo("experiment", "--html", "e.html", "--markdown", "e.md")
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((project.root / "e.html").as_uri())
    assert page.inner_text("h1") == "barato"
    assert page.locator("#variants tr").count() == 4
    assert page.locator("#differing .side").count() == 3
    assert (page.locator("img").count(), page.evaluate("window.ran")) == (0, None)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    comment = (project.root / "e.md").read_text("utf-8")
    assert ("Use barato" in comment, "<img" in comment) == (True, False)
    assert files_with(project.root, "ana@correo.cl") == []


@pytest.mark.prefect
def test_it_runs_as_a_flow(shop, lab, baremo, with_prefect):
    lab("repeats = 1")
    shop.answers["barato", "q9"] = "nota=0 del ornitorrinco"
    assert baremo("experiment", "corto", "barato", "--json").json["recommended"] == "corto"
    assert baremo("run", "--variant", "barato", "--fail-fast").code == 1
    with_prefect.flush()
    artifacts = with_prefect.post("artifacts/filter")
    assert any("Use corto" in str(artifact["data"]) for artifact in artifacts)
    assert files_with(with_prefect.home, "ornitorrinco") == []


@pytest.mark.parametrize(
    ("table", "headers"),
    [
        ('headers.x-model = "b"', {"Authorization": "clave", "x-model": "b"}),
        (
            'url = "http://localhost:1/v2"\nheaders.X-Model = "b"',
            {"Authorization": "clave", "X-Model": "b"},
        ),
        ('url = "http://localhost:2/ask"\nheaders.X-Key = "otra"', {"X-Key": "otra"}),
        ("headers = {}", {}),
    ],
)
def test_a_variant_can_do_without_the_targets_headers(make_project, table, headers):
    target = 'kind = "http"\nurl = "http://localhost:1/ask"\nbody = "{input}"'
    own = 'headers = { Authorization = "clave", X-Model = "a" }'
    project = make_project(f"[target]\n{target}\n{own}\n[variants.b]\n{table}")
    assert project.as_variant("b").config.target.headers == headers


@pytest.mark.parametrize(("table", "key"), [("auth = {}", None), ('api_key_env = "B"', "B")])
def test_a_variant_can_do_without_the_targets_login(make_project, table, key):
    target = 'kind = "chat"\nmodel = "m"\nauth.command = ["token"]'
    variant = make_project(f"[target]\n{target}\n[variants.b]\n{table}").as_variant("b")
    assert (variant.config.target.auth, variant.config.target.api_key_env) == (None, key)


@pytest.mark.parametrize("key", ["model", "tracks.model"])
def test_a_variant_that_only_names_another_model_is_refused(shop, lab, baremo, key):
    lab(variants=f'[variants.b]\n{key} = "chico"\nprices = {{ input = 1, output = 1 }}')
    refused = baremo("experiment")
    assert (refused.code, shop.bot.requests) == (2, [])
    assert "[variants.b] would be asked just as [target] is" in refused.err


def test_another_served_model_at_the_targets_prices_is_pointed_out(shop, lab, baremo):
    lab("repeats = 1", variants='[variants.b]\nbody.modelo = "chico"')
    shop.answer = lambda asked: {"answer": "nota=2", "model": asked.json.get("modelo", "grande")}
    assert "Variant b has another model, but the same `prices`" in baremo("experiment").err


def test_a_dry_run_names_the_variant_that_lacks_prices(lab, baremo):
    lab(variants='[variants.b]\nkind = "command"\ncommand = ["cat"]')
    assert "add `prices` to [judge] and [variants.b]." in baremo("experiment", "--dry-run").out
