"""A submission server in front of Dovecot, which misbehaves on request. It runs in a thread of its own."""

import asyncio
import re
import socket
import ssl
import threading
from typing import NamedTuple

from aiosmtpd.smtp import MISSING, SMTP, AuthResult

from journeyman.graph.records.account import Server, Trust

HOST = "127.0.0.1"


class Submitted(NamedTuple):
    login: str | None
    sender: str
    recipients: list[str]
    raw: bytes


class Fault:
    """Happens once. `reached` is set when a client gets there, and a stall lasts until `release()`."""

    def __init__(self, stalls):
        self.stalls = stalls
        self.reached = threading.Event()
        self.released = threading.Event()
        self.hung_up = threading.Event()
        """Set once the connection that met the fault has ended."""

    def release(self):
        self.released.set()


class MailServer:
    """Any address logs in with `password`. Mail sent with no login is delivered too, unverified.

    `drop` and `stall` take a stage:
    - `mail`: before the answer to MAIL.
    - `before-data`: before the answer to DATA, so none of the message has been sent.
    - `during-data`: after that answer, before reading any of the message.
    - `after-data`: once the message is delivered, before saying so.
    """

    trust = Trust(preset="postfix", server_name="mx.test")

    def __init__(self, dovecot):
        self.dovecot = dovecot
        self.password = dovecot.password
        self.deliver, self.read = dovecot.deliver, dovecot.read
        self.submitted = []
        self.commands = []
        """The first word of every command, from all clients."""
        self.greetings = []
        self.logins = []
        """The mechanism of every attempt to log in."""
        self.token_owner = None
        """Set it to a function from a token to its address, or None, to offer XOAUTH2."""
        self.offers_smtputf8 = True
        self._answers = {}
        self._faults = {}
        self._tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        dovecot.certificate.configure_cert(self._tls)

    def account(self, login, security="starttls", **fields):
        smtp = Server(host=HOST, port=self.ports[security], security=security)
        return self.dovecot.account(login, security, **{"smtp": smtp} | fields)

    def refuse(self, recipient, answer="550 5.1.1 No such user", times=None):
        """Give this answer to RCPT for that address: so many times, or always."""
        self._answers[recipient.lower()] = [answer, times]

    def refuse_message(self, answer, times=1):
        self._answers["message"] = [answer, times]

    def refuse_login(self, answer, times=1):
        self._answers["login"] = [answer, times]

    def drop(self, stage):
        return self._plan(stage, Fault(stalls=False))

    def stall(self, stage):
        return self._plan(stage, Fault(stalls=True))

    def __enter__(self):
        ready = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve(ready)), daemon=True)
        self._thread.start()
        assert ready.wait(30)
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join(30)

    async def _serve(self, ready):
        self._loop, self._closing, self.clients = asyncio.get_running_loop(), asyncio.Event(), set()
        servers = {
            "none": await self._loop.create_server(lambda: _Client(self, None), HOST, 0),
            "starttls": await self._loop.create_server(lambda: _Client(self, self._tls), HOST, 0),
            "tls": await self._loop.create_server(lambda: _Client(self, None), HOST, 0, ssl=self._tls),
        }
        self.ports = {security: server.sockets[0].getsockname()[1] for security, server in servers.items()}
        for server in servers.values():
            # A small window, so that a stalled server holds little of a message that it hasn't read.
            server.sockets[0].setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 128 * 1024)
        ready.set()
        await self._closing.wait()
        for server in servers.values():
            server.close()
        for client in list(self.clients):
            client.transport.abort()

    def _plan(self, stage, fault):
        assert stage in ("mail", "before-data", "during-data", "after-data")
        self._faults.setdefault(stage, []).append(fault)
        return fault

    def _scripted(self, key):
        answer, times = self._answers.get(key, (None, 0))
        if times:
            self._answers[key][1] -= 1
        return None if times == 0 else answer

    async def reach(self, stage, client):
        if not self._faults.get(stage):
            return
        fault = self._faults[stage].pop(0)
        client.faults.append(fault)
        fault.reached.set()
        if not fault.stalls:
            client.transport.abort()
            raise asyncio.CancelledError
        if stage == "during-data":
            client.wire.pause_reading()
        while not fault.released.is_set():
            await asyncio.sleep(0.01)
        client.wire.resume_reading()

    def authenticate(self, _client, _session, _envelope, _mechanism, given):
        right = given.password.decode() == self.password
        return AuthResult(success=right, handled=False, auth_data=given.login.decode())

    async def auth_XOAUTH2(self, client, _words):
        response = (await client.challenge_auth("")).decode()
        user, token = re.fullmatch(r"user=(.*)\x01auth=Bearer (.*)\x01\x01", response).groups()
        if self.token_owner(token) == user:
            return AuthResult(success=True, auth_data=user)
        await client.challenge_auth('{"status":"401"}')
        return AuthResult(success=False, handled=False)

    async def handle_EHLO(self, _client, session, _envelope, name, answer):
        session.host_name = name
        self.greetings.append(name)
        return answer

    async def handle_AUTH(self, _client, _session, _envelope, words):
        self.logins.append(words[0])
        return self._scripted("login") or MISSING

    async def handle_MAIL(self, client, *_):
        await self.reach("mail", client)
        return MISSING

    async def handle_RCPT(self, _client, _session, _envelope, address, _options):
        return self._scripted(address.lower()) or MISSING

    async def handle_DATA(self, client, session, envelope):
        if refusal := self._scripted("message"):
            return refusal
        login, raw = session.auth_data, envelope.original_content
        # A fault that a test plans on seeing this message arrive is meant for the next one.
        is_planned = bool(self._faults.get("after-data"))
        self.submitted.append(Submitted(login, envelope.mail_from, envelope.rcpt_tos, raw))
        verdict = f"auth=pass smtp.auth={login}" if login else "auth=none"
        stamped = f"Authentication-Results: mx.test; {verdict}\r\n".encode() + raw
        # Dovecot's LMTP has no SMTPUTF8, so mail for other addresses is only noted in `submitted`.
        for recipient in filter(str.isascii, envelope.rcpt_tos):
            try:
                self.dovecot.deliver(recipient, stamped, envelope.mail_from)
            except OSError:
                return "451 4.3.0 The mail store is down"
        if is_planned:
            await self.reach("after-data", client)
        return "250 2.0.0 Delivered"


class _Client(SMTP):
    line_length_limit = 100_000

    def __init__(self, server, starttls):
        super().__init__(
            server,
            hostname="mx.test",
            tls_context=starttls,
            auth_require_tls=starttls is not None,
            authenticator=server.authenticate,
            auth_exclude_mechanism=[] if server.token_owner else ["XOAUTH2"],
            enable_SMTPUTF8=server.offers_smtputf8,
            data_size_limit=None,
            loop=asyncio.get_running_loop(),
        )
        self.faults = []
        self._smtp_methods = {name: self._recorded(name, method) for name, method in self._smtp_methods.items()}

    def _recorded(self, name, method):
        async def noted(argument):
            self.event_handler.commands.append(name)
            await method(argument)

        noted.__dict__.update(method.__dict__)
        return noted

    @property
    def wire(self):
        """The transport beneath STARTTLS, which would otherwise read ahead without limit."""
        return self._original_transport or self.transport

    def connection_made(self, transport):
        super().connection_made(transport)
        self.event_handler.clients.add(self)

    def connection_lost(self, error):
        super().connection_lost(error)
        self.event_handler.clients.discard(self)
        for fault in self.faults:
            fault.hung_up.set()

    def eof_received(self):
        # Like a real server, it acts on all that it was sent before a polite close. aiosmtpd alone would not.
        if any(fault.stalls for fault in self.faults) and self.session.ssl is None:
            self._reader.feed_eof()
            return True
        return super().eof_received()

    async def push(self, status):
        invites_data = str(status).startswith("354")
        if invites_data:
            await self.event_handler.reach("before-data", self)
        await super().push(status)
        if invites_data:
            await self.event_handler.reach("during-data", self)
