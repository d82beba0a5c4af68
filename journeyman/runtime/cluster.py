"""The one place where a Ray node is started. Left to its defaults, it would probe cloud metadata and listen everywhere.

It uses Ray's private `Node`: `ray start` would run a usage reporter, and hand the node our whole environment.
"""

import logging
import os
import re
import secrets
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import psutil
import ray
from ray._private import worker
from ray._private.node import Node as RayNode
from ray._private.parameter import RayParams
from ray._private.utils import get_num_cpus
from ray._raylet import GcsClient  # type: ignore[attr-defined]
from ray.exceptions import AuthenticationError, RayError
from ray.job_config import JobConfig
from tenacity import retry, retry_if_exception_type, wait_fixed

from journeyman import logs
from journeyman.actors import RAY_SWITCHES, this_node
from journeyman.actors.remote import NAMESPACE
from journeyman.inference.model_files import LocatedModels
from journeyman.outcomes import UNAVAILABLE, Refused, Unavailable
from journeyman.runtime import forced_exit
from journeyman.runtime.placement import ClusterNode, Role
from journeyman.settings import Settings

# Actors inherit these alone, so no secret in the launcher's environment reaches them.
_INHERITED = re.compile(
    r"PATH|LANG|LC_\w+|TZ|TMPDIR|VIRTUAL_ENV|PYTHON(PATH|HOME|UTF8|PYCACHEPREFIX)|(DY)?LD_LIBRARY_PATH|"
    r"SSL_CERT_(FILE|DIR)|OPENBLAS_\w+|(?i:(https|no)_proxy)"
)
_LONGEST_TEMP_PATH = 20  # Ray's sockets go below it, and a socket's path is limited to about 100 bytes
_HEALTH_CHECKS: dict[str, Any] = {  # a node whose processes died is missed in 5 seconds, and one that went silent in 20
    "health_check_initial_delay_ms": 1000,
    "health_check_period_ms": 1000,
    "health_check_timeout_ms": 3000,
    "health_check_failure_threshold": 5,
}
SHORTEST_TOKEN = 16
MOST_MISSES = 5
GRACE = 8.0

log = logging.getLogger(__name__)


class _QuietNode(RayNode):
    def start_api_server(self, **_: object) -> None:
        """Start nothing: with the dashboard off, that process only probes cloud metadata and reports usage."""


class _InstalledCodeOnly(JobConfig):
    def _runtime_env_has_working_dir(self) -> bool:
        """Say yes, or Ray would put this process's working folder, and its script's, first on every actor's path."""
        return True


class LaunchedNode:
    """A node that this process runs."""

    def __init__(self, node: RayNode, known_as: ClusterNode, folder: Path, others: set[psutil.Process]) -> None:
        self.node = known_as
        self.address: str = node.gcs_address
        self.cluster: str = node.cluster_id.hex()
        self.folder = folder
        self.lost = threading.Event()
        """Set when one of its vital processes has died, or the head no longer answers."""
        self._ray_node = node
        self._head = node.get_gcs_client()  # type: ignore[no-untyped-call]
        self._others = others
        self._agents = _family() - others  # the raylet's own children, which would linger for a minute after it
        self._closing = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def close(self) -> None:
        self._closing.set()
        ours = self._agents | (_family() - self._others)
        if not self._ray_node.head and not self.lost.is_set():  # it tells the head, so that nobody waits for it
            _end({each for each in ours if each.pid == self._vital()[0].pid}, signal.SIGTERM, 1)
        _end(ours, signal.SIGKILL, 3)

    def _vital(self) -> list[Any]:
        started = self._ray_node.all_processes
        return [each.process for kind in ("raylet", "gcs_server") for each in started.get(kind, [])]

    def _watch(self) -> None:
        """Watch the node until it is lost. Misses are counted, not timed, so a frozen process survives waking."""
        misses, vital = 0, self._vital()
        while misses < MOST_MISSES and all(each.poll() is None for each in vital):
            if self._closing.wait(0.5):
                return
            misses = 0 if self._ray_node.head or self._head_answers() else misses + 1
        self.lost.set()
        if not self._closing.wait(GRACE):  # the main thread is stuck in a call to Ray
            log.error("Ray has ended, so this process does too.")
            self.close()
            _clear_up(self.folder, self._others)
            forced_exit.at_once(UNAVAILABLE)

    def _head_answers(self) -> bool:
        try:
            self._head.internal_kv_get(b"pulse", None, timeout=3)
        except RayError:
            return False
        return True


@contextmanager
def service_node(settings: Settings, model: LocatedModels | None) -> Iterator[LaunchedNode]:
    """Start a private Ray on loopback, or a node of the cluster at `ray_address`, with this process as its driver."""
    with ray_node(settings, "service", model) as launched:
        if settings.log_format != "debug":
            worker.print_worker_logs = partial(_pass_on, settings.log_format)
            logging.getLogger("ray").propagate = True
            logging.getLogger("ray").setLevel(logging.ERROR)
        try:
            with _environment(environment_for(launched.folder, os.environ)):
                ray.init(
                    address=launched.address,
                    namespace=NAMESPACE,
                    job_config=_InstalledCodeOnly(),
                    configure_logging=settings.log_format == "debug",
                    logging_level=logging.ERROR,
                    _temp_dir=str(launched.folder),  # picks our own node, where the machine has several
                )
            yield launched
        finally:
            if not launched.lost.is_set():
                _ends_within(2, ray.shutdown)
            # Even after a shutdown, a thread may be left in a call to Ray, which would hold up the exit for a minute.
            forced_exit.abandon_ray()


@contextmanager
def ray_node(settings: Settings, role: Role, model: LocatedModels | None, port: int = 0) -> Iterator[LaunchedNode]:
    """Run a Ray node. Its processes all end on the way out, and also die with the thread that called this."""
    private = role == "service" and not settings.ray_address
    joining = settings.ray_address if role != "head" else ""
    os.environ["RAY_AUTH_TOKEN"] = secrets.token_hex(32) if private else token_of(settings)
    short = len(tempfile.gettempdir()) <= _LONGEST_TEMP_PATH
    folder = Path(tempfile.mkdtemp(prefix="jm-", dir=None if short else "/tmp"))
    others = _family()
    cores = max(int(get_num_cpus(override_docker_cpu_warning=True)), 1)
    labels = {"role": role, "cores": str(cores), "model": model.fingerprint if model else "none", "version": _version()}
    parameters = RayParams(
        node_ip_address="127.0.0.1" if private else settings.node_address,
        gcs_address=joining or None,
        gcs_server_port=None if joining else port,
        node_manager_port=port if joining else 0,
        _system_config=None if joining else _HEALTH_CHECKS,
        labels={f"journeyman/{name}": value for name, value in labels.items()},
        num_cpus=2 if private else 1,  # only sets how many processes Ray keeps ready: our actors reserve none
        num_gpus=0,
        resources={"TPU": 0},  # or it asks cloud metadata for them
        object_store_memory=100 * 2**20,
        include_dashboard=False,
        no_monitor=True,
        temp_dir=str(folder),
    )
    try:
        with _environment(environment_for(folder, os.environ) | this_node.described(cores, model)):
            if joining:
                _reach_head(joining, settings.join_seconds)
            node = _started(parameters, head=not joining)
        launched = LaunchedNode(
            node, ClusterNode(node.node_id, role, cores, model.fingerprint if model else None), folder, others
        )
        try:
            yield launched
        finally:
            launched.close()
    finally:
        _clear_up(folder, others)


def live_nodes() -> list[ClusterNode]:
    """List the nodes that may be given an actor: those that this launcher started, with this version of the code."""
    labelled = {each["NodeID"]: each["Labels"] for each in ray.nodes() if each["Alive"]}  # type: ignore[no-untyped-call]
    return [
        ClusterNode(id, labels["journeyman/role"], int(labels["journeyman/cores"]), labels["journeyman/model"])
        for id, labels in labelled.items()
        if labels.get("journeyman/version") == _version()
    ]


def token_of(settings: Settings) -> str:
    """Read the cluster's token from `ray_token_file`, or else from either of Ray's own variables."""
    file = settings.ray_token_file or os.environ.get("RAY_AUTH_TOKEN_PATH")
    remedy = "Give every node the same one, in `ray_token_file` or in RAY_AUTH_TOKEN."
    try:
        token = (Path(file).read_text("ascii") if file else os.environ.get("RAY_AUTH_TOKEN", "")).strip()
    except (OSError, UnicodeError) as error:
        raise Refused("ray-token", f"Can't read Ray's token from {file}.", remedy) from error
    if len(token) < SHORTEST_TOKEN:
        raise Refused("ray-token", f"A cluster needs a token of at least {SHORTEST_TOKEN} characters.", remedy)
    return token


def environment_for(folder: Path, outer: Mapping[str, str]) -> dict[str, str]:
    # Should Ray's usage reporter ever run, finding this file in its home keeps it from probing cloud metadata.
    (folder / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    inherited = {name: value for name, value in outer.items() if _INHERITED.fullmatch(name)}
    return {**inherited, **RAY_SWITCHES, "HOME": str(folder), "RAY_AUTH_TOKEN": outer.get("RAY_AUTH_TOKEN", "")}


def _started(parameters: RayParams, *, head: bool) -> RayNode:
    try:
        return _QuietNode(parameters, head=head, shutdown_at_exit=False, spawn_reaper=True)
    except Exception as error:  # Ray raises the bare class
        cause = str(error).strip().partition("\n")[0]
        raise Unavailable(f"Ray didn't start on {parameters.node_ip_address}: {cause}") from error


def _reach_head(address: str, limit: float) -> None:
    """Check within a time limit that the head answers, since Ray would go on trying for many minutes."""
    answer: list[Exception | None] = []

    # The head may still be starting.
    @retry(
        retry=retry_if_exception_type(RayError),
        wait=wait_fixed(0.5),
        stop=lambda _: bool(answer),
        retry_error_callback=lambda _: None,
    )
    def try_head() -> None:
        try:
            GcsClient(address=address).internal_kv_get(b"pulse", None, timeout=3)
            answer.append(None)
        except AuthenticationError as error:
            answer.append(error)

    if not _ends_within(limit, try_head):
        answer.append(TimeoutError())
        forced_exit.abandon_ray()
        raise Unavailable(f"No Ray head at {address} let this node in within {limit:g} seconds. Is its token the same?")
    if answer[0]:
        raise Refused("ray-token", f"The Ray head at {address} refused this node's token.", "Give it the head's.")


def _pass_on(style: logs.Format, data: Mapping[str, Any], *_: object, **__: object) -> None:
    """Pass on an actor's JSON log lines, and withhold its other output, which may hold content."""
    ours = [line for line in data.get("lines", []) if logs.is_json_line(line)]
    sys.stderr.write("".join(f"{logs.as_text(line) if style == 'text' else line}\n" for line in ours))
    if withheld := len(data.get("lines", [])) - len(ours):
        log.warning("Process %s wrote %d lines outside the log.", logs.Safe(data.get("pid")), withheld)


def _ends_within(seconds: float, call: Callable[[], object]) -> bool:
    thread = threading.Thread(target=call, daemon=True)
    thread.start()
    thread.join(seconds)
    return not thread.is_alive()


def _version() -> str:
    return re.sub(r"[^\w.]", "-", version("journeyman"))


@contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    before = dict(os.environ)
    os.environ.clear()
    os.environ.update(variables)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


def _family() -> set[psutil.Process]:
    return set(psutil.Process().children(recursive=True))


def _clear_up(folder: Path, others: set[psutil.Process]) -> None:
    _end(_family() - others, signal.SIGKILL, 3)
    shutil.rmtree(folder, ignore_errors=True)


def _end(processes: set[psutil.Process], how: signal.Signals, wait: float) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(how)
    deadline = time.monotonic() + wait
    while any(map(_is_alive, processes)) and time.monotonic() < deadline:
        time.sleep(0.02)


def _is_alive(process: psutil.Process) -> bool:
    """Tell whether a process is running. An orphan stays a zombie for as long as nothing reaps it."""
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
