"""A visitor of the console, without a browser."""

import html
import re

import httpx2


class Visitor:
    """Keeps cookies, and posts the forms of the page that it is on."""

    def __init__(self, front, base_url="http://127.0.0.1"):
        transport = httpx2.ASGITransport(front.app)
        self.http = httpx2.AsyncClient(transport=transport, base_url=base_url, follow_redirects=True)
        self.last = None

    async def open(self, path, expect=200):
        self.last = await self.http.get(path)
        assert self.last.status_code == expect, self.text
        return self.text

    async def post(self, action, expect=200, **fields):
        hidden = {name: self.value(name) for name in ("_token", "_page")}
        self.last = await self.http.post(action, data=hidden | fields)
        assert self.last.status_code == expect, self.text
        return self.text

    def value(self, name):
        return html.unescape(re.search(rf'name="{name}" value="([^"]*)"', self.last.text)[1])

    @property
    def text(self):
        """What a reader sees of the page itself."""
        main = self.last.text.partition("<main")[2].partition(">")[2] or self.last.text
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", main)).split())
