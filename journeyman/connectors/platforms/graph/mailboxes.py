"""Shared mailboxes, and a person's own mail folders."""

import json
from collections.abc import AsyncIterator
from functools import partial
from typing import Any
from urllib.parse import quote

from anyio import to_thread

from journeyman.connectors.feeds.platform import ChangePage, Denied, Expired, ListedItem
from journeyman.connectors.platforms.graph.api import Forbidden, GraphApi, delta_link
from journeyman.documents.limits import MAX_BYTES, within
from journeyman.documents.text import as_line
from journeyman.mailbox.reading.parsing import parse
from journeyman.memory.feeds.changes import FoundSpace, ItemPart, Readers

_LEFT_OUT = ("deleteditems", "junkemail", "drafts", "outbox", "syncissues")
_SIZE = {"$select": "id", "$expand": "singleValueExtendedProperties($filter=id eq 'Integer 0x0E08')"}


class Mailboxes:
    def __init__(self, api: GraphApi) -> None:
        self._api, self._left_out = api, dict[str, set[str]]()

    async def shared(self, name: str) -> FoundSpace:
        user = await self._user(name)
        about = {"path": f"/users/{user['id']}", "watch": f"/users/{user['id']}/messages"}
        return FoundSpace("mailbox", user["id"], as_line(user["displayName"]), about=about)

    async def own(self, person: str) -> list[FoundSpace]:
        user = await self._user(person)
        # A login name may be one person's, and the same address another's.
        addresses = [user.get("mail") or "", *(each.partition(":")[2] for each in user.get("proxyAddresses", ()))]
        if person.lower() not in map(str.lower, addresses):
            raise Denied("not-yours", f"{person} is not that mailbox's address.", "Ask an admin to check it in Entra.")
        path = f"/users/{user['id']}"
        return [
            FoundSpace(
                "mailbox", id, name, about={"path": path, "folder": id, "watch": f"{path}/mailFolders/{id}/messages"}
            )
            for id, name in (await self._folders(path)).items()
        ]

    async def readers(self, space: FoundSpace) -> Readers:
        """Return the readers that the options name, since Graph doesn't list a mailbox's delegates."""
        if person := self._api.setup.person:
            return frozenset([person])
        purpose = (await self._api.get(f"{space.about['path']}/mailboxSettings")).get("userPurpose")
        if purpose not in (None, "shared", {"value": "shared"}):  # its reference shows both forms
            raise Denied(
                "not-shared", f"{space.name} is not a shared mailbox.", "Its owner can join with their own account."
            )
        return frozenset(self._api.options.readers)

    async def try_out(self, space: FoundSpace) -> None:
        await self._api.get(f"{space.about['path']}/mailFolders/inbox/messages", {"$top": 1, "$select": "id"})

    async def changes(self, space: FoundSpace, cursor: str | None) -> AsyncIterator[ChangePage]:
        """Yield each folder's changes. An item's key names its folder, so a move is told right in either order."""
        path, links, gone = space.about["path"], json.loads(cursor or "{}"), set[str]()
        folders = [space.about["folder"]] if "folder" in space.about else list(await self._folders(path))
        if links.keys() - set(folders):
            raise Expired
        for folder in folders:
            first = f"{path}/mailFolders/{quote(folder, '')}/messages/delta?$select=isDraft,hasAttachments"
            async for page in self._api.paged(links.get(folder, first), prefer="odata.maxpagesize=200"):
                mails = {f"{folder} {each['id']}": each for each in page["value"]}
                kept = {key: each for key, each in mails.items() if "@removed" not in each and not each.get("isDraft")}
                gone.update(mails)
                gone.difference_update(kept)
                yield ChangePage([ListedItem(key, "mail", each) for key, each in kept.items()])
            links[folder] = delta_link(page)
        yield ChangePage((), sorted(gone), json.dumps(links))

    async def fetch(self, space: FoundSpace, item: ListedItem) -> list[ItemPart]:
        path = f"{space.about['path']}/messages/{quote(item.data['id'], '')}"
        if item.data.get("hasAttachments"):
            for size in (await self._api.get(path, _SIZE)).get("singleValueExtendedProperties", ()):
                within(int(size["value"]), MAX_BYTES, "bytes")
        raw = (await self._api.send("GET", f"{path}/$value")).content
        return [ItemPart(await to_thread.run_sync(partial(parse, raw, open_enclosures=True)))]

    async def _user(self, name: str) -> Any:
        return await self._api.get(f"/users/{quote(name, '@')}", {"$select": "id,displayName,mail,proxyAddresses"})

    async def _folders(self, path: str) -> dict[str, str]:
        """Return the folders' paths by ID. Only the delta lists every level at once."""
        listed = await self._api.every(f"{path}/mailFolders/delta", {"$select": "displayName,parentFolderId"})
        folders = {each["id"]: each for each in listed if "@removed" not in each}
        if path not in self._left_out:
            self._left_out[path] = {id for name in _LEFT_OUT if (id := await self._well_known(path, name))}
        lines = {id: [id] for id in folders}
        for line in lines.values():
            while (parent := folders[line[0]].get("parentFolderId")) in folders and parent not in line:
                line.insert(0, parent)
        return {
            id: as_line("/".join(folders[each]["displayName"] for each in line))
            for id, line in lines.items()
            if self._left_out[path].isdisjoint(line)
        }

    async def _well_known(self, path: str, name: str) -> str | None:
        try:
            return str((await self._api.get(f"{path}/mailFolders/{name}", {"$select": "id"}))["id"])
        except Forbidden:
            raise
        except Denied:
            return None
