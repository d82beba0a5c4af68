"""Import and answers a second beside the models alone, and what a second node adds."""

import os
import secrets
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import islice

from benchmarks.speed import model_runs, reader
from benchmarks.speed.bench import Api, say, settle, timed
from harness.ports import free_ports
from harness.server import until

ASKERS, ASKED = 8, 120


def measure_import(bench):
    """The first import also starts a second extractor and makes the indexes. The next finds them there."""
    with bench.served(idle_seconds=3600) as server:
        first, *others = (talk["turns"] for talk in islice(bench.talks.values(), 3))
        bench.staff(server, {"Build": ["ada"], "More": ["ada"]})
        bench.take_in(server, "Build", bench.padding(5, "first"))
        apart = [
            turn | {name: f"{number}-{turn[name]}" for name in ("id", "thread")}
            for number, talk in enumerate(others)
            for turn in talk
        ]
        for place, turns in (("Build", first), ("More", apart)):
            settle(server)
            start, seconds = time.monotonic(), bench.take_in(server, place, turns)
            settle(server)
            runs = model_runs.since(server, start)
            alone = min(model_runs.seconds_alone(runs, batch) for batch in (1, model_runs.BATCH))
            rates = {"a_second": len(turns) / seconds, "models_alone": len(turns) / alone}
            say(f"import of {len(turns)}", **rates, times=seconds / alone)


def measure(bench):
    with bench.served(idle_seconds=3600) as server:
        bench.staff(server, {"Build": ["ada"]})
        bench.take_in(server, "Build", bench.talk["turns"])
        settle(server)
        answers_a_second(server, bench.questions[-ASKERS:])
        start = time.monotonic()
        rate = answers_a_second(server, bench.questions[:ASKED])
        runs = model_runs.since(server, start)
    alone = ASKED / model_runs.seconds_alone(runs)
    say(f"answers on {os.cpu_count()} cores", a_second=rate, models_alone=alone, share=rate / alone)
    reader.compare(bench.folder, runs)


def measure_nodes(bench):
    """The service's node is held to one core, and then a node on another core joins. Neo4j runs on both."""
    [port] = free_ports(1)
    (token := bench.folder / "token").write_text(secrets.token_hex(16))
    joining = {"ray_address": f"127.0.0.1:{port}", "ray_token_file": token, "join_seconds": 120}
    first, second = (("taskset", "-c", str(core)) for core in sorted(os.sched_getaffinity(0))[:2])
    with bench.neo4j() as store, ExitStack() as stack:
        stack.enter_context(bench.server(**joining)).launch("node", "--head", "--port", port, prefix=first)
        node = stack.enter_context(bench.server(**joining))
        server = stack.enter_context(bench.server(index_on_service_node=True, idle_seconds=3600, **joining, **store))
        server.init().start(prefix=first)
        bench.staff(server, {"Build": ["ada"]})
        bench.take_in(server, "Build", bench.talk["turns"][:200])
        answers_a_second(server, bench.questions[-2 * ASKERS :])
        settle(server)
        one = answers_a_second(server, bench.questions[: ASKED // 2])
        node.launch("node", prefix=second)
        until(lambda: answers_a_second(server, bench.questions[-ASKERS:]) and "has joined the readers" in server.log())
        answers_a_second(server, bench.questions[-2 * ASKERS :])
        two = answers_a_second(server, bench.questions[: ASKED // 2] * 2)
        say("answers from two readers on two nodes", a_second=two, from_one=one, times=two / one)


def answers_a_second(server, questions):
    left = iter(questions)

    def ask(api):
        for question in left:
            api.post("/ask", question=question)

    apis = [Api(server) for _ in range(ASKERS)]
    with ThreadPoolExecutor(ASKERS) as threads:
        return len(questions) / timed(lambda: list(threads.map(ask, apis)))[0]
