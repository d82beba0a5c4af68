"""The store on a Neo4j server."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import neo4j
from neo4j.exceptions import ClientError, DriverError, Neo4jError
from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_exponential

from journeyman.graph import neo4j_access
from journeyman.graph.engine_rows import Mode, Rows
from journeyman.graph.guesses import Guesses
from journeyman.graph.neo4j_rows import CONSTRAINTS, Neo4jRows, indexes_of
from journeyman.graph.row_store import RowStore
from journeyman.graph.store import Node, R
from journeyman.outcomes import Refused, Unavailable

# Neo4j files these under client errors, though the query is not at fault.
_OUTAGES = (
    "Neo.ClientError.Security.",
    "Neo.ClientError.Database.",
    "Neo.ClientError.Cluster.",
    "Neo.ClientError.General.",
    "Neo.ClientError.Transaction.",
)
_LONGEST_BUILD = 24 * 3600
_MADE_MEANWHILE = "Neo.ClientError.Schema.EquivalentSchemaRuleAlreadyExists"

# The driver warns of every retry, hundreds of times in one restart. An outage that outlasts them is raised.
logging.getLogger("neo4j.session").setLevel(logging.ERROR)


class Neo4jStore(RowStore):
    def __init__(
        self,
        url: str,
        kinds: Sequence[type[Node]],
        *,
        user: str | None = None,
        password: str | None = None,
        database: str | None = None,
        ca: str = "",
        timeout: float = 60,
    ) -> None:
        """Connect to the server. `timeout` is the seconds a transaction may take, with its wait for the org's lock."""
        super().__init__(kinds)
        self.guesses = Guesses()
        self._url = url
        self._database = database
        self._timeout = timeout
        self._closed = False
        self._writing: dict[str, threading.Lock] = {}
        try:
            self._driver = neo4j.GraphDatabase.driver(
                **neo4j_access.route_to(url, ca),
                auth=None if password is None else (user or "neo4j", password),
                telemetry_disabled=True,
                notifications_min_severity="OFF",
                connection_timeout=3,
                connection_acquisition_timeout=5,
                liveness_check_timeout=1,
                max_transaction_retry_time=2,
                initial_retry_delay=0.05,
            )
        except (neo4j.exceptions.ConfigurationError, ValueError) as error:
            raise Refused(
                "store-address",
                "The Neo4j address can't be read.",
                "Write it as bolt://host:7687, and give the user and password apart from it.",
            ) from error
        # Shared by all sessions, so that a read on a cluster sees what this process has written.
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()
        with ExitStack() as opened:
            opened.callback(self.close)
            with neo4j_access.explaining(url):
                self._define(CONSTRAINTS)
            opened.pop_all()

    def run(self, org: str, work: Callable[[Rows], R], mode: Mode) -> R:
        if mode == "read":
            with self._session(neo4j.READ_ACCESS) as session:
                return work(Neo4jRows(partial(self._read, session), org, writes=False))

        @neo4j.unit_of_work(timeout=0 if mode == "upkeep" else self._timeout)
        def locked(transaction: neo4j.ManagedTransaction) -> R:
            (rows := Neo4jRows(lambda *statement: transaction.run(*statement).values(), org, writes=True)).lock()
            return work(rows)

        with self._next_in_line(org, -1 if mode == "upkeep" else self._timeout), self._session() as session:
            if mode == "commit":
                return work(Neo4jRows(partial(self._alone, session), org, writes=True))
            return session.execute_write(locked)

    def _alone(self, session: neo4j.Session, query: str, values: dict[str, object]) -> list[Any]:
        """Run a statement as its own transaction, in one round trip."""
        return session.run(neo4j.Query(query, timeout=self._timeout), values).values()

    def _read(self, session: neo4j.Session, query: str, values: dict[str, object]) -> list[Any]:
        """Reads that shared a transaction would be no better isolated, and would take two more round trips."""
        passing = retry_if_exception(lambda error: isinstance(error, DriverError | Neo4jError) and error.is_retryable())
        retrying = Retrying(retry=passing, stop=stop_after_delay(2), wait=wait_exponential(0.05), reraise=True)
        return retrying(self._alone, session, query, values)

    def declare(self, kinds: Sequence[type[Node]]) -> None:
        self._define([statement for kind in kinds for statement in indexes_of(kind)])
        # Each index that comes online is a change of schema, and Neo4j gives up on a query that meets too many.
        self._define([f"CALL db.awaitIndexes({_LONGEST_BUILD})"])

    def close(self) -> None:
        self._closed = True
        self._driver.close()

    def _define(self, statements: Sequence[str]) -> None:
        def define(transaction: neo4j.ManagedTransaction) -> None:
            for statement in statements:
                transaction.run(statement).consume()

        # IF NOT EXISTS doesn't cover another process that is making the same index.
        raced = retry_if_exception(lambda error: isinstance(error, ClientError) and error.code == _MADE_MEANWHILE)
        with self._session() as session:
            Retrying(retry=raced)(session.execute_write, define)

    @contextmanager
    def _next_in_line(self, org: str, timeout: float) -> Iterator[None]:
        """Let one of this process's writers through, so that a pause never waits behind all of the gate's."""
        lock = self._writing.setdefault(org, threading.Lock())
        if not lock.acquire(timeout=timeout):
            raise Unavailable(f"The store at {self._url} stayed locked by another writer for {timeout:g} s.")
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def _session(self, access: str = neo4j.WRITE_ACCESS) -> Iterator[neo4j.Session]:
        if self._closed:
            raise Unavailable(f"The store at {self._url} is closed.")
        try:
            with self._driver.session(
                database=self._database, bookmark_manager=self._bookmarks, default_access_mode=access
            ) as session:
                yield session
        except (DriverError, Neo4jError) as error:
            if isinstance(error, ClientError) and not (error.code or "").startswith(_OUTAGES):
                raise
            raise Unavailable(f"Neo4j at {self._url} can't be used: {error}") from error
