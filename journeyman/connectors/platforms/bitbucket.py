"""A Bitbucket Cloud workspace's repositories, with their pull requests. Its issue tracker has been retired."""

import base64
import json
from collections.abc import AsyncIterator
from datetime import datetime
from functools import partial
from typing import Any

from pydantic import Field

from journeyman.connectors.feeds.forge import Forge, ForgeOptions, account, opening, remark, try_scopes
from journeyman.connectors.feeds.hooks import check_signature, event_in
from journeyman.connectors.feeds.platform import Denied, Hint, Hook, ListedItem, PlatformAccount, Setup
from journeyman.connectors.feeds.web import Query, SafeUrl, WebResponse, as_token
from journeyman.documents.text import as_line
from journeyman.graph.ids import stable_id
from journeyman.mailbox.letter import Party
from journeyman.memory.feeds.changes import FoundSpace, ItemPart, ItemStatus, Readers
from journeyman.outcomes import Unavailable

STATES = ["OPEN", "MERGED", "DECLINED", "SUPERSEDED"]
EMAILS_AT_ONCE = 90
Json = dict[str, Any]


class BitbucketOptions(ForgeOptions):
    workspace: str = Field(pattern=r"^\w[\w-]*$", description="Its ID, as in its address")
    url: SafeUrl = Field(default="https://api.bitbucket.org/2.0", description="Its REST API")
    emails: str = Field(
        default="", pattern=r"^[\w.+'@,\s-]*$", description="Members' addresses, with commas. It confirms only these"
    )


class Bitbucket(Forge[BitbucketOptions]):
    tenants, settings = "bitbucket", BitbucketOptions
    secret_is = "a workspace access token, or an admin's `address:API token`"

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        _, basic, token = as_token(setup.secret).rpartition(":")
        login = base64.b64encode(setup.secret.encode()).decode()
        self.headers = {"Authorization": f"Basic {login}" if basic else f"Bearer {token}"}
        self._git_login = f"{'x-bitbucket-api-token-auth' if basic else 'x-token-auth'}:{token}"
        self._workspace = f"/workspaces/{self.options.workspace}"
        self._emails: dict[str, str] = {}

    async def check(self) -> PlatformAccount:
        one, listing = {"pagelen": 1}, f"/repositories/{self.options.workspace}"
        await try_scopes(
            {
                "read:workspace:bitbucket": partial(self.get, f"{self._workspace}/members", one),
                "read:repository:bitbucket": partial(self.get, listing, one),
            }
        )
        for space in (await self.repositories())[:1]:
            await try_scopes(
                {
                    "read:pullrequest:bitbucket": partial(self.get, self._pulls(space), one),
                    "read:repository:bitbucket for Git": partial(self.reach_by_git, space),
                    "admin access, to read permissions": partial(self.get, self._permissions(space), one),
                }
            )
        workspace = await self.get(self._workspace)
        return PlatformAccount(f"{self.host}/{workspace['slug']}", workspace["name"])

    async def repositories(self) -> list[FoundSpace]:
        await self._read_members()
        return [
            self.repository(each["uuid"].strip("{}"), each["full_name"], not each["is_private"])
            for each in await self._all(f"/repositories/{self.options.workspace}", sort="created_on")
        ]

    async def readers(self, space: FoundSpace) -> Readers:
        if space.about["public"]:
            return None
        grants = await self._all(self._permissions(space))
        users = [each["user"] for each in grants if each["permission"] in ("read", "write", "admin")]
        return frozenset(self._party(user).email for user in users if not _is_bot(user))

    async def discussions(self, space: FoundSpace, since: str | None) -> AsyncIterator[list[ListedItem]]:
        """Yield pull requests. States are named twice: the default is open only, and a filter may override `state`."""
        states = " OR ".join(f'state="{state}"' for state in STATES)
        wanted = f"({states}) AND updated_on>={since.replace('Z', '+00:00')}" if since else states
        query: Query = {"state": STATES, "q": wanted, "sort": "created_on", "pagelen": 50}
        async for page in self.pages(self._pulls(space), query, _onward):
            yield [_listed(pull) for pull in page["values"]]

    async def look(self, space: FoundSpace, key: str) -> ListedItem | None:
        try:
            return _listed(await self.get(f"{self._pulls(space)}/{int(key[1:])}"))
        except Denied:
            await self.get(self._pulls(space), {"pagelen": 1})  # it is a deletion only while the rest can be read
            return None

    async def discussion(self, space: FoundSpace, item: ListedItem) -> list[ItemPart]:
        pull, author = item.data, item.data.get("author")
        title, closed = f"Pull request {item.key}: {pull['title']}", pull["state"] != "OPEN"
        first = opening(item.key, title, self._party(author), pull["created_on"], _text(pull), from_bot=_is_bot(author))
        state = "draft" if pull.get("draft") and not closed else pull["state"].lower()
        parts = [ItemPart(first, status=ItemStatus(state, closed, datetime.fromisoformat(pull["updated_on"])))]
        for each in await self._all(f"{self._pulls(space)}/{pull['id']}/comments"):
            # A pending comment is for its author alone.
            if not (each.get("deleted") or each.get("pending")) and (text := each["content"]["raw"]):
                user, id = each.get("user"), f"comment-{each['id']}"
                parts.append(remark(first, id, self._party(user), each["created_on"], text, from_bot=_is_bot(user)))
        return parts

    async def git_login(self) -> str:
        return self._git_login

    def hear(self, hook: Hook, secret: str) -> Hint:
        check_signature(hook.headers.get("x-hub-signature"), "sha256=", secret, hook.body)
        event = event_in(hook.body)
        if hook.headers.get("x-event-key") in ("repo:updated", "repo:deleted", "repo:transfer"):
            return Hint(None)
        keys = [f"#{int(event['pullrequest']['id'])}"] if "pullrequest" in event else []
        return Hint({event["repository"]["uuid"].strip("{}"): keys} if "repository" in event else {})

    def judge(self, answer: WebResponse, path: str) -> None:
        if answer.status == 410:
            raise Unavailable(f"Bitbucket has retired {path}.")
        super().judge(answer, path)

    async def _read_members(self) -> None:
        """Read members' addresses. Bitbucket shows one only to an admin who asks for that very address."""
        wanted, emails = self.options.emails.replace(",", " ").split(), dict[str, str]()
        for start in range(0, len(wanted), EMAILS_AT_ONCE):
            among = ",".join(json.dumps(each, ensure_ascii=False) for each in wanted[start : start + EMAILS_AT_ONCE])
            members = await self._all(
                f"{self._workspace}/members", q=f"user.email IN ({among})", fields="+values.user.email"
            )
            emails |= {user["uuid"]: user["email"].lower() for each in members if (user := each["user"]).get("email")}
        self._emails = emails

    def _party(self, user: Json | None) -> Party:
        if not (user and user.get("uuid")):
            return Party("", "Former user")
        name = as_line(user.get("display_name") or "")
        return Party(self._emails.get(user["uuid"]) or account(name, user["uuid"].strip("{}")), name)

    def _pulls(self, space: FoundSpace) -> str:
        return f"/repositories/{self.options.workspace}/{{{space.key}}}/pullrequests"

    def _permissions(self, space: FoundSpace) -> str:
        return f"{self._workspace}/permissions/repositories/{{{space.key}}}"

    async def _all(self, path: str, **query: str) -> list[Json]:
        return [each async for page in self.pages(path, {"pagelen": 100, **query}, _onward) for each in page["values"]]


def _onward(page: Json) -> str | None:
    return page.get("next")


def _text(pull: Json) -> str:
    return str((pull.get("summary") or {}).get("raw") or pull.get("description") or "")


def _listed(pull: Json) -> ListedItem:
    shown = [pull.get(field) for field in ("updated_on", "title", "state", "draft", "comment_count")]
    return ListedItem(f"#{pull['id']}", stable_id("st", shown, _text(pull)), pull)


def _is_bot(user: Json | None) -> bool:
    return user is not None and user.get("type") == "app_user"


PLATFORM = Bitbucket
