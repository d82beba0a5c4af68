"""Slack's Web API: its settings, its token, its lists and its faults."""

from collections.abc import AsyncIterator
from typing import Any

from pydantic import Field

from journeyman.connectors.feeds.platform import (
    Denied,
    Options,
    Setup,
    ShutOut,
)
from journeyman.connectors.feeds.web import Query, SafeUrl, Throttled, WebPlatform, as_token
from journeyman.outcomes import Unavailable

URL, FILES_URL = "https://slack.com/api", "https://files.slack.com"
_SHUT_OUT = ("invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive")
_DENIED = ("channel_not_found", "not_in_channel", "missing_scope", "access_denied", "no_permission", "is_archived")
_ABSENT = ("thread_not_found", "user_not_found", "user_not_visible")
Json = dict[str, Any]


class SlackOptions(Options):
    url: SafeUrl = Field(default=URL, description="Its Web API")
    files_url: SafeUrl | None = Field(default=None, description="Where its files are, if not at the usual host")
    lookback_hours: float = Field(default=0, ge=0, le=720, description="Without events: how far each round rereads")


class Absent(Denied):
    """One thread or user is not there, though the rest may be."""


class SlackApi(WebPlatform[SlackOptions]):
    settings = SlackOptions

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.base, self.headers = self.options.url, {"Authorization": f"Bearer {as_token(setup.secret)}"}
        self.files_url = self.options.files_url or (FILES_URL if self.base == URL else self.base.removesuffix("/api"))
        self.me: Json = {}
        self.scopes: set[str] = set()

    async def introduce(self) -> None:
        """Learn whose token it is, and what it may do."""
        answer = await self.send("POST", "/auth.test")
        self.me = ok(answer.json())
        self.scopes = set(answer.headers.get("x-oauth-scopes", "").replace(",", " ").split())

    async def every(self, method: str, query: Query, field: str) -> list[Any]:
        return [each async for page in self.paged(method, query, field) for each in page]

    async def paged(self, method: str, query: Query, field: str) -> AsyncIterator[list[Any]]:
        async for page in self.pages(f"/{method}", {**query, "limit": 200}, _onward):
            yield ok(page)[field]


def _onward(page: Json) -> Query | None:
    cursor = page.get("response_metadata", {}).get("next_cursor")
    if page.get("has_more") and not cursor:
        raise Unavailable("Slack has more, but gave no cursor for it.")
    return {"cursor": cursor} if cursor else None


def ok(answer: Json) -> Json:
    """Return an answer, or raise the error in it. Slack's errors come with the status 200."""
    if answer.get("ok"):
        return answer
    error = answer.get("error")
    said = f"Slack answered {error}" + (f", and needs {answer['needed']}." if "needed" in answer else ".")
    if error in _SHUT_OUT:
        raise ShutOut("platform-login", said, "Check the token, and that the app is still installed.")
    if error in _DENIED + _ABSENT:
        kind = Absent if error in _ABSENT else Denied
        raise kind("platform-access", said, "Check the app's scopes, and that it is in the channel.")
    raise Throttled(said) if error == "ratelimited" else Unavailable(said)
