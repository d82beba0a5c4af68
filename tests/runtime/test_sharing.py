"""Places for workers, nodes for actors, and the memory actor's attention."""

import asyncio
from datetime import timedelta

import pytest

from harness.server import TRAIN, Server
from journeyman import clock
from journeyman.graph.looking import Looking
from journeyman.graph.records.conversations import Request
from journeyman.graph.records.memory import Chore
from journeyman.memory.precedence import Precedence
from journeyman.runtime import wanted_actors
from journeyman.runtime.placement import ClusterNode, Placement
from journeyman.runtime.wake_scheduler import TURN, WAIT_BEFORE_ASKING, WakeScheduler
from journeyman.runtime.wanted_actors import MEMORY, WantedActor
from journeyman.settings import Settings

POLICY = WantedActor("policy", "acme", "policy", "policy")


A, B, C, D = (WantedActor("worker", "acme", name, name) for name in "abcd")
SERVERS = {"store": "bolt://neo4j:7687", "index": "http://qdrant:6333"}
OWN, HEAD, PEER = (
    ClusterNode("own", "service", 2, "m"),
    ClusterNode("head", "head", 8, "none"),
    ClusterNode("peer", "service", 8, "m"),
)
EAST, WEST = ClusterNode("east", "actors", 4, "m"), ClusterNode("west", "actors", 2, "m")


async def test_a_flood_for_one_worker_hides_no_other(firm):
    for name in ("finch", "robin"):
        await firm.spawn(name, "Ops")
    await firm.mail("bo", "wren", TRAIN)
    [first] = await firm.records(Request)
    await firm.catalog.write(lambda tx: tx.put_many([first.but(id=f"rq_{n}", version=0) for n in range(700)]))
    for name in ("finch", "robin"):
        await firm.mail("bo", name, TRAIN)
    wanted = [each.label for each in await firm.catalog.read(wanted_actors.wanted) if each.kind == "worker"]
    assert wanted[0] == "wren" and sorted(wanted) == ["finch", "robin", "wren"]


async def test_a_worker_that_gives_way_finishes_the_request_in_hand_and_no_more(firm):
    for _ in range(3):
        await firm.mail("bo", "wren", TRAIN)
    loop, _ = await firm.worker_loop("wren")
    loop.give_way()
    await loop.run(0)
    assert len(await firm.send()) == 1
    assert len(await firm.records(Request, state="waiting", holder=None)) == 2


def test_flooded_workers_take_turns_and_none_waits_long():
    scheduler, awake, seen = WakeScheduler(2), [], {each: [] for each in (A, B, C, D)}
    for second in range(120):
        plan = scheduler.plan(second, [A, B, C, D], awake)
        awake = [each for each in awake if each not in plan.give_way] + plan.wake
        assert len(awake) <= 2 and not plan.end
        for each in awake:
            seen[each].append(second)
    assert min(map(len, seen.values())) >= 45
    assert max(b - a for times in seen.values() for a, b in zip([0, *times], times, strict=False)) <= TURN + 3


def test_an_idle_worker_goes_first_and_a_busy_one_only_when_another_has_waited():
    scheduler = WakeScheduler(2)
    assert scheduler.plan(0, [A, B], []).wake == [A, B]
    assert scheduler.plan(100, [A, B], [A, B]) == ([], [], [])
    assert scheduler.plan(101, [A, B, C], [A, B]) == ([], [], [])
    assert scheduler.plan(101 + WAIT_BEFORE_ASKING, [A, C], [A, B]) == ([], [B], [])


def test_one_that_is_deep_in_a_long_request_doesnt_hold_up_the_queue():
    scheduler = WakeScheduler(2)
    scheduler.plan(0, [A, B, C], [])
    assert [scheduler.plan(now, [A, B, C], [A, B]).give_way for now in (TURN, TURN + 1, 2 * TURN)] == [[A], [], [B]]


async def test_a_long_backlog_gets_as_many_extractors_as_there_is_room_for(office):
    async def names(backlog, room):
        due = clock.real_now() - timedelta(seconds=1)
        chores = [Chore(id=f"ch_{backlog}_{n}", source="s", space="p", due=due) for n in range(backlog)]
        await office.catalog.write(lambda tx: tx.put_many(chores))
        return [each.name for each in await office.catalog.read(wanted_actors.wanted, room) if each.kind == "extractor"]

    assert await names(0, 3) == []
    [name] = await names(10, 3)
    several = await names(1000, 3)
    assert len(set(several)) == 3 and all(wanted_actors.answers_to(each, name) for each in several)
    assert await names(0, 1) == [name]


def test_extractors_spread_over_the_nodes_that_have_the_model():
    placement = Placement(
        Settings(**SERVERS), OWN, [OWN, HEAD, PEER, EAST, WEST, ClusterNode("odd", "actors", 64, "other")]
    )
    placed = []
    for seat in range(placement.room_for_extractors):
        post = WantedActor("extractor", "acme", "extractor", "", seat=seat)
        placed.append((post, placement.node_for(post, placed).id))
    assert sorted(node for _, node in placed) == ["east", "east", "east", "west"]
    alone = [Placement(Settings(), OWN._replace(cores=cores)).room_for_extractors for cores in (1, 2, 4)]
    assert alone == [1, 2, 2]


def test_a_node_has_one_reader_for_every_four_cores_and_the_memory_actor_is_one():
    nodes = [OWN, HEAD, PEER, EAST._replace(cores=8), WEST, ClusterNode("odd", "actors", 64, "other")]
    placement, placed = Placement(Settings(**SERVERS), OWN, nodes), [(MEMORY, "west")]
    for reader in wanted_actors.readers(placement.room_for_readers("west")):
        placed.append((reader, placement.node_for(reader, placed).id))
    assert [(each.name, node) for each, node in placed[1:]] == [("reader#1", "east"), ("reader#2", "east")]
    assert placement.room_for_readers("own") == 3
    alone = [Placement(Settings(readers_per_node=each), OWN).room_for_readers("own") for each in (0, 1, 2)]
    assert alone == [0, 0, 1]


@pytest.mark.parametrize(
    ("settings", "at_home"), [(SERVERS, []), ({"store": SERVERS["store"]}, [MEMORY]), ({}, [POLICY, MEMORY])]
)
def test_a_node_that_joins_gets_no_actor_that_opens_an_embedded_store(settings, at_home):
    placement = Placement(Settings(**settings), OWN, [OWN, HEAD, EAST])
    assert [each for each in (POLICY, MEMORY, A) if placement.node_for(each, []) == OWN] == at_home


@pytest.mark.parametrize(
    ("command", "settings", "rule", "words"),
    [
        ("serve", {}, "embedded-store", "SQLite"),
        ("serve", {"index_on_service_node": True}, "embedded-store", "SQLite"),
        ("serve", {"store": "bolt://127.0.0.1:1"}, "embedded-store", "The index is a folder"),
        ("node", {"ray_token_file": "missing"}, "ray-token", "Can't read"),
    ],
)
def test_what_cant_work_on_a_cluster_is_refused_before_joining(tmp_path, monkeypatch, command, settings, rule, words):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    refusal = Server(tmp_path, ray_address="127.0.0.1:1", embedder="", **settings).run(command, expect=3)
    assert refusal["rule"] == rule and words in refusal["message"]


async def test_batches_wait_for_searches_and_for_each_other_but_not_for_ever():
    precedence, events = Precedence(longest_wait=60), []

    async def keep(name):
        async with precedence.batch("acme"):
            events.append(name)
            await asyncio.sleep(0.01)
            events.append(name)

    with precedence.search():
        batches = asyncio.gather(keep("first"), keep("second"))
        await asyncio.sleep(0.05)
        assert events == []
    await batches
    assert events == ["first", "first", "second", "second"]
    precedence = Precedence(longest_wait=0.01)
    with precedence.search():
        await asyncio.wait_for(keep("third"), 30)


async def test_a_loop_that_is_ended_just_as_it_is_nudged_does_end():
    looking = Looking()
    waiting = asyncio.create_task(looking.next_look(60))
    await asyncio.sleep(0.01)
    looking.nudge()
    waiting.cancel()
    await asyncio.wait([waiting])
    assert waiting.cancelled()
