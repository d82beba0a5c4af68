"""The mail connector: it hands in what arrives in one mailbox, and sends what has a permit."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Mapping
from typing import Literal, Protocol

from anyio import to_thread

from journeyman.connectors.feeds.web import LARGEST_ANSWER, Throttled
from journeyman.connectors.graph_mail.transport import GraphMail
from journeyman.connectors.mail_transports import Arrival, ImapAndSmtp, Inbox, Relay, Transport
from journeyman.connectors.sends import CUT, VOIDED, Sends
from journeyman.documents.limits import MAX_BYTES
from journeyman.graph.records.account import Trust
from journeyman.graph.records.leases import Lease
from journeyman.graph.records.mail import Cursor, Mailbox
from journeyman.logs import Safe
from journeyman.mailbox.accounts.mailboxes import Unreadable
from journeyman.mailbox.inbound.inbox import Incoming
from journeyman.mailbox.outbound.composing import compose
from journeyman.mailbox.outbound.outbox import Attempt
from journeyman.mailbox.outbound.permits import Permit
from journeyman.mailbox.reading.cleaning import clean
from journeyman.mailbox.reading.parsing import parse
from journeyman.mailbox.reading.verification import verify
from journeyman.mailbox.transport.login import Login
from journeyman.org.auth.actor_credential import ActorCredential
from journeyman.org.auth.credentials import Bearer
from journeyman.outcomes import Refused, Unavailable
from journeyman.retry import retry_until_available
from journeyman.tasks import first_to_end

Side = Literal["reading", "sending"]
KEEP_CONNECTION = 10.0
LONGEST_BACKOFF = 60.0
MOST_FETCHES = 6
NOTE_READING_EVERY = 60.0

log = logging.getLogger(__name__)


class MailGate(Protocol):
    async def mailbox(self, bearer: Bearer) -> Mailbox: ...
    async def receive(self, bearer: Bearer, at: Cursor, incoming: Incoming) -> None: ...
    async def advance(self, bearer: Bearer, at: Cursor) -> None: ...
    async def quarantine(self, bearer: Bearer, at: Cursor, message: Unreadable) -> None: ...
    async def note_fault(self, bearer: Bearer, side: Side, fault: str | None) -> None: ...
    async def has_outgoing(self, bearer: Bearer, wait: float) -> bool: ...
    async def next_permit(self, bearer: Bearer) -> Permit | None: ...
    async def report(self, bearer: Bearer, lease: Lease, attempts: Mapping[str, Attempt]) -> None: ...


class MailConnector:
    def __init__(self, credential: ActorCredential, gate: MailGate, login: Login, trust: Trust, poll: float) -> None:
        self._credential = credential
        self._gate = gate
        by_graph = login.account.transport == "graph"
        self._transport: Transport = GraphMail(login.account, login.secret) if by_graph else ImapAndSmtp(login)
        self._trust = trust
        self._poll = poll
        self._failures: dict[Side, int] = {"reading": 0, "sending": 0}
        self._unfetched: Counter[tuple[int, str]] = Counter()
        self._sends = Sends()

    async def run(self) -> None:
        try:
            await first_to_end(self._reconnecting("reading", self._read), self._reconnecting("sending", self._send))
        finally:
            await self._transport.close()

    async def cut(self, permits: Collection[Lease]) -> None:
        await self._sends.cut(permits)

    async def _reconnecting(self, side: Side, connection: Callable[[], Awaitable[None]]) -> None:
        while True:
            try:
                await connection()
            except (Unavailable, Refused) as fault:
                if isinstance(fault, Refused) and fault.rule == "credential":
                    raise
                self._failures[side] += 1
                log.warning("Mail %s failed: %s", Safe(side), fault)
                # A server ends a session when its token expires. That is no fault, unless the next try fails too.
                if side == "sending" or isinstance(fault, Refused) or self._failures[side] > 1:
                    await self._note(side, str(fault))
                # A wrong password that is tried too often locks the account.
                backoff = LONGEST_BACKOFF if isinstance(fault, Refused) else 0.25 * 2 ** min(self._failures[side], 10)
                await asyncio.sleep(min(backoff, LONGEST_BACKOFF))

    async def _note(self, side: Side, fault: str | None) -> None:
        await retry_until_available(lambda: self._gate.note_fault(self._credential.bearer, side, fault))

    async def _read(self) -> None:
        mailbox = await retry_until_available(lambda: self._gate.mailbox(self._credential.bearer))
        async with self._transport.inbox(mailbox) as inbox:
            next_note = time.monotonic()
            while True:
                arrivals, after_all = await inbox.new()
                if noting := time.monotonic() >= next_note:
                    await self._note("reading", None)
                    next_note = time.monotonic() + NOTE_READING_EVERY
                for arrival in arrivals:
                    await self._take(inbox, arrival)
                if after_all and (arrivals or noting):
                    await self._advance(after_all)
                self._failures["reading"] = 0
                await inbox.wait(self._poll)

    async def _advance(self, at: Cursor) -> None:
        await retry_until_available(lambda: self._gate.advance(self._credential.bearer, at))

    async def _take(self, inbox: Inbox, arrival: Arrival) -> None:
        if arrival.size > MAX_BYTES:
            return await self._too_large(arrival, arrival.size)
        try:
            raw = await inbox.fetch(arrival)
        except Throttled:  # that is not this message's doing
            raise
        except Unavailable:
            self._unfetched[which := (arrival.at.validity, arrival.key)] += 1
            if self._unfetched[which] < MOST_FETCHES:
                raise
            return await self._set_aside(arrival, "withheld", "The server lists it, but won't hand it over.")
        except Refused as refusal:
            if refusal.rule != "too-large":
                raise
            return await self._too_large(arrival, LARGEST_ANSWER)
        if raw is None:  # deleted since it was listed
            return None
        arrival = arrival._replace(size=arrival.size or len(raw))
        if arrival.size > MAX_BYTES:
            return await self._too_large(arrival, arrival.size)
        try:
            incoming = await to_thread.run_sync(self._understand, raw, arrival)
            await retry_until_available(lambda: self._gate.receive(self._credential.bearer, arrival.at, incoming))
        except Refused as refusal:
            await self._set_aside(arrival, refusal.rule, refusal.message)
        except Exception as error:  # one message must hold up no other
            log.exception("Could not take in message %s", arrival.at.uid)
            await self._set_aside(arrival, "unreadable", f"Reading it failed ({type(error).__name__}).")

    def _understand(self, raw: bytes, arrival: Arrival) -> Incoming:
        verification = verify(raw, self._trust)
        letter = parse(raw, open_enclosures=verification.verified)
        doubt = None if verification.verified else verification.reason
        own = clean(letter.body, letter.sender).own
        return Incoming(letter, own, arrival.received, doubt, header=verification.header, remedy=verification.remedy)

    async def _too_large(self, arrival: Arrival, size: int) -> None:
        await self._set_aside(arrival._replace(size=size), "too-large", f"It is over {MAX_BYTES >> 20} MB.")

    async def _set_aside(self, arrival: Arrival, rule: str, reason: str) -> None:
        message = Unreadable(arrival.size, arrival.received, rule, reason)
        await retry_until_available(lambda: self._gate.quarantine(self._credential.bearer, arrival.at, message))

    async def _send(self) -> None:
        """Send the messages that are due. It connects first, to keep the time between permit and sending short."""
        if not await self._has_outgoing(LONGEST_BACKOFF):
            return
        async with self._transport.relay() as relay:
            self._failures["sending"] = 0
            await self._note("sending", None)
            while relay.usable:
                if permit := await retry_until_available(lambda: self._gate.next_permit(self._credential.bearer)):
                    await self._deliver(relay, permit)
                if relay.usable and not await self._has_outgoing(KEEP_CONNECTION):
                    return

    async def _has_outgoing(self, wait: float) -> bool:
        return await retry_until_available(lambda: self._gate.has_outgoing(self._credential.bearer, wait))

    async def _deliver(self, relay: Relay, permit: Permit) -> None:
        attempts: Mapping[str, Attempt] = dict.fromkeys(permit.recipients, VOIDED)
        if not self._sends.is_void(permit.lease):
            made = await self._sends.make(permit.lease, lambda: _transmit(relay, permit))
            cut = Attempt("unknown" if relay.in_doubt else "later", CUT)
            attempts = dict.fromkeys(permit.recipients, cut) if made is None else made
        await retry_until_available(lambda: self._gate.report(self._credential.bearer, permit.lease, attempts))


async def _transmit(relay: Relay, permit: Permit) -> Mapping[str, Attempt]:
    try:
        raw = compose(permit)
    except ValueError:
        return dict.fromkeys(permit.recipients, Attempt("never", "An address on it can't be written in a mail."))
    results = await relay.send(permit.sender.email, permit.recipients, raw)
    return {recipient: Attempt(*result) for recipient, result in results.items()}
