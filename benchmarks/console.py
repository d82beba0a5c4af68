"""Times the console's pages for a large fleet, in one process on SQLite, without Ray or a network.

python -m benchmarks.console [--workers 10000]
"""

import argparse
import asyncio
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from harness.office import Office, at, worker_spec
from harness.visitor import Visitor
from harness.web_service import WebService
from journeyman import clock
from journeyman.graph.engines import open_store
from journeyman.graph.records import all_kinds
from journeyman.ops.api.app import make_app
from journeyman.org.workers import spawning

PROJECTS, MASTERS, REPEATS = 100, 200, 5
PAGES = ("/", "/workers", "/workers?whose=mine", "/workers?state=paused", "/spawn", "/places", "/workers.csv")


def spawn_fleet(tx, caller, size):
    """Mia is the backup of every one, which is the worst case for her own pages."""
    for n in range(size):
        spawning.spawn(
            tx, caller, worker_spec(f"w{n}", f"P{n % PROJECTS}", master=at(f"m{n % MASTERS}"), backup=at("mia"))
        )


async def median_ms(visitor, path):
    times = []
    for _ in range(1 + REPEATS):
        start = time.perf_counter()
        (await visitor.http.get(path)).raise_for_status()
        times.append(time.perf_counter() - start)
    return round(1000 * statistics.median(times[1:]))


async def signed_in(front, name):
    visitor = Visitor(front)
    visitor.http.follow_redirects = False
    visitor.http.cookies.set("journeyman-sign-in", await front.token(name))
    return visitor


async def measure(store, folder, size):
    office = await Office(store, folder).open()
    await office.apply([f"m{n}" for n in range(MASTERS)], projects=[{"name": f"P{n}"} for n in range(PROJECTS)])
    await office.do(spawn_fleet, size)
    front = WebService(office, folder / "secrets", make_app(None))
    for days, pages in ((0, PAGES), (80, ["/"]), (91, ["/"])):
        clock.set_ahead(days)
        admin, backup = await signed_in(front, "ada"), await signed_in(front, "mia")
        for path in pages:
            theirs = "-" if path == "/spawn" else f"{await median_ms(backup, path)} ms"
            print(f"day {days:2} {path:22} admin {await median_ms(admin, path)} ms, backup {theirs}", flush=True)
    office.indexes.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=10_000)
    with tempfile.TemporaryDirectory() as folder, closing(open_store(f"{folder}/catalog.db", all_kinds())) as store:
        asyncio.run(measure(store, Path(folder), parser.parse_args().workers))
