"""A real connector over an office, stepped by hand."""

import pytest

from harness.office import at
from journeyman import clock
from journeyman.connectors import platforms
from journeyman.connectors.feeds import web
from journeyman.connectors.feeds.connector import FeedConnector
from journeyman.graph.records.feeds import Connector, Feed
from journeyman.graph.records.memory import Source
from journeyman.graph.records.org import Person
from journeyman.memory.feeds import overview
from journeyman.runtime.feed_access import feed_access
from journeyman.settings import Settings
from tests.connectors.benches import all_benches


class Rig:
    def __init__(self, front, platform, bench, opened):
        self.front, self.office, self.platform, self.bench, self._opened = front, front.office, platform, bench, opened
        self.id = self.connector = None
        self.fetched = []

    async def add(self, place="Ops", **more):
        options = {"rate": "1000"} | self.bench.options
        body = {"platform": self.platform, "options": options, "secret": self.bench.secret or None, "place": place}
        added = await self.front.ok(self.office.token, "POST", "/connectors", body | more)
        self.id, self.hook_secret = added["id"], added["hook_secret"]
        await self.restart()
        return self

    async def join(self, person, secret=None):
        """A rig for the person's own account."""
        own = Rig(self.front, self.platform, self.bench, self._opened)
        own.id = (
            await self.front.ok(
                await self.front.token(person), "POST", f"/connectors/{self.id}/join", {"secret": secret}
            )
        )["id"]
        await own.restart()
        return own

    async def restart(self):
        """As the supervisor starts a successor."""
        service, [record] = self.front.service, await self.office.records(Connector, id=self.id)
        person = record.person and (await self.office.records(Person, id=record.person))[0].email
        setup, webhook = feed_access(service.settings, service.secrets, self.office.catalog.org, record, person)
        self.live = platforms.named(self.platform)(setup)
        self._opened.append(self.live)
        fetch = self.live.fetch

        async def counted(space, item):
            self.fetched.append(item.key)
            return await fetch(space, item)

        self.live.fetch = counted
        credential = await self.office.credential("connector", self.id, fresh=True)
        self.connector = FeedConnector(credential, self.office.gate.feeds, self.live, webhook)

    async def sync(self, compare=False, faultless=True):
        """One round. With `compare`, the day's comparison has fallen due."""
        if compare:
            await self.office.catalog.write(
                lambda tx: tx.put_many([each.but(compare_at=clock.real_now()) for each in tx.find(Feed)])
            )
        await self.connector.round()
        await self.office.extract()
        if faultless:
            feeds = [feed.fault for feed in await self.office.records(Feed, connector=self.id) if feed.on]
            assert not any([(await self.office.records(Connector, id=self.id))[0].fault, *feeds]), await self.view()

    async def view(self, by=None):
        return next((each for each in await self.office.do(overview.listing, {}, by=by) if each.id == self.id), None)

    async def finds(self, person, word):
        """How many sources with this word they can find."""
        return sum(word in hit.text for hit in (await self.office.search(person, word, 50)).hits)

    async def holds(self, word):
        return sum(word in source.body for source in await self.office.records(Source))


@pytest.fixture
async def rig_for(request, office, front, tmp_path, monkeypatch):
    """Bo, Cy and Di are in the team Ops."""
    monkeypatch.setattr(web, "FIRST_PAUSE", 0.001)
    front.service.settings = Settings(mirrors=str(tmp_path / "mirrors"))
    await office.apply(
        ["bo", "cy", "di", "eve"], teams=[{"name": "Ops", "leads": [at("di")], "members": [at("bo"), at("cy")]}]
    )
    opened = []
    yield lambda bench: Rig(front, bench.partition("_")[0], all_benches()[bench](request), opened)
    for platform in opened:
        await platform.close()
