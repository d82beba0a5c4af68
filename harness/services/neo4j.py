"""A real Neo4j Community server on loopback, shared by the whole test run."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest

from harness.services.missing import missing
from journeyman.graph.engines import open_store
from journeyman.graph.records import all_kinds
from journeyman.graph.records.server import LEADER, SERVER, Tenancy

JARS = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "journeyman" / "neo4j-5.26.30"

SETTINGS = """\
server.default_listen_address=127.0.0.1
server.bolt.enabled=true
server.bolt.listen_address=127.0.0.1:{port}
server.bolt.advertised_address=127.0.0.1:{port}
server.http.enabled=false
server.https.enabled=false
dbms.security.auth_enabled=false
dbms.usage_report.enabled=false
internal.dbms.usage_report.udc_network_enabled=false
client.allow_telemetry=false
server.bolt.telemetry.enabled=false
server.memory.pagecache.size=64m
db.tx_log.preallocate=false
"""

JAVA = [
    "java",
    "-Xmx512m",
    # A short run on few cores starts much sooner without the optimising compiler and the parallel collector.
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in ("java.nio", "java.io", "sun.nio.ch")),
]


class Neo4jServer:
    """Keeps its port and its data from one start to the next."""

    def __init__(self, home, tuned=False):
        self.home = home
        self._java = [each for each in JAVA if not (tuned and "TieredStop" in each)]
        self.process = None
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.url = f"bolt://127.0.0.1:{port}"
        (home / "neo4j.conf").write_text(SETTINGS.format(port=port))

    def start(self):
        log = self.home / "console.log"
        server = ["org.neo4j.server.CommunityEntryPoint", f"--home-dir={self.home}", f"--config-dir={self.home}"]
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [*self._java, "-cp", f"{JARS}/*", *server, "--console-mode"],
                cwd=self.home,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
            )
        deadline = time.monotonic() + 180
        while "Started." not in log.read_text():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.stop()
                raise RuntimeError(f"Neo4j didn't start:\n{log.read_text()}")
            time.sleep(0.1)

    def stop(self):
        """As abruptly as a crash: what was committed must survive that."""
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process = None


@pytest.fixture(scope="session")
def neo4j_server(tmp_path_factory):
    """A test that stops it must start it again."""
    if not shutil.which("java") or not any(JARS.glob("neo4j-*.jar")):
        missing("Neo4j", "install Java 17 and Maven, then run `make neo4j`")
    server = Neo4jServer(tmp_path_factory.mktemp("neo4j"))
    try:
        server.start()
        yield server
    finally:
        server.stop()
        shutil.rmtree(server.home)


@pytest.fixture
def unserved_neo4j(neo4j_server):
    """Its URL, once it lists no org and no leader: a server would start actors for all of the earlier tests' orgs."""
    with closing(open_store(neo4j_server.url, all_kinds())) as shared:
        shared.transact(SERVER, lambda tx: tx.delete([LEADER, *(org.id for org in tx.find(Tenancy))]), write=True)
    return neo4j_server.url


@pytest.fixture(scope="session")
def neo4j_url(request):
    """Tests share the server, so each uses org IDs of its own."""
    return os.environ.get("JOURNEYMAN_TEST_NEO4J_URL") or request.getfixturevalue("neo4j_server").url
