"""Applies today's rules to the sources that an older release stored, before anything reads them."""

import logging
from collections.abc import Callable, Sequence
from functools import partial

from journeyman.graph.migrations import FORMAT
from journeyman.graph.records.memory import Source
from journeyman.graph.records.org import ORG, Org
from journeyman.graph.store import Between, Store, Transaction
from journeyman.memory.feeds import intake
from journeyman.memory.pipeline import teaching, threads

PAGE = 500

UPDATES: Sequence[Callable[[Transaction, list[Source]], None]] = (
    threads.wall_stored,
    teaching.wall_shared,
    intake.read_workbooks_again,
)
"""Each gets every source, a page at a time. An interrupted upgrade starts again, so each must be safe to repeat."""

log = logging.getLogger(__name__)


def upgrade_sources(store: Store, org: str) -> None:
    if store.transact(org, lambda tx: tx.need(Org, ORG).sources_format, write=False) == FORMAT:
        return
    total = store.transact(org, lambda tx: tx.count(Source), write=False)
    done, after = 0, None
    while ids := store.transact(org, partial(_update_page, after), write=True):
        done, after = done + len(ids), ids[-1]
        log.info("Upgraded %d of %d sources in %s.", done, total, org)
    store.transact(org, lambda tx: tx.put(tx.need(Org, ORG).but(sources_format=FORMAT)), write=True)
    store.scrub()


def _update_page(after: str | None, tx: Transaction) -> list[str]:
    ids = [source.id for source in tx.find(Source, limit=PAGE, id=Between(after=after))]
    for update in UPDATES:
        update(tx, list(tx.get_many(Source, ids).values()))
    return ids
