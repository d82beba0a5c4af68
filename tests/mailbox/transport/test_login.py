"""Accounts and tokens, against a stand-in for the providers."""

import asyncio
import json
import logging
import socket
from types import SimpleNamespace

import pytest
import trustme

from harness.services.token_issuer import TokenIssuer, key_file
from journeyman.graph.records.account import Account, Server
from journeyman.mailbox.transport import tokens, wire
from journeyman.mailbox.transport.imap import open_folder
from journeyman.mailbox.transport.login import Login, check_account
from journeyman.mailbox.transport.smtp import open_relay
from journeyman.outcomes import Refused, Unavailable

SAFE = Server(host="mail.acme.example", port=993)
APP = {"auth": "microsoft", "tenant": "acme.example", "client_id": "app"}


def account(**fields):
    return Account(**{"imap": SAFE, "smtp": SAFE, "login": TokenIssuer.mailbox} | fields)


def in_the_clear(host):
    return Server(host=host, port=143, security="none")


@pytest.fixture
async def no_network(monkeypatch):
    """Fails the test in place of any lookup or connection."""

    def forbidden(*_, **__):
        pytest.fail("The network was about to be used.")

    monkeypatch.setattr(socket, "getaddrinfo", forbidden)
    monkeypatch.setattr(socket.socket, "connect", forbidden)
    monkeypatch.setattr(asyncio.get_running_loop(), "create_connection", forbidden)


@pytest.mark.parametrize("host", ["mail.acme.example", "192.0.2.1", "0.0.0.0", "127.0.0.1.example", "x.localhost"])
@pytest.mark.parametrize(("side", "opener"), [("imap", open_folder), ("smtp", open_relay)])
async def test_a_clear_password_off_loopback_is_refused_before_any_connection(no_network, host, side, opener):
    with pytest.raises(Refused) as raised:
        async with opener(Login(account(**{side: in_the_clear(host)}), "secret")):
            pass
    assert raised.value.rule == "no-clear-password"


def test_a_localhost_that_leads_elsewhere_gets_no_secret():
    elsewhere = SimpleNamespace(get_extra_info={"peername": ("192.0.2.1", 143)}.get)
    with pytest.raises(Refused):
        wire.check_private(in_the_clear("localhost"), elsewhere)


@pytest.mark.parametrize(
    "fields",
    [
        {},
        APP,
        APP | {"token_url": "https://login.microsoftonline.us/acme/oauth2/v2.0/token"},
        {"auth": "google", "token_url": "http://[::1]:8000/token"},
        {"imap": in_the_clear("127.0.0.1"), "smtp": in_the_clear("::1")},
        {"imap": in_the_clear("LocalHost")},
    ],
)
async def test_a_sound_account_passes_without_the_network(no_network, fields):
    check_account(account(**fields))


@pytest.mark.parametrize(
    "fields",
    [
        APP | {"tenant": None},
        APP | {"client_id": None},
        APP | {"tenant": "../other"},
        APP | {"login": "wren"},
        APP | {"token_url": "http://login.acme.example/token"},
        APP | {"token_url": "http://127.0.0.1@login.acme.example/token"},
        APP | {"token_url": "https://user:secret@login.acme.example/token"},
        APP | {"token_url": "https://"},
        APP | {"token_url": "https://xn--a/token"},
        APP | {"token_url": "https://login.acme.example:65536/"},
        APP | {"token_url": "https://login.acme.example:port/"},
        {"tenant": "acme.example"},
        {"token_url": "https://login.acme.example/token"},
        {"ca": "not a certificate"},
        {"ca": "ünreadable"},
        {"ca": ""},
        {"login": "wren\r\nA1 LOGOUT"},
        {"folder": ""},
        {"imap": Server(host="imaps://mail.acme.example", port=993)},
        {"imap": Server(host="mail.acme.example:993", port=993)},
        {"smtp": Server(host="mail..example", port=465)},
    ],
)
async def test_an_account_that_cannot_work_is_refused_without_the_network(no_network, fields):
    with pytest.raises(Refused) as raised:
        check_account(account(**fields))
    assert raised.value.rule == "mail-account"


def test_a_private_key_is_not_stored_along_with_the_authority():
    authority = trustme.CA()
    check_account(account(ca=authority.cert_pem.bytes().decode()))
    with pytest.raises(Refused):
        check_account(account(ca=(authority.cert_pem.bytes() + authority.private_key_pem.bytes()).decode()))


@pytest.mark.parametrize(
    ("auth", "secret"),
    [
        ("password", ""),
        ("password", "hunter2\n"),
        ("google", "hunter2"),
        ("google", '["hunter2"]'),
        ("google", json.dumps({"client_email": "a@b.example", "private_key_id": "1", "private_key": "hunter2"})),
        ("google", json.dumps({"client_email": "a@b.example", "private_key_id": "1", "private_key": None})),
    ],
)
async def test_a_secret_of_the_wrong_shape_is_refused_and_not_repeated(no_network, auth, secret):
    with pytest.raises(Refused) as raised:
        await Login(account(auth=auth), secret).credential()
    assert raised.value.rule == "mail-secret"
    assert "hunter2" not in repr(raised.value)


def test_requests_are_addressed_to_the_provider_and_its_cloud():
    public = tokens.token_request(account(**APP), "secret")
    assert public.url == "https://login.microsoftonline.com/acme.example/oauth2/v2.0/token"
    national = tokens.token_request(account(**APP, token_url="https://login.microsoftonline.us/t/token"), "secret")
    assert national.scope == "https://outlook.office365.us/.default"
    key = json.dumps(json.loads(key_file()) | {"token_uri": "https://elsewhere.example/"})
    assert tokens.token_request(account(auth="google"), key).url == "https://oauth2.googleapis.com/token"


@pytest.mark.parametrize("auth", ["microsoft", "google"])
async def test_one_token_serves_every_connection(issuer, auth):
    login = Login(account(**issuer.fields(auth)), issuer.secret(auth))
    assert await asyncio.gather(*(login.credential() for _ in range(3))) == issuer.issued * 3


async def test_a_token_near_its_end_is_renewed(issuer):
    issuer.lifetime = tokens.RENEW_EARLY
    login = Login(account(**issuer.fields("microsoft")), issuer.client_secret)
    assert [await login.credential(), await login.credential()] == issuer.issued


async def test_a_wrong_secret_is_refused_with_its_code_and_is_never_repeated(issuer, caplog):
    caplog.set_level(logging.DEBUG)
    with pytest.raises(Refused, match="invalid_client, AADSTS7000215") as raised:
        await Login(account(**issuer.fields("microsoft")), "hunter2").credential()
    assert "hunter2" not in repr(raised.value) + caplog.text


async def test_a_key_that_google_does_not_know_is_refused(issuer):
    with pytest.raises(Refused, match="invalid_grant"):
        await Login(account(**issuer.fields("google")), key_file("another")).credential()


@pytest.mark.parametrize("answer", [(503, {}), (429, {}), (200, "a portal"), (200, {"access_token": "a\x01b"})])
async def test_a_provider_in_trouble_is_unavailable_until_it_recovers(issuer, answer):
    login = Login(account(**issuer.fields("microsoft")), issuer.client_secret)
    issuer.canned = answer
    with pytest.raises(Unavailable):
        await login.credential()
    issuer.canned = None
    assert [await login.credential()] == issuer.issued


async def test_a_provider_that_is_down_is_unavailable():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        login = Login(account(**APP, token_url=f"http://127.0.0.1:{ours.getsockname()[1]}/token"), "secret")
        with pytest.raises(Unavailable):
            await login.credential()
