"""Reading conversations with workers: by those who took part, and by whoever answers for one with an outsider."""

from collections.abc import Sequence
from datetime import datetime

from journeyman.graph.ids import name_key
from journeyman.graph.records.conversations import TAKES_PART, Citation, Conversation, Outgoing, Rating, Request
from journeyman.graph.records.org import Person, Place
from journeyman.graph.records.teams import UNLISTED
from journeyman.graph.records.traces import ShownStep
from journeyman.graph.records.values import Value
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Transaction
from journeyman.mailbox.conversations import conversations, traces
from journeyman.mailbox.hand_overs import responsibility
from journeyman.org.access import materials
from journeyman.org.access.readers import reader_for, readers_at
from journeyman.org.people import directory
from journeyman.org.workers.workers import display_name
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller, is_a
from journeyman.policy.seeing import Reader
from journeyman.policy.tool_use import may_hear_tools
from journeyman.policy.verdict import enforce


class TranscriptEntry(Value):
    id: str
    author: str
    name: str = ""
    """From the directory, and never one that a sender chose."""
    by_worker: bool = False
    edited: bool = False
    """By the person who approved it."""
    verified: bool = True
    time: datetime
    subject: str
    text: str | None
    """None for a reply made from sources that the reader may not see."""
    sources: list[Citation] = []
    may_rate: bool = False
    rating: Rating | None = None
    """The reader's own."""
    trace: list[ShownStep] = []
    """How the worker came to its reply. A listing leaves it out."""


class Transcript(Value):
    id: str
    space: str
    client: str | None
    turns: list[TranscriptEntry]


def listing(tx: Transaction, caller: Caller, limit: int, words: str = "") -> list[Transcript]:
    enforce(is_a(caller, "person"))
    own = tx.get_many(Conversation, (link.end for link in tx.neighbours([caller.id], TAKES_PART)))
    candidates = own | {each.id: each for each in tx.find(Conversation, outside=True)}
    reader, found = reader_for(tx, caller), []
    for conversation in sorted(candidates.values(), key=lambda each: each.last, reverse=True):
        transcript = as_seen(tx, reader, conversation)
        said = (f"{each.author} {each.name} {each.subject} {each.text or ''}" for each in transcript.turns)
        if any(name_key(words) in name_key(each) for each in said):
            found.append(transcript)
        if len(found) == limit:
            break
    return found


def show(tx: Transaction, caller: Caller, id: str) -> Transcript:
    enforce(is_a(caller, "person"))
    conversation = tx.get(Conversation, id)
    reader = reader_for(tx, caller)
    if conversation and (transcript := as_seen(tx, reader, conversation)).turns:
        turns = [_with_trace(tx, reader, each) for each in transcript.turns]
        return transcript.model_copy(update={"turns": turns})
    raise Refused("unknown-conversation", f"You know of no conversation {id}.", "See `journeyman conversation list`.")


def shows_request(tx: Transaction, reader: Reader, request: Request) -> bool:
    conversation = tx.need(Conversation, request.conversation or "")
    is_inside = reader.is_colleague and set(request.clients) <= reader.clients
    return is_inside and _shows(tx, reader, conversation, request.parties)


def shows_reply(tx: Transaction, reader: Reader, conversation: Conversation, reply: Outgoing) -> bool:
    return _shows(tx, reader, conversation, directory.expand(tx, reply.recipients) if reply.verified else [])


def was_asked_by(tx: Transaction, reader: Reader, reply: Outgoing) -> bool:
    request = tx.get(Request, reply.request or "")
    return bool(request and request.verified and request.sender in reader.addresses)


def _shows(tx: Transaction, reader: Reader, conversation: Conversation, parties: Sequence[str]) -> bool:
    """Tell whether a reader may see a turn. Overseeing a thread covers only the turns that an outsider was on."""
    client = conversations.client_of(tx, conversation)
    if client and client not in reader.clients:
        return False
    if reader.addresses & set(parties):
        return True
    oversees = conversation.outside and reader.id in responsibility.overseers(tx, conversation)
    return oversees and not all(each.is_colleague for each in readers_at(tx, set(parties) - {UNLISTED}))


def as_seen(tx: Transaction, reader: Reader, conversation: Conversation) -> Transcript:
    turns = [
        _request(tx, each)
        for each in tx.find(Request, conversation=conversation.id)
        if each.text and not each.parent and shows_request(tx, reader, each)
    ]
    sent = tx.find(Outgoing, conversation=conversation.id, state="sent")
    turns += [_reply(tx, reader, each) for each in sent if shows_reply(tx, reader, conversation, each)]
    client = conversations.client_of(tx, conversation)
    return Transcript(
        id=conversation.id,
        space=conversation.space,
        client=tx.need(Place, client).name if client and turns else None,
        turns=sorted(turns, key=lambda turn: turn.time),
    )


def _with_trace(tx: Transaction, reader: Reader, turn: TranscriptEntry) -> TranscriptEntry:
    # An approver may have edited words out, which a model's tool calls would still hold.
    if not turn.by_worker or turn.text is None or turn.edited:
        return turn
    return turn.model_copy(update={"trace": traces.of_reply(tx, reader, tx.need(Outgoing, turn.id))})


def _request(tx: Transaction, request: Request) -> TranscriptEntry:
    holder = directory.holder_of(tx, request.sender) if request.verified else None
    return TranscriptEntry(
        id=request.id,
        author=request.sender,
        name=holder.name if isinstance(holder, Person) else "",
        verified=request.verified,
        time=request.stored,
        subject=request.subject,
        text=request.text,
    )


def _reply(tx: Transaction, reader: Reader, reply: Outgoing) -> TranscriptEntry:
    sees_sources = materials.sees_all(tx, reader, reply.sources) and may_hear_tools([reader], reply.tool_places)
    seen = sees_sources and set(reply.names_clients) <= reader.clients
    worker, may_rate = tx.need(Worker, reply.worker or ""), seen and was_asked_by(tx, reader, reply)
    return TranscriptEntry(
        id=reply.id,
        author=worker.email,
        name=display_name(worker),
        by_worker=True,
        edited=reply.edited_by is not None,
        time=reply.made,
        subject=reply.subject,
        text=reply.text if seen else None,
        sources=list(reply.citations) if seen else [],
        may_rate=may_rate,
        rating=reply.rating if may_rate else None,
    )
