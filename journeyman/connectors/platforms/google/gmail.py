"""Gmail, by history IDs. A space is a shared mailbox, or one label of a person's own."""

import base64
from collections.abc import AsyncIterator, Collection
from datetime import UTC, datetime
from functools import partial

from anyio import to_thread

from journeyman.connectors.feeds.platform import ChangePage, Denied, ListedItem, ShutOut
from journeyman.connectors.platforms.google.api import Api, GoogleWeb, Json
from journeyman.documents.limits import MAX_BYTES, within
from journeyman.mailbox.reading.parsing import parse
from journeyman.memory.feeds.changes import FoundSpace, ItemPart, Readers
from journeyman.outcomes import Refused

LEFT_OUT = frozenset(["TRASH", "SPAM", "DRAFT", "CHAT"])
OWN_FOLDERS = {"INBOX": "Inbox", "SENT": "Sent", "STARRED": "Starred"}


class Gmail:
    def __init__(self, web: GoogleWeb) -> None:
        self._web = web

    async def address_of(self, mailbox: str) -> str:
        """Return a mailbox's primary address."""
        return str((await self._web.gmail(mailbox).get("/profile"))["emailAddress"]).lower()

    async def shared(self, mailbox: str) -> FoundSpace:
        try:
            address = await self.address_of(mailbox)
        except Refused:  # `readers` meets the same refusal, and closes this mailbox alone
            address = mailbox
        return FoundSpace("mailbox", mailbox, address.partition("@")[0], about={"user": mailbox})

    async def labels(self, person: str) -> list[FoundSpace]:
        if await self.address_of(person) != person.lower():
            raise ShutOut("not-your-account", f"{person} is an alias at Google.", "Use its primary address here too.")
        return [
            FoundSpace(
                "mailbox",
                f"{person}/{label['id']}",
                OWN_FOLDERS.get(label["id"]) or label["name"],
                private=True,
                about={"user": person, "label": label["id"]},
            )
            for label in await self._web.gmail(person).all("/labels", {}, "labels")
            if label.get("type") == "user" or label["id"] in OWN_FOLDERS
        ]

    async def readers(self, space: FoundSpace) -> Readers:
        if "label" in space.about:
            return frozenset([space.about["user"]])
        try:
            delegates = await self._api(space).all("/settings/delegates", {}, "delegates")
        except ShutOut as refusal:  # a user who was suspended or deleted gets no token, though the others do
            raise Denied("platform-access", refusal.message, refusal.instead) from refusal
        return frozenset(each["delegateEmail"] for each in delegates if each.get("verificationStatus") == "accepted")

    async def changes(self, space: FoundSpace, cursor: str | None) -> AsyncIterator[ChangePage]:
        api = self._api(space)
        if cursor is None:
            start = (await api.get("/profile"))["historyId"]  # first, so that what comes meanwhile is not missed
            label = {"labelIds": space.about["label"]} if "label" in space.about else {}
            async for page in api.pages("/messages", {"maxResults": 500, **label}):
                yield ChangePage([ListedItem(each["id"], "mail") for each in page.get("messages", ())])
            yield ChangePage(cursor=start)
            return
        async for page in api.pages("/history", {"startHistoryId": cursor, "maxResults": 500}):
            records = page.get("history", [])
            there = await self._outcome(space, records)
            reached = (records[-1]["id"] if records else None) if page.get("nextPageToken") else page["historyId"]
            yield ChangePage(
                [ListedItem(id, "mail") for id in there if there[id]], [id for id in there if not there[id]], reached
            )

    async def fetch(self, space: FoundSpace, item: ListedItem) -> list[ItemPart]:
        outline = await self._outline(space, item.key)
        if not _belongs(space, outline.get("labelIds", ())):
            raise Denied("platform-access", "The mail is not in this space.", "Leave it out.")
        within(outline.get("sizeEstimate", 0), MAX_BYTES, "bytes")
        message = await self._api(space).get(f"/messages/{item.key}", {"format": "raw"})
        raw = base64.urlsafe_b64decode(message["raw"] + "==")
        letter = await to_thread.run_sync(partial(parse, raw, open_enclosures=True))
        time = letter.time or datetime.fromtimestamp(int(message["internalDate"]) / 1000, UTC)
        return [ItemPart(letter.model_copy(update={"thread": message["threadId"], "time": time}))]

    async def _outcome(self, space: FoundSpace, records: list[Json]) -> dict[str, bool]:
        """Tell whether each mail in these history records is now in the space. A record need not show its labels."""
        there: dict[str, bool] = {}
        deciding = LEFT_OUT | {space.about.get("label")}
        for record in records:
            for mail in (each["message"] for each in record.get("messagesAdded", ())):
                if "labelIds" not in mail or _belongs(space, mail["labelIds"]):
                    there[mail["id"]] = True
            for change in (*record.get("labelsAdded", ()), *record.get("labelsRemoved", ())):
                if deciding.intersection(change["labelIds"]):
                    there[change["message"]["id"]] = await self._is_in(space, change["message"]["id"])
            there |= {each["message"]["id"]: False for each in record.get("messagesDeleted", ())}
        return there

    async def _is_in(self, space: FoundSpace, id: str) -> bool:
        try:
            return _belongs(space, (await self._outline(space, id)).get("labelIds", ()))
        except Denied:
            return False

    async def _outline(self, space: FoundSpace, id: str) -> Json:
        outline: Json = await self._api(space).get(f"/messages/{id}", {"format": "minimal"})
        return outline

    def _api(self, space: FoundSpace) -> Api:
        return self._web.gmail(space.about["user"])


def _belongs(space: FoundSpace, labels: Collection[str]) -> bool:
    return LEFT_OUT.isdisjoint(labels) and ("label" not in space.about or space.about["label"] in labels)
