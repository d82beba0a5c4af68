"""Runs one org's transactions in one process. Writes run side by side, and only their commits take turns."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Generic, NamedTuple

from journeyman.graph.cached_rows import CachedRows, SharedCache
from journeyman.graph.commits import Commit
from journeyman.graph.engine_rows import Rows, Writes
from journeyman.graph.guesses import Guesses
from journeyman.graph.history import History, Moment
from journeyman.graph.pending_rows import PendingRows, TooManyWrites
from journeyman.graph.row_transaction import RowTransaction
from journeyman.graph.store import Node, R, Transaction

if TYPE_CHECKING:
    from journeyman.graph.row_store import RowStore

TRIES_TO_COMMIT = 3
"""After so many other processes' commits have come between, a write takes the org's lock."""


class _Draft(Generic[R]):
    """One run of a write's work, of which nothing is stored yet."""

    def __init__(self, work: Callable[[Transaction], R], reads: CachedRows, kinds: Mapping[str, type[Node]]) -> None:
        self.reads, self.writes, self._kinds = reads, Writes(), kinds
        self.is_too_large = False
        self._error: Exception | None = None
        tx = RowTransaction(PendingRows(reads, kinds, self.writes), kinds, write=True)
        self._endings = tx.endings
        try:
            self._result = work(tx)
        except TooManyWrites:
            self.is_too_large = True
        except Exception as error:  # it counts only if what was read turns out to hold
            if reads.engine_failed:
                raise
            self._error, self.writes, self._endings = error, Writes(), []

    def with_endings(self, reads: CachedRows) -> Writes:
        writes = self.writes.copy()
        for ending in self._endings:
            ending(RowTransaction(PendingRows(reads, self._kinds, writes), self._kinds, write=True))
        return writes

    def outcome(self) -> R:
        if self._error:
            raise self._error
        return self._result


class _Stored(NamedTuple):
    before: Moment
    commit: Commit | None
    """None where the work wrote nothing."""
    writes: Writes


class OrgTransactions:
    def __init__(self, engine: "RowStore", org: str, cache: SharedCache, announce: Callable[[Commit], None]) -> None:
        self._announce = announce
        self._engine = engine
        self._org = org
        self._cache = cache
        self._history = History()

    def read(self, work: Callable[[Transaction], R]) -> R:
        def through_the_cache(rows: Rows) -> R:
            return self._read_over(CachedRows(rows, self._cache, self._for_a_read(rows)), work)

        return self._engine.run(self._org, through_the_cache, "read")

    def poll(self, work: Callable[[Transaction], R]) -> R:
        def on_guesses(rows: Rows) -> R:
            reads = CachedRows(rows, self._cache, at := self._for_a_read(rows), self._engine.guesses)
            try:
                result = self._read_over(reads, work)
            except Exception:
                if reads.engine_failed or reads.guessed_right():
                    raise
            else:
                if reads.guessed_right():
                    return result
            return self._read_over(CachedRows(rows, self._cache, at), work)

        return self._engine.run(self._org, on_guesses, "read")

    def write(self, work: Callable[[Transaction], R]) -> R:
        """Run the work with no lock, and commit it if what it read still holds. If not, run it again with the lock."""
        run, history = self._engine.run, self._history

        def first_draft(rows: Rows) -> _Draft[R]:
            # The commit checks the draft, so it may start from what this process last knew.
            at = history.latest if history.is_known else self._for_a_read(rows)
            draft = self._draft(rows, at, work, self._engine.guesses)
            return draft if draft.is_too_large or draft.reads.guessed_right() else self._draft(rows, at, work)

        draft = run(self._org, first_draft, "read")
        outcome, stored = draft.outcome, None
        if not draft.is_too_large:
            stored = run(self._org, lambda rows: self._commit(rows, draft, history.latest), "commit")
        if stored is None:
            outcome, stored = run(self._org, lambda rows: self._with_the_lock(rows, work, draft), "write")
        if stored.commit:
            self._cache.take_in(history.add(stored.before, stored.commit), stored.writes)
            self._announce(stored.commit)
        return outcome()

    def _read_over(self, reads: CachedRows, work: Callable[[Transaction], R]) -> R:
        kinds = self._engine.kinds
        return work(RowTransaction(PendingRows(reads, kinds, Writes()), kinds, write=False))

    def _for_a_read(self, rows: Rows) -> Moment:
        return self._history.catch_up(rows, sees_whole_commits=self._engine.steady == "read")

    def _draft(
        self, rows: Rows, at: Moment, work: Callable[[Transaction], R], guesses: Guesses | None = None
    ) -> _Draft[R]:
        return _Draft(work, CachedRows(rows, self._cache, at, guesses), self._engine.kinds)

    def _commit(self, rows: Rows, draft: _Draft[R], at: Moment) -> _Stored | None:
        """Store a draft's writes, unless another commit has changed what it read."""
        for _ in range(TRIES_TO_COMMIT):
            if not draft.reads.still_holds(at):
                return None
            try:
                writes = draft.with_endings(CachedRows(rows, self._cache, at))
            except TooManyWrites:
                return None
            commit = Commit.after(at.head, writes)
            if writes and rows.commit(writes, at.head, commit.head, commit.entry):
                return _Stored(at, commit, writes)
            at = self._history.catch_up(rows, sees_whole_commits=True)
            if not writes and draft.reads.still_holds(at):
                return _Stored(at, None, writes)
        return None

    def _with_the_lock(
        self, rows: Rows, work: Callable[[Transaction], R], first: _Draft[R]
    ) -> tuple[Callable[[], R], _Stored]:
        at = self._history.catch_up(rows, sees_whole_commits=True)
        draft = first if first.is_too_large else self._draft(rows, at, work)
        if not draft.is_too_large and (stored := self._commit(rows, draft, at)):
            return draft.outcome, stored
        result = work(tx := RowTransaction(rows, self._engine.kinds, write=True))
        for ending in tx.endings:
            ending(tx)
        commit = Commit.after(at.head, None)
        rows.commit(Writes(), at.head, commit.head, commit.entry)
        return lambda: result, _Stored(at, commit, Writes())
