"""The shared server is reached through a relay, whose end looks like the server's death."""

import json
import os
import socket
import subprocess
import sys
import threading
from contextlib import suppress

import pytest

from support.shop import cases

pytestmark = pytest.mark.prefect
IMPATIENT = """
from baremo.cli.main import main
from baremo.flows.support import connection
connection.PATIENCE_SECONDS = 1
main()
"""


class Relay:
    def __init__(self, port):
        self._sockets = [socket.create_server(("127.0.0.1", 0))]
        self.api_url = f"http://127.0.0.1:{self._sockets[0].getsockname()[1]}/api"
        threading.Thread(target=self._accept, args=(port,), daemon=True).start()

    def cut(self):
        for each in self._sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()

    def _accept(self, port):
        with suppress(OSError):
            while True:
                ends = self._sockets[0].accept()[0], socket.create_connection(("127.0.0.1", port))
                self._sockets += ends
                for pair in (ends, ends[::-1]):
                    threading.Thread(target=self._pass_on, args=pair, daemon=True).start()

    def _pass_on(self, source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)


def test_a_run_ends_with_its_verdict_stored(shop, make_project, baremo, prefect_server, serve):
    relay, proxy = Relay(int(prefect_server.url.rpartition(":")[2])), serve(lambda request: "")
    shop.answer = lambda request: relay.cut() or {"answer": "nota=2"}
    make_project(shop.config("repeats = 1"), cases(2))
    environment = {"PREFECT_API_URL": relay.api_url, "http_proxy": proxy.url, "no_proxy": "interno"}

    ended = subprocess.run(
        [sys.executable, "-c", IMPATIENT, "run", "--json"],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=150,
    )

    assert (ended.returncode, json.loads(ended.stdout)["verdict"]) == (0, "go"), ended.stderr
    assert "The Prefect server was lost" in ended.stderr
    assert baremo("sql", "SELECT verdict FROM runs", "--json").json == [{"verdict": "go"}]
    assert not proxy.requests
