"""When the memory actor does its upkeep."""

import asyncio

import pytest

from journeyman.graph import watches
from journeyman.memory import upkeep


@pytest.fixture
async def looks(office, monkeypatch):
    """Runs the loop for an org whose upkeep never ends and for a quick one, and gives the quick one's rounds."""
    rounds = asyncio.Queue()

    async def orgs():
        return ["stuck", "quick"]

    async def do(org):
        await (asyncio.Event().wait() if org == "stuck" else rounds.put(org))

    for module, name, value in ((upkeep, "REST", 0), (upkeep, "LONGEST_TURN", 0.01), (watches, "SWEEP", 3600)):
        monkeypatch.setattr(module, name, value)
    monkeypatch.setattr(office.memory.upkeep, "_orgs", orgs)
    monkeypatch.setattr(office.memory.upkeep, "_do", do)
    running = asyncio.create_task(office.memory.upkeep.run())
    yield rounds
    running.cancel()
    await asyncio.wait([running])


async def test_it_looks_again_only_when_nudged_and_whatever_another_org_is_doing(office, looks):
    async with asyncio.timeout(30):
        await looks.get()
        await asyncio.sleep(0.1)
        assert looks.empty()
        office.memory.upkeep.nudge()
        assert await looks.get() == "quick"
