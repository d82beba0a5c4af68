"""What the rows share: a served trial, the conversations, and figures."""

import http.client
import json
import random
import statistics
import tempfile
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from benchmarks.speed import model_runs
from harness.office import at
from harness.server import Server
from harness.services.neo4j import PASSWORD, Neo4jServer
from journeyman.ops.server.home import Home
from journeyman.outcomes import Unavailable


class Bench:
    def __init__(self, folder, locomo, peer):
        self.folder, self.peer = folder, peer
        self.talks = {f"c{path.stem}": json.loads(path.read_text("utf-8")) for path in sorted(locomo.glob("*.json"))}
        self.talk = next(iter(self.talks.values()))
        self.questions = [case["question"] for case in self.talk["questions"]]

    @contextmanager
    def neo4j(self):
        """Yields the settings for a Neo4j server of its own."""
        neo4j = Neo4jServer(Path(tempfile.mkdtemp(dir=self.folder)), tuned=True)
        try:
            neo4j.start()
            yield {"store": neo4j.url, "store_password": PASSWORD}
        finally:
            neo4j.stop()

    @contextmanager
    def server(self, **settings):
        """Yields a server that is not yet made or started."""
        server = Server(Path(tempfile.mkdtemp(dir=self.folder)), sender_rate=100_000, call_rate=10**6, **settings)
        model_runs.record(server)
        try:
            yield server
        finally:
            server.stop()

    @contextmanager
    def served(self, **settings):
        with self.server(**settings) as server:
            yield server.init("--trial").start()

    def staff(self, server, projects, people=()):
        """`projects` maps each one's name to its members."""
        names = {"mia", "lee", *people, *(name for members in projects.values() for name in members)}
        listed = [{"name": name, "members": list(map(at, members))} for name, members in projects.items()]
        org = {"people": [{"email": at(name), "name": name} for name in sorted(names)], "projects": listed}
        server.run("apply", server.write("org.json", json.dumps(org)))

    def take_in(self, server, place, turns, wait=True):
        """Returns the seconds until they are all searchable and read for records."""
        file = server.write("turns.jsonl", "\n".join(map(json.dumps, turns)))
        return timed(server.run, "import", file, "--space", f"{place}-chat", "--place", place, *["--wait"] * wait)[0]

    def padding(self, count, seed):
        """Turns of the same length and vocabulary, each made of halves of two real ones."""
        real, chance = (
            [turn["text"].split() for talk in self.talks.values() for turn in talk["turns"]],
            random.Random(seed),
        )
        start = datetime(2022, 1, 1, tzinfo=UTC)
        for number in range(count):
            one, other = chance.choices(real, k=2)
            yield {
                "id": f"pad-{seed}-{number}",
                "thread": f"pad-{seed}-{number // 20}",
                "author": f"Speaker {chance.randrange(50)}",
                "time": (start + timedelta(minutes=number)).isoformat(),
                "text": " ".join(one[: len(one) // 2] + other[len(other) // 2 :]),
            }


class Api:
    """One kept-alive connection, as a person's script has."""

    def __init__(self, server, person=None):
        token = server.run("token", by=person)["token"] if person else Home(server.home).saved("token")
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self._address = urlsplit(server.status["url"]).netloc
        self._connection, self._used = None, 0

    def post(self, path, **body):
        if time.monotonic() - self._used > 3:  # the server closes an idle one
            self._connection = http.client.HTTPConnection(self._address)
        self._connection.request("POST", f"/api/v1{path}", json.dumps(body), self._headers)
        response = self._connection.getresponse()
        answer, self._used = json.loads(response.read()), time.monotonic()
        if response.status == 503:
            raise Unavailable(answer["message"])
        assert response.status == 200, answer
        return answer


def timed(call, *args, **options):
    start = time.perf_counter()
    result = call(*args, **options)
    return time.perf_counter() - start, result


def ms(seconds, percentile=50):
    return round(1000 * statistics.quantiles(seconds, n=100, method="inclusive")[percentile - 1], 1)


def megabytes(server):
    """Proportional set size, of the server and all that it started."""
    process = psutil.Process(server.process.pid)
    return round(sum(each.memory_full_info().pss for each in [process, *process.children(recursive=True)]) / 2**20)


def settle(server):
    """Until the server has drawn its pages and tidied its index."""
    process = psutil.Process(server.process.pid)
    while True:
        family = [process, *process.children(recursive=True)]
        try:
            before = sum(sum(each.cpu_times()[:2]) for each in family)
            time.sleep(3)
            if sum(sum(each.cpu_times()[:2]) for each in family) - before < 1:
                return
        except psutil.NoSuchProcess:
            continue


def say(label, **figures):
    def shown(value):
        return f"{value:.3g}" if value < 100 else f"{value:.0f}"

    listed = ", ".join(f"{name.replace('_', ' ')} {shown(value)}" for name, value in figures.items())
    print(f"{label:48}", listed, flush=True)
