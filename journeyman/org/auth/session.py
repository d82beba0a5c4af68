"""The way into an org's catalog: by a credential, which is checked in the same transaction as the work."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Concatenate, ParamSpec, TypeVar

from journeyman.graph.records.credentials import SinglePurpose
from journeyman.graph.store import Store, Transaction
from journeyman.org.auth import token_reach
from journeyman.org.auth.credentials import Bearer, identify, identify_only
from journeyman.policy.authority import Caller

P = ParamSpec("P")
R = TypeVar("R")


@dataclass
class _Undone(Exception):
    lines: list[str]


class Session:
    def __init__(self, store: Store, bearer: Bearer, only: SinglePurpose | None = None) -> None:
        self.bearer = bearer
        self.org = bearer.org
        self._catalog = store.catalog(self.org)
        self._identify = partial(identify_only, only) if only else identify

    async def caller(self) -> Caller:
        return await self._catalog.read(self._identify, self.bearer)

    async def read(self, work: Callable[Concatenate[Transaction, Caller, P], R], *a: P.args, **k: P.kwargs) -> R:
        return await self._catalog.read(lambda tx: work(tx, self._identify(tx, self.bearer), *a, **k))

    async def poll(self, work: Callable[[Transaction, Caller], R]) -> R:
        return await self._catalog.poll(lambda tx: work(tx, self._identify(tx, self.bearer)))

    async def write(self, work: Callable[Concatenate[Transaction, Caller, P], R], *a: P.args, **k: P.kwargs) -> R:
        return await self._catalog.write(lambda tx: self._checked(tx, work, *a, **k))

    async def rehearse(
        self, work: Callable[Concatenate[Transaction, Caller, P], list[str]], *a: P.args, **k: P.kwargs
    ) -> list[str]:
        """Run a write that describes what it does, and undo it. So a preview is refused whenever the act would be."""

        def undone(tx: Transaction) -> list[str]:
            raise _Undone(self._checked(tx, work, *a, **k))

        try:
            return await self._catalog.write(undone)
        except _Undone as rehearsal:
            return rehearsal.lines

    def _checked(
        self, tx: Transaction, work: Callable[Concatenate[Transaction, Caller, P], R], /, *a: P.args, **k: P.kwargs
    ) -> R:
        caller = self._identify(tx, self.bearer)
        with token_reach.unwidened(tx, caller):
            return work(tx, caller, *a, **k)
