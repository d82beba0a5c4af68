"""What Git hosts share. A repository is one space: its commits, its documents and its numbered discussions."""

import json
import re
import shutil
from abc import abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from datetime import datetime, timedelta
from typing import Any, TypeVar

import httpx2
from anyio import to_thread
from pydantic import Field

from journeyman import clock
from journeyman.connectors.feeds.mirror import Mirror
from journeyman.connectors.feeds.platform import ChangePage, Denied, Expired, ListedItem, Options, Setup
from journeyman.connectors.feeds.web import SafeUrl, WebPlatform
from journeyman.documents.text import as_line, as_text
from journeyman.graph.ids import stable_id
from journeyman.graph.records.spaces import SignKind
from journeyman.mailbox.letter import Letter, Party
from journeyman.memory.feeds.changes import FoundSpace, ItemPart
from journeyman.outcomes import Unavailable

OVERLAP = timedelta(minutes=5)
"""For a clock that is off, and a listing that lags."""


class ForgeOptions(Options):
    url: SafeUrl
    clone_url: SafeUrl | None = Field(default=None, description="Where Git fetches, if not at the API's own site")


O = TypeVar("O", bound=ForgeOptions)  # noqa: E741


class Forge(WebPlatform[O]):
    """A Git host. A discussion is an issue or a pull request with its comments, keyed by `#` and its number."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.base, api = self.options.url, httpx2.URL(self.options.url)
        site = api.copy_with(host=api.host.removeprefix("api.") if api.host.count(".") > 1 else api.host, path="/")
        self._site = self.options.clone_url or str(site).rstrip("/")
        self.host = httpx2.URL(self._site).host
        self._first_commits: dict[str, list[str]] = {}

    @abstractmethod
    async def repositories(self) -> list[FoundSpace]:
        """List all repositories, each made by `repository`."""

    @abstractmethod
    def discussions(self, space: FoundSpace, since: str | None) -> AsyncIterator[list[ListedItem]]:
        """Yield pages of the discussions that were updated since a time."""

    @abstractmethod
    async def discussion(self, space: FoundSpace, item: ListedItem) -> list[ItemPart]: ...

    @abstractmethod
    async def git_login(self) -> str:
        """Return the login for Git, as `user:password`."""

    def repository(self, id: str, path: str, public: bool) -> FoundSpace:
        """Describe the repository at `owner/name` as a space. Its first commit is known once it has been synced."""
        if not re.fullmatch(r"\w[\w.-]*/(?!\.\.?$)[\w.-]+", path):
            raise Unavailable(f"{self.host} listed a repository with an impossible name.")
        signs: list[tuple[SignKind, str]] = [("remote", f"{self._site}/{path}"), ("host-id", f"{self.host}/{id}")]
        signs += [("first-commit", each) for each in self._first_commits.get(id, ())]
        return FoundSpace(
            "repo", id, path.partition("/")[2], signs=tuple(signs), about={"path": path, "public": public}
        )

    async def spaces(self) -> list[FoundSpace]:
        found = await self.repositories()
        await to_thread.run_sync(self._drop_mirrors, {_folder_name(space) for space in found})
        return found

    async def changes(self, space: FoundSpace, cursor: str | None) -> AsyncIterator[ChangePage]:
        before, since = json.loads(cursor) if cursor else (None, None)
        mirror, head = await self.mirror(space), before
        known = before and space.key in self._first_commits
        if not (known and (await mirror.refs("HEAD")).startswith(f"{before}\tHEAD".encode())):
            head = await mirror.update()
            self._first_commits[space.key] = await mirror.first_commits() if head else []
        if before and not head:
            raise Expired
        async for page in mirror.changes(head, before):
            yield page._replace(cursor=page.cursor and json.dumps([head, since]))
        started = clock.real_now() - OVERLAP
        async for items in self.discussions(space, since):
            yield ChangePage(items)
        yield ChangePage(cursor=json.dumps([head, f"{started:%Y-%m-%dT%H:%M:%SZ}"]))

    async def fetch(self, space: FoundSpace, item: ListedItem) -> list[ItemPart]:
        if item.key.startswith("#"):
            return await self.discussion(space, item)
        return await (await self.mirror(space)).fetch(item, space.name)

    async def mirror(self, space: FoundSpace) -> Mirror:
        """Return a repository's mirror. Its address comes from the options, so the token can go nowhere else."""
        source = f"{self._site}/{space.about['path']}.git"
        return Mirror(self.setup.folder / _folder_name(space), source, await self.git_login())

    async def reach_by_git(self, space: FoundSpace) -> None:
        await (await self.mirror(space)).refs("HEAD")

    def _drop_mirrors(self, kept: set[str]) -> None:
        for folder in self.setup.folder.glob("repo_*"):
            if folder.name not in kept:
                shutil.rmtree(folder)


async def try_scopes(trials: Mapping[str, Callable[[], Awaitable[Any]]]) -> None:
    """Try each scope, and refuse with the names of those that are denied."""
    missing = []
    for scope, trial in trials.items():
        try:
            await trial()
        except Denied:
            missing.append(scope)
    if missing:
        raise Denied("missing-scope", f"The credential lacks {'; '.join(missing)}.", "Grant that, and try again.")


def account(handle: str, id: object) -> str:
    """Name an account by handle and ID, since a handle can change hands and an ID alone tells an admin nothing."""
    return f"{re.sub(r'[^a-z0-9.-]+', '-', handle.lower())[:60]}#{id}"


def opening(key: str, title: str, sender: Party, time: str, text: str | None, *, from_bot: bool) -> Letter:
    return Letter(
        ref=key,
        thread=key,
        sender=sender,
        subject=as_line(title),
        time=datetime.fromisoformat(time),
        body=as_text(text or "").strip(),
        is_mail=False,
        from_bot=from_bot,
    )


def remark(on: Letter, id: str, sender: Party, time: str, text: str, *, from_bot: bool) -> ItemPart:
    letter = opening(on.ref, on.subject, sender, time, text, from_bot=from_bot)
    return ItemPart(letter.model_copy(update={"ref": f"{on.ref}/{id}", "parents": (on.ref,)}))


def _folder_name(space: FoundSpace) -> str:
    return stable_id("repo", space.key)
