"""What a person is told where a simulated user could not do its part."""

from support.bank import GOAL, REPLIES


def test_a_pass_with_a_user_who_never_spoke_is_pointed_out(bank, baremo):
    bank.project({"id": "c", "simulated_user": REPLIES, "not_contains": "clave"})
    assert "said nothing" not in baremo("run").err
    bank.instead = lambda said: "No te entendí."
    assert "The simulated user said nothing in 1 case (c)" in baremo("run").err


def test_check_tells_of_the_simulators_missing_key(bank, player, baremo):
    case = {"simulated_user": GOAL, "not_contains": "clave"}
    bank.project(case, tables=f'{player.table}api_key_env = "NO_SUCH_KEY"')
    assert "NO_SUCH_KEY" in baremo("check").err
