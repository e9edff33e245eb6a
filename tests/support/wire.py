"""Loopback servers that go below whole replies: streams, cuts, TLS, and a proxy."""

import select
import socket
import ssl
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from urllib.parse import urlsplit

import trustme
from cryptography import x509
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, load_pem_private_key

from support.loopback import Reply, Request, Server

HANG_UP = object()


@dataclass
class Streamed:
    """`pieces` are texts or bytes to send, seconds to wait, or HANG_UP."""

    pieces: object
    content_type: str = "text/event-stream"
    chunked: bool = True
    status: int = 200
    headers: dict = field(default_factory=dict)


class WireServer(Server):
    """`handle(request)` returns a Streamed, a Reply of bytes or text, or HANG_UP."""

    def __init__(self, handle, tls=None):
        self._tls = tls
        super().__init__(handle)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"

    def server_activate(self):
        super().server_activate()
        self.RequestHandlerClass = _Handler
        if self._tls:
            self.socket = self._tls.wrap_socket(
                self.socket, server_side=True, do_handshake_on_connect=False
            )


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, self.path, self.headers, body)
        self.server.requests.append(request)
        reply = self.server.handle(request)
        if isinstance(reply, Reply):
            reply = Streamed([reply.body], "application/json", True, reply.status, reply.headers)
        if reply is HANG_UP:
            self.close_connection = True
        else:
            self._stream(reply)

    do_GET = do_PUT = do_DELETE = do_POST

    def do_CONNECT(self):
        """As a proxy, to loopback only, whatever host is named."""
        request = Request(self.command, self.path, self.headers, b"")
        self.server.requests.append(request)
        self.close_connection = True
        if refusal := self.server.handle(request):
            self.send_error(refusal.status)
            return
        with socket.create_connection(("127.0.0.1", urlsplit(f"//{self.path}").port)) as far:
            self.send_response(200)
            self.end_headers()
            _relay(self.connection, far)

    def _stream(self, reply):
        self.send_response(reply.status)
        framing = {"Transfer-Encoding": "chunked"} if reply.chunked else {"Connection": "close"}
        for name, value in {"Content-Type": reply.content_type, **framing, **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        for piece in reply.pieces:
            if piece is HANG_UP:
                self.close_connection = True
                return
            if isinstance(piece, float):
                time.sleep(piece)
            elif piece := piece.encode() if isinstance(piece, str) else piece:
                self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece) if reply.chunked else piece)
        if reply.chunked:
            self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *arguments):
        pass


def _relay(near, far):
    with suppress(OSError):
        while True:
            for source in select.select([near, far], [], [])[0]:
                if not (data := source.recv(65536)):
                    return
                (far if source is near else near).sendall(data)


def _without_key_usage(authority):
    whole = x509.load_pem_x509_certificate(authority.cert_pem.bytes())
    key = load_pem_private_key(authority.private_key_pem.bytes(), None)
    kept = [each for each in whole.extensions if not isinstance(each.value, x509.KeyUsage)]
    dates = (whole.not_valid_before_utc, whole.not_valid_after_utc)
    builder = x509.CertificateBuilder(whole.issuer, whole.subject, key.public_key(), 1)
    builder = builder.not_valid_before(dates[0]).not_valid_after(dates[1])
    for extension in kept:
        builder = builder.add_extension(extension.value, extension.critical)
    certificate = builder.sign(key, SHA256()).public_bytes(Encoding.PEM)
    return trustme.CA.from_pem(certificate, authority.private_key_pem.bytes())


class Company:
    """A private authority, with its files written to a folder."""

    def __init__(self, folder, key_usage=True):
        self._authority = trustme.CA() if key_usage else _without_key_usage(trustme.CA())
        client = self._authority.issue_cert("qa.ejemplo.test")
        self.ca_bundle = folder / "ca.pem"
        self.client_cert = folder / "client.pem"
        self.client_key = folder / "client.key"
        self._authority.cert_pem.write_to_path(self.ca_bundle)
        client.cert_chain_pems[0].write_to_path(self.client_cert)
        client.private_key_pem.write_to_path(self.client_key)

    def server_tls(self, demands_certificate=False):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._authority.issue_cert("127.0.0.1").configure_cert(context)
        if demands_certificate:
            self._authority.configure_trust(context)
            context.verify_mode = ssl.CERT_REQUIRED
        return context
