"""Jira Cloud's REST API: its settings, its login and its lists."""

import re
from base64 import b64encode
from typing import Any

from pydantic import Field

from journeyman.connectors.feeds.platform import Options, Setup, Several
from journeyman.connectors.feeds.web import Query, SafeUrl, WebPlatform, WebResponse
from journeyman.graph.records.values import Email

API = "/rest/api/3"


class JiraOptions(Options):
    url: SafeUrl = Field(description="The site, or for a scoped token https://api.atlassian.com/ex/jira/CLOUD_ID")
    login: Email = Field(description="The address of the token's account")
    projects: Several = Field(default=(), description="Their keys or IDs, if not all")


class JiraApi(WebPlatform[JiraOptions]):
    settings = JiraOptions

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.base = self.options.url
        login = b64encode(f"{self.options.login}:{setup.secret}".encode()).decode()
        self.headers = {"Authorization": f"Basic {login}", "Accept": "application/json"}

    def judge(self, answer: WebResponse, path: str) -> None:
        """Treat a rejected token as 401. Jira serves it as anonymous, and empty lists must not pass for deletions."""
        rejected = answer.headers.get("X-Seraph-LoginReason", "").startswith("AUTHENTICAT")
        super().judge(answer._replace(status=401) if rejected else answer, path)

    async def cloud_id(self) -> str:
        if named := re.search(r"/ex/jira/([\w-]+)$", self.base):
            return named[1]
        return str((await self.get("/_edge/tenant_info"))["cloudId"])

    async def every(self, path: str, query: Query, under: str = "values") -> list[Any]:
        """Fetch all of a list that is paged by `startAt`."""

        def onward(page: Any) -> Query | None:
            at = page["startAt"] + (len(page[under]) or page["maxResults"])
            return None if (page["isLast"] if "isLast" in page else at >= page["total"]) else {"startAt": at}

        pages = self.pages(API + path, {"maxResults": 100, **query}, onward)
        return [each async for page in pages for each in page[under]]

    async def search(self, jql: str, fields: str) -> list[Any]:
        """List all matching issues before any is fetched, since a relative window would slide during slow paging."""
        query: Query = {"jql": f"{jql} ORDER BY created ASC", "fields": fields, "maxResults": 5000}
        pages = self.pages(
            f"{API}/search/jql", query, lambda page: (token := page.get("nextPageToken")) and {"nextPageToken": token}
        )
        return [issue async for page in pages for issue in page["issues"]]

    async def lacking(self, *permissions: str, **where: str) -> list[str]:
        held = (await self.get(f"{API}/mypermissions", {"permissions": ",".join(permissions), **where}))["permissions"]
        return [name for name in permissions if not held[name]["havePermission"]]
