"""Where an org's admin can send the server. Addresses off loopback are only ever given to `verdict`."""

import os
import shutil
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from harness.office import refused
from harness.services.missing import missing
from journeyman import destinations
from journeyman.connectors.feeds.mirror import Mirror
from journeyman.connectors.feeds.platform import Setup
from journeyman.connectors.platforms.github import GitHub
from journeyman.connectors.tool_server import list_tools
from journeyman.destinations import ANY, verdict
from journeyman.graph.records.account import Account, Server
from journeyman.mailbox.transport.imap import open_folder
from journeyman.mailbox.transport.login import Login
from journeyman.mailbox.transport.smtp import open_relay
from journeyman.mailbox.transport.tokens import TokenRequest, redeem
from journeyman.ops.signin import oidc
from journeyman.outcomes import Refused, Unavailable
from journeyman.settings import read_settings
from tests.memory.test_redacting import BEGIN, END


@pytest.mark.parametrize(
    "address",
    "169.254.169.254 169.254.170.2 fe80::1 fe80::1%eth0 fd00:ec2::254 fd20:ce::254 100.100.100.200 168.63.129.16 "  # noqa: SIM905
    "192.0.0.192 ::ffff:169.254.169.254 ::169.254.169.254 64:ff9b::a9fe:a9fe 2002:a9fe:a9fe::".split(),
)
def test_no_list_allows_a_link_local_or_metadata_address(address):
    assert verdict("host", address, f"{ANY} 169.254.0.0/16").rule == "forbidden-address"


@pytest.mark.parametrize(
    "address",
    "127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 100.64.0.1 224.0.0.1 :: ::1 fd12::1 fec0::1 "  # noqa: SIM905
    "::ffff:10.1.2.3 64:ff9b::a01:203".split(),
)
def test_a_private_address_must_be_listed(address):
    assert verdict("host", address, "10.9.0.0/16 fd99::/16").rule == "private-address"
    assert verdict("host", address, ANY) is None


@pytest.mark.parametrize("address", ["140.82.112.3", "2606:4700::1", "64:ff9b::8c52:7003", "10.9.1.1", "fd99::1"])
def test_a_public_or_listed_address_is_allowed(address):
    assert verdict("host", address, "10.9.0.0/16 fd99::/16") is None


def test_the_list_is_checked_when_it_is_read(tmp_path):
    assert read_settings('private_networks = "10.0.0.0/8, ::1"', tmp_path).private_networks == "10.0.0.0/8 ::1/128"
    with refused("bad-input"):
        read_settings('private_networks = "git.acme.example"', tmp_path)


class Listener(ThreadingHTTPServer):
    """Notes who connects and what they send, and asks for a login or redirects."""

    def __init__(self, host):
        super().__init__((host, 0), _Handler)
        self.port, self.url = self.server_port, f"http://{host}:{self.server_port}"
        self.connections, self.logins, self.onward = 0, [], None
        threading.Thread(target=self.serve_forever, args=[0.01]).start()

    def server_bind(self):
        self.socket.bind(self.server_address)  # without the usual look-up of its own name
        self.server_port = self.socket.getsockname()[1]

    def verify_request(self, *_):
        self.connections += 1
        return True


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.logins.append(self.headers["Authorization"])
        self.send_response(302 if self.server.onward else 401)
        self.send_header(*("Location", self.server.onward) if self.server.onward else ("WWW-Authenticate", "Basic"))
        self.end_headers()

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def listen():
    started = []
    yield lambda host="127.0.0.1": started.append(Listener(host)) or started[-1]
    for each in started:
        each.shutdown()
        each.server_close()


@pytest.fixture
def only(monkeypatch):
    """Sets the allow-list, as on a server with several orgs."""
    return lambda networks: monkeypatch.setattr(destinations, "_allowed", lambda: networks)


@pytest.fixture
def names(monkeypatch):
    """Every name leads to these addresses in turn, and then stays at the last."""
    look_up, answers = socket.getaddrinfo, []

    def answer(_, *more, **options):
        return look_up(answers.pop(0) if answers[1:] else answers[0], *more, **options)

    monkeypatch.setattr(socket, "getaddrinfo", answer)
    for variable in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(variable)
    return answers


async def platform(url, folder):
    github = GitHub(Setup("", {"owner": "acme", "url": url}, folder, "t0ken"))
    try:
        await github.get("/user")
    finally:
        await github.close()


async def mail(opener, host, port):
    server = Server(host=host, port=port)
    async with opener(Login(Account(imap=server, smtp=server, login="wren"), "secret")):
        pass


WAYS_OUT = {
    "platform": lambda host, port, folder: platform(f"https://{host}:{port}", folder),
    "git": lambda host, port, folder: Mirror(folder, f"https://{host}:{port}/a.git").refs("HEAD"),
    "git by ssh": lambda host, port, folder: Mirror(folder, f"ssh://git@{host}:{port}/a.git", BEGIN).refs("HEAD"),
    "imap": lambda host, port, _: mail(open_folder, host, port),
    "smtp": lambda host, port, _: mail(open_relay, host, port),
    "token": lambda host, port, _: redeem(
        TokenRequest("microsoft", f"https://{host}:{port}", "", "id", "secret"), None, "token", ""
    ),
    "tools": lambda host, port, _: list_tools(f"https://{host}:{port}/mcp", None),
    "sign-in": lambda host, port, _: oidc._discover(f"https://{host}:{port}"),
}


@pytest.mark.parametrize("way", WAYS_OUT)
@pytest.mark.parametrize("host", ["127.0.0.1", "inside.localhost"])
async def test_no_way_out_connects_to_a_private_address_that_is_not_listed(way, host, listen, only, names, tmp_path):
    inside = listen()
    names.append("127.0.0.1")
    only("127.0.0.2")
    with refused("private-address"):
        await WAYS_OUT[way](host, inside.port, tmp_path)
    assert not inside.connections


async def test_a_redirect_is_judged_too(listen, only, tmp_path):
    listed, inside = listen(), listen("127.0.0.2")
    listed.onward = inside.url
    only("127.0.0.1")
    with refused("private-address"):
        await platform(listed.url, tmp_path)
    with pytest.raises(Unavailable):
        await Mirror(tmp_path, f"{listed.url}/a.git").refs("HEAD")
    assert (len(listed.logins), inside.connections) == (2, 0)


@pytest.mark.parametrize("call", [platform, lambda url, _: list_tools(url, None)])
async def test_a_name_that_changes_after_the_check_is_sent_nothing(call, listen, only, names, tmp_path):
    inside = listen("127.0.0.2")
    names += ["127.0.0.1", "127.0.0.2"]
    only("127.0.0.1")
    with refused("private-address"):
        await call(f"http://localhost:{inside.port}", tmp_path)
    assert not inside.logins


async def test_git_connects_to_the_address_that_was_checked(listen, names, tmp_path):
    checked = listen("127.0.0.2")
    names.append("127.0.0.2")
    with refused("platform-access"):
        await Mirror(tmp_path, f"http://localhost:{checked.port}/a.git", "bo:own").refs("HEAD")
    assert set(checked.logins) == {"Basic Ym86b3du"}


@pytest.mark.parametrize("source", ["https://%31%32%37.0.0.1/a", "https://localhost\\.x/a", "git@localhost/../a"])
async def test_a_remote_whose_host_git_might_read_otherwise_is_refused(source, tmp_path):
    with refused("bad-input"):
        await Mirror(tmp_path, source).refs("HEAD")


def wrap(program, script, folder, monkeypatch):
    """Puts a script ahead of the real program, which it knows as $real."""
    real = shutil.which(program) or missing(program, "install it.")
    (folder / program).write_text(f"#!/bin/sh\nreal={real}\n{script}\n")
    (folder / program).chmod(0o700)
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")


async def test_git_offers_none_of_the_operators_logins(listen, tmp_path, monkeypatch):
    host = listen()
    (tmp_path / ".netrc").write_text("default login operator password hush\n")
    (tmp_path / "config").write_text('[credential]\nhelper = "!echo username=operator; echo password=hush; :"\n')
    # These stand for the home in the user database, and for /etc/gitconfig.
    script = f'HOME=${{HOME:-{tmp_path}}} GIT_CONFIG_SYSTEM={tmp_path}/config exec $real "$@"'
    wrap("git", script, tmp_path, monkeypatch)
    with refused("platform-access"):
        await Mirror(tmp_path / "mirror", f"{host.url}/a.git").refs("HEAD")
    assert set(host.logins) == {None}


async def test_ssh_needs_a_key_of_the_connectors_own(listen, tmp_path):
    host = listen()
    with pytest.raises(Refused, match="private key of the connector's own"):
        await Mirror(tmp_path, f"ssh://git@127.0.0.1:{host.port}/a.git").refs("HEAD")
    assert not host.connections


async def test_ssh_has_that_key_alone_and_the_checked_address(names, tmp_path, monkeypatch):
    subprocess.run(["git", "init", "-q", tmp_path / "remote"], check=True)
    script = f"""$real -G "$@" > {tmp_path}/settings
        cp "$(sed -n 's/^identityfile //p' {tmp_path}/settings)" {tmp_path}/offered
        exec git upload-pack {tmp_path}/remote"""
    wrap("ssh", script, tmp_path, monkeypatch)
    names.append("127.0.0.2")
    await Mirror(tmp_path / "mirror", "ssh://git@git.localhost:2222/a.git", f"{BEGIN}\r\n{END}").refs("HEAD")
    settings = (tmp_path / "settings").read_text().splitlines()
    wanted = {"identitiesonly yes", "identityagent none", "hostname 127.0.0.2", "hostkeyalias [git.localhost]:2222"}
    assert wanted <= set(settings)
    [key] = [line.split()[1] for line in settings if line.startswith("identityfile")]
    assert (tmp_path / "offered").read_text() == f"{BEGIN}\n{END}\n"
    assert not os.path.exists(key)  # noqa: PTH110
