import asyncio
import gzip
import itertools
import logging
import ssl
from contextlib import aclosing

import pytest

from baremo.config.connection import ConnectionConfig
from baremo.domain.errors import ConfigError
from baremo.net.client import Client, requests_sent, send_now
from baremo.net.download import download
from baremo.net.errors import TransportFault
from baremo.net.response import BadStatus
from support.loopback import Reply
from support.wire import HANG_UP, Company, Streamed


def send_async(method, url, *, timeout=20, connection=None, **request):
    async def send():
        async with aclosing(Client(timeout, connection)) as client:
            return await client.send(method, url, **request)

    return asyncio.run(send())


@pytest.fixture(params=[send_async, send_now])
def send(request):
    return request.param


def fault_of(send, *arguments, **options):
    with pytest.raises(TransportFault) as raised:
        send(*arguments, **options)
    return raised.value


def test_a_request_arrives_as_given_and_is_counted(send, serve):
    server = serve(lambda request: Reply("ñ", 201, {"X-Id": "7"}))
    before = requests_sent()
    response = send(
        "POST", f"{server.url}/a?x=1", headers={"X-Key": "k"}, params={"q": "a&b ñ"}, body=b"{}"
    )
    assert (response.status, response.content) == (201, "ñ".encode())
    assert response.headers["x-id"] == "7"
    (request,) = server.requests
    assert (request.path, request.body) == ("/a?x=1&q=a%26b%20%C3%B1", b"{}")
    assert (request.headers["X-Key"], request.headers["Content-Type"]) == ("k", "application/json")
    assert requests_sent() == before + 1


def test_keep_alive_bytes_do_not_defeat_the_deadline(send, wire):
    server = wire(lambda request: Streamed(itertools.cycle(["\n", 0.02])))
    fault = fault_of(send, "GET", server.url, timeout=0.3)
    assert fault.timed_out and fault.sent


@pytest.mark.parametrize("packed", [False, True])
def test_an_endless_reply_is_bounded(send, wire, packed):
    pieces = [gzip.compress(b"0" * 20 * 2**20, 1)] if packed else itertools.repeat(b"x" * 2**20)
    headers = {"Content-Encoding": "gzip"} if packed else {}
    server = wire(lambda request: Streamed(pieces, headers=headers))
    fault = fault_of(send, "GET", server.url)
    assert "more than 16 MB" in fault.cause and not fault.transient


def test_a_refused_connection_was_not_sent_and_names_no_secret(send, closed_url):
    fault = fault_of(send, "GET", closed_url.replace("//", "//ana:clave@") + "/ruta?key=abc")
    assert fault.cause == f"cannot reach {closed_url}: the connection was refused"
    assert not fault.sent and fault.transient


@pytest.mark.parametrize("method", ["GET", "PUT", "DELETE", "POST"])
def test_nothing_is_sent_twice_behind_the_callers_back(send, wire, method):
    server = wire(lambda request: HANG_UP)
    assert fault_of(send, method, server.url).sent
    assert len(server.requests) == 1


def test_a_cut_reply_is_a_fault(send, wire):
    server = wire(lambda request: Streamed(['{"a":', HANG_UP]))
    assert "cut its reply short" in fault_of(send, "GET", server.url).cause


@pytest.mark.parametrize("url", ["bot.local/ask", "ftp://127.0.0.1/", "http://", "http://[::1"])
def test_a_bad_url_is_a_fault(send, url):
    fault = fault_of(send, "GET", url)
    assert not fault.sent and not fault.transient


def test_a_header_cannot_carry_a_line_break(send, serve):
    server = serve(lambda request: "")
    fault = fault_of(send, "GET", server.url, headers={"X-Key": "secreto\r\nX-Admin: 1"})
    assert "secreto" not in fault.cause and not server.requests


def test_no_cookie_is_kept_and_no_url_logged(serve, caplog):
    server = serve(lambda request: Reply("", headers={"Set-Cookie": "session=1"}))

    async def twice():
        async with aclosing(Client(20)) as client:
            for _ in range(2):
                await client.send("GET", server.url.replace("127.0.0.1", "localhost") + "?key=abc")

    with caplog.at_level(logging.DEBUG):
        asyncio.run(twice())
    assert [request.headers["Cookie"] for request in server.requests] == [None, None]
    assert "key=abc" not in caplog.text


def test_a_redirect_is_followed_within_the_server(send, serve):
    moved = Reply("", 307, {"Location": "/ask/"})
    server = serve(lambda request: moved if request.path == "/ask" else request.body)
    response = send("POST", f"{server.url}/ask", headers={"X-Key": "k"}, body=b"1")
    assert response.content == b"1" and server.requests[1].headers["X-Key"] == "k"


def test_a_redirect_to_another_server_is_not_followed(send, serve):
    other = serve(lambda request: "")
    server = serve(lambda request: Reply("", 307, {"Location": other.url}))
    assert send("POST", server.url, headers={"X-Key": "k"}, body=b"1").status == 307
    assert not other.requests


def test_a_circle_of_redirects_ends(send, serve):
    server = serve(lambda request: Reply("", 302, {"Location": "/"}))
    assert send("GET", server.url).status == 302


def test_a_download_follows_a_redirect_without_its_credentials(serve):
    other = serve(lambda request: b"file")
    server = serve(lambda request: Reply("", 302, {"Location": other.url}))
    assert b"".join(download(server.url, {"Authorization": "t", "X-Key": "k"})) == b"file"
    assert not {"authorization", "x-key"} & {name.lower() for name in other.requests[0].headers}


def test_a_refused_download_has_its_status(serve):
    with pytest.raises(BadStatus) as raised:
        list(download(serve(lambda request: Reply("", 404)).url))
    assert raised.value.status == 404


def test_a_private_authority_is_trusted_only_when_named(send, wire, company):
    server = wire(lambda request: Reply("ok"), company.server_tls())
    fault = fault_of(send, "GET", server.url)
    assert "ca_bundle" in fault.cause and not fault.sent and not fault.transient
    trusting = ConnectionConfig(ca_bundle=str(company.ca_bundle))
    assert send("GET", server.url, connection=trusting).content == b"ok"


def test_an_authority_with_no_key_usage_is_trusted(send, wire, tmp_path, monkeypatch):
    def as_from_python_3_13(make=ssl.create_default_context):
        context = make()
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", as_from_python_3_13)
    company = Company(tmp_path, key_usage=False)
    server = wire(lambda request: Reply("ok"), company.server_tls())
    trusting = ConnectionConfig(ca_bundle=str(company.ca_bundle))
    assert send("GET", server.url, connection=trusting).content == b"ok"
    misnamed = server.url.replace("127.0.0.1", "localhost")
    assert "Hostname mismatch" in fault_of(send, "GET", misnamed, connection=trusting).cause


def test_a_client_certificate_is_shown(send, wire, company):
    server = wire(lambda request: Reply("ok"), company.server_tls(demands_certificate=True))
    files = {key: str(getattr(company, key)) for key in ("ca_bundle", "client_cert", "client_key")}
    anonymous = ConnectionConfig(ca_bundle=files["ca_bundle"])
    assert "client_cert" in fault_of(send, "GET", server.url, connection=anonymous).cause
    assert send("GET", server.url, connection=ConnectionConfig(**files)).content == b"ok"


@pytest.mark.parametrize("key", ["ca_bundle", "client_cert"])
@pytest.mark.parametrize("content", [None, "", "not a certificate"])
def test_a_bad_certificate_file_is_a_config_error(tmp_path, key, content):
    if content is not None:
        (tmp_path / "file").write_text(content)
    with pytest.raises(ConfigError, match=key):
        Client(1, ConnectionConfig(**{key: str(tmp_path / "file")}))


@pytest.mark.parametrize(
    ("written", "sent"),
    [
        ("/m/a%3A0/x?sig=a%2Fb%3D&l=[1]", "/m/a%3A0/x?sig=a%2Fb%3D&l=[1]"),
        ("/año 1?q=é x#part", "/a%C3%B1o%201?q=%C3%A9%20x"),
        ("?q=1", "/?q=1"),
    ],
)
def test_a_urls_escapes_are_sent_as_written(serve, written, sent):
    server = serve(lambda request: "")
    send_now("GET", server.url + written)
    assert server.requests[0].path == sent


@pytest.mark.parametrize(
    ("headers", "sent"), [({}, "Basic YW5hOmFAYg=="), ({"Authorization": "Bearer t"}, "Bearer t")]
)
def test_a_login_in_the_url_is_sent_unless_a_header_gives_one(serve, headers, sent):
    server = serve(lambda request: "")
    list(download(server.url.replace("//", "//ana:a%40b@"), headers))
    assert server.requests[0].headers["Authorization"] == sent


def test_a_reply_that_does_not_decompress_is_named(wire):
    server = wire(lambda request: Streamed([b"not gzip"], headers={"Content-Encoding": "gzip"}))
    assert "does not decompress" in fault_of(send_now, "GET", server.url).cause
