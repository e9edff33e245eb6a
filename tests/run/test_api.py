import asyncio

import pytest

import baremo
from support.shop import cases


def test_a_test_can_gate_on_the_verdict(shop, make_project):
    root = make_project(shop.config(), cases(2)).root
    assert baremo.assert_go(root).json["cases"][0]["mean"] == 2
    shop.answers["q2"] = "nota=0"
    with pytest.raises(AssertionError, match=r"(?s)no_go.*below its threshold.*failing: q2"):
        baremo.assert_go(root)


def test_only_a_go_is_true(shop, make_project):
    make_project(shop.config(), cases(2))
    part = baremo.run(cases="q1")
    assert (bool(part), part.verdict, part.exit_code) == (False, "inconclusive", 3)


def test_it_works_inside_an_event_loop(shop, make_project):
    make_project(shop.config(), cases(1))

    async def gate():
        return baremo.run()

    assert asyncio.run(gate()).verdict == "go"


def test_bad_input_raises_baremos_error(tmp_path):
    with pytest.raises(baremo.BaremoError, match="baremo init"):
        baremo.run(tmp_path)
