"""What 10,000 idle workers cost, beside 10."""

import asyncio

from benchmarks.speed.bench import Api, megabytes, ms, say, settle
from benchmarks.speed.mail import ASKED, furnished
from benchmarks.speed.post import round_trips
from harness.office import worker_spec
from harness.server import until


def measure(bench):
    with bench.served(idle_seconds=3600) as server:
        questions, admin = furnished(bench, server), Api(server)
        for turn, (first, size) in enumerate(((1, 10), (10, 10_000))):
            for number in range(first, size):
                admin.post("/workers", **worker_spec(f"idle{number}", "Build").model_dump(mode="json"))
            until(lambda: not server.run("mail", "outbox", "--state", "queued")["messages"], 3600)
            settle(server)
            times = asyncio.run(round_trips(server, f"p{turn}", "wren", questions[: ASKED + 5]))[5:]
            calls = sum(line["calls"] for line in server.run("cost")["by_worker"] if line["name"].startswith("idle"))
            say(f"{size} workers", megabytes=megabytes(server), reply_median_ms=ms(times), calls_by_the_idle=calls)
