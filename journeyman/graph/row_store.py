"""What the store's engines have in common."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import partial

from journeyman.graph.cached_rows import SharedCache
from journeyman.graph.commits import Commit
from journeyman.graph.engine_rows import Mode, Rows
from journeyman.graph.guesses import Guesses
from journeyman.graph.org_transactions import OrgTransactions
from journeyman.graph.row_transaction import RowTransaction, checked_name
from journeyman.graph.rows import escape
from journeyman.graph.store import Node, R, Store, Transaction


class RowStore(Store):
    steady: Mode = "upkeep"
    """The mode in which a long read sees no other's writes."""
    guesses: Guesses | None = None
    """Only an engine whose reads are round trips gains by them."""

    def __init__(self, kinds: Sequence[type[Node]]) -> None:
        self.kinds = {checked_name(kind.__name__): kind for kind in kinds}
        self._orgs: dict[str, OrgTransactions] = {}
        self._cache = SharedCache()
        self._listeners: list[Callable[[str, Commit], object]] = []
        if len({name.lower() for name in self.kinds}) != len(set(kinds)):
            raise ValueError("Two kinds of record have the same name.")
        for kind in kinds:
            for field in kind.indexed:
                if checked_name(field) not in kind.model_fields and not hasattr(kind, field):
                    raise ValueError(f"{kind.__name__} indexes {field!r}, but has no such field.")

    @abstractmethod
    def run(self, org: str, work: Callable[[Rows], R], mode: Mode) -> R:
        """Run `work` as `transact` does, but over rows."""

    @abstractmethod
    def declare(self, kinds: Sequence[type[Node]]) -> None:
        """Make those of these kinds' secondary indexes that are missing. Other processes may be doing so too."""

    def transact(self, org: str, work: Callable[[Transaction], R], *, write: bool) -> R:
        return self._of(org).write(work) if write else self._of(org).read(work)

    def poll(self, org: str, work: Callable[[Transaction], R]) -> R:
        return self._of(org).poll(work)

    def _of(self, org: str) -> OrgTransactions:
        if org not in self._orgs:
            self._orgs.setdefault(org, OrgTransactions(self, escape(org), self._cache, partial(self._announce, org)))
        return self._orgs[org]

    def on_commit(self, listener: Callable[[str, Commit], object]) -> None:
        self._listeners.append(listener)

    def _announce(self, org: str, commit: Commit) -> None:
        for listener in self._listeners:
            listener(org, commit)

    def snapshot(self, org: str, work: Callable[[Transaction], R]) -> R:
        return self.run(escape(org), lambda rows: work(RowTransaction(rows, self.kinds, write=False)), self.steady)
