"""A real HTTP server on loopback, made from a function."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    method: str
    path: str
    headers: object
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Reply:
    """`body` is bytes, text, or anything else as JSON."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


class Server(ThreadingHTTPServer):
    """`handle(request)` returns a Reply, or just its body. `requests` keeps what came."""

    request_queue_size = 256

    def __init__(self, handle):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.handle = handle
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, request, client_address):
        pass  # clients are killed on purpose

    def stop(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, self.path, self.headers, body)
        self.server.requests.append(request)
        reply = self.server.handle(request)
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        content, kind = reply.body, "text/plain; charset=utf-8"
        if not isinstance(content, bytes | str):
            content, kind = json.dumps(content), "application/json"
        content = content.encode() if isinstance(content, str) else content
        self.send_response(reply.status)
        for name, value in {"Content-Type": kind, **reply.headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_PUT = do_POST

    def log_message(self, *arguments):
        pass


def completion(content, model="mock-1"):
    """An OpenAI-style reply; a dict is sent as its JSON."""
    text = content if isinstance(content, str) else json.dumps(content)
    return {
        "model": model,
        "choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10},
    }
