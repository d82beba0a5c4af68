"""Who may decide an approval. It is worked out afresh each time, so it follows the walls as they are."""

from datetime import timedelta

from journeyman import clock
from journeyman.graph.records.approvals import Approval
from journeyman.graph.records.conversations import Conversation, Request
from journeyman.graph.records.org import Person
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Transaction
from journeyman.mailbox.conversations import conversations, named_clients
from journeyman.org import places
from journeyman.org.access import materials
from journeyman.org.access.readers import as_reader
from journeyman.policy.autonomy import who_is_asked
from journeyman.policy.tool_use import may_hear_tools

PASSES_ON_AFTER = timedelta(hours=24)


def of(tx: Transaction, approval: Approval) -> list[str]:
    worker = tx.need(Worker, approval.worker)
    leads = {lead for client in clients_of(tx, approval) for lead in places.leads_for_client(tx, client)}
    people = tx.get_many(Person, {worker.master, worker.backup, *leads}).values()
    seeing = {person.id for person in people if may_see(tx, person, approval)}
    return who_is_asked(worker.master, worker.backup, leads, seeing, clock.now() >= approval.made + PASSES_ON_AFTER)


def may_see(tx: Transaction, person: Person, approval: Approval) -> bool:
    reader = as_reader(tx, person)
    knows_the_client = reader.is_colleague and clients_of(tx, approval) <= reader.clients
    sees_results = may_hear_tools([reader], approval.tool_places)
    return knows_the_client and sees_results and materials.sees_all(tx, reader, approval.sources)


def clients_of(tx: Transaction, approval: Approval) -> set[str]:
    """Return an approval's clients: its own, those that its question names, and the one its thread is bound to now."""
    request = tx.need(Request, approval.request)
    conversation = tx.get(Conversation, request.conversation or "")
    bound_to = conversations.client_of(tx, conversation) if conversation else None
    return {*approval.clients, *filter(None, [bound_to]), *named_clients.in_request(tx, request, approval.arguments)}
