"""The gate's interface for the connectors of Teams bots."""

from collections.abc import Collection, Mapping, Sequence

from journeyman.graph.records.leases import Lease
from journeyman.mailbox import outbox
from journeyman.mailbox.outbox import Attempt
from journeyman.mailbox.permits import Permit
from journeyman.mailbox.teams import errands
from journeyman.mailbox.teams.activities import Activity
from journeyman.mailbox.teams.errands import Errand
from journeyman.mailbox.teams.posts import Member
from journeyman.mailbox.teams.setbacks import Setback
from journeyman.org.credentials import Bearer
from journeyman.work import hearing
from journeyman.work.gate.interfaces.base import Interface


class TeamsGate(Interface):
    async def hear(self, bearer: Bearer, activity: Activity, words: str) -> None:
        self._wakeups.announce(bearer.org, [await self._session(bearer).write(hearing.hear, activity, words)])

    async def errands(self, bearer: Bearer, busy: Collection[str], wait: float) -> list[Errand]:
        session = self._session(bearer)
        return await self._wakeups.until((bearer.org, "outbox"), lambda: session.read(errands.due, busy), wait)

    async def place(self, bearer: Bearer, errand: Errand, roster: Sequence[Member]) -> bool:
        worker, answering = await self._session(bearer).write(hearing.place, errand, roster, self._shared.per_minute)
        self._wakeups.announce(bearer.org, [worker])
        return answering

    async def permit_in_chat(self, bearer: Bearer, errand: Errand, roster: Sequence[Member]) -> Permit | None:
        return await self._session(bearer).write(errands.permit, errand, roster, self._shared.public_url)

    async def note_setback(self, bearer: Bearer, chat: str, setback: Setback) -> None:
        await self._session(bearer).write(errands.note_setback, chat, setback)

    async def report(self, bearer: Bearer, lease: Lease, attempts: Mapping[str, Attempt]) -> None:
        await self._session(bearer).write(outbox.report, lease, attempts)
