"""An approver's changes to a reply. Its recipients stay, and so do the walls."""

import re

from journeyman.graph.records.conversations import Outgoing
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Transaction
from journeyman.mailbox.outbound import outbox
from journeyman.org import legal_holds
from journeyman.org.access.client_names import places_named
from journeyman.org.access.readers import reader_for
from journeyman.org.audit import audit
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller
from journeyman.policy.seeing import Audience
from journeyman.policy.sending import everyone_may_see, one_client_a_thread
from journeyman.policy.verdict import verdict
from journeyman.redacting import without_secrets

_MARK = re.compile(r"\[(\d{1,4})\]")
_WALLED = Refused("client-wall", "Your edit names a client that this reply may not speak of.", "Take the name out.")


def reworded(tx: Transaction, caller: Caller, message: Outgoing, text: str) -> Outgoing:
    """Return a reply with an approver's words. Any offer in it lapses, since a yes may now mean something else."""
    if not text:
        raise Refused("bad-input", "The reply would be empty.", "Reject it instead.")
    edited = _citing(message, without_secrets(text)).but(edited_by=caller.id, offer=None)
    if brought_in := _clients_brought_in(tx, caller, message.text, text):
        edited = edited.but(carries=message.client)
        send = outbox.facts_of(tx, edited, tx.need(Worker, message.worker or ""))
        if brought_in != {message.client} or verdict((one_client_a_thread, everyone_may_see), send):
            raise _WALLED
    legal_holds.seal(tx, message)
    audit.record(tx, caller.id, "draft.edit", message.id)
    return edited


def _clients_brought_in(tx: Transaction, caller: Caller, before: str, after: str) -> set[str | None]:
    """Return the clients that an edit names anew, of those the editor knows. Refusing others would reveal them."""
    editor = Audience((reader_for(tx, caller),))
    there = {place.id for place in places_named(tx, editor, before)}
    return {place.client for place in places_named(tx, editor, after) if place.id not in there}


def _citing(message: Outgoing, text: str) -> Outgoing:
    """Set a reply's text, and drop the citations whose marks are gone. Their sources still count for the walls."""
    dropped = {*_MARK.findall(message.text)} - {*_MARK.findall(text)}
    kept = {str(number): each for number, each in enumerate(message.citations, 1) if str(number) not in dropped}
    numbers = {old: new for new, old in enumerate(kept, 1)}
    text = _MARK.sub(lambda mark: f"[{numbers.get(mark[1], mark[1])}]", text)
    return message.but(text=text, citations=tuple(kept.values()), basis=message.sources)
