"""Fixtures that the tests of transport and targets share."""

import socket

import pytest

from baremo.net import retry
from support.wire import Company, WireServer


@pytest.fixture
def wire():
    servers = []

    def start(handle, tls=None):
        servers.append(WireServer(handle, tls))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def company(tmp_path):
    return Company(tmp_path)


@pytest.fixture
def closed_url():
    """A port that this test holds, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(autouse=True)
def short_backoff(monkeypatch):
    monkeypatch.setattr(retry, "FIRST_BACKOFF", 0.002)
