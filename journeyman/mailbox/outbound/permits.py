"""Making out a permit for a message that the outbox has let through, with its sender and its badge."""

from datetime import timedelta
from typing import NamedTuple

from journeyman import clock
from journeyman.graph.records.approvals import Approval
from journeyman.graph.records.conversations import Outgoing
from journeyman.graph.records.hand_overs import HandOver
from journeyman.graph.records.leases import Lease
from journeyman.graph.records.org import ORG, Org, Person
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Transaction
from journeyman.language.messages import say, speaking
from journeyman.mailbox.approvals import proposals
from journeyman.mailbox.approvals.proposals import Proposal
from journeyman.mailbox.feedback import notice_contents
from journeyman.mailbox.hand_overs import hand_over_notices
from journeyman.mailbox.letter import Party
from journeyman.mailbox.outbound import console_urls
from journeyman.mailbox.outbound.console_urls import Links
from journeyman.org.audit import audit
from journeyman.org.auth import invitations
from journeyman.org.budget import ledger
from journeyman.org.people import directory
from journeyman.org.workers import leases, worker_state
from journeyman.org.workers.workers import display_name
from journeyman.policy.authority import Caller

TERM = timedelta(minutes=10)


class Permit(NamedTuple):
    """Permission to send one message now. Its words reach a connector in no other way."""

    lease: Lease
    message: Outgoing
    sender: Party
    recipients: list[str]
    badge: str
    links: Links = Links()
    proposal: Proposal | None = None
    """What a card asks its reader to approve."""
    reply_to: str = ""
    """The worker who reads a reply to this notice."""


def issue(tx: Transaction, caller: Caller, message: Outgoing, worker: Worker | None, public_url: str) -> Permit:
    """Lease a message to a connector, and return its permit. `worker` is None for a notice."""
    message = leases.claimed(message, caller, TERM)
    message = tx.put(message.but(state="sending", unreported=message.generation))
    reply_to = ""
    if message.hand_over and not worker and message.text:
        message = hand_over_notices.with_the_thread(tx, message)
        reply_to = tx.need(Worker, tx.need(HandOver, message.hand_over or "").worker).email
    if message.shows and message.text:
        contents = notice_contents.of(tx, message)
        message = message.but(text=f"{message.text}\n\n{contents.text}".strip(), basis=contents.sources)
        reply_to = contents.reply_to
    recipients = [each.recipient for each in message.deliveries if each.state == "waiting"]
    readers = {email: directory.digest_of(tx, email) for email in directory.expand(tx, recipients)}
    to, behind = list(readers.values()), [id for email, id in readers.items() if email not in recipients]
    author = message.worker or audit.SYSTEM
    audit.record(tx, author, "send.permit", message.id, sources=message.sources, to=to, through_groups=behind)
    ledger.charge(tx, caller.id, message.client, 1, 0, clock.now())
    if worker:
        with speaking(message.language):
            sender, label = Party(worker.email, f"{display_name(worker)} (AI)"), badge(tx, worker, message.edited_by)
    else:
        org = tx.need(Org, ORG)
        sender = Party(org.system_address, "Journeyman")
        label = f"This is an automatic notice from Journeyman at {org.name}."
    if message.invitation:
        message = message.but(text=f"{message.text}\n\n{invitations.words_to_mail(tx, message.invitation, public_url)}")
    links = console_urls.links_for(tx, message, public_url)
    return Permit(leases.lease_on(message), message, sender, recipients, label, links, _proposal(tx, message), reply_to)


def badge(tx: Transaction, worker: Worker, edited_by: str | None = None) -> str:
    master, org = worker_state.answering_for(tx, worker), tx.need(Org, ORG)
    label = say(
        "badge",
        worker=display_name(worker),
        ai_label=say("ai_label"),
        org=org.name,
        master=master.name,
        email=master.email,
    )
    return say("badge_edited", badge=label, name=tx.need(Person, edited_by).name) if edited_by else label


def _proposal(tx: Transaction, card: Outgoing) -> Proposal | None:
    """Return the draft to show on an approval's card, or None if its worker or client is stopped."""
    approval = tx.get(Approval, card.approval) if card.approval else None
    if approval is None or worker_state.state_of(tx, tx.need(Worker, approval.worker)) != "active":
        return None
    return None if any(worker_state.stop_on(tx, client) for client in approval.clients) else proposals.of(tx, approval)
