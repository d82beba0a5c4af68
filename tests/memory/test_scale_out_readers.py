"""The pool of readers in one process. Each reader has its own connection to the catalog, and so its own cache."""

import asyncio
import pickle
from contextlib import closing
from functools import partial

import pytest

from harness.office import DOCK, Office, at, refused, text_of
from journeyman.graph.engines import open_store
from journeyman.graph.records import all_kinds
from journeyman.graph.records.memory import Source
from journeyman.graph.records.server import SERVER
from journeyman.memory import reader_pool
from journeyman.memory.pool_reader import PoolReader
from journeyman.memory.reader_pool import ReaderPool
from journeyman.memory.reading import Read, Search
from journeyman.memory.results import Asked, Wanted
from journeyman.org import places
from journeyman.org.auth import credentials
from journeyman.org.auth.actor_credential import ActorCredential
from journeyman.outcomes import Unavailable

ANSWER, SEARCH = Asked("?"), Search("", 1, "sources")


async def settle():
    for _ in range(10):
        await asyncio.sleep(0)


class Queue:
    """A pool whose requests take until they are let go."""

    def __init__(self, places):
        self.pool, self.begun, self.tasks, self.ends = ReaderPool(places), [], {}, {}

    async def add(self, *names, what=ANSWER):
        """A request's org is the first letter of its name."""
        for name in names:
            self.ends[name], read = asyncio.Event(), Read(name[0], name, what)
            self.tasks[name] = asyncio.create_task(self.pool.run(read, lambda read=read: self.read(read)))
        await settle()

    async def read(self, read):
        self.begun.append(read.audience)
        await self.ends[read.audience].wait()

    async def finish(self, *names):
        for name in names:
            self.ends[name].set()
            await self.tasks[name]
            await settle()


async def test_a_flooded_org_holds_up_no_other_and_answers_hold_up_no_search():
    queue = Queue(places=2)
    await queue.add("a1", "a2", "a3", "a4", "b1", "c1")
    await queue.add("a-search", what=SEARCH)
    assert queue.begun == ["a1", "a2", "a-search"]
    await queue.finish("a1", "b1", "a2", "c1", "a3", "a4", "a-search")
    assert queue.begun[3:] == ["b1", "c1", "a3", "a4"]


async def test_orgs_take_turns_at_a_single_place():
    queue = Queue(places=1)
    await queue.add("a1", "a2", "a3", "b1", "b2")
    for _ in range(5):
        await queue.finish(queue.begun[-1])
    assert queue.begun == ["a1", "a2", "b1", "a3", "b2"]


async def test_a_request_that_is_given_up_frees_its_place():
    queue = Queue(places=1)
    await queue.add("a1", "a2", "a3")
    queue.tasks["a2"].cancel()
    queue.tasks["a1"].cancel()
    await settle()
    assert queue.begun[-1] == "a3"
    await queue.finish("a3")


async def test_a_full_queue_or_a_long_wait_is_unavailable_for_that_org_alone(monkeypatch):
    monkeypatch.setattr(reader_pool, "MOST_WAITING", 1)
    queue = Queue(places=1)
    await queue.add("a1", "a2", "a3", "b1")
    monkeypatch.setattr(reader_pool, "LONGEST_WAIT", 0)
    await queue.add("c1")
    for name in ("a3", "c1"):
        with pytest.raises(Unavailable, match="Too many"):
            await queue.tasks[name]
    await queue.finish("a1", "a2", "b1")
    assert queue.begun == ["a1", "a2", "b1"] and await queue.pool.readers_wanted(0) == 0


async def test_mail_that_the_readers_turn_away_is_answered_later(firm, monkeypatch):
    monkeypatch.setattr(reader_pool, "MOST_WAITING", 0)
    run, tries = firm.memory.readers.run, []

    def with_room_for_the_third(read, here):
        tries.append(read)
        reader_pool.MOST_WAITING = int(len(tries) > 2)
        return run(read, here)

    firm.memory.readers.run = with_room_for_the_third
    [reply] = await firm.exchange("bo", "Which platform does the release train leave from?")
    assert "47B" in text_of(reply) and len(tries) > 2


async def test_readers_are_wanted_while_requests_wait_and_leave_once_idle(monkeypatch):
    monkeypatch.setattr(reader_pool, "PATIENCE", 0)
    queue = Queue(places=2)
    await queue.add("a1", "a2")
    assert await queue.pool.readers_wanted(0) == 0
    polling = asyncio.create_task(queue.pool.readers_wanted(600))
    await queue.add("a3", "a4", "a5")
    assert await polling == 2
    lent = asyncio.create_task(queue.pool.lend("reader#1", 3, 0.01, queue.read))
    await asyncio.sleep(0.05)
    assert (len(queue.begun), await queue.pool.readers_wanted(0), lent.done()) == (5, 0, False)
    await queue.finish("a3", "a4", "a5")
    await lent
    await queue.add("a6")
    assert "a6" not in queue.begun
    await queue.finish("a1", "a2", "a6")


class Apart:
    """A reader as the memory actor meets it: all that passes is pickled, and a dead one is unavailable."""

    def __init__(self, firm, store, credential):
        self.reader = PoolReader(credential, store, firm.models, self)
        self.memory, self.bearer, self.reads, self.mid_answer = firm.memory, credential.bearer, [], None

    async def read(self, *args):
        self.reads.append(args)
        return pickle.loads(pickle.dumps(await self.reader.read(*pickle.loads(pickle.dumps(args)))))

    async def look_up(self, *args):
        if act := self.mid_answer:
            self.mid_answer = None
            await act()
        return await self.memory.look_up(*pickle.loads(pickle.dumps(args)))


@pytest.fixture
async def readers(firm, tmp_path):
    """Two readers that have joined. The memory actor's own places are taken, so the first of them gets each request."""
    readers, server = {}, firm.store.catalog(SERVER)
    firm.memory._reader_named = readers.get
    busy = [firm.memory.readers.run(Read("other", None, what), asyncio.Event().wait) for what in (ANSWER, SEARCH)]
    tasks = [asyncio.create_task(each) for each in busy]
    for seat in (1, 2):
        credential = ActorCredential(await server.write(credentials.issue_to_actor, "reader", "reader", seat))
        readers[f"reader#{seat}"] = Apart(firm, open_store(str(tmp_path / "catalog.db"), all_kinds()), credential)
        tasks.append(asyncio.create_task(firm.memory.join(credential.bearer, f"reader#{seat}", 1, 600)))
        while len(firm.memory.readers._others) < seat:
            await asyncio.sleep(0.01)
    yield list(readers.values())
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
    for each in readers.values():
        each.reader._store.close()


async def test_a_reader_that_dies_mid_answer_costs_only_time(firm, readers):
    first, second = readers
    usual = await firm.ask("bo", DOCK)

    async def die():
        raise Unavailable("The reader#1 actor is not running just now.")

    first.mid_answer = die
    assert await firm.ask("bo", DOCK) == usual and "NORTH1" in usual.text
    assert (len(first.reads), len(second.reads)) == (2, 1)

    # Every other kind of request crosses to a reader too, and none goes to the dead one.
    policy, read = firm._credentials["policy"].bearer, second.reads[0][1]
    assert "NORTH1" in (await firm.search("bo", "door code")).hits[0].text
    assert (await firm.search("bo", "Harbour", index="places")).hits
    assert "NORTH1" in str(await firm.memory.gather(policy, read.org, read.audience, Wanted(query=DOCK)))
    assert "Di Tester" in str(await firm.memory.whom_to_ask(policy, read.org, read.audience, "door code", 3))
    assert (len(first.reads), len(second.reads)) == (2, 5)


async def who_tells(firm, readers, person):
    """Ask each reader in turn, through the gate, for Northwind's door code."""
    told, seats = [], list(firm.memory.readers._others)
    for reader, own in zip(readers, seats, strict=True):
        for seat in seats:
            seat.places = int(seat is own)
        before = len(reader.reads)
        told.append("NORTH1" in (await firm.ask(person, "What is Northwind's door code for the loading dock?")).text)
        assert len(reader.reads) == before + 1
    return told


async def test_a_change_of_membership_or_of_a_source_holds_from_the_next_read_on_each_reader(firm, readers):
    assert await who_tells(firm, readers, "di") == [True, True]
    await firm.do(places.remove_member, "Harbour", at("di"))
    assert await who_tells(firm, readers, "di") == [False, False]

    # The index still leads here, so only each reader's own view of the catalog keeps it from Bo.
    assert await who_tells(firm, readers, "bo") == [True, True]
    [source] = await firm.records(Source, space="sp_harbour")
    await firm.catalog.write(lambda tx: tx.delete([source.id]))
    assert await who_tells(firm, readers, "bo") == [False, False]


@pytest.mark.parametrize(
    ("method", "args"),
    [("ask", [DOCK]), ("search", [DOCK, 5]), ("gather", [Wanted(query=DOCK), None]), ("whom_to_ask", ["door code", 3])],
)
async def test_someone_who_leaves_a_place_while_their_question_waits_gets_nothing_from_it(firm, method, args):
    asking, run = partial(getattr(firm.gate.people, method), firm.session("bo").bearer, *args), firm.memory.readers.run
    as_a_member = await asking()

    async def after_a_wait(read, here):
        firm.memory.readers.run = run
        await firm.do(places.remove_member, "Harbour", at("bo"))
        return await run(read, here)

    firm.memory.readers.run = after_a_wait
    assert await asking() == await asking() != as_a_member


async def test_a_rebuild_that_starts_mid_answer_makes_it_unavailable_and_not_empty(firm, readers):
    readers[0].mid_answer = lambda: firm.gate.people.reindex(firm.session().bearer, "sources")
    with pytest.raises(Unavailable, match="rebuilt"):
        await firm.ask("bo", DOCK)


async def test_readers_and_the_memory_actor_take_only_each_others_credentials(firm, readers):
    await firm.search("bo", "door code")
    (memory, read), reader = readers[0].reads[0], readers[0].bearer
    worker = (await firm.worker_loop("wren"))[1]
    for attempt in (
        lambda: readers[0].read(worker, read),
        lambda: firm.memory.join(worker, "reader#1", 1, 0),
        lambda: firm.memory.look_up(worker, read.org, "sources", "frequencies", ([1], [["all"]])),
        lambda: firm.memory.ask(reader, read.org, read.audience, Asked(DOCK)),
    ):
        with refused("no-authority"):
            await attempt()
    await firm.store.catalog(SERVER).write(credentials.withdraw, [reader.part("id")])
    with pytest.raises(Unavailable, match="lapsed"):
        await readers[0].read(memory, read)


@pytest.mark.filterwarnings("ignore:Payload indexes have no effect")
async def test_a_reader_searches_a_qdrant_server_itself(office):
    from qdrant_client import QdrantClient

    from journeyman.graph.qdrant_index import QdrantIndexes

    client = QdrantClient(":memory:", force_disable_check_same_thread=True)
    office.indexes.close()
    office.indexes = QdrantIndexes(client)
    await office.restart()
    await office.note("notes", office.name, "The tulips are in shed 9.")
    reads, run = [], office.memory.readers.run
    office.memory.readers.run = lambda read, here: reads.append(read) or run(read, here)
    token = await office.store.catalog(SERVER).write(credentials.issue_to_actor, "reader", "reader", 1)
    with closing(QdrantIndexes(client)) as server:
        reader = PoolReader(ActorCredential(token), office.store, office.models, None, server.view)
        for count in (1, 2):  # what the writer adds counts at once, in the scores too
            found = await office.search("mia", "tulips")
            assert await reader.read(office._credentials["memory"].bearer, reads[-1]) == found
            assert len(found.hits) == count
            await office.note("notes", office.name, "More tulips come on Monday.")


async def test_one_orgs_gate_reads_no_others_memory(firm, store, tmp_path):
    other = await Office(store, tmp_path / "other").open()
    with closing(other.indexes), refused("no-authority"):
        await firm.memory.rebuild(other._credentials["policy"].bearer, firm.catalog.org)
