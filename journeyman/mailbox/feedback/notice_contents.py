"""Adds to a notice, as it leaves, what its reader may see of a complaint, of gaps, or of a verified answer.

None of that is stored with the notice, so it follows the walls and any erasure up to the moment of sending.
"""

from typing import NamedTuple

from journeyman.clock import day
from journeyman.graph.records.answers import VerifiedAnswer
from journeyman.graph.records.conversations import Outgoing, Request
from journeyman.graph.records.limits import EVERYTHING
from journeyman.graph.records.memory import Source
from journeyman.graph.records.org import Person, Place
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Transaction
from journeyman.language.passages import flat
from journeyman.mailbox.feedback import access, answer_notices, gaps
from journeyman.org import places
from journeyman.org.access import materials
from journeyman.org.access.readers import reader_at
from journeyman.org.people import directory
from journeyman.org.workers import worker_state
from journeyman.policy.seeing import Reader

MOST_GAPS, LONGEST = 15, 1500


class Contents(NamedTuple):
    text: str = ""
    sources: tuple[str, ...] = ()
    reply_to: str = ""
    """The address of the worker that reads a reply to it."""


def of(tx: Transaction, notice: Outgoing) -> Contents:
    reader, id = reader_at(tx, notice.recipients[0]), notice.shows or ""
    if worker_state.stop_on(tx, EVERYTHING) or any(worker_state.stop_on(tx, each) for each in reader.clients):
        return Contents("While work is stopped, the rest can be read only in the console.")
    if reply := tx.get(Outgoing, id):
        return _complaint(tx, reader, reply)
    if worker := tx.get(Worker, id):
        return _gaps(tx, reader, worker)
    if answer := tx.get(VerifiedAnswer, id):
        return (_proposal if answer.state == "proposed" else _to_check)(tx, reader, answer, notice)
    return Contents()


def _complaint(tx: Transaction, reader: Reader, reply: Outgoing) -> Contents:
    if not (reply.rating and access.may_read_reply(tx, reader, reply)):
        return Contents("You may not see what it was made from, so it is only counted there.")
    request = tx.need(Request, reply.request or "")
    asker = directory.holder_of(tx, request.sender)
    name = asker.name if isinstance(asker, Person) else request.sender
    cited = [f"[{n}] {each.subject or each.author}, in {each.space_name}" for n, each in enumerate(reply.citations, 1)]
    parts = [
        f"{name} asked, on {day(request.stored)}:\n{_quoted(request.text or request.subject)}",
        "\n".join(["The answer:", _quoted(reply.text), *cited]),
        reply.rating.comment and f"{name} says:\n{_quoted(reply.rating.comment)}",
        "To put it right for everyone, reply to this message with the right answer.",
    ]
    return Contents("\n\n".join(filter(None, parts)), tuple(reply.sources), tx.need(Worker, reply.worker or "").email)


def _gaps(tx: Transaction, reader: Reader, worker: Worker) -> Contents:
    if not access.looks_after(tx, reader, worker):
        return Contents()
    seen = gaps.as_seen(tx, reader, gaps.recent(tx, [worker.id]))
    shown, parts = seen.gaps[:MOST_GAPS], []
    for client in sorted({each.client or "" for each in shown}):
        lines = [f"- “{each.question}” ({_times(each.count)})" for each in shown if (each.client or "") == client]
        parts.append("\n".join([*[f"For {client}:"] * bool(client), *lines]))
    if more := len(seen.gaps) - len(shown):
        parts.append(f"The console has {more} more.")
    if seen.private:
        count = f"{len(seen.private)} other {'question was' if len(seen.private) == 1 else 'questions were'}"
        parts.append(f"{count} asked in private, {_times(sum(seen.private))} in all. Those are only counted.")
    return Contents("\n\n".join(parts) or "They have all been dealt with since.")


def _proposal(tx: Transaction, reader: Reader, answer: VerifiedAnswer, notice: Outgoing) -> Contents:
    if reader.id not in places.leads_of(tx, [answer.place]):
        return Contents()
    author, place, reply_to = (
        tx.need(Person, answer.author),
        tx.need(Place, answer.place),
        _reader_of(tx, answer, notice),
    )
    parts = [
        f"{author.name} proposes this for {place.name}.",
        f"The question:\n{_quoted(answer.question)}",
        f"The answer:\n{_quoted(answer.text)}",
        reply_to and "Reply “yes” to verify it, or reply with a better answer. Until then, nobody is given it.",
    ]
    return Contents("\n\n".join(filter(None, parts)), (), reply_to)


def _to_check(tx: Transaction, reader: Reader, answer: VerifiedAnswer, notice: Outgoing) -> Contents:
    if not (answer.source and materials.sees_all(tx, reader, [answer.source])):
        return Contents()
    source, reply_to = tx.need(Source, answer.source), _reader_of(tx, answer, notice)
    parts, shown = [f"The question:\n{_quoted(source.subject)}", f"The answer:\n{_quoted(source.body)}"], [source.id]
    if (doubt := answer.doubted_by) and materials.sees_all(tx, reader, [doubt.source]):
        newer = tx.need(Source, doubt.source)
        words = flat((newer.text or "")[slice(*doubt.span)])
        parts.append(f"{newer.author_name or newer.subject} wrote, on {day(newer.time)}:\n{_quoted(words)}")
        shown.append(newer.id)
    parts += ["Reply “yes” if it still stands, or reply with the answer as it is now."] * bool(reply_to)
    return Contents("\n\n".join(parts), tuple(shown), reply_to)


def _reader_of(tx: Transaction, answer: VerifiedAnswer, notice: Outgoing) -> str:
    worker = answer_notices.worker_for(tx, answer) if notice.offer and not notice.chat else None
    return worker.email if worker else ""


def _quoted(text: str) -> str:
    shown = text if len(text) <= LONGEST else f"{text[:LONGEST]}…"
    return "\n".join(f"> {line}".rstrip() for line in shown.splitlines())


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count} times"
