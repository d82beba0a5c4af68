"""The gate's interface for the connectors of mailboxes."""

from collections.abc import Mapping
from typing import Literal

from journeyman.graph.records.conversations import Outgoing
from journeyman.graph.records.leases import Lease
from journeyman.graph.records.mail import Cursor, Mailbox
from journeyman.graph.store import Between
from journeyman.graph.watches import Watch
from journeyman.mailbox.accounts import mailboxes
from journeyman.mailbox.accounts.mailboxes import Unreadable
from journeyman.mailbox.inbound.inbox import Incoming
from journeyman.mailbox.outbound import outbox
from journeyman.mailbox.outbound.outbox import Attempt
from journeyman.mailbox.outbound.permits import Permit
from journeyman.org.auth.credentials import Bearer
from journeyman.work.gate import mail_intake
from journeyman.work.gate.interfaces.base import Interface


class MailGate(Interface):
    async def mailbox(self, bearer: Bearer) -> Mailbox:
        return await self._session(bearer).read(mailboxes.own)

    async def receive(self, bearer: Bearer, at: Cursor, incoming: Incoming) -> None:
        await self._session(bearer).write(mail_intake.receive, at, incoming, self._shared.per_minute)

    async def advance(self, bearer: Bearer, at: Cursor) -> None:
        await self._session(bearer).write(mailboxes.advance, at)

    async def quarantine(self, bearer: Bearer, at: Cursor, message: Unreadable) -> None:
        await self._session(bearer).write(mailboxes.quarantine, at, message)

    async def note_fault(self, bearer: Bearer, side: Literal["reading", "sending"], fault: str | None) -> None:
        await self._session(bearer).write(mailboxes.note_fault, side, fault)

    async def has_outgoing(self, bearer: Bearer, wait: float) -> bool:
        session = self._session(bearer)
        return await self._wakeups.until(
            bearer.org, [Watch(Outgoing, due=Between(), holder=None)], lambda: session.poll(outbox.any_due), wait
        )

    async def next_permit(self, bearer: Bearer) -> Permit | None:
        return await self._session(bearer).write(outbox.next_permit, self._shared.public_url)

    async def report(self, bearer: Bearer, lease: Lease, attempts: Mapping[str, Attempt]) -> None:
        await self._session(bearer).write(outbox.report, lease, attempts)
