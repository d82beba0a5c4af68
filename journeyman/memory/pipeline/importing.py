"""Importing an archive into a space, a batch at a time."""

from pydantic import Field

from journeyman.graph.records.memory import Chore, Origin, Source
from journeyman.graph.records.org import EVERYONE
from journeyman.graph.records.spaces import Space
from journeyman.graph.records.values import Email, Name, Value
from journeyman.graph.store import OneOf, Transaction
from journeyman.mailbox.letter import Letter
from journeyman.memory.pipeline import sources
from journeyman.memory.queues import chores, readings
from journeyman.org import audit, directory, materials, places, spaces
from journeyman.org.readers import reader_for
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller, is_admin_or
from journeyman.policy.verdict import enforce


class Batch(Value):
    space: Name
    place: Name
    only: list[Email] = Field(default=[], description="Makes a new space private to these people and workers")
    run: Name = Field(description="The same for all the batches of one import")
    letters: list[Letter] = Field(max_length=500)


class Imported(sources.Tally):
    space: str
    crowded: bool = Field(description="The extractor's queue is half full. Wait before the next batch")


class Backlog(Value):
    waiting: int
    failed: int


def import_batch(tx: Transaction, caller: Caller, batch: Batch) -> Imported:
    space = _space_for(tx, caller, batch)
    waiting = tx.count(Chore)
    if batch.letters and waiting >= chores.MOST_WAITING:  # some may be a rebuild's, which don't count there
        chores.check_room(tx)
    tally = sources.take(tx, space, batch.letters, caller.id, Origin(app="import", run=batch.run))
    if tally.kept:
        audit.record(tx, caller.id, "source.import", space.id, kept=tally.kept)
    crowded = 2 * (waiting + tally.kept + tally.attachments) > chores.MOST_WAITING
    return Imported(space=space.id, crowded=crowded, **tally.model_dump())


def backlog(tx: Transaction, caller: Caller, name: str) -> Backlog:
    space = spaces.named(tx, caller, name)
    waiting = tx.count(Chore, space=space.id) + readings.waiting(tx, space.id)
    failed = tx.count(Source, space=space.id, failed=True)
    if (waiting or failed) and not caller.admin:
        walled = materials.walled_threads(tx, reader_for(tx, caller), space.id)
        sources = tx.find(Source, thread=OneOf(walled))
        waiting -= chores.waiting_among(tx, sources) + readings.waiting_among(tx, walled)
        failed -= sum(each.failed for each in sources)
    return Backlog(waiting=waiting, failed=failed)


def _space_for(tx: Transaction, caller: Caller, batch: Batch) -> Space:
    place = places.named(tx, caller, batch.place)
    writers = set() if place.id == EVERYONE else places.holding(tx, [place.id], "member", "lead")
    enforce(is_admin_or(caller, writers, f"a member of {place.name}"))
    readers = frozenset(directory.colleague(tx, email).id for email in batch.only)
    if readers and not caller.admin and caller.id not in readers:
        raise Refused("not-a-reader", "You would not see this space yourself.", "Add your own address with `--only`.")
    space = spaces.lookup(tx, caller, batch.space)
    if space is None:
        return spaces.create_archive(tx, caller, batch.space, place, batch.only)
    facts = materials.of_spaces(tx, [space.id])[space.id]
    # Importing must never show a text to more people, or to others, than the command named.
    if place.id not in facts.places or (readers and readers != facts.private_to):
        message = f"The space {space.name} exists, with another audience."
        raise Refused("other-audience", message, "Choose a new name, or change its audience with `journeyman space`.")
    wider = facts.public or facts.shared_with or len(facts.places) > 1
    if wider and is_admin_or(caller, places.leads_of(tx, [place.id]), "a lead"):
        message = f"The space {space.name} is also open to others than {place.name}."
        raise Refused("other-audience", message, "Choose a new name, or ask a lead to import it.")
    return space
