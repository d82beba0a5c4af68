"""Read IMAP folders, and never change them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime
from functools import partial

from journeyman.mailbox.transport import imap_syntax, wire
from journeyman.mailbox.transport.imap_connection import ImapConnection, ImapResponse, connect, examine, quoted_folder
from journeyman.mailbox.transport.imap_syntax import FolderInfo, MessageInfo
from journeyman.mailbox.transport.login import Login
from journeyman.outcomes import Unavailable

LONGEST_IDLE = 25 * 60.0
"""A server may drop a client that has idled for half an hour."""

_BATCH = 200  # The library's work on one answer grows with the square of its lines.


class Folder:
    """An open folder. After an `Unavailable`, open it again. A cancelled call leaves it fit for use."""

    def __init__(self, connection: ImapConnection, validity: int) -> None:
        self._connection = connection
        self.validity = validity
        """UIDVALIDITY. UIDs that were seen under another one mean nothing."""

    async def newer_than(self, uid: int, since: datetime | None = None) -> list[MessageInfo]:
        """List the messages after a UID, in order. `since` passes over older mail, but may keep two days of it."""
        await self._catch_up()
        self._connection.news = False
        dates = ("SINCE", imap_syntax.day_before(since)) if since else ()
        # The range `n:*` always takes in the newest message, even one below n.
        uids = sorted(found for found in await self._search(f"{uid + 1}:*", *dates) if found > uid)
        arrivals: list[MessageInfo] = []
        for start in range(0, len(uids), _BATCH):
            arrivals += await self._describe(uids[start : start + _BATCH])
        return arrivals

    async def uids(self) -> set[int]:
        """Return the UIDs of all mail but drafts and what is marked for deletion."""
        await self._catch_up()
        return await self._search("1:*", "UNDELETED", "UNDRAFT")

    async def size(self, uid: int) -> int | None:
        """Return a message's size, or None if it was expunged."""
        return next((arrival.size for arrival in await self._describe([uid])), None)

    async def fetch(self, uid: int) -> bytes | None:
        """Fetch a whole message, or return None if it was expunged."""
        fetch = partial(
            self._connection.ask, "FETCH", str(uid), "(UID BODY.PEEK[])", uid=True, steps=wire.TRANSFER_STEPS
        )
        answer = await fetch()
        if answer.ok and (body := imap_syntax.body_in(answer.lines)):
            return body
        # Servers give an expunged message as nothing, as an empty one, or as an error.
        if not await self._remaining([uid]):
            return None
        # This connection may only now have been told of it.
        answer = await fetch()
        if answer.ok and (body := imap_syntax.body_in(answer.lines)) is not None:
            return body
        raise self._withheld(uid, answer)

    async def wait(self, seconds: float) -> None:
        """Return when there may be new mail, or when the time is up."""
        await self._catch_up()
        if not self._connection.news:
            await self._connection.listen(min(seconds, LONGEST_IDLE))
        self._connection.news = False

    async def _catch_up(self) -> None:
        # A search covers only the messages that the server has told this connection about.
        await self._connection.demand("NOOP")

    async def _search(self, uids: str, *criteria: str) -> set[int]:
        lines = await self._connection.demand("SEARCH", "UID", uids, *criteria, uid=True)
        return {int(word) for line in lines for word in line.split() if word.isdigit()}

    async def _describe(self, uids: list[int]) -> list[MessageInfo]:
        answer = await self._connection.ask("FETCH", _listed(uids), "(UID RFC822.SIZE INTERNALDATE)", uid=True)
        try:
            found = imap_syntax.arrivals_in(answer.lines)
        except ValueError:
            raise Unavailable(f"{wire.name_of(self._connection.server)} gave a date that doesn't exist.") from None
        left_out = [uid for uid in uids if uid not in found]
        if left_out and (remaining := await self._remaining(left_out)):
            raise self._withheld(min(remaining), answer)
        return [found[uid] for uid in uids if uid in found]

    def _withheld(self, uid: int, answer: ImapResponse) -> Unavailable:
        """Return the outage for a message that wasn't handed over, which must not pass for an expunged one."""
        return Unavailable(f"{wire.name_of(self._connection.server)} did not hand over message {uid} ({answer.code}).")

    async def _remaining(self, uids: list[int]) -> set[int]:
        await self._catch_up()
        return await self._search(_listed(uids)) & set(uids)


class ImapMailbox:
    """All that a login can reach, one folder at a time. After an `Unavailable`, open it again."""

    def __init__(self, connection: ImapConnection, login: Login) -> None:
        self._connection, self._login = connection, login
        self._open: tuple[str, Folder] | None = None

    async def folders(self) -> list[FolderInfo]:
        return imap_syntax.listings_in(await self._connection.demand("LIST", '""', '"*"'))

    async def foreign_prefixes(self) -> list[str]:
        """List the prefixes of other users' folders, and of public ones."""
        if "NAMESPACE" not in self._connection.capabilities:
            return []
        return imap_syntax.foreign_prefixes_in(await self._connection.demand("NAMESPACE"))

    async def rights(self, name: str) -> dict[str, str] | None:
        """Return a folder's ACL by identifier, or None if the server has none or keeps it from this login."""
        if "ACL" not in self._connection.capabilities:
            return None
        answer = await self._connection.ask("GETACL", quoted_folder(name))
        if not answer.ok and imap_syntax.is_temporary(answer.text):
            raise Unavailable(f"{wire.name_of(self._connection.server)} can't give an ACL now ({answer.code}).")
        return imap_syntax.rights_in(answer.lines) if answer.ok else None

    async def folder(self, name: str) -> Folder:
        """Open a folder read-only. The one that was open before must no longer be used."""
        if self._open is None or self._open[0] != name:
            self._open = self._connection.validity = None
            self._open = name, Folder(self._connection, await examine(self._connection, self._login, name))
        return self._open[1]

    def close(self) -> None:
        self._connection.leave()


async def open_mailbox(login: Login) -> ImapMailbox:
    return ImapMailbox(await login.present(partial(connect, login, wire.TIME_LIMIT)), login)


@asynccontextmanager
async def open_folder(login: Login, *, time_limit: float = wire.TIME_LIMIT) -> AsyncIterator[Folder]:
    """Open the account's folder read-only. `time_limit` is the seconds that the server has for each step."""
    connection = await login.present(partial(connect, login, time_limit))
    try:
        yield Folder(connection, await examine(connection, login, login.account.folder))
    finally:
        connection.leave()


def _listed(uids: list[int]) -> str:
    return ",".join(map(str, uids))
