"""What 100,000 idle workers cost, beside 10."""

import asyncio
from contextlib import closing

from benchmarks.speed.bench import megabytes, ms, say, settle
from benchmarks.speed.mail import ASKED, furnished
from benchmarks.speed.post import round_trips
from harness.office import at
from journeyman.graph.engines import open_store
from journeyman.graph.ids import new_id
from journeyman.graph.records import all_kinds
from journeyman.graph.records.org import MEMBER_OF
from journeyman.graph.records.server import SERVER, Tenancy
from journeyman.graph.records.workers import Worker
from journeyman.org.people import directory

FEW, MANY, AT_ONCE, WARM_UP = 10, 100_000, 2000, 5


def measure(bench):
    with bench.served(idle_seconds=3600) as server:
        questions, figures = furnished(bench, server), []
        for turn, (first, size) in enumerate(((1, FEW), (FEW, MANY))):
            counted = add_workers(server, range(first, size))
            settle(server)
            # Each turn has its own sender, so that neither has the other's mail behind it.
            times = asyncio.run(round_trips(server, f"p{turn}", "wren", questions[: WARM_UP + ASKED]))[WARM_UP:]
            figures.append((megabytes(server), ms(times)))
            say(f"{counted:,} workers", megabytes=figures[-1][0], reply_median_ms=figures[-1][1])
        (few_size, few_time), (many_size, many_time) = figures
        say("the difference", megabytes_more=many_size - few_size, reply_times_as_long=round(many_time / few_time, 2))


def add_workers(server, numbers):
    """Copies Wren in the store, with its place and its timers, since spawning so many would take hours.

    Returns how many workers are then active.
    """
    with closing(open_store(str(server.home / "catalog.db"), all_kinds())) as store:
        (org,) = store.transact(SERVER, lambda tx: tx.find(Tenancy), write=False)
        for start in range(0, len(numbers), AT_ONCE):
            store.transact(org.id, lambda tx, some=numbers[start : start + AT_ONCE]: _copy_wren(tx, some), write=True)
        return store.transact(org.id, lambda tx: tx.count(Worker, state="active"), write=False)


def _copy_wren(tx, numbers):
    (wren,) = tx.find(Worker, key="wren")
    names = [f"idle{number}" for number in numbers]
    copies = tx.put_many([wren.but(id=new_id("wk"), version=0, name=name, key=name, email=at(name)) for name in names])
    for worker in copies:
        directory.claim(tx, worker.email, worker.id)
    seats = tx.neighbours([wren.id], MEMBER_OF)
    tx.link(seat._replace(start=worker.id) for worker in copies for seat in seats)
