"""Search of 10,000 sources beside mem0, and then while an import takes them to 100,000."""

import json
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice

from benchmarks.speed.bench import Api, megabytes, ms, say, settle, timed
from harness.server import until
from journeyman.inference.model_files import locate
from journeyman.settings import Settings

PADDED, GROWN, PROJECTS, QUESTIONS = 10_000, 100_000, 90, 100
SHORT = 8
"""Words in each source past the first 10,000. Those are embedded quickly, so the index is written all the faster."""
NEVER_QUIET = 10**7
"""Minutes. No thread is read for records, which would take most of the time and adds nothing to a search of sources."""


def measure(bench):
    talks = bench.talks
    each = PADDED // len(talks)
    turns = {name: [*talk["turns"], *bench.padding(each - len(talk["turns"]), name)] for name, talk in talks.items()}
    cases = [(name, case) for name, talk in talks.items() for case in talk["questions"][: QUESTIONS // len(talks)]]
    with bench.served(idle_seconds=3600, quiet_minutes=NEVER_QUIET) as server, peer(bench, turns, cases) as mem0:
        others = {f"p{number}": ["all"] for number in range(PROJECTS)}
        bench.staff(server, {name: [name, "all"] for name in talks} | others)
        apis = {name: Api(server, name) for name in talks}
        for name, own in turns.items():
            bench.take_in(server, name, own)
        assert mem0.stdout.readline(), "mem0 has failed."
        settle(server)
        searches = searched(apis, cases)
        own, theirs = figures(list(islice(searches, len(cases)))), json.loads(mem0.communicate("\n")[0])
        say(f"search of {PADDED} sources over HTTP", **own)
        say("mem0, in process", **figures(theirs), times_as_long=figures(theirs)["ms"] / own["ms"])
        idle, busy = figures(list(islice(searches, 5 * len(cases)))), []
        with ThreadPoolExecutor(1) as thread:
            importing = thread.submit(timed, grow, bench, server)
            while not importing.done():
                busy.append(next(searches))
                time.sleep(0.3)
        say("import, without records", a_second=(GROWN - PADDED) / importing.result()[0], megabytes=megabytes(server))
        say("search before it", **idle)
        say(f"search during it, {len(busy)} times", **figures(busy), times=figures(busy)["p99_ms"] / idle["p99_ms"])
        settle(server)
        say(f"search of {GROWN} sources", **figures(list(islice(searches, 5 * len(cases)))))
        of_all = searched(dict.fromkeys(talks, Api(server, "all")), cases)
        say("the same, by a reader of them all", **figures(list(islice(of_all, len(cases)))))


def searched(apis, cases):
    """Yields each search's time and recall, without end."""
    for name, case in cycle(cases):
        seconds, found = timed(apis[name].post, "/search", query=case["question"], index="sources", limit=10)
        yield seconds, len({hit["ref"] for hit in found["hits"]} & set(case["refs"])) / len(case["refs"])


def figures(searches):
    times, shares = zip(*searches, strict=True)
    return {
        "ms": ms(times),
        "p99_ms": ms(times, 99),
        "longest_ms": 1000 * max(times),
        "recall": statistics.mean(shares),
    }


def grow(bench, server):
    for number in range(PROJECTS):
        until(lambda: server.run("status")["queues"]["sources_to_extract"] < 5000, 3600, every=2)
        padding = bench.padding((GROWN - PADDED) // PROJECTS, f"p{number}")
        short = (turn | {"text": " ".join(turn["text"].split()[-SHORT:])} for turn in padding)
        bench.take_in(server, f"p{number}", short, wait=number == PROJECTS - 1)


def peer(bench, turns, cases):
    """Starts mem0. It prints a line once it is filled, and searches once it is sent one."""
    (work := bench.folder / "peer.json").write_text(json.dumps({"turns": turns, "cases": cases}))
    located, why = locate(Settings())
    assert located, why
    command = [bench.peer, "-m", "benchmarks.speed.peer", work, located.embedder.weights, located.embedder.tokenizer]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
