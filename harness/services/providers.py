"""A stand-in for a chat provider on loopback, which its real SDK can call."""

import json
import re
import socket
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import pytest

from harness.services.provider_apis import APIS, Said
from journeyman.settings import ChatModel

KEY = "HUSHKEY0123456789"
NAMES = {
    "openai": "gpt-5.6-terra",
    "azure": "team-deployment",
    "anthropic": "claude-sonnet-5",
    "google": "gemini-3.5-flash",
    "bedrock": "eu.anthropic.claude-sonnet-5",
    "ollama": "qwen3:8b",
    "compatible": "my-model",
}


class Failing(NamedTuple):
    status: int
    headers: dict = {}
    message: str = "That went wrong."


class Provider(ThreadingHTTPServer):
    """It gives what is in `next` in turn. Then it calls the first tool, repeats its result, or answers in JSON."""

    daemon_threads = True

    def __init__(self, provider, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.provider, self.api, self.key = provider, APIS[provider], KEY
        self.next, self.bodies, self.turns, self.faults, self.role_requests = [], [], [], [], []
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.origin = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        path = {"azure": "/openai/v1", "anthropic": "", "google": "", "bedrock": ""}.get(provider, "/v1")
        self.url = self.origin + path

    def fields(self, **changes):
        """For `ChatModel`, or for the API that sets one."""
        fields = {"provider": self.provider, "url": self.url, "name": NAMES[self.provider], "key": KEY}
        bedrock = {"region": "eu-west-1", "key": f"{KEY}:secret"}  # botocore sends an API key only over TLS
        return fields | (bedrock if self.provider == "bedrock" else {}) | changes

    def settings(self, **changes):
        return ChatModel(**self.fields(**changes))

    def answer(self, path, headers, body):
        self.bodies.append(body)
        if not re.fullmatch(self.api.path, path):
            return Failing(404)
        if self.api.key(headers) != self.key:
            return Failing(401, message=f"Incorrect API key provided: {self.api.key(headers)}.")
        try:
            self.turns.append(turn := self.api.read(body, headers))
        except Exception as fault:  # noqa: BLE001  each SDK's check has its own error
            self.faults.append(repr(fault))
            return Failing(400, message=str(fault))
        if self.next:
            return self.next.pop(0)
        if turn.results:
            return Said(f"It is {turn.results[-1]}.")
        return Said(tool=turn.tools[0]) if turn.tools else Said('{"word": "ready"}')


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = self.server.answer(self.path, self.headers, body)
        answer = answer() if callable(answer) else answer
        if isinstance(answer, Failing):
            reply, headers = self.server.api.error(answer.status, answer.message)
            self._send(answer.status, json.dumps(reply), headers | answer.headers)
        else:
            self._send(200, json.dumps(self.server.api.reply(body, answer)))

    def do_GET(self):
        """As EC2's metadata service, for a test that sends botocore here."""
        self.server.role_requests.append(self.path)
        role = {"AccessKeyId": KEY, "SecretAccessKey": "secret", "Token": "token", "Expiration": "2999-01-01T00:00:00Z"}
        self._send(200, json.dumps(role) if self.path.endswith("/worker-role") else "worker-role")

    do_PUT = do_GET

    def _send(self, status, text, headers=None):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(text), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def provider(monkeypatch):
    """Starts a stand-in. Until the test ends, this process can look up no host, and connect only to loopback."""
    strays, started = [], []
    look_up, connect = socket.getaddrinfo, socket.socket.connect

    def keep_to_loopback(host):
        if host not in ("127.0.0.1", b"127.0.0.1"):
            strays.append(host)
            raise OSError("A test tried to leave the machine.")

    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *a, **k: keep_to_loopback(host) or look_up(host, *a, **k))
    monkeypatch.setattr(socket.socket, "connect", lambda sock, to: keep_to_loopback(to[0]) or connect(sock, to))

    def start(name, tls=None):
        started.append(server := stack.enter_context(Provider(name, tls)))
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.005}, daemon=True).start()
        stack.callback(server.shutdown)
        return server

    with ExitStack() as stack:
        yield start
    assert (strays, [fault for each in started for fault in each.faults]) == ([], [])
