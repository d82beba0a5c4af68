"""Joins threads where References is missing: by Outlook's Thread-Index, or else by subject and participants.

Joining only adds walls, so it shows a message to nobody new. It is left undone where it would mix two clients.
"""

from collections.abc import Sequence
from datetime import timedelta

from journeyman.graph.ids import stable_id
from journeyman.graph.records.memory import Source
from journeyman.graph.records.org import ORG, Org, Person
from journeyman.graph.records.spaces import Thread
from journeyman.graph.records.values import domain_of
from journeyman.graph.store import Between, OneOf, Transaction
from journeyman.mailbox.letter import Letter
from journeyman.mailbox.reading import subjects
from journeyman.memory.pipeline import threads
from journeyman.org.access import materials
from journeyman.org.access.readers import ClientDomains
from journeyman.org.people import directory

ANSWERED_WITHIN = timedelta(days=30)
NEAREST = 30


def topic_in(space: str, subject: str) -> str | None:
    topic = subjects.topic_of(subject)
    return stable_id("tc", space, topic) if topic else None


def marked(source: Source, letter: Letter) -> Source:
    """Give a new mail what its thread can be found by."""
    if not letter.is_mail:
        return source
    index = letter.thread_index and stable_id("ti", source.space, letter.thread_index)
    is_loose = letter.answers_something and not (letter.parents or letter.thread)
    return source.but(
        topic=topic_in(source.space, letter.subject), thread_index=index, loose=is_loose, via_list=letter.via_list
    )


def mark_stored(tx: Transaction, sources: list[Source]) -> None:
    """Give older mail its topic, so that new replies find it."""
    tx.put_many([s.but(topic=topic_in(s.space, s.subject)) for s in sources if s.is_mail and s.subject and not s.topic])


def join(tx: Transaction, new: Sequence[Source]) -> None:
    """Find the threads of new replies, and of stored ones whose earlier mail has only now come."""
    loose = {each.id: each for each in new if each.loose}
    for sign in ("thread_index", "topic"):
        if wanted := {value for each in new if (value := getattr(each, sign))}:
            near = Between(after=min(each.time for each in new), until=max(each.time for each in new) + ANSWERED_WITHIN)
            where = {sign: OneOf(wanted)} | ({"time": near} if sign == "topic" else {})
            loose |= {each.id: each for each in tx.find(Source, order="id", limit=None, loose=True, **where)}
    for id in sorted(loose, key=lambda id: (loose[id].time, id)):
        reply = tx.need(Source, id)
        if (earlier := _answered(tx, reply)) and _may_join(tx, earlier, reply):
            threads.merge(tx, earlier.thread, reply.thread)
            tx.put(tx.need(Source, id).but(loose=False))


def _answered(tx: Transaction, reply: Source) -> Source | None:
    if reply.thread_index:
        same = tx.find(
            Source, thread_index=reply.thread_index, time=Between(until=reply.time), order="-time", limit=NEAREST
        )
        if found := next((each for each in same if each.thread != reply.thread), None):
            return found
    if not reply.topic or not reply.dated:
        return None
    lately = Between(after=reply.time - ANSWERED_WITHIN, until=reply.time)
    for each in tx.find(Source, topic=reply.topic, time=lately, order="-time", limit=NEAREST):
        if each.thread != reply.thread and not each.quoted and _same_people(tx, each, reply):
            return each
    return None


def _same_people(tx: Transaction, earlier: Source, reply: Source) -> bool:
    """Tell whether a reply's sender had the earlier mail, and writes to someone who was on it."""
    if len(reply.parties) < 2:
        return False
    sender, shared = reply.parties[0], set(reply.parties[1:]) & set(earlier.parties)
    if sender in earlier.parties or (reply.via_list and earlier.via_list):
        return bool(shared)
    # A colleague may have had it through a shared address, whose readers the directory doesn't know.
    is_colleague = domain_of(sender) == tx.need(Org, ORG).domain
    through = (each for each in earlier.parties[1:] if domain_of(each) == domain_of(sender))
    return (
        is_colleague and bool(shared) and any(not isinstance(directory.holder_of(tx, each), Person) for each in through)
    )


def _may_join(tx: Transaction, earlier: Source, reply: Source) -> bool:
    """A thread that a lead has sorted stays as it is, since joining would undo the choice."""
    both = tx.get_many(Thread, [earlier.thread, reply.thread]).values()
    space, domains = materials.of_spaces(tx, [reply.space])[reply.space], ClientDomains(tx)
    clients = {client for each in both for client in materials.clients_of(each, space, domains)}
    return len(clients) <= 1 and not any(each.assigned for each in both)
