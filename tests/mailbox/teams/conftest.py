"""The firm of `harness/office.py` with Wren in Teams: the real route, connector and SDK, stepped by hand."""

from dataclasses import dataclass, field

import httpx2
import pytest

from harness.services.bot_connector import APP, SECRET, TENANT
from journeyman import clock
from journeyman.connectors.teams import TeamsConnector
from journeyman.graph.records.conversations import Outgoing
from journeyman.graph.records.teams import Chat, TeamsBot
from journeyman.mailbox.teams import bots, keys
from journeyman.mailbox.teams.adapter import Adapter
from journeyman.ops.server import teams as door
from journeyman.ops.server.home import Home
from journeyman.ops.server.service import Service
from journeyman.outcomes import Unavailable
from journeyman.runtime.halting import halt_sends
from journeyman.runtime.secrets import Secrets
from journeyman.settings import Settings


@dataclass
class OneProcess(Service):
    """Finds its connectors here, where a server finds them in Ray."""

    connectors: dict = field(default_factory=dict)

    def bot(self, org, id):
        if id not in self.connectors:
            raise Unavailable("The connector actor is not running just now.")
        return self.connectors[id]

    async def halt(self, org, stopping):
        return await halt_sends(self.store.catalog(org), stopping, lambda id, cut: self.bot(org, id).cut(cut), None)


class Teams:
    def __init__(self, office, microsoft, folder, app):
        self.office, self.microsoft = office, microsoft
        settings, secrets = Settings(**microsoft.settings), Secrets(folder / "secrets")
        self.service = OneProcess(
            "", office.store, office.gate.people, None, secrets, None, None, settings, Home(folder)
        )
        app.state.service = self.service
        self.http = httpx2.AsyncClient(transport=httpx2.ASGITransport(app), base_url="http://server")
        self.adapters = []

    async def register(self, worker="wren", app=APP, secret=SECRET, by=None):
        registration = bots.BotRegistration(app_id=app, tenant=TENANT, secret=secret)
        return await door.set_bot(self.service, self.office.session(by), worker, registration)

    async def start(self):
        """Also stands for a restart, which leaves the last connector's credential dead."""
        (self.bot,) = await self.office.records(TeamsBot)
        self.credential = await self.office.credential("connector", self.bot.id, fresh=True)
        self.adapters.append(Adapter(self.service.cloud, self.bot, SECRET))
        self.connector = TeamsConnector(self.credential, self.office.gate.teams, self.bot, self.adapters[-1])
        self.service.connectors[self.bot.id] = self.connector

    async def post(self, activity, token=None):
        headers = {"Authorization": self.microsoft.token() if token is None else token}
        return await self.http.post("/teams/messages", json=activity, headers=headers)

    async def say(self, chat, sender, text=None, **changes):
        activity = self.microsoft.activity(chat, sender, text, **changes)
        assert (await self.post(activity)).status_code == 200
        return activity

    async def edit(self, activity, text, **changes):
        return await self._about(activity, text, "messageUpdate", "editMessage", **changes)

    async def delete(self, activity):
        return await self._about(activity, None, "messageDelete", "softDeleteMessage")

    async def _about(self, activity, text, type, event, **changes):
        chat, sender = activity["conversation"]["id"], activity["from"]["id"].removeprefix("29:")
        return await self.say(
            chat, sender, text, id=activity["id"], type=type, channelData={"eventType": event}, **changes
        )

    async def step(self):
        """One task in each chat that has one."""
        due = await self.office.gate.teams.chat_tasks_due(self.credential.bearer, (), 0)
        for chat_task in due:
            await self.connector.attend(chat_task)
        return bool(due)

    async def draft(self):
        await self.step()
        await self.office.work()

    async def settle(self):
        await self.office.work()
        while await self.step():
            await self.office.work()

    async def ask(self, chat, sender, text, **changes):
        """Returns all that the chat was told in answer."""
        before = len(self.microsoft.messages(chat))
        await self.say(chat, sender, text, **changes)
        await self.settle()
        return "\n".join(each.get("text", "") for each in self.microsoft.messages(chat)[before:])

    async def replies(self):
        return [each for each in await self.office.records(Outgoing, order="made") if each.kind == "reply"]

    async def wait_out_backoff(self):
        def hurry(tx):
            tx.put_many([each.but(resume_at=clock.real_now()) for each in tx.find(Chat) if each.resume_at])
            tx.put_many([each.but(due=clock.real_now()) for each in tx.find(Outgoing, state="queued")])

        await self.office.catalog.write(hurry)


@pytest.fixture
async def bare(firm, microsoft, tmp_path, monkeypatch, app):
    """Teams is not set up."""
    monkeypatch.setattr(keys, "LEAST_GAP", 0)
    teams = Teams(firm, microsoft, tmp_path, app)
    yield teams
    await teams.http.aclose()
    for adapter in teams.adapters:
        await adapter.__aexit__()


@pytest.fixture
async def teams(bare):
    await bare.register()
    await bare.start()
    return bare
