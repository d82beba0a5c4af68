"""Restoring a backup into an empty home. Nothing is resent, and every worker starts paused."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from datetime import datetime
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from journeyman import clock
from journeyman.files import write_private
from journeyman.graph.configured import store_for
from journeyman.graph.records import all_kinds
from journeyman.graph.records.approvals import Approval
from journeyman.graph.records.conversations import Outgoing, Request
from journeyman.graph.records.erasure import LegalHold, Receipt
from journeyman.graph.records.feeds import Feed
from journeyman.graph.records.leases import Leased
from journeyman.graph.records.org import ORG, Org, Person
from journeyman.graph.records.server import SERVER, Tenancy
from journeyman.graph.records.teams import Heard
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Between, Link, OneOf, Transaction
from journeyman.mailbox.approvals import approvals
from journeyman.mailbox.inbound import holds
from journeyman.mailbox.outbound import outbox
from journeyman.memory.erasure import deletions, erasing
from journeyman.memory.erasure.erasing import Erasures
from journeyman.memory.pipeline import index_state
from journeyman.memory.upgrading import upgrade_sources
from journeyman.ops.backup.backup import PAGE, Progress, read_backup
from journeyman.ops.client.text_files import read_text, settings_of
from journeyman.ops.server.home import Home
from journeyman.ops.server.setup import make_home
from journeyman.org.audit import audit
from journeyman.org.auth import credentials
from journeyman.org.people import directory
from journeyman.org.server import operating
from journeyman.org.workers import leases, worker_state
from journeyman.outcomes import Refused
from journeyman.oversight import kill_switch, lifecycle_timers
from journeyman.work.gate import teams_intake

RESTORED = Refused("kill-switch", "It may have been sent after the backup was made.", "")


def restore(
    home: Home,
    file: Path,
    receipt_files: Sequence[Path],
    progress: Progress,
    admin: str | None = None,
    *,
    needs_receipts: bool = False,
) -> dict[str, Any]:
    """Restore a backup. This is safe to interrupt and repeat, since nothing runs until the orgs are listed, last."""
    since = [_erasures(each) for each in receipt_files]
    receipts = [receipt for each in since for receipt in each.receipts]
    heading = next(rows := read_backup(file))
    for _ in rows:  # a damaged file is refused before anything is written
        pass
    if not heading["orgs"]:
        raise Refused("bad-input", f"{file} holds no org.", "Use another, or make one with `journeyman init`.")
    if strays := {each.org for each in since} - set(heading["orgs"]):
        raise Refused("bad-input", f"A receipt is for {min(strays)}, which isn't in this backup.", "Leave it out.")
    if needs_receipts and (without := set(heading["orgs"]) - {each.org for each in since}):
        raise Refused(
            "receipts-needed",
            f"Without receipts for {', '.join(sorted(without))}, all that was erased since the backup would come back.",
            "Give `--receipts FILE` from `erasure list --json`, or `--no-receipts` if there are none.",
        )
    make_home(home)
    with closing(store_for(settings_of(home))) as store:
        if store.transact(SERVER, lambda tx: tx.find(Tenancy), write=False):
            raise Refused("home-taken", "This home's store already has an org.", "Restore into an empty one.")
        for org in heading["orgs"]:
            while store.transact(org, _clear_page, write=True):
                pass
        listing = []
        for org, of_org in groupby(islice(read_backup(file), 1, None), lambda row: row["org"]):
            if org == SERVER:
                listing = list(of_org)
            while page := list(islice(of_org, PAGE)):
                store.transact(org, partial(_load, page), write=True)
                progress(len(page))
        for org in heading["orgs"]:
            upgrade_sources(store, org)
            own = [each for each in since if each.org == org]
            store.transact(org, partial(_make_safe, own, datetime.fromisoformat(heading["time"]), admin), write=True)
            after = None
            while ids := store.transact(org, partial(index_state.queue_page, after=after), write=True):
                after = ids[-1]
        trials = [
            org for org in heading["orgs"] if store.transact(org, lambda tx: tx.need(Org, ORG).trial, write=False)
        ]
        token = store.transact((trials or heading["orgs"])[0], _sign_in, write=True)
        store.transact(SERVER, partial(_load, listing), write=True)
        home.save_sign_in(token)
        write_private(home.operator, store.transact(SERVER, operating.appoint, write=True))
        store.scrub()
    return {"orgs": heading["orgs"], "made": heading["time"], "erased_again": len(receipts)}


def _erasures(file: Path) -> Erasures:
    """Read one receipt, or what `erasure list --json` prints."""
    try:
        found: Receipt | Erasures = TypeAdapter(Receipt | Erasures).validate_json(read_text(file))
    except ValidationError as error:
        raise Refused("bad-input", f"{file} holds no receipt.", "Give what `erasure list --json` printed.") from error
    return Erasures(org=found.org, receipts=[found], holds=[]) if isinstance(found, Receipt) else found


def _clear_page(tx: Transaction) -> bool:
    """Delete a page of what an interrupted restore left, and return whether there was any."""
    ids = [node.id for kind in all_kinds() for node in tx.find(kind, limit=PAGE)]
    tx.delete(ids)
    return bool(ids)


def _load(rows: Iterable[dict[str, Any]], tx: Transaction) -> None:
    kinds = {kind.__name__: kind for kind in all_kinds()}
    tx.put_many([kinds[row["kind"]].model_validate(row["fields"] | {"version": 0}) for row in rows if "kind" in row])
    tx.link(Link(*row["link"]) for row in rows if "link" in row)


def _make_safe(since: list[Erasures], made: datetime, admin: str | None, tx: Transaction) -> None:
    """Pause the workers and call off waiting work, which may have been dealt with since the backup was made."""
    holds.drop(tx, tx.find(Request, state=OneOf(["waiting", "held"])), "restored")
    for worker in tx.find(Worker):
        if worker.state == "active":
            worker = kill_switch.pause_worker(tx, worker, audit.SYSTEM, "restored", "It was restored from a backup.")
        tx.put(worker.but(listening_since=clock.real_now()))
    if isinstance(named := directory.holder_of(tx, admin or ""), Person):
        tx.put(named.but(admin=True))
        audit.record(tx, audit.SYSTEM, "person.update", named.id, admin=1)
    placed = {hold.id: hold.but(version=0) for each in since for hold in each.holds if not tx.get(LegalHold, hold.id)}
    tx.put_many(list(placed.values()))
    try:
        for receipt in (receipt for each in since for receipt in each.receipts):
            erasing.erase_again(tx, receipt)
    except Refused as refusal:
        raise Refused(refusal.rule, refusal.message, "Restore again with `--admin EMAIL`.") from refusal
    for heard in tx.get_many(Heard, (id for each in since for id in each.withdrawn)).values():
        teams_intake.withdraw(tx, heard)
    deletions.repeat(tx, (deletion for each in since for deletion in each.deleted), made)
    tx.put_many([feed.but(compare_at=None) for feed in tx.find(Feed)])  # finds what the list doesn't know of
    while lifecycle_timers.any_due(tx):
        lifecycle_timers.run_due(tx)
    for message in tx.find(Outgoing, state=OneOf(outbox.UNFINISHED)):
        outbox.withhold(tx, message, RESTORED)
    approvals.call_off(tx, tx.find(Approval, state="approved"))  # it may have been used since the backup
    for kind in (kind for kind in all_kinds() if issubclass(kind, Leased) and kind is not Leased):
        tx.put_many([leases.released(work) for work in tx.find(kind, holder=Between())])
    audit.record(tx, audit.SYSTEM, "restore", ORG)


def _sign_in(tx: Transaction) -> str:
    org = tx.need(Org, ORG)
    if tx.need(Person, org.first_admin).left:
        tx.put(org.but(first_admin=worker_state.admins(tx)[0].id))
    if org.trial:
        return credentials.issue(tx, "trial", ORG, None)
    return credentials.issue(tx, "sign-in", worker_state.admins(tx)[0].id, credentials.SIGN_IN_LIFETIME)
