"""Notices that ask a person about a verified answer, and finding the notice that a message replies to."""

from collections.abc import Iterable
from datetime import timedelta

from journeyman import clock
from journeyman.graph.records.answers import VerifiedAnswer
from journeyman.graph.records.conversations import Call, Outgoing, Request
from journeyman.graph.records.org import Person, Place
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Between, Transaction
from journeyman.mailbox.conversations import conversations
from journeyman.mailbox.outbound import notices
from journeyman.org import places
from journeyman.org.access.readers import as_reader, reader_at
from journeyman.org.people import system_mail

PAGE = "/answers"
ANSWERED_IN_A_CHAT_WITHIN = timedelta(days=3)


def proposed(tx: Transaction, answer: VerifiedAnswer) -> None:
    text = "A colleague has given the right answer to a question. It counts once a lead has verified it."
    _ask(tx, "proposed", answer, places.leads_of(tx, [answer.place]), "An answer waits for you to verify it", text)


def doubted(tx: Transaction, answer: VerifiedAnswer) -> None:
    text = "A newer source disagrees with a verified answer. Until it is checked, askers are shown both."
    occasion = ("doubted", answer.doubted_by and answer.doubted_by.source)
    _ask(tx, occasion, answer, responsible(tx, answer), "A verified answer may be out of date", text)


def due(tx: Transaction, answer: VerifiedAnswer) -> None:
    text = "The day has come to check a verified answer again. It is still given meanwhile."
    _ask(tx, ("due", answer.check_on), answer, responsible(tx, answer), "A verified answer is due for a check", text)


def responsible(tx: Transaction, answer: VerifiedAnswer) -> set[str]:
    """Return its author while they are in its place, and the lead who verified it, or else the place's leads."""
    leads, author = places.leads_of(tx, [answer.place]), tx.need(Person, answer.author)
    is_there = answer.place in as_reader(tx, author).places
    return {*(leads & {answer.verifier or ""} or leads), *[author.id] * is_there}


def replied_to(tx: Transaction, request: Request) -> Outgoing | None:
    """Return the notice of a complaint or of a verified answer that this message answers, if it went to its sender."""
    if not request.may_instruct or request.parent:
        return None
    if request.venue:  # a chat has no threads, so the notice must be the last thing that was said there
        last, since = conversations.last_word(tx, request), clock.now() - ANSWERED_IN_A_CHAT_WITHIN
        after = Between(after=max(last.made, since) if last else since)
        sent = tx.find(Outgoing, connector=request.venue.connector, worker=None, made=after, order="-made")
        found = [each for each in sent if each.chat == request.venue.chat][:1]
    else:
        found = list(tx.get_many(Outgoing, (ref.partition("@")[0] for ref in request.parents)).values())
    own = reader_at(tx, request.sender).addresses
    asking = (each for each in found if each.shows and not tx.get(Worker, each.shows))
    return next((each for each in asking if own & set(each.recipients)), None)


def _ask(tx: Transaction, why: object, answer: VerifiedAnswer, people: Iterable[str], subject: str, text: str) -> None:
    occasion, worker = (why, answer.id), worker_for(tx, answer)
    if worker is None:
        for person in (each for each in tx.get_many(Person, people).values() if not each.left):
            system_mail.send(tx, occasion, person, subject, text, page=PAGE, shows=answer.id)
        return
    offer = Call(ability="verify_answer", arguments={"answer": answer.id})
    notices.tell(tx, occasion, worker, people, subject, text, page=PAGE, shows=answer.id, offer=offer)


def worker_for(tx: Transaction, answer: VerifiedAnswer) -> Worker | None:
    """Find a worker that can take a reply about an answer: one that it is a test of, or one of its place."""
    client = tx.need(Place, answer.place).client
    ids = [*answer.workers, *sorted(places.holding(tx, [answer.place], "member"))]
    found = tx.get_many(Worker, ids)
    in_service = (found[id] for id in ids if id in found and found[id].state != "retired" and found[id].mailbox)
    return next((each for each in in_service if client in {None, *as_reader(tx, each).clients}), None)
