"""A shared mailbox on any IMAP server: one folder, with those below it."""

import json
import re
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager
from functools import partial
from itertools import groupby
from typing import Literal
from urllib.parse import urlsplit

from anyio import to_thread
from pydantic import Field

from journeyman.connectors.feeds.platform import (
    ChangePage,
    Denied,
    ListedItem,
    Options,
    Platform,
    PlatformAccount,
    Setup,
    Several,
    ShutOut,
)
from journeyman.connectors.feeds.web import SafeUrl
from journeyman.documents.limits import MAX_BYTES, within
from journeyman.graph.records import account
from journeyman.mailbox.reading.parsing import parse
from journeyman.mailbox.transport.imap import ImapMailbox, open_mailbox
from journeyman.mailbox.transport.imap_syntax import FolderInfo
from journeyman.mailbox.transport.login import Login
from journeyman.memory.feeds.changes import NOBODY, FoundSpace, ItemPart, Readers
from journeyman.outcomes import Refused, Unavailable

PAGE = 200
_UNSENT_OR_UNWANTED = re.compile(r"trash|junk|spam|drafts|outbox|deleted (items|messages)|junk e-?mail", re.I)
_EVERYONE = ("anyone", "authenticated")


class ImapOptions(Options):
    url: str = Field(
        pattern=r"^imaps?://([A-Za-z0-9.-]+|\[[0-9A-Fa-f:]+\])(:\d{1,5})?/?$",
        description="imaps://HOST, or imap://HOST for STARTTLS",
    )
    login: str = Field(min_length=1, max_length=120)
    folder: str | None = Field(default=None, min_length=1, description="Only this one and those below it")
    readers: Several = Field(default=(), description="Addresses of those who read it, where the server gives no ACL")
    domain: str | None = Field(default=None, description="Makes addresses of the ACL's bare user names")
    auth: Literal["password", "microsoft", "google"] = Field(default="password", description="Or microsoft, or google")
    tenant: str | None = Field(default=None, description="For a Microsoft login")
    client_id: str | None = Field(default=None, description="For a Microsoft login")
    token_url: SafeUrl | None = Field(default=None, description="For a national cloud")
    ca: str | None = Field(default=None, description="A private authority's certificate, as PEM text")


class Imap(Platform[ImapOptions]):
    tenants, settings = "imap", ImapOptions
    secret_is, own_secret_is, has_personal_spaces = "the login's password or key", "your mail password", True

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        options, self._server = self.options, _server_at(self.options.url)
        who = (
            {"login": setup.person}
            if setup.person
            else options.model_dump(include={"login", "auth", "tenant", "client_id", "token_url"})
        )
        self._login = Login(account.Account(imap=self._server, smtp=self._server, ca=options.ca, **who), setup.secret)
        self._name = options.folder.rpartition("/")[2] if options.folder else options.login
        self._mailbox: ImapMailbox | None = None

    async def check(self) -> PlatformAccount:
        spaces = await self.spaces()
        if not self.setup.person:
            await self.readers(spaces[0])
            if self.options.readers and await self._rights(spaces[0].about["top"]) is not None:
                raise Refused("bad-input", "The server's ACL says who reads it.", "Leave `readers` out.")
        # One host may serve many companies.
        domain = self.options.login.partition("@")[2]
        return PlatformAccount(f"{self._server.host}/{domain}".rstrip("/"), self._name)

    async def spaces(self) -> list[FoundSpace]:
        await self.close()  # the server may have dropped it since the last round
        if self.setup.person:
            return [FoundSpace("mailbox", name, name, about={"top": name}) for name in await self._folders(None)]
        async with self._asking():
            # A folder has no ID that outlasts a rename or a restore. So the connector's stands in.
            return [FoundSpace("mailbox", self.setup.id, self._name, about={"top": self.options.folder or "INBOX"})]

    async def readers(self, space: FoundSpace) -> Readers:
        top = space.about["top"]
        async with self._asking() as mailbox:
            await mailbox.folder(top)
        if self.setup.person:
            return frozenset([self.setup.person])
        if (rights := await self._rights(top)) is not None:
            return readers_by(rights, self.options.domain)
        if not self.options.readers:
            raise Denied(
                "platform-access",
                f"The server gives no ACL for {top}.",
                "Give the login the right `a` there, or name those who read it in `readers`.",
            )
        return frozenset(self.options.readers)

    async def circle(self, space: FoundSpace, name: str) -> Readers:
        """Return the readers of a folder below the top one."""
        if (rights := await self._rights(name)) is not None:
            return readers_by(rights, self.options.domain)
        return None if self.options.readers else NOBODY

    async def changes(self, space: FoundSpace, cursor: str | None) -> AsyncIterator[ChangePage]:
        """Yield new and removed mail. The cursor holds every UID, so expunges and renumbering show on any server."""
        top, now = space.about["top"], dict[str, set[int]]()
        before = {folder: _expanded(runs) for folder, runs in json.loads(cursor or "{}").items()}
        for name in [top] if self.setup.person else await self._folders(self.options.folder):
            try:
                async with self._asking() as mailbox:
                    folder = await mailbox.folder(name)
                    now[f"{folder.validity}:{name}"] = await folder.uids()
            except Denied:
                if name == top:
                    raise
        new = _only_in(now, before)
        for start in range(0, len(new), PAGE):
            yield ChangePage([ListedItem(key, "mail") for key in new[start : start + PAGE]])
        yield ChangePage((), _only_in(before, now), json.dumps({folder: _runs(uids) for folder, uids in now.items()}))

    async def fetch(self, space: FoundSpace, item: ListedItem) -> list[ItemPart]:
        uid, validity, name = item.key.split(":", 2)
        async with self._asking() as mailbox:
            folder = await mailbox.folder(name)
            size = await folder.size(int(uid)) if folder.validity == int(validity) else None
            within(size or 0, MAX_BYTES, "bytes")
            raw = None if size is None else await folder.fetch(int(uid))
        if raw is None:
            raise Denied("platform-access", "The message was expunged.", "Go on with the next.")
        letter = await to_thread.run_sync(partial(parse, raw, open_enclosures=True))
        return [ItemPart(letter, circles=() if name == space.about["top"] else (name,))]

    async def close(self) -> None:
        if self._mailbox:
            self._mailbox.close()
        self._mailbox = None

    async def _rights(self, name: str) -> dict[str, str] | None:
        async with self._asking() as mailbox:
            return await mailbox.rights(name)

    async def _folders(self, top: str | None) -> list[str]:
        """List the folders to sync: those within `top`, or without one the login's own."""
        async with self._asking() as mailbox:
            listed, foreign = await mailbox.folders(), tuple(await mailbox.foreign_prefixes())
        inside = [
            each
            for each in listed
            if (each.lies_in(top) if top else not (each.name + each.separator).startswith(foreign))
        ]
        unwanted = [each.name for each in inside if each.name != top and _is_unwanted(each)]
        wanted = [each for each in inside if not any(map(each.lies_in, unwanted))]
        # Rights may let a folder be opened, and not listed.
        return sorted(
            {top or "INBOX", *(each.name for each in wanted if not each.flags & {"\\noselect", "\\nonexistent"})}
        )

    @asynccontextmanager
    async def _asking(self) -> AsyncIterator[ImapMailbox]:
        await self.wait_turn()
        try:
            self._mailbox = self._mailbox or await open_mailbox(self._login)
        except Refused as refusal:
            raise ShutOut(refusal.rule, refusal.message, refusal.instead) from refusal
        try:
            yield self._mailbox
        except Unavailable:
            await self.close()
            raise
        except Refused as refusal:
            if refusal.rule != "mail-folder":
                raise
            raise Denied(refusal.rule, refusal.message, refusal.instead) from refusal


def readers_by(rights: Mapping[str, str], domain: str | None) -> Readers:
    """Work out readers from an ACL. IMAP lists no group's members, so after a negative entry only named users count."""
    granted = {who for who, held in rights.items() if "r" in held and not who.startswith("-")}
    negated = {who[1:] for who, held in rights.items() if "r" in held and who.startswith("-")}
    # At Dovecot, a narrower entry replaces a wider one, and `!$group` replaces even a user's own.
    replaced = {who for who, held in rights.items() if "r" not in held and not who.startswith("-")} - {*_EVERYONE}
    if any(map(_is_many, negated)) or any(who.startswith("!") for who in replaced):
        return NOBODY
    if negated or replaced:
        granted = {who for who in granted - negated if not _is_many(who)}
    if granted & {*_EVERYONE}:
        return None
    return frozenset(f"{who}@{domain}" if domain and "@" not in who and not _is_many(who) else who for who in granted)


def _is_many(identifier: str) -> bool:
    return identifier in _EVERYONE or identifier.startswith(("$", "!", "group:"))


def _is_unwanted(folder: FolderInfo) -> bool:
    last = folder.name.rpartition(folder.separator or "/")[2]
    return bool(folder.flags & {"\\trash", "\\junk", "\\drafts"} or _UNSENT_OR_UNWANTED.fullmatch(last))


def _server_at(text: str) -> account.Server:
    url = urlsplit(text)
    try:
        if url.scheme == "imaps":
            return account.Server(host=url.hostname or "", port=url.port or 993, security="tls")
        return account.Server(host=url.hostname or "", port=url.port or 143, security="starttls")
    except ValueError as error:
        raise Refused("bad-input", "The server's address has no valid port.", "Give one up to 65535.") from error


def _only_in(these: Mapping[str, set[int]], those: Mapping[str, set[int]]) -> list[str]:
    return [f"{uid}:{folder}" for folder, uids in these.items() for uid in sorted(uids - those.get(folder, set()))]


def _runs(uids: Iterable[int]) -> str:
    runs = ([uid for _, uid in run] for _, run in groupby(enumerate(sorted(uids)), lambda pair: pair[1] - pair[0]))
    return " ".join(f"{run[0]}-{run[-1]}" for run in runs)


def _expanded(runs: str) -> set[int]:
    return {uid for first, last in re.findall(r"(\d+)-(\d+)", runs) for uid in range(int(first), int(last) + 1)}


PLATFORM = Imap
