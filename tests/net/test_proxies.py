import asyncio
import os
from contextlib import aclosing

import pytest

from baremo.config.connection import ConnectionConfig
from baremo.domain.errors import ConfigError
from baremo.net.addresses import parse_url
from baremo.net.client import Client
from baremo.net.errors import TransportFault
from baremo.net.proxies import proxy_for
from support.loopback import Reply

PROXY = "http://127.0.0.1:3128"


@pytest.fixture(autouse=True)
def _no_proxy_of_the_machine(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


def get(url, **settings):
    async def send():
        async with aclosing(Client(20, ConnectionConfig(**settings))) as client:
            return await client.send("GET", url)

    return asyncio.run(send())


def chosen(url, **settings):
    proxy = proxy_for(parse_url(url), ConnectionConfig(**settings))
    return proxy and str(proxy)


@pytest.mark.parametrize("host", ["localhost", "bot.localhost", "127.0.0.2", "[::1]", "0.0.0.0"])
def test_the_environments_proxy_never_catches_loopback(monkeypatch, host):
    monkeypatch.setenv("HTTP_PROXY", PROXY)
    assert chosen(f"http://{host}:8000") is None
    assert chosen("http://bot.example") == PROXY


def test_no_proxy_takes_names_and_networks(monkeypatch):
    monkeypatch.setenv("ALL_PROXY", PROXY)
    monkeypatch.setenv("NO_PROXY", ".intra.example, 192.0.2.0/25")
    hosts = ["bot.intra.example", "192.0.2.9", "192.0.2.200"]
    assert [chosen(f"https://{host}") for host in hosts] == [None, None, PROXY]
    assert chosen("https://192.0.2.200", proxy=False) is None


def test_a_socks_proxy_is_a_config_error():
    with pytest.raises(ConfigError, match="SOCKS"):
        chosen("http://bot.example", proxy="socks5://127.0.0.1:1080")


def test_a_configured_proxy_carries_plain_http_with_its_login(wire, closed_url):
    proxy = wire(lambda request: Reply("proxied"))
    assert get(closed_url, proxy=proxy.url.replace("//", "//ana:clave@")).content == b"proxied"
    (request,) = proxy.requests
    assert request.path.startswith(closed_url)
    assert request.headers["Proxy-Authorization"] == "Basic YW5hOmNsYXZl"


def test_tls_is_tunnelled_and_the_proxys_login_stays_with_it(wire, company):
    server = wire(lambda request: Reply("ok"), company.server_tls())
    proxy = wire(lambda request: None)
    login = proxy.url.replace("//", "//ana:clave@")
    assert get(server.url, proxy=login, ca_bundle=str(company.ca_bundle)).content == b"ok"
    assert proxy.requests[0].method == "CONNECT"
    assert server.requests[0].headers["Proxy-Authorization"] is None


def test_a_proxy_that_refuses_is_named(wire, closed_url):
    proxy = wire(lambda request: Reply("", 407))
    with pytest.raises(TransportFault, match="the proxy answered HTTP 407") as raised:
        get(closed_url.replace("http", "https"), proxy=proxy.url)
    assert not raised.value.sent
