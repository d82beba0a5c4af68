"""A quiet org's mailed reply while another org is flooded with questions and an import."""

import asyncio
import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from benchmarks.speed.bench import Api, ms, say, settle
from benchmarks.speed.mail import furnished
from benchmarks.speed.post import round_trips
from journeyman.outcomes import Unavailable

ASKERS, ASKED, IMPORTED = 16, 25, 3000


def measure(bench):
    with bench.served(idle_seconds=3600) as server, bench.server() as other:
        questions = furnished(bench, server)[:ASKED]
        server.run("account", "create", "Others")
        made = server.run(
            "org", "create", "Beta", "--account", "Others", "--domain", "b.example", "--admin", "al@b.example"
        )
        other.run("login", "--url", server.status["url"], "--invitation", input=made["invitation"])
        other.status = server.status
        other.run("apply", other.write("org.json", '{"projects": [{"name": "Busy", "members": ["al@b.example"]}]}'))
        bench.take_in(other, "Busy", bench.talk["turns"][:100])
        asyncio.run(round_trips(server, "p0", "wren", bench.questions[-3:]))
        settle(server)
        idle = asyncio.run(round_trips(server, "p1", "wren", questions))
        enough, endless = threading.Event(), itertools.cycle(bench.questions)

        def keep_asking(api):
            while not enough.is_set():
                with suppress(Unavailable):  # the flooded org may be told to try again
                    api.post("/ask", question=next(endless))

        bench.take_in(other, "Busy", bench.padding(IMPORTED, "flood"), wait=False)
        with ThreadPoolExecutor(ASKERS) as threads:
            askers = [threads.submit(keep_asking, Api(other)) for _ in range(ASKERS)]
            try:
                time.sleep(5)
                flooded = asyncio.run(round_trips(server, "p2", "wren", questions))
            finally:
                enough.set()
        for each in askers:
            each.result()
        say("a quiet org's reply in another's flood", ms=ms(flooded), idle_ms=ms(idle), times=ms(flooded) / ms(idle))
