"""Jira Cloud's projects: issues, their comments and their status. Start with `PLATFORM`, below."""

import json
import math
import time
from collections.abc import AsyncIterator, Iterable, Mapping
from datetime import date, datetime
from typing import Any, NamedTuple

import httpx2

from journeyman.connectors.feeds import hooks
from journeyman.connectors.feeds.platform import (
    ChangePage,
    Denied,
    Expired,
    Hint,
    Hook,
    ListedItem,
    PlatformAccount,
    Setup,
)
from journeyman.connectors.platforms.jira.adf import text_of
from journeyman.connectors.platforms.jira.api import API, JiraApi
from journeyman.connectors.platforms.jira.grants import Holder, JiraGrants, address_of
from journeyman.documents.text import as_line
from journeyman.graph.ids import stable_id
from journeyman.mailbox.letter import Letter, Party
from journeyman.memory.feeds.changes import NOBODY, FoundSpace, ItemPart, ItemStatus, Readers
from journeyman.outcomes import Refused

OVERLAP_MINUTES, PAGE = 10, 100
_STAMPED = "updated,security,project"
_READ = f"{_STAMPED},summary,description,created,creator,reporter,assignee,status,duedate"
_NEEDED = {"BROWSE_PROJECTS": "Browse Projects", "ADMINISTER": "Administer Jira"}


class _Cursor(NamedTuple):
    time: float
    newest: int
    digest: str
    """Of the IDs up to the newest. No window shows an issue that was deleted, moved away or hidden, but this does."""


class Jira(JiraApi):
    tenants, secret_is = "atlassian", "an API token"

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._grants = JiraGrants(self)

    async def check(self) -> PlatformAccount:
        await self.get(f"{API}/myself")
        if lacking := await self.lacking(*_NEEDED):
            names = " and ".join(_NEEDED[each] for each in lacking)
            raise Refused("missing-scope", f"The token's account lacks {names}.", "Grant that, and try again.")
        try:
            spaces = await self.spaces()
            if spaces:
                await self.readers(spaces[0])
        except Refused as refusal:
            scopes = "read:jira-work, read:jira-user and manage:jira-configuration"
            raise Refused("missing-scope", refusal.message, f"A scoped token needs {scopes}.") from refusal
        known = {name for each in spaces for name in _names_of(each.about)}
        if unknown := [name for name in self.options.projects if name.upper() not in known]:
            raise Refused(
                "bad-input", f"The account can't browse {', '.join(unknown)}.", "Check the keys, and its access."
            )
        return PlatformAccount(await self.cloud_id(), httpx2.URL((await self.get(f"{API}/serverInfo"))["baseUrl"]).host)

    async def spaces(self) -> list[FoundSpace]:
        await self.get(f"{API}/myself")  # the one call that never serves an anonymous visitor
        self._grants, site, wanted = JiraGrants(self), await self.cloud_id(), {*map(str.upper, self.options.projects)}
        return [
            FoundSpace(
                "tracker",
                each["id"],
                as_line(each["name"]),
                signs=(("jira", each["key"]), ("host-id", f"{site}/{each['id']}")),
                about=each,
            )
            for each in await self.every("/project/search", {"action": "browse", "expand": "lead,projectKeys"})
            if not wanted or wanted & _names_of(each)
        ]

    async def readers(self, space: FoundSpace) -> Readers:
        # A search of a project that is closed to us may be empty, and not refused.
        if await self.lacking("BROWSE_PROJECTS", projectId=space.key):
            raise Denied(
                "platform-access", f"The account can't browse {space.name}.", "Grant it Browse Projects there."
            )
        return await self._grants.browsers(space.about)

    async def circle(self, space: FoundSpace, name: str) -> Readers:
        holders: list[Holder]
        match json.loads(name):
            case ["level", id, reporter, assignee]:
                holders = await self._grants.level(id)
                return await self._grants.readers(space.about, holders, reporter=reporter, assignee=assignee)
            case ["role", _, role]:
                holders = await self._grants.role_named(space.about, role)
            case ["group", id, group]:
                holders = [{"type": "group", "value": id, "parameter": group}]
            case _:
                return NOBODY
        return await self._grants.readers(space.about, holders)

    async def changes(self, space: FoundSpace, cursor: str | None) -> AsyncIterator[ChangePage]:
        started, jql, ids = time.time(), f"project = {int(space.key)}", set[int]()
        if cursor:
            before, ids = _Cursor(*json.loads(cursor)), {int(each["id"]) for each in await self.search(jql, "id")}
            if _digest(id for id in ids if id <= before.newest) != before.digest:
                raise Expired
            # Relative, since JQL reads a date in the account's own time zone. The search index lags behind writes.
            jql += f" AND updated >= -{math.ceil(max(started - before.time, 0) / 60) + OVERLAP_MINUTES}m"
        items = [_listed(issue) for issue in await self.search(jql, _STAMPED)]
        ids.update(int(item.key) for item in items)
        for start in range(0, len(items), PAGE):
            yield ChangePage(items[start : start + PAGE])
        yield ChangePage(cursor=json.dumps(_Cursor(started, max(ids, default=0), _digest(ids))))

    async def look(self, space: FoundSpace, key: str) -> ListedItem | None:
        try:
            return _listed(await self._issue(space, key, _STAMPED))
        except Denied:
            return None

    async def fetch(self, space: FoundSpace, item: ListedItem) -> list[ItemPart]:
        issue = await self._issue(space, item.key, _READ)
        fields, limits = issue["fields"], tuple[str, ...]()
        reporter, assignee = fields.get("reporter") or {}, fields.get("assignee") or {}
        if level := fields.get("security"):
            limits = (json.dumps(["level", level["id"], reporter.get("accountId"), assignee.get("accountId")]),)
        subject = as_line(f"{issue['key']} {fields['summary']}")

        def letter(ref: str, author: Mapping[str, Any], created: str, body: str) -> Letter:
            return Letter(
                ref=ref,
                thread=item.key,
                sender=Party(address_of(author), as_line(author.get("displayName", ""))),
                subject=subject,
                time=datetime.fromisoformat(created),
                body=body,
                is_mail=False,
                from_bot=author.get("accountType") == "app",
            )

        status = ItemStatus(
            as_line(fields["status"]["name"]),
            fields["status"]["statusCategory"]["key"] == "done",
            datetime.fromisoformat(fields["updated"]),
            as_line(assignee.get("displayName", "")) or None,
            date.fromisoformat(fields["duedate"]) if fields.get("duedate") else None,
        )
        words = text_of(fields.get("description")) or subject
        first = letter(item.key, reporter or fields.get("creator") or {}, fields["created"], words)
        return [
            ItemPart(first, circles=limits, status=status),
            *(
                ItemPart(
                    letter(f"{item.key}/{each['id']}", each.get("author") or {}, each["created"], body),
                    circles=(*limits, *_visible_to(each)),
                )
                for each in await self.every(f"/issue/{item.key}/comment", {"orderBy": "created"}, "comments")
                if (body := text_of(each.get("body")))
            ),
        ]

    def hear(self, hook: Hook, secret: str) -> Hint:
        hooks.check_signature(hook.headers.get("x-hub-signature"), "sha256=", secret, hook.body)
        issue = hooks.event_in(hook.body).get("issue") or {}
        project = issue.get("fields", {}).get("project")
        return Hint({str(project["id"]): [str(int(issue["id"]))]} if project else None)

    async def _issue(self, space: FoundSpace, id: str, fields: str) -> Any:
        issue = await self.get(f"{API}/issue/{id}", {"fields": fields})
        if issue["fields"]["project"]["id"] != space.key:
            raise Denied("platform-access", "The issue has moved to another project.", "Go on with the next.")
        return issue


def _names_of(project: Mapping[str, Any]) -> set[str]:
    """Return a project's ID and key, with the keys that it had before."""
    return {project["id"], project["key"], *project.get("projectKeys", ())}


def _listed(issue: Mapping[str, Any]) -> ListedItem:
    """Describe an issue. Its stamp has its key and security level, which can change without its time."""
    fields = issue["fields"]
    return ListedItem(issue["id"], f"{fields['updated']} {issue['key']} {(fields.get('security') or {}).get('id')}")


def _visible_to(comment: Mapping[str, Any]) -> list[str]:
    limit = comment.get("visibility")
    return [json.dumps([limit.get(name) for name in ("type", "identifier", "value")])] if limit else []


def _digest(ids: Iterable[int]) -> str:
    return stable_id("ids", sorted(ids))


PLATFORM = Jira
