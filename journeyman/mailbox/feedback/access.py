"""Which of a worker's replies and questions someone who looks after it may read."""

from journeyman.graph.records.answers import Unanswered
from journeyman.graph.records.conversations import Conversation, Outgoing, Request
from journeyman.graph.records.org import EVERYONE
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Transaction
from journeyman.mailbox.conversations import conversations, named_clients, ratings, transcripts
from journeyman.org import places
from journeyman.org.access import materials
from journeyman.org.access.readers import as_reader, reader_at
from journeyman.policy.seeing import Reader
from journeyman.policy.tool_use import may_hear_tools


def may_read_reply(tx: Transaction, reader: Reader, reply: Outgoing) -> bool:
    """Tell whether a reviewer may read a reply. A rating opens a private turn, but no wall and no source."""
    conversation = tx.need(Conversation, reply.conversation or "")
    client = conversations.client_of(tx, conversation)
    if (client and client not in reader.clients) or not set(reply.names_clients) <= reader.clients:
        return False
    worker = tx.need(Worker, reply.worker or "")
    is_opened = looks_after(tx, reader, worker) and ratings.opens_to(tx, reader, reply)
    shown = is_opened or transcripts.shows_reply(tx, reader, conversation, reply)
    return shown and materials.sees_all(tx, reader, reply.sources) and may_hear_tools([reader], reply.tool_places)


def may_read_question(tx: Transaction, reader: Reader, unanswered: Unanswered, request: Request) -> bool:
    """Tell whether a question's words are open to a reader, by taking part or by its asker's consent."""
    if unanswered.number >= len(request.questions) or not named_clients.in_request(tx, request) <= reader.clients:
        return False
    conversation = tx.need(Conversation, request.conversation or "")
    if not {unanswered.client, conversations.client_of(tx, conversation)} <= {None, *reader.clients}:
        return False
    if unanswered.passed_to:
        asker, worker = reader_at(tx, request.sender), tx.need(Worker, request.worker)
        leads = places.leads_of(tx, asker.places & as_reader(tx, worker).places)
        return reader.id in {unanswered.passed_to, asker.id, worker.master, worker.backup, *leads}
    replies = tx.find(Outgoing, request=request.id)
    is_rated = any(each.rating and may_read_reply(tx, reader, each) for each in replies)
    return is_rated or transcripts.shows_request(tx, reader, request)


def looks_after(tx: Transaction, reader: Reader, worker: Worker) -> bool:
    """Tell whether a reader is one of those who review a worker: its master, its backup, or an admin."""
    return reader.id in (worker.master, worker.backup) or reader.id in places.leads_of(tx, [EVERYONE])
