"""What a run costs: the target's share and the judge's, what is unknown, and the budget."""

import json

import pytest

from baremo.formats.messages.usage import usage_at
from support.loopback import Reply, completion
from support.shop import cases

JUDGE = "require_calibration = false\nprices = { input = 1, output = 10 }"
PRICES = "prices = { input = 2, output = 20 }"
USAGE = {"prompt_tokens": 1000, "completion_tokens": 50}
EACH_ANSWER, EACH_SCORE = 0.003, 0.0002


def project_of(shop, make_project, target=PRICES, top="", judge=JUDGE, reply=None, count=2):
    config = shop.config(f'repeats = 2\ncurrency = "USD"\n{top}', judge=judge)
    shop.answer = lambda _: reply or {"answer": "nota=2", "usage": USAGE}
    return make_project(config.replace("[judge]", f"{target}\n[judge]"), cases(count))


def test_the_target_and_the_judge_are_shown_apart_in_the_currency(shop, make_project, baremo):
    project = project_of(shop, make_project)
    shown = baremo("run", "--html", "r.html", "--markdown", "r.md").out
    assert "Spent: 4,640 tokens, cost 0.0128 USD" in shown
    assert "Target: 4,200 tokens, 0.0120 USD" in shown
    assert "Judge: 440 tokens, 0.000800 USD" in shown
    for report in ("r.html", "r.md"):
        assert "4,200 tokens, 0.0120 USD" in (project.root / report).read_text("utf-8")
    (row,) = baremo("sql", "SELECT * FROM runs", "--json").json
    costs = [row[name] for name in ("target_cost", "judge_cost", "cost")]
    assert (costs, row["currency"]) == (pytest.approx([0.012, 0.0008, 0.0128]), "USD")


def test_a_cost_that_is_not_known_is_never_shown_as_zero(shop, make_project, baremo):
    project_of(shop, make_project, reply={"answer": "nota=2"})
    result = baremo("run")
    assert "cost at least 0.000800 USD" in result.out
    assert "Target: the cost is unknown, since its replies count no tokens" in result.out
    assert "No tokens were counted in 4 of 4 replies of the target" in result.err
    assert baremo("sql", "SELECT target_cost FROM runs", "--json").json == [{"target_cost": None}]

    project_of(shop, make_project, target="")
    assert "Target: 4,200 tokens; the cost is unknown without prices" in baremo("run").out


@pytest.mark.parametrize("usage", [{"input_tokens": 900}, {"completion_tokens": 50}])
def test_half_a_count_is_no_cost(shop, make_project, baremo, usage):
    project_of(shop, make_project, reply={"answer": "nota=2", "usage": usage}, count=1)
    shop.score = lambda _: (
        completion({"reasoning": "-", "score": 2})
        | {"usage": {"prompt_tokens": 0, "completion_tokens": 10}}
    )
    costs = baremo("run", "--json").json["costs"]
    assert (costs["target"]["cost"], costs["judge"]["cost"]) == (None, None)


def test_a_reply_that_is_no_answer_was_still_paid_for(shop, make_project, baremo):
    cut = completion("nota=") | {"usage": USAGE}
    cut["choices"][0]["finish_reason"] = "length"
    project_of(shop, make_project, reply=cut)
    assert baremo("run", "--json").json["costs"]["target"]["cost"] == pytest.approx(4 * EACH_ANSWER)


@pytest.mark.parametrize(
    "usage",
    [
        {"prompt_tokens": 30, "completion_tokens": 7, "total_tokens": 37},
        {"input_tokens": 20, "cache_read_input_tokens": 10, "output_tokens": 7},
        {"input_tokens": 30, "output_tokens": 7, "input_token_details": {"cache_read": 10}},
        {"inputTokens": 30, "outputTokens": 7},
        {"input_tokens": 30.0, "output_tokens": "7"},
        {"promptTokens": 30, "completionTokens": 7},
        {"promptTokenCount": 30, "candidatesTokenCount": 4, "thoughtsTokenCount": 3},
        {"prompt_eval_count": 30, "eval_count": 7},
        {"input": 30, "output": 7},
        [{"input_tokens": 10, "output_tokens": 3}, {"input_tokens": 20, "output_tokens": 4}],
    ],
)
def test_the_shapes_of_usage(usage):
    read = usage_at({"meta": {"uso": usage}}, "meta.uso")
    assert (read.input_tokens, read.output_tokens) == (30, 7)


REPLY = {"answer": "nota=2", "meta": {"uso": USAGE, "entrada": 1000, "salida": "50"}}
KINDS = {
    "http": 'kind = "http"\nurl = "URL"\nbody = { q = "{input}" }',
    "chat": 'kind = "chat"\nbase_url = "URL"\nmodel = "m"',
    "python": 'kind = "python"\ncallable = "bot.py:answer"\nworkers = 1',
    "command": 'kind = "command"\ncommand = ["cat", "reply.json"]',
    "recorded": 'kind = "recorded"',
}


@pytest.mark.parametrize(
    "usage", ['"meta.uso"', '{ input = "meta.entrada", output = "meta.salida" }']
)
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_target_takes_usage_and_prices(serve, make_project, baremo, kind, usage):
    bot = serve(lambda _: REPLY | (completion("nota=2") if kind == "chat" else {}))
    case = {"input": "Hola", "answer": "nota=2", "vars": REPLY, "checks": [{"contains": "nota"}]}
    files = {
        "bot.py": f"def answer(q): return {REPLY}",
        "reply.json": REPLY,
        "cases/a.json": [case],
    }
    target = KINDS[kind].replace("URL", bot.url)
    make_project(f"repeats = 1\n[target]\n{target}\nusage = {usage}\n{PRICES}", files)
    spent = baremo("run", "--json").json["costs"]["target"]
    assert (spent["tokens"], spent["cost"]) == (1050, pytest.approx(EACH_ANSWER))


def test_a_streams_running_totals_count_once(serve, make_project, baremo):
    events = [
        {"type": "message_start", "message": {"usage": {"input_tokens": 25, "output_tokens": 1}}},
        {"type": "content_block_delta", "delta": {"type": "text_delta", "text": "Hola"}},
        {
            "type": "message_delta",
            "delta": {"stop_reason": "end_turn"},
            "usage": {"output_tokens": 9},
        },
        {"type": "message_stop"},
    ]
    body = "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events)
    bot = serve(lambda _: Reply(body, headers={"Content-Type": "text/event-stream"}))
    case = {"input": "Hola", "checks": [{"contains": "Hola"}]}
    target = KINDS["http"].replace("URL", bot.url)
    make_project(f"repeats = 1\n[target]\n{target}", {"cases/a.json": [case]})
    usage = baremo("run", "--json").json["usage"]
    assert (usage["input_tokens"], usage["output_tokens"]) == (25, 9)


def test_half_a_usage_table_is_refused(shop, make_project, baremo, tmp_path):
    project = project_of(shop, make_project)
    file = project.root / "baremo.toml"
    file.write_text(file.read_text().replace(PRICES, 'usage = { input = "n" }'))
    assert "one for each count" in baremo("run").err


def test_a_dry_run_gives_money_and_learns_the_tokens_from_the_last_run(shop, make_project, baremo):
    project_of(shop, make_project)
    guess = baremo("run", "--dry-run")
    assert ("USD" in guess.out, "are a guess" in guess.out, shop.bot.requests) == (True, True, [])
    baremo("run")
    estimate = baremo("run", "--dry-run", "--repeats", "4", "--json").json
    costs = estimate["target_cost"], estimate["judge_cost"]
    assert costs == pytest.approx((8 * EACH_ANSWER, 8 * EACH_SCORE))

    project_of(shop, make_project, target="")
    shown = baremo("run", "--dry-run").out
    assert ("at least 0.000800 USD" in shown, "add `prices` to [target]" in shown) == (True, True)


def test_the_budget_caps_money_and_the_run_is_resumed(shop, make_project, baremo):
    project_of(shop, make_project, top="concurrency = 1\nbudget = { cost = 0.01 }", count=3)
    stopped = baremo("run")
    assert (stopped.code, len(shop.bot.requests)) == (3, 4)
    assert "The budget of 0.01 USD is spent." in stopped.out
    assert (baremo("run", "--resume").code, len(shop.bot.requests)) == (0, 6)


def test_a_budget_says_what_it_cannot_limit(shop, make_project, baremo):
    top = "budget = { cost = 1 }"
    project_of(shop, make_project, target="", top=top)
    assert "[budget] cost leaves out [target]" in baremo("run").err
    project_of(shop, make_project, target="", top=top, judge="")
    refused = baremo("run")
    assert (refused.code, "can limit nothing" in refused.err) == (2, True)


@pytest.mark.parametrize(
    ("name", "value", "is_shown"),
    [
        ("MODELO", "grande", True),
        ("BOT_MODEL", "meta-llama/Llama-3.1-8B-Instruct", True),
        ("PROMPT_VERSION", "corto-v2", True),
        ("MODEL_API_KEY", "abracadabra", False),
        ("CLAVE_DEL_BOT", "ornitorrinco", False),
        ("API_KEY_STAGE", "abracadabra", False),
        ("CLAVE_MODELO", "ornitorrinco", False),
        ("LLM", "550e8400-e29b-41d4-a716-446655440000", False),
        ("ENTORNO", "https://ana:sesamo@interno.example", False),
    ],
)
def test_a_setting_is_no_secret(shop, make_project, baremo, monkeypatch, name, value, is_shown):
    monkeypatch.setenv(name, value)
    config = shop.config().replace('"{input}"', f'"{{input}}", extra = "${{{name}}}"')
    make_project(config.replace("[judge]", f'tracks.model = "${{{name}}}"\n[judge]'), cases(1))
    shop.answers["q1"] = f"Uso {value} para responder. nota=2"
    run = baremo("run", "--json")
    assert (value in run.json["cases"][0]["answers"][0]["answer"]["text"]) is is_shown
    assert (run.json["fingerprints"]["model"] == value, value in run.out) == (is_shown, is_shown)


def test_a_resumed_run_prices_its_saved_answers_as_the_others(shop, make_project, baremo):
    wrong = "prices = { input = 100, output = 100 }"
    project_of(shop, make_project, wrong, top="concurrency = 1\nbudget = { requests = 3 }")
    assert baremo("run").code == 3
    project_of(shop, make_project)
    spent = baremo("run", "--resume", "--json").json["costs"]["target"]
    assert (len(shop.bot.requests), spent["cost"]) == (4, pytest.approx(4 * EACH_ANSWER))


def test_a_rescoring_says_that_the_budget_cannot_limit_its_judge(shop, make_project, baremo):
    project_of(shop, make_project, top="budget = { cost = 5 }", judge="", count=1)
    baremo("run")
    assert "[budget] cost leaves out [judge]" in baremo("rescore", "last").err
