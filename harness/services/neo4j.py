"""A real Neo4j Community server on loopback, shared by the whole test run. It has a password, and offers TLS."""

import os
import shutil
import subprocess
import time
from contextlib import closing
from pathlib import Path

import neo4j
import pytest
import trustme
from cryptography.hazmat.primitives import serialization

from harness.ports import free_ports
from harness.services.missing import missing
from journeyman.graph.engines import open_store
from journeyman.graph.records import all_kinds
from journeyman.graph.records.server import LEADER, SERVER, Tenancy

JARS = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "journeyman" / "neo4j-5.26.30"

PASSWORD = "only-for-tests"
SETTINGS = """\
server.default_listen_address=127.0.0.1
server.bolt.enabled=true
server.bolt.listen_address=127.0.0.1:{port}
server.bolt.advertised_address=127.0.0.1:{port}
server.http.enabled=false
server.https.enabled=false
server.bolt.tls_level=OPTIONAL
dbms.ssl.policy.bolt.enabled=true
dbms.ssl.policy.bolt.base_directory=tls
dbms.ssl.policy.bolt.client_auth=NONE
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
        [port] = free_ports(1)
        self.url = f"bolt://127.0.0.1:{port}"
        (home / "neo4j.conf").write_text(SETTINGS.format(port=port))
        self.ca = _certify(home / "tls")

    def start(self):
        is_new = not (self.home / "data").exists()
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
        if is_new:
            with neo4j.GraphDatabase.driver(self.url, auth=("neo4j", "neo4j"), telemetry_disabled=True) as driver:
                change = "ALTER CURRENT USER SET PASSWORD FROM 'neo4j' TO $new"
                driver.execute_query(change, new=PASSWORD, database_="system")

    def stop(self):
        """As abruptly as a crash: what was committed must survive that."""
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process = None


def _certify(folder):
    """Writes a key and a certificate for 127.0.0.1, and returns that of their new CA."""
    ca = trustme.CA()
    issued = ca.issue_cert("127.0.0.1")
    key = serialization.load_pem_private_key(issued.private_key_pem.bytes(), None)
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    folder.mkdir()
    (folder / "private.key").write_bytes(key.private_bytes(*form))
    issued.cert_chain_pems[0].write_to_path(folder / "public.crt")
    return ca.cert_pem.bytes().decode()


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
    with closing(open_store(neo4j_server.url, all_kinds(), password=PASSWORD)) as shared:
        shared.transact(SERVER, lambda tx: tx.delete([LEADER, *(org.id for org in tx.find(Tenancy))]), write=True)
    return neo4j_server.url


@pytest.fixture(scope="session")
def neo4j_url(request):
    """Tests share the server, so each uses org IDs of its own. One that is given by URL needs the same password."""
    return os.environ.get("JOURNEYMAN_TEST_NEO4J_URL") or request.getfixturevalue("neo4j_server").url
