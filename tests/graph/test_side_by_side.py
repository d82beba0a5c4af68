"""Writes run side by side and reads are cached, yet each transaction acts as if it ran alone."""

import random
from contextlib import closing

import pytest

from harness.services.neo4j import PASSWORD
from journeyman.graph import pending_rows
from journeyman.graph.engine_rows import LOG_LENGTH
from journeyman.graph.engines import open_store
from journeyman.graph.guesses import Guesses
from journeyman.graph.store import Between, Link, OneOf
from journeyman.outcomes import Refused
from tests.graph.kinds import KINDS, Depot, Parcel

NAMES, STATES = "abcdef", ["waiting", "held", "sent", None]
READS = [
    lambda tx: tx.get_many(Parcel, "ab"),
    lambda tx: tx.find(Parcel, state="held"),
    lambda tx: tx.find(Parcel, state=OneOf(["held", "sent"]), order="-weight", limit=2),
    lambda tx: tx.find(Parcel, weight=Between(0, 2), order="state", limit=1),
    lambda tx: tx.find(Parcel, state=Between("held"), id=Between("b")),
    lambda tx: tx.find(Parcel, state=None),
    lambda tx: tx.find_each(Parcel, "state", [("a", "i"), ("i", "z")], 1),
    lambda tx: tx.count(Parcel, state="sent"),
    lambda tx: tx.count(Parcel, weight=Between()),
    lambda tx: tx.neighbours("ab", "IN"),
    lambda tx: tx.neighbours("c", "ON", "in"),
    lambda tx: tx.in_role("abc", "IN", "x"),
    lambda tx: tx.reach("a", ["IN", "ON"]),
    lambda tx: tx.reach("de", ["IN"], "in"),
]


@pytest.fixture
def other(location):
    """As another process has it."""
    with closing(open_store(location, KINDS, password=PASSWORD)) as store:
        yield store


@pytest.fixture
def steps(location):
    return 20 if "://" in location else 200


def changes(seed):
    """Work that makes the same few changes each time that it is run on the same records."""

    def work(tx):
        dice = random.Random(seed)
        for _ in range(dice.randrange(1, 4)):
            one, another = dice.choices(NAMES, k=2)
            link, stored = Link(one, dice.choice(["IN", "ON"]), another, dice.choice("xy")), tx.get_many(Parcel, NAMES)
            match dice.choice(["put", "put", "put", "delete", "link", "link", "link", "unlink"]):
                case "put":
                    values = {"state": dice.choice(STATES), "weight": dice.choice([None, 0, 1, 2, 3])}
                    tx.put(stored.get(one, Parcel(id=one)).but(**values))
                case "delete":
                    tx.delete([one])
                case "link" if {one, another} <= stored.keys():
                    tx.link([link])
                case "unlink":
                    tx.unlink([link])

    return work


def every_read(tx):
    return [read(tx) for read in READS]


def test_a_cached_read_and_a_read_of_pending_writes_give_what_the_engine_does(store, other, org, read, steps):
    dice = random.Random(1)
    for step in range(steps):
        change = changes(step)
        inside = dice.choice([store, other]).transact(org, lambda tx, do=change: do(tx) or every_read(tx), write=True)
        assert inside == read(every_read) == store.snapshot(org, every_read), step


def test_a_write_stands_only_on_what_still_holds_at_its_commit(store, other, org, write, steps):
    dice, ran = random.Random(2), []
    for step in range(2 * steps):
        asked, writer, runs = READS[step % len(READS)], dice.choice([store, other]), []

        def work(tx, asked=asked, writer=writer, runs=runs, step=step):
            seen = asked(tx)
            if not runs:
                writer.transact(org, changes(step), write=True)
            runs.append(tx.put(Depot(id=f"d{step}")))
            return seen

        assert write(work) == store.snapshot(org, asked), step
        ran.append(len(runs))
    assert ran.count(1) > ran.count(2) > 2  # most writes don't bear on each other


def test_no_wrong_guess_that_a_read_finds_nothing_reaches_a_result_or_the_cache(store, other, org, read, write, steps):
    store.guesses = Guesses()
    store.guesses.finds_nothing = lambda shape: True
    for step in range(steps):
        other.transact(org, changes(step), write=True)
        asked = READS[step % len(READS)]
        guessed = store.poll(org, asked) if step % 2 else write(asked)
        assert guessed == read(asked) == store.snapshot(org, asked), step
    write(lambda tx: tx.put(Depot(id="depot")))
    other.transact(org, lambda tx: tx.put(Depot(id="another")), write=True)
    assert write(lambda tx: tx.need(Depot, "another")).version == 1
    other.transact(org, lambda tx: tx.put(Depot(id="third")), write=True)
    assert store.poll(org, lambda tx: tx.need(Depot, "third")).version == 1


def test_reads_that_found_nothing_before_are_checked_together(store, org, write, monkeypatch):
    def add(id):
        return lambda tx: (
            tx.get(Parcel, id) or tx.find(Parcel, state=id) or tx.count(Parcel, state=id * 2) or put(tx, id)
        )

    def put(tx, id):
        return tx.put(Parcel(id=id))

    store.guesses = Guesses()
    for id in "abc":
        write(add(id))
    for method in ("bodies", "select", "count"):
        monkeypatch.setattr(type(store.run(org, lambda rows: rows, "read")), method, None)
    assert write(add("d")).version == 1


def test_in_role_gives_the_starts_of_those_links_alone(read, write):
    write(lambda tx: tx.put_many([Parcel(id=id) for id in NAMES]))
    links = [Link("a", "IN", "f", "x"), Link("b", "IN", "f", "y"), Link("c", "ON", "f", "x"), Link("f", "IN", "d", "x")]
    assert write(lambda tx: tx.link(links) or tx.in_role("f", "IN", "x")) == {"a"}
    assert read(lambda tx: tx.in_role("f", "IN", "x")) == {"a"}
    write(lambda tx: tx.link([Link("a", "IN", "f", "y"), Link("b", "IN", "f", "x")]))
    assert read(lambda tx: tx.in_role("f", "IN", "x")) == {"b"}


def test_a_refusal_is_checked_like_a_result(other, org, write):
    write(lambda tx: tx.put(Depot(id="d")))
    other.transact(org, lambda tx: tx.put(tx.need(Depot, "d").but(parcels=1)), write=True)

    def take_one(tx):
        if not (depot := tx.need(Depot, "d")).parcels:
            raise Refused("empty", "There is none.", "Wait.")
        return tx.put(depot.but(parcels=0))

    assert write(take_one).version == 3
    with pytest.raises(Refused):
        write(take_one)


def test_an_ending_sees_what_was_committed_meanwhile_and_runs_no_work_again(other, org, read, write):
    def count_one(tx):
        depot = tx.get(Depot, "d") or Depot(id="d")
        tx.put(depot.but(parcels=depot.parcels + 1))

    def work(tx):
        runs.append(tx.put(Parcel(id="p")))
        tx.at_end(count_one)
        other.transact(org, lambda tx: tx.at_end(count_one), write=True)

    runs = []
    write(lambda tx: tx.at_end(count_one))
    write(work)
    assert (len(runs), read(lambda tx: tx.need(Depot, "d").parcels)) == (1, 3)


@pytest.mark.parametrize("missed", ["a large write", "more than the log holds"])
def test_nothing_cached_outlasts_commits_that_the_log_does_not_describe(other, org, read, write, missed, monkeypatch):
    write(lambda tx: tx.put(Depot(id="d")))
    assert read(lambda tx: tx.need(Depot, "d").parcels) == 0
    monkeypatch.setattr(pending_rows, "MOST_PENDING", 0 if missed == "a large write" else 9)
    other.transact(org, lambda tx: tx.put(tx.need(Depot, "d").but(parcels=1)), write=True)
    for number in range(LOG_LENGTH * (missed != "a large write")):
        other.transact(org, lambda tx, id=f"p{number}": tx.put(Parcel(id=id)), write=True)
    assert read(lambda tx: tx.need(Depot, "d").parcels) == 1


def test_a_read_that_nothing_has_outdated_asks_the_engine_only_for_the_head(
    store, other, org, read, write, monkeypatch
):
    for seed in range(20):
        write(changes(seed))
    before = read(every_read)
    other.transact(org, lambda tx: tx.put(Depot(id="unrelated")), write=True)
    engine = type(store.run(org, lambda rows: rows, "read"))
    for method in ("bodies", "select", "select_each", "count", "links"):
        monkeypatch.setattr(engine, method, None)
    assert read(every_read) == before
