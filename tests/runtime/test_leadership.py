"""Replicas over one real store. Ray and the supervisor's actors are left out."""

import asyncio
from datetime import timedelta

import pytest

from harness.office import refused
from journeyman.graph.records.memory import IndexStamp
from journeyman.graph.records.server import SERVER
from journeyman.org.auth import credentials
from journeyman.org.auth.credentials import Bearer
from journeyman.org.auth.session import Session
from journeyman.outcomes import Unavailable
from journeyman.runtime import leadership, named_actors, replica
from journeyman.runtime.leadership import LeaderCandidate
from journeyman.runtime.replica import Replica
from journeyman.runtime.wanted_actors import MEMORY, ActorStatus, WantedActor

LONG, SHORT = timedelta(hours=1), timedelta(seconds=0.5)
POLICY = WantedActor("policy", "acme", "policy", "policy")
MAILBOX = WantedActor("connector", "acme", "mb_1", "wren@acme.example", 2)


class Overseer:
    def __init__(self, may_act):
        self.may_act, self.actors, self.faults = may_act, [], {}
        self.timers_looking = None

    async def run(self):
        await self.may_act()
        self.actors = [ActorStatus(POLICY, 11, "n"), ActorStatus(MEMORY, 12, "n")]
        self.faults = {MAILBOX: "There is no secret."}
        await asyncio.Event().wait()


class Line:
    """One replica's way to the store, which can be cut."""

    def __init__(self, store):
        self.store, self.cut = store, False

    def transact(self, *args, **options):
        if self.cut:
            raise Unavailable("The line is cut.")
        return self.store.transact(*args, **options)

    def catalog(self, org):
        return type(self.store).catalog(self, org)


async def until(look):
    async with asyncio.timeout(30):
        while not look():
            await asyncio.sleep(0.01)


@pytest.fixture
async def start(store, monkeypatch):
    tasks = []

    async def no_actors():
        pass

    def start(home, term=LONG, cluster="ray"):
        line = Line(store)
        made = Replica(line, LeaderCandidate(home, cluster, term), Overseer, own_index=True)
        made.line, made.task = line, asyncio.create_task(made.run(lambda _: asyncio.Event().wait()))
        tasks.append(made.task)
        return made

    monkeypatch.setattr(replica, "LOOK_EVERY", 0.02)
    monkeypatch.setattr(named_actors, "end_all", no_actors)
    yield start
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)


async def test_a_follower_shows_the_leaders_roster_and_takes_over_at_once_when_it_resigns(start):
    first = start("one")
    await until(lambda: first.ready)
    second = start("two")
    await until(lambda: second.ready)
    assert not second.leading
    assert (second.actors, second.faults) == (first.actors, first.faults)
    first.task.cancel()
    await until(lambda: second.leading)
    assert second.generation == 2


async def test_a_leader_that_was_cut_off_starts_nothing_and_steps_down(start):
    first = start("one", SHORT)
    await until(lambda: first.ready)
    overseer, second = first.supervisor, start("two")
    first.line.cut = True
    await until(lambda: second.leading)
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(overseer.may_act(), 0.1)
    first.line.cut = False
    await until(lambda: not first.leading and first.ready)
    assert second.leading and first.generation == 2


async def test_a_lone_server_keeps_its_actors_through_an_outage_longer_than_its_lease(start):
    lone = start("one", SHORT)
    await until(lambda: lone.ready)
    overseer, lone.line.cut = lone.supervisor, True
    await asyncio.sleep(SHORT.total_seconds() * 1.5)
    lone.line.cut = False
    await asyncio.wait_for(overseer.may_act(), 30)
    assert (lone.supervisor, lone.generation) == (overseer, 1)


async def test_only_a_restart_in_the_same_home_need_not_wait_for_the_lease(start, store):
    crashed = LeaderCandidate("one", "old ray", LONG)
    await store.catalog(SERVER).write(leadership.claim, crashed)
    stranger = start("two")
    await until(lambda: stranger.faults)
    assert not (stranger.leading or stranger.ready)
    assert "another Ray cluster" in str(stranger.faults)
    again = start("one")
    await until(lambda: again.ready)
    assert await store.catalog(SERVER).write(leadership.renew, crashed, 1, []) is None
    await store.catalog(SERVER).write(leadership.resign, crashed, 1)
    assert not leadership.has_lapsed(await store.catalog(SERVER).read(leadership.current))


async def test_a_late_renewal_does_not_revive_a_lease_that_was_given_up(store):
    server, candidate = store.catalog(SERVER), LeaderCandidate("one", "cluster", timedelta(hours=1))
    lease = await server.write(leadership.claim, candidate)
    await server.write(leadership.resign, candidate, lease.generation)
    assert await server.write(leadership.renew, candidate, lease.generation, []) is None
    assert leadership.has_lapsed(await server.read(leadership.current))


async def test_an_embedded_index_is_disowned_only_when_the_lead_moves_to_another_home(start, office):
    await office.search(None, "anything")
    for home, kept in (("one", True), ("one", True), ("two", False)):
        leader = start(home)
        await until(lambda leader=leader: leader.ready)
        assert bool(await office.records(IndexStamp)) == kept
        leader.task.cancel()
        await asyncio.wait([leader.task])


async def test_extractors_share_a_holder_and_each_is_replaced_alone(office):
    async def seat(number):
        token = await office.catalog.write(credentials.issue_to_actor, "extractor", "extractor", number)
        return Session(office.store, Bearer(token))

    first, second = await seat(0), await seat(1)
    successor = await seat(1)
    assert [(await each.caller()).id for each in (first, successor)] == ["extractor"] * 2
    with refused("credential"):
        await second.caller()
    await office.catalog.write(credentials.revoke_all, "extractor")
    for each in (first, successor):
        with refused("credential"):
            await each.caller()
