import pytest

from support.bank import Bank, Player


@pytest.fixture
def bank(serve, make_project):
    return Bank(serve, make_project)


@pytest.fixture
def player(serve):
    return Player(serve)
