"""An admin's view of each mailbox's and Teams bot's connector, and giving one another try."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Literal, NamedTuple

from pydantic import Field

from journeyman import clock
from journeyman.graph.ids import name_key
from journeyman.graph.records.conversations import Outgoing
from journeyman.graph.records.mail import Mailbox
from journeyman.graph.records.org import ORG, Org
from journeyman.graph.records.teams import Chat, Heard, TeamsBot
from journeyman.graph.records.values import Value
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Between, OneOf, Transaction
from journeyman.mailbox.teams import bots
from journeyman.org.audit import audit
from journeyman.org.budget import ledger
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller, is_admin
from journeyman.policy.verdict import enforce

Platform = Literal["mail", "teams"]
_ON_ITS_WAY = OneOf(["queued", "sending"])
"""A parked message waits for its worker, and says nothing about the connector."""


class Actors(NamedTuple):
    """The running actors and their faults, by connector ID, which only the supervisor knows."""

    running: Collection[str]
    faults: Mapping[str, str]


class ConnectorView(Value):
    id: str
    platform: Platform
    name: str
    state: Literal["running", "starting", "failing", "unused"]
    faults: list[str] = Field(description="Each stands until what failed has worked again")
    read_at: datetime | None = Field(description="When a mailbox was last read, to about a minute, in real time")
    unread: int = Field(description="Teams messages that wait for their chat's roster")
    unsent: int
    unsent_since: datetime | None


class _Entry(NamedTuple):
    id: str
    platform: Platform
    name: str
    faults: list[str]
    read_at: datetime | None = None


def listing(tx: Transaction, caller: Caller, actors: Actors, named: str, window: slice) -> list[ConnectorView]:
    """List the connectors, with the failing ones first."""
    enforce(is_admin(caller))
    found = [each for each in (*_mailboxes(tx), *_bots(tx)) if name_key(named) in name_key(each.name)]
    found.sort(key=lambda each: (not (each.faults or each.id in actors.faults), each.name.casefold()))
    return [_view(tx, each, actors) for each in found[window]]


def retry(tx: Transaction, caller: Caller, id: str) -> None:
    """Make all of a connector's postponed work due now. Restarting its actor is left to the server."""
    enforce(is_admin(caller))
    if bot := tx.get(TeamsBot, id):
        bots.clear_failures(tx, bot)
    elif not tx.get(Mailbox, id):
        raise Refused("unknown-connector", f"There is no connector {id}.", "See `journeyman connector list`.")
    now = clock.real_now()
    put_off = tx.find(Outgoing, connector=id, state="queued", due=Between(after=now))
    tx.put_many([message.but(due=now) for message in put_off])
    audit.record(tx, caller.id, "connector.retry", id, messages=len(put_off))


def _mailboxes(tx: Transaction) -> list[_Entry]:
    def faults(box: Mailbox) -> list[str]:
        sides = {"Reading": box.reading_fault, "Sending": box.sending_fault}
        return [f"{side}: {fault}" for side, fault in sides.items() if fault]

    return [_Entry(box.id, "mail", box.label, faults(box), box.read_at) for box in tx.find(Mailbox)]


def _bots(tx: Transaction) -> list[_Entry]:
    found, faults = tx.find(TeamsBot), defaultdict(set)
    for chat in tx.find(Chat, resume_at=Between()):
        faults[chat.bot].add(f"A chat waits: {chat.fault}")
    workers = tx.get_many(Worker, (bot.worker for bot in found))
    return [_Entry(bot.id, "teams", f"{workers[bot.worker].name} in Teams", sorted(faults[bot.id])) for bot in found]


def _view(tx: Transaction, entry: _Entry, actors: Actors) -> ConnectorView:
    id = entry.id
    used = entry.platform == "teams" or tx.find(Worker, mailbox=id, limit=1) or id == tx.need(Org, ORG).system_mailbox
    faults = [str(each) for each in (actors.faults.get(id), *entry.faults, ledger.refusal_for(tx, id)) if each and used]
    oldest = tx.find(Outgoing, connector=id, state=_ON_ITS_WAY, order="made", limit=1)
    return ConnectorView(
        **entry._replace(faults=faults)._asdict(),
        state="unused" if not used else "failing" if faults else "running" if id in actors.running else "starting",
        unread=tx.count(Heard, bot=id, state="waiting"),
        unsent=tx.count(Outgoing, connector=id, state=_ON_ITS_WAY),
        unsent_since=oldest[0].made if oldest else None,
    )
