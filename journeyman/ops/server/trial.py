"""A trial's post office, wired to its directory."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from journeyman.files import write_private
from journeyman.graph.records.account import Account, Trust
from journeyman.graph.records.org import ORG, Org
from journeyman.graph.records.server import SERVER, Tenancy
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Store, Transaction
from journeyman.mailbox.post_office.delivery_headers import TRUST
from journeyman.mailbox.post_office.server import PostOffice
from journeyman.ops.server.home import Home
from journeyman.org.people import directory

CATCH_ALL = "workers@post-office.localhost"


@dataclass(frozen=True)
class TrialPostOffice:
    office: PostOffice
    password: str

    @property
    def access(self) -> tuple[Account, Trust, str]:
        return self.office.account(CATCH_ALL), TRUST, self.password


@asynccontextmanager
async def trial_post_office(home: Home, store: Store) -> AsyncIterator[TrialPostOffice | None]:
    """Run the post office for a trial, or yield None where the server has no trial org."""
    trials = [org for org in await store.catalog(SERVER).read(lambda tx: tx.find(Tenancy)) if org.trial]
    if not trials:
        yield None
        return
    catalog, folder = store.catalog(trials[0].id), home.folder / "post-office"
    if not (folder / "password").exists():
        write_private(folder / "password", secrets.token_urlsafe(12))
    password = (folder / "password").read_text("utf-8")
    async with PostOffice(folder, password, lambda email: catalog.read(_mailbox_of, email)) as office:
        yield TrialPostOffice(office, password)


def _mailbox_of(tx: Transaction, email: str) -> str:
    ours = isinstance(directory.holder_of(tx, email), Worker) or email == tx.need(Org, ORG).system_address
    return CATCH_ALL if ours else email
