"""Health and readiness routes, and metrics for Prometheus. None of them names an org, a person or a worker."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, start_http_server
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from journeyman import clock
from journeyman.graph.records.conversations import Request
from journeyman.graph.records.server import SERVER, Tenancy
from journeyman.graph.store import Between, Transaction
from journeyman.ops.server import status
from journeyman.ops.server.service import Service
from journeyman.org.auth.credentials import ACTORS
from journeyman.outcomes import Refused, Unavailable

CATALOG_LIMIT = 2.0
_SURFACES = ("api", "mcp", "scim", "teams", "hooks")


class Monitored:
    """Wraps the HTTP service, to answer health checks and to time requests."""

    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app = app
        self._service = service
        self._was_ready = False
        self.stopping = False
        self.registry = CollectorRegistry()
        self.registry.register(_Gauges(service))
        ProcessCollector(registry=self.registry)
        self._requests = Histogram(
            "journeyman_http_request_seconds", "Time to answer", ["surface", "status"], registry=self.registry
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
        elif scope["path"] in ("/healthz", "/readyz"):
            trouble = await self._trouble() if scope["path"] == "/readyz" else None
            await PlainTextResponse(f"{trouble or 'ok'}\n", 503 if trouble else 200)(scope, receive, send)
        else:
            await self._timed(scope, receive, send)

    async def _trouble(self) -> str | None:
        """Say why the server isn't ready, if so. It stays ready while actors restart, for the kill switch's sake."""
        self._was_ready = self._was_ready or self._service.supervisor.ready
        if self.stopping or not self._was_ready:
            return "stopping" if self.stopping else "starting"
        look = asyncio.ensure_future(self._catalog_answers())
        await asyncio.wait([look], timeout=CATALOG_LIMIT)
        return None if look.done() and look.result() else "the catalog is unavailable"

    async def _catalog_answers(self) -> bool:
        with suppress(Unavailable):
            await self._service.store.catalog(SERVER).read(lambda tx: tx.find(Tenancy, limit=1))
            return True
        return False

    async def _timed(self, scope: Scope, receive: Receive, send: Send) -> None:
        first, began, code = scope["path"].lstrip("/").partition("/")[0], time.monotonic(), 500

        async def noted(message: Message) -> None:
            nonlocal code
            code = message.get("status", code)
            await send(message)

        try:
            await self._app(scope, receive, noted)
        finally:
            surface = first if first in _SURFACES else "console"
            self._requests.labels(surface, f"{code // 100}xx").observe(time.monotonic() - began)

    @contextmanager
    def exporting(self, host: str, port: int | None) -> Iterator[None]:
        """Serve the metrics on a port of their own, which no ingress leads to."""
        if port is None:
            yield
            return
        try:
            server, _ = start_http_server(port, host, self.registry)
        except OSError as error:
            raise Refused("bad-input", f"Can't listen on {host}:{port}: {error}.", "Change `metrics_port`.") from error
        with server:
            try:
                yield
            finally:
                server.shutdown()


class _Gauges(Collector):
    """Gauges that are read at each scrape, in its thread. Only the leader reports what all replicas share."""

    def __init__(self, service: Service) -> None:
        self._service = service

    def collect(self) -> Iterator[Metric]:
        replica = self._service.supervisor
        yield _gauge("ready", "The policy and memory actors are running", replica.ready)
        yield _gauge("leader", "This replica supervises", replica.leading)
        yield _gauge("leader_generation", "Rises whenever a replica takes the lead", replica.generation)
        if supervisor := replica.supervisor:
            running = Counter(each.actor.kind for each in supervisor.actors if each.pid)
            faults = Counter(actor.kind for actor in list(supervisor.faults))
            yield _by("actors", "Actors that are running", "kind", dict.fromkeys(ACTORS, 0) | running)
            yield _by("actor_faults", "Actors that failed, and aren't back", "kind", dict.fromkeys(ACTORS, 0) | faults)
            yield _gauge("workers_waiting", "Workers with work that wait for a place", supervisor.scheduler.waiting)
            yield _gauge("nodes", "Nodes for actors", sum(n.role == "actors" for n in supervisor.placement.others))
        try:
            yield from self._queues(leading=replica.leading)
            yield _gauge("catalog_up", "The catalog answered this scrape", 1)
        except Unavailable:
            yield _gauge("catalog_up", "The catalog answered this scrape", 0)

    def _queues(self, *, leading: bool) -> Iterator[Metric]:
        store, totals, waits = self._service.store, Counter[str](), [0.0]
        orgs = store.transact(SERVER, lambda tx: tx.find(Tenancy), write=False)
        if leading:
            for org in orgs:
                totals.update(store.transact(org.id, status.queue_lengths, write=False))
                waits.append(store.transact(org.id, _longest_wait, write=False))
            yield _by("queue_length", "Summed over all orgs", "queue", totals)
            yield _gauge("longest_wait_seconds", "Of a request that is due and unclaimed", max(waits))


def _longest_wait(tx: Transaction) -> float:
    now = clock.real_now()
    oldest = tx.find(Request, due=Between(until=now), order="due", limit=1)
    return (now - oldest[0].due).total_seconds() if oldest and oldest[0].due else 0.0


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"journeyman_{name}", meaning, float(value))


def _by(name: str, meaning: str, label: str, values: dict[str, int]) -> Metric:
    family = GaugeMetricFamily(f"journeyman_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
