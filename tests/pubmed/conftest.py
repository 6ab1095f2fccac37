"""Every test here can reach only the loopback ports that its own fixtures opened."""

import json
import logging
import socket
import threading

import pytest
from typer.testing import CliRunner

from gutbrain.cli import app
from gutbrain.pubmed import transport as transport_module
from gutbrain.pubmed.transport import Transport
from tests.pubmed.eutils import Server


class Clock:
    """Moves only when slept on, so that pauses are exact and take no time."""

    def __init__(self):
        self.now = 0.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


@pytest.fixture(autouse=True)
def ports(monkeypatch):
    """The ports that may be reached. Any other address fails the test before it is looked up."""
    allowed = set()
    resolve, connect = socket.getaddrinfo, socket.socket.connect

    def check(host, port, *_):
        if host != "127.0.0.1" or port not in allowed:
            pytest.fail(f"tried to reach {host}:{port}")

    def checked_resolve(host, port, *args, **options):
        check(host, port)
        return resolve(host, port, *args, **options)

    def checked_connect(self, address):
        check(*address)
        return connect(self, address)

    monkeypatch.setattr(socket, "getaddrinfo", checked_resolve)
    monkeypatch.setattr(socket.socket, "connect", checked_connect)
    # A child process escapes those checks, so its requests for any other host go to a dead proxy.
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        for name in ("http_proxy", "https_proxy", "all_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{dead.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "")
        yield allowed


@pytest.fixture(autouse=True)
def _surroundings(monkeypatch, tmp_path, caplog):
    for name in ("NCBI_API_KEY", "NCBI_EMAIL", "GUTBRAIN_CORPUS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(logging.getLogger("gutbrain"), "propagate", True)
    caplog.set_level(logging.INFO, "gutbrain")


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(transport_module, "time", clock)
    return clock


@pytest.fixture
def server(clock, ports):
    with Server(clock) as server:
        ports.add(server.server_port)
        threading.Thread(target=server.serve_forever, args=[0.005]).start()
        yield server
        server.shutdown()


@pytest.fixture
def closed_url(ports):
    """Where nothing listens."""
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        port = listener.getsockname()[1]
    ports.add(port)
    return f"http://127.0.0.1:{port}"


@pytest.fixture
def transport(server):
    with Transport(server.url) as transport:
        yield transport


@pytest.fixture
def fetch(server):
    """Run the command in this process against the server, and give the JSON that it printed."""

    def run(*arguments):
        arguments = ["fetch-pubmed", "--eutils-url", server.url, *map(str, arguments)]
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout) if result.stdout else None

    return run
