"""Calling a named actor as if it were the plain class inside it."""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, TypeVar, cast

import ray
from anyio import move_on_after
from ray.exceptions import ActorUnavailableError, RayActorError

from journeyman.outcomes import Unavailable

if TYPE_CHECKING:
    from journeyman.connectors.feeds.connector import FeedConnector
    from journeyman.connectors.mail import MailConnector
    from journeyman.connectors.teams import TeamsConnector
    from journeyman.memory.pool_reader import PoolReader
    from journeyman.memory.service import MemoryService

R = TypeVar("R")

NAMESPACE = "journeyman"
LONGEST_SEARCH = 30.0
"""For a person, who would rather hear of an outage than wait for a stuck actor to be replaced."""
LONGEST_READ = 20.0
"""After that the request goes to another reader, while its caller still waits."""
HANDLE_TRUSTED_FOR = 1.0
"""Seconds: about as long as a restart takes. Looking the name up again is safer than repeating a call that failed."""


class NotRunning(Unavailable):
    """There was no actor to take the call, so it had no effect."""


async def ask_ray(call: Callable[..., R], *args: object) -> R:
    """Call Ray in a thread that nothing waits for, not even the exit: with the head gone it blocks for a minute."""
    outcome: Future[R] = Future()

    def run() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(call(*args))
            except BaseException as error:  # noqa: BLE001  the caller gets it
                outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(outcome)


class Remote:
    """A proxy for a named actor. It finds a restarted actor again, and raises Unavailable while there is none."""

    def __init__(self, name: str, limits: Mapping[str, float] | None = None) -> None:
        self._name = name
        self._limits = limits or {}
        self._handle: Any = None
        self._found = 0.0

    def __getattr__(self, name: str) -> "Attribute":
        return Attribute(self.call, name)

    async def call(self, method: str, args: tuple[Any, ...]) -> Any:
        with move_on_after(self._limits.get(method)):
            return await self._call(method, args)
        raise Unavailable(f"The {self._kind} actor didn't answer within {self._limits[method]:g} seconds.")

    async def _call(self, method: str, args: tuple[Any, ...]) -> Any:
        try:
            if self._handle is None or time.monotonic() - self._found > HANDLE_TRUSTED_FOR:
                self._handle, self._found = await self._find(), time.monotonic()
            result, outcome = await self._handle.call.remote(method, args)
        except (RayActorError, ActorUnavailableError) as error:
            self._handle = None
            raise Unavailable(self._is_down) from error
        if outcome:
            raise outcome
        return result

    async def _find(self) -> Any:
        try:
            return await ask_ray(ray.get_actor, self._name, NAMESPACE)
        except ValueError as error:
            raise NotRunning(self._is_down) from error

    @property
    def _kind(self) -> str:
        return self._name.partition("/")[0]

    @property
    def _is_down(self) -> str:
        return f"The {self._kind} actor is not running just now."


class Attribute:
    """A method of the remote object, or one of its parts, such as `workers` in `gate.workers.submit`."""

    def __init__(self, call: Callable[[str, tuple[Any, ...]], Awaitable[Any]], path: str) -> None:
        self._call = call
        self._path = path

    def __getattr__(self, name: str) -> "Attribute":
        return Attribute(self._call, f"{self._path}.{name}".removeprefix("."))

    async def __call__(self, *args: Any) -> Any:
        return await self._call(self._path, args)


def memory() -> "MemoryService":
    return cast("MemoryService", Remote("memory"))


def reader(name: str) -> "PoolReader":
    return cast("PoolReader", Remote(name, {"read": LONGEST_READ}))


def connector(name: str) -> "MailConnector | TeamsConnector":
    return cast("MailConnector | TeamsConnector", Remote(name))


def feed(name: str) -> "FeedConnector":
    return cast("FeedConnector", Remote(name))


def bot(name: str) -> "TeamsConnector":
    return cast("TeamsConnector", Remote(name))
