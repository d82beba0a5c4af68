"""The refusals and the timers. That a move reaches the actors is shown by the demo's history, in tests/served."""

import pytest

from journeyman import clock
from journeyman.graph.records.audit import AuditEntry
from journeyman.graph.records.org import ORG
from journeyman.org.auth import credentials
from journeyman.org.server.founding import OrgSpec, found

MOVE = ("POST", "/trial/clock")


@pytest.fixture
async def home(firm, front, monkeypatch):
    """The trial home's own token."""

    async def spread_clock():
        pass

    monkeypatch.setattr(front.service.supervisor, "spread_clock", spread_clock, raising=False)
    return await firm.catalog.write(credentials.issue, "trial", ORG, None)


async def test_a_move_is_audited_and_its_timers_have_run_when_it_returns(firm, front, home):
    assert (await front.ok(home, *MOVE, {"days_ahead": 120.5}))["days_ahead"] == clock.days_ahead() == 120.5
    acts = {entry.act: entry for entry in await firm.records(AuditEntry)}
    assert acts["clock.move"].details == {"days_ahead": "120.5"}
    assert "worker.pause" in acts


async def test_the_clock_moves_only_forwards_and_only_for_the_trials_home(front, home):
    await front.ok(home, *MOVE, {"days_ahead": 2})
    assert await front.rule(home, *MOVE, {"days_ahead": 2}) is None
    assert await front.rule(home, *MOVE, {"days_ahead": 1.5}) == "only-forwards"
    for absurd in (1e9, "nan", "inf"):
        assert await front.rule(home, *MOVE, {"days_ahead": absurd}) == "bad-input"
    assert await front.rule(await front.token("ada"), *MOVE, {"days_ahead": 3}) == "trial-only"
    assert clock.days_ahead() == 2


async def test_a_real_org_and_a_moved_clock_never_share_a_server(firm, front, home):
    globex = {"name": "Globex", "domain": "globex.example", "admin": "gil@globex.example"}
    clock.set_ahead(-3)
    assert await front.rule(await front.operator(), "POST", "/orgs", globex | {"account": "Globex"}) == "trial-only"
    clock.set_ahead(0)
    await found(firm.store, OrgSpec(**globex))
    assert await front.rule(home, *MOVE, {"days_ahead": 1}) == "trial-only"
