"""Calling an org's gate, which may be asleep."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, cast

from anyio import move_on_after

from journeyman.actors.news import Item
from journeyman.actors.remote import LONGEST_SEARCH, Attribute, NotRunning, Remote
from journeyman.graph import watches
from journeyman.graph.commits import Commit
from journeyman.graph.records.answers import Unanswered
from journeyman.graph.records.server import SERVER, Leader
from journeyman.graph.store import Store
from journeyman.org.auth.credentials import Bearer
from journeyman.outcomes import Unavailable

if TYPE_CHECKING:
    from journeyman.work.gate.gate import Gate

LONGEST_WAKING = 30.0
WAITS: dict[str, object] = {
    "mail.has_outgoing": False,
    "teams.chat_tasks_due": [],
    "tools.take_tool_call": None,
    "feeds.round_asked": 0,
}
"""The calls in which a connector waits for work, for as long as its last argument says, and what they give without any.

They neither wake a gate nor keep it awake, since the supervisor starts it when there is such work.
"""
_NO_NEWS = ({Leader.__name__}, {Unanswered.__name__})
"""A lease is renewed, and questions are grouped, all the time. Nobody waits for either."""
_LIMITS = dict.fromkeys(("people.search", "people.ask", "people.whom_to_ask"), LONGEST_SEARCH)


def is_a_wait(method: str, args: tuple[Any, ...]) -> bool:
    return method in WAITS and args[-1] > 0


class Gates:
    """Sends each call to the gate of its first argument's org."""

    def __init__(self, admit: Callable[[Bearer], Awaitable[object]] | None = None) -> None:
        """`admit` refuses a credential that may wake no gate."""
        self._admit = admit
        self._gates: dict[str, Remote] = {}
        self._memory = Remote("memory")
        self._telling: set[asyncio.Task[None]] = set()

    @property
    def gate(self) -> "Gate":
        return cast("Gate", Attribute(self._call, ""))

    async def renew(self, bearer: Bearer) -> str:
        """Get an actor's next credential, without waking its gate."""
        try:
            return str(await self._of(bearer.org).shell.renew(bearer))
        except NotRunning:
            return str(await self._memory.shell.renew(bearer))

    def pass_on_commits(self, store: Store, tell: Callable[[Item], Awaitable[object]]) -> None:
        """Have each org's gate, and through `tell` the supervisor, hear of this process's commits."""
        loop = asyncio.get_running_loop()

        async def pass_on(org: str, commit: Commit) -> None:
            with suppress(Unavailable), move_on_after(watches.SWEEP):  # the sweep makes up for it
                await tell(Item.of(commit))
            with suppress(Unavailable), move_on_after(watches.SWEEP):  # one that starts looks for itself
                if org != SERVER:
                    await self._of(org).shell.hear(org, commit)

        def begin(org: str, commit: Commit) -> None:
            self._telling.add(task := loop.create_task(pass_on(org, commit)))
            task.add_done_callback(self._telling.discard)

        def on_commit(org: str, commit: Commit) -> None:
            if not (loop.is_closed() or commit.saved.keys() in _NO_NEWS):
                loop.call_soon_threadsafe(begin, org, commit)

        store.on_commit(on_commit)

    async def _call(self, method: str, args: tuple[Any, ...]) -> Any:
        if isinstance(args[0], str):  # it is for a gate that is running
            return await self._of(args[0]).call(method, args)
        return await (self._wait if is_a_wait(method, args) else self._call_waking)(args[0], method, args)

    async def _wait(self, bearer: Bearer, method: str, args: tuple[Any, ...]) -> Any:
        deadline = time.monotonic() + args[-1]
        while True:
            with suppress(NotRunning):
                return await self._of(bearer.org).call(method, args)
            if (left := deadline - time.monotonic()) <= 0:
                return WAITS[method]
            await self._until_started(bearer.org, min(left, watches.SWEEP), wake=False)

    async def _call_waking(self, bearer: Bearer, method: str, args: tuple[Any, ...]) -> Any:
        deadline = time.monotonic() + LONGEST_WAKING
        while True:
            try:
                return await self._of(bearer.org).call(method, args)
            except NotRunning:
                if (left := deadline - time.monotonic()) <= 0:
                    raise
            if self._admit:
                await self._admit(bearer)
            await self._until_started(bearer.org, min(left, 1), wake=True)

    async def _until_started(self, org: str, wait: float, *, wake: bool) -> None:
        with move_on_after(wait + 1):
            try:
                if wake:
                    await self._memory.shell.news.tell(Item(gates=frozenset([org])))
                await self._memory.shell.news.until_a_gate_starts(org, wait)
            except Unavailable:  # the memory actor is being restarted
                await asyncio.sleep(min(wait, 0.5))

    def _of(self, org: str) -> Remote:
        if len(self._gates) > 1000:  # any name can be put in a token
            self._gates.clear()
        if org not in self._gates:
            self._gates[org] = Remote(f"policy/{org}/policy", _LIMITS)
        return self._gates[org]
