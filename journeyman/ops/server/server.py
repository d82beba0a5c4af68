"""`journeyman serve`: starts the store, Ray, the post office and the HTTP service, and ends them all on a signal."""

import asyncio
import logging
import signal
import socket
import sys
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from pathlib import Path

import uvicorn
from filelock import FileLock, Timeout

from journeyman import clock, destinations, interpreter, logs
from journeyman.actors.gates import Gates
from journeyman.files import write_private
from journeyman.graph.configured import store_for
from journeyman.graph.ids import new_id
from journeyman.graph.records.server import SERVER, Tenancy
from journeyman.graph.store import Store
from journeyman.inference.model_files import LocatedModels
from journeyman.mailbox.teams.cloud import Cloud
from journeyman.memory.upgrading import upgrade_sources
from journeyman.ops.api.app import make_app
from journeyman.ops.client.text_files import settings_of
from journeyman.ops.server.home import Home
from journeyman.ops.server.monitoring import Monitored
from journeyman.ops.server.process import RAY_ENDED, STOP_SIGNALS, find_models, ignore_signals, start_logging
from journeyman.ops.server.service import Service
from journeyman.ops.server.setup import make_home, setup_token
from journeyman.ops.server.trial import trial_post_office
from journeyman.org.auth.session import Session
from journeyman.outcomes import Refused
from journeyman.runtime import forced_exit
from journeyman.runtime.actor_config import ActorConfig
from journeyman.runtime.cluster import LaunchedNode, service_node
from journeyman.runtime.leadership import LeaderCandidate
from journeyman.runtime.placement import check_stores
from journeyman.runtime.replica import Replica
from journeyman.runtime.secrets import Secrets
from journeyman.runtime.supervisor import Supervisor
from journeyman.settings import Settings
from journeyman.tasks import first_to_end

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Parts:
    home: Home
    settings: Settings
    store: Store
    listener: socket.socket
    model: LocatedModels | None
    no_model_because: str | None
    setup: str | None


def serve(home: Home, port: int | None, days_ahead: int) -> None:
    if not home.settings.exists():
        make_home(home)
    settings = settings_of(home)
    start_logging(settings)
    Cloud.of(settings)  # refuses addresses that are not safe for a secret
    check_stores(settings)
    with forced_exit.promptly(), ExitStack() as stack:
        stack.enter_context(_sole_server(home))
        store = stack.enter_context(closing(store_for(settings)))
        _check_trials(store, settings, days_ahead)
        clock.set_ahead(days_ahead)
        for org in store.transact(SERVER, lambda tx: tx.find(Tenancy), write=False):
            upgrade_sources(store, org.id)
        destinations.allow(partial(_private_networks, store, settings))
        listener = stack.enter_context(_listen(settings.host, settings.port if port is None else port))
        setup = setup_token(home, store)
        parts = _Parts(home, settings, store, listener, *find_models(settings), setup)
        for stop in STOP_SIGNALS:  # until the event loop takes them over
            signal.signal(stop, _leave)
        launched = stack.enter_context(service_node(settings, parts.model))
        stack.callback(ignore_signals)  # a second one must not cut the clean-up short
        asyncio.run(_run(parts, launched))


async def _run(parts: _Parts, launched: LaunchedNode) -> None:
    stop = asyncio.Event()
    for each in STOP_SIGNALS:
        asyncio.get_running_loop().add_signal_handler(each, stop.set)
    async with trial_post_office(parts.home, parts.store) as trial:
        settings, url = parts.settings, _url(parts.listener)
        secrets = Secrets(Path(settings.secrets))
        if trial and not settings.public_url:  # a trial's mail is read on this machine, so its links may lead here
            settings = settings.model_copy(update={"public_url": url})
        actor_config = ActorConfig(settings, secrets, parts.model, trial.access if trial else None)
        candidate = LeaderCandidate(_identity(parts.home), launched.cluster, timedelta(seconds=settings.lease_seconds))
        appoint = partial(Supervisor, parts.store, actor_config, launched.node)
        replica = Replica(parts.store, candidate, appoint, own_index=settings.index_is_embedded)
        gates = Gates(admit=lambda bearer: Session(parts.store, bearer).caller())
        gates.pass_on_commits(parts.store, replica.tell)
        no_embedder, no_reader = (None, parts.no_model_because) if parts.model else (parts.no_model_because, None)
        service = Service(
            url,
            parts.store,
            gates.gate.people,
            replica,
            secrets,
            trial,
            no_embedder,
            settings,
            parts.home,
            no_reader,
        )
        app = Monitored(make_app(service), service)
        config = uvicorn.Config(
            app, log_config=None, access_log=False, timeout_graceful_shutdown=3, forwarded_allow_ips=settings.proxies
        )
        http = _HttpServer(config)
        interpreter.prepare_to_serve()

        async def until_stopped() -> None:
            await first_to_end(stop.wait(), _until_lost(launched), _say_when_ready(service, parts.setup))
            replica.wind_down()
            app.stopping = http.should_exit = True
            await service.flush_audit(*(each.actor.org for each in replica.actors if each.actor.kind == "policy"))
            await asyncio.Event().wait()

        with app.exporting(settings.metrics_host, settings.metrics_port or None):
            await first_to_end(service.timers.catch_up(), stop.wait())
            parts.home.announce(url)
            await first_to_end(
                http.serve([parts.listener]), replica.run(service.timers.run), service.audit.run(), until_stopped()
            )
    if not stop.is_set():
        raise RAY_ENDED


async def _until_lost(launched: LaunchedNode) -> None:
    while not launched.lost.is_set():  # noqa: ASYNC110
        await asyncio.sleep(0.2)


async def _say_when_ready(service: Service, setup: str | None) -> None:
    while not service.supervisor.ready:  # noqa: ASYNC110
        await asyncio.sleep(0.1)
    log.info("Ready at %s", logs.Safe(service.url))
    if setup and service.settings.log_format == "json":  # whoever reads the collected output could use a link
        log.warning("There is no org yet. Make it with `journeyman init`, in this server's home.")
    elif setup:  # shown once, and kept out of the logger, whose lines may be collected elsewhere
        link = f"{service.public_url}/setup?token={setup}"
        print(f"There is no org in {service.home.folder} yet. Make it at\n{link}", file=sys.stderr, flush=True)
    await asyncio.Event().wait()


class _HttpServer(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Generator[None, None, None]:
        yield


@contextmanager
def _sole_server(home: Home) -> Iterator[None]:
    try:
        lock = FileLock(home.folder / "server.lock").acquire(timeout=0)
    except Timeout as error:
        raise Refused("already-serving", f"A server is already running in {home.folder}.", "Stop it first.") from error
    with lock:
        try:
            yield
        finally:
            home.server.unlink(missing_ok=True)


def _identity(home: Home) -> str:
    file = home.folder / "home.id"
    if not file.exists():
        write_private(file, new_id("hm"))
    return file.read_text("ascii")


def _private_networks(store: Store, settings: Settings) -> str:
    """Return the private networks that are allowed now. Any replica may make a second org at any time."""
    several = store.transact(SERVER, lambda tx: tx.count(Tenancy), write=False) > 1
    return settings.private_networks if several else destinations.ANY


def _check_trials(store: Store, settings: Settings, days_ahead: int) -> None:
    orgs = store.transact(SERVER, lambda tx: tx.find(Tenancy), write=False)
    if days_ahead and not (orgs and all(org.trial for org in orgs)):
        raise Refused("trial-only", "Only a trial's clock can be moved.", "Leave out `--days-ahead`.")
    if settings.ray_address and any(org.trial for org in orgs):
        message = "A trial's post office and clock are in one process, so it can't run on a cluster."
        raise Refused("embedded-store", message, "Leave out `ray_address`, or use a store with no trial in it.")


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise Refused("bad-input", f"Can't listen on {host}:{port}: {error}.", "Choose another `--port`.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _leave(*_: object) -> None:
    raise SystemExit(0)
