"""A Slack message and its documents as letters."""

import html
import re
from datetime import UTC, datetime

from anyio import to_thread

from journeyman.connectors.feeds.platform import (
    ShutOut,
)
from journeyman.connectors.platforms.slack.api import Json, SlackApi
from journeyman.connectors.platforms.slack.people import SlackPeople, is_bot, name_of
from journeyman.documents.formats import is_document
from journeyman.documents.limits import MAX_BYTES
from journeyman.documents.text import as_line, as_text
from journeyman.mailbox.letter import Letter, Party
from journeyman.mailbox.reading.document_letters import document_letter
from journeyman.memory.feeds.changes import FoundSpace
from journeyman.outcomes import Refused

_SAID = (None, "thread_broadcast", "file_share", "me_message", "bot_message")
"""The subtypes that someone wrote. The rest are notices, such as of a join or a deleted message."""


class Letters:
    def __init__(self, api: SlackApi, people: SlackPeople) -> None:
        self._api, self._people = api, people

    async def of(self, space: FoundSpace, root: str, message: Json) -> list[Letter]:
        if message.get("subtype") not in _SAID:
            return []
        letter = await self._letter(space, root, message)
        files = [] if letter.from_bot else message.get("files", [])
        return [letter, *filter(None, [await self._document(letter, file) for file in files])]

    async def _letter(self, space: FoundSpace, root: str, message: Json) -> Letter:
        author = message.get("user") or message.get("bot_id", "")
        from_bot = "bot_id" in message or "user" not in message or is_bot(await self._people.user(author))
        text = message.get("text", "")
        for id in set(re.findall(r"<@(\w+)[|>]", text)):
            await self._people.user(id)
        return Letter(
            ref=message["ts"],
            thread=root,
            parents=() if message["ts"] == root else (root,),
            sender=Party(author) if from_bot else await self._people.party(author),
            subject=as_line(space.name if self._api.setup.person else f"#{space.name}"),
            time=datetime.fromtimestamp(float(message["ts"]), UTC),
            body=as_text(html.unescape(re.sub(r"<([^<>|]+)(?:\|([^<>]*))?>", self._spelled_out, text))),
            is_mail=False,
            from_bot=from_bot,
            attachments=tuple(as_line(file["name"]) for file in message.get("files", []) if file.get("name")),
        )

    def _spelled_out(self, mark: re.Match[str]) -> str:
        target, label = mark.groups()
        match target[0]:
            case "@":
                return f"@{name_of(self._people.known.get(target[1:], {'id': target[1:]}))}"
            case "#":
                return f"#{label or target[1:]}"
            case "!":
                return label or f"@{target[1:]}"
        return f"{label} ({target})" if label and not target.endswith(label) else label or target

    async def _document(self, about: Letter, file: Json) -> Letter | None:
        """Read an attached file as a letter, or return None. An unreadable file never costs its message."""
        name, url = file.get("name") or "", file.get("url_private", "")
        readable = (
            "files:read" in self._api.scopes and url.startswith(f"{self._api.files_url}/") and is_document(name, b"")
        )
        if not readable or file.get("size", 0) > MAX_BYTES or about.time is None:
            return None
        try:
            answer = await self._api.send("GET", url, root=self._api.files_url)
            if "html" in answer.headers.get("content-type", "") and "html" not in file.get("mimetype", ""):
                return None  # its sign-in page
            letter = await to_thread.run_sync(document_letter, name, answer.content, about.time)
        except ShutOut:
            raise
        except Refused:
            return None
        fields = {"ref": f"{about.ref}/{file['id']}", "parents": (about.ref,), "attachments": ()}
        return about.model_copy(update=fields | {"subject": as_line(name), "body": letter.body})
