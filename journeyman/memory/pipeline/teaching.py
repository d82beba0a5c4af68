"""What a colleague tells a worker. It stays with those who were there, until its author shares it with a place."""

from collections.abc import Sequence

from journeyman import clock
from journeyman.graph.records.memory import Origin, Source
from journeyman.graph.records.org import EVERYONE, Person, Place
from journeyman.graph.records.spaces import Space
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Transaction
from journeyman.mailbox.letter import Letter, Party
from journeyman.memory.pipeline import sources
from journeyman.memory.pipeline.identities import id_of
from journeyman.org.access import client_names, materials
from journeyman.org.access.readers import as_reader
from journeyman.org.audit import audit
from journeyman.org.spaces import spaces
from journeyman.outcomes import Refused

APP, ANSWER_APP = "teaching", "verified answer"


def keep(
    tx: Transaction, space: Space, teacher: Person, readers: Sequence[str], subject: str, text: str, run: str, ref: str
) -> Source:
    return _take(tx, space, teacher, _letter(teacher, ref, subject, text, readers), Origin(app=APP, run=run))


def share(tx: Transaction, teacher: Person, note: Source, place: Place, run: str) -> Source:
    """Copy a note into a place. The copy is attached to the note, so it goes when the note is erased."""
    space = spaces.notes_of(tx, teacher.id, place)
    letter = _letter(teacher, note.id, note.subject, note.body, ())
    copy = _take(tx, space, teacher, letter, Origin(app=APP, run=run))
    audit.record(tx, teacher.id, "note.share", note.id, place=place.id)
    return tx.put(copy.but(attached_to=note.id))


def answer(tx: Transaction, space: Space, author: Person, question: str, text: str, id: str) -> Source:
    """Store the words of a verified answer."""
    return _take(tx, space, author, _letter(author, id, question, text, ()), Origin(app=ANSWER_APP, run=id))


def open_to_its_worker(tx: Transaction, source: Source, worker: Worker, by: str) -> Source:
    """Let a worker use what it was taught for the whole org, though it may not be assigned to the org's place."""
    is_the_orgs = EVERYONE in spaces.linked_places(tx.need(Space, source.space))
    if not is_the_orgs or worker.state == "retired" or materials.sees_all(tx, as_reader(tx, worker), [source.id]):
        return source
    if not tx.get(Space, id := f"sp_taught_{worker.id}"):
        spaces.create(tx, by, id, f"Taught to {worker.name}", tx.need(Place, EVERYONE), [worker.email])
    return tx.put(source.but(also_in=(*source.also_in, id)))


def taught_by(tx: Transaction, teacher: Person) -> list[Source]:
    """List the notes that a person has taught, newest first, without their copies."""
    authored = tx.find(Source, author=teacher.id, order="-time")
    return [each for each in authored if each.address.origin.app == APP and not each.attached_to]


def _letter(teacher: Person, ref: str, subject: str, text: str, readers: Sequence[str]) -> Letter:
    sender, to = Party(teacher.email), tuple(map(Party, readers))
    return Letter(
        ref=ref, thread=ref, sender=sender, to=to, subject=subject, body=text, time=clock.now(), is_mail=False
    )


def _take(tx: Transaction, space: Space, teacher: Person, letter: Letter, origin: Origin) -> Source:
    sources.take(tx, space, [letter], teacher.id, origin)
    if source := tx.get(Source, id_of(space, letter)):
        return source
    raise Refused("erased", "That was erased, and can't be brought back.", "Tell me again in a new message.")


def wall_shared(tx: Transaction, sources: list[Source]) -> None:
    """Wall the notes that an older release let a worker share outside the client that they name."""
    copies = [each for each in sources if each.address.origin.app == APP and each.attached_to]
    facts = materials.of_sources(tx, copies)
    for copy in copies:
        if named := client_names.clients_in(tx, copy.subject, copy.body) - facts[copy.id].clients:
            tx.put(copy.but(may_hold=sorted(named)))
