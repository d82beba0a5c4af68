"""Taking messages into a space as sources. Taking one twice changes nothing."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from journeyman import clock
from journeyman.graph.ids import stable_id
from journeyman.graph.records.knowledge import REPEATS
from journeyman.graph.records.memory import Origin, Source
from journeyman.graph.records.org import Person
from journeyman.graph.records.spaces import Space
from journeyman.graph.records.values import Value
from journeyman.graph.store import OneOf, Transaction
from journeyman.mailbox.letter import Letter
from journeyman.mailbox.reading import participants
from journeyman.memory.erasure import forgetting, legal_holds
from journeyman.memory.pipeline import threads
from journeyman.memory.queues import chores, redraws
from journeyman.org import audit, directory, spaces
from journeyman.redacting import without_secrets


class Tally(Value):
    kept: int
    duplicates: int
    dropped_by: dict[str, int]
    attachments: int


def take(tx: Transaction, space: Space, letters: Sequence[Letter], taken_by: str, origin: Origin) -> Tally:
    letters = [letter.redacted() for letter in letters]
    dropped: Counter[str] = Counter()
    passed: dict[str, Letter] = {}
    attached_to: dict[str, str] = {}
    ids = [id_of(space, letter) for letter in letters]
    forgetting.is_barred(tx, *ids)  # in one read
    for id, letter in zip(ids, letters, strict=True):
        if rule := _filter(tx, id, letter):
            dropped[rule] += 1
            continue
        passed.setdefault(id, letter)
        for enclosed in _enclosed(letter):
            if (own := id_of(space, enclosed)) not in passed and not _filter(tx, own, enclosed):
                passed[own], attached_to[own] = enclosed, id
    known = tx.get_many(Source, passed)
    for id, source in known.items():
        _wall(tx, source, passed[id])
    new = [(letter, _parties(tx, letter)) for id, letter in passed.items() if id not in known]
    made = [
        _source(tx, space, letter, parties, thread, attached_to.get(id_of(space, letter)), taken_by, origin)
        for (letter, parties), thread in zip(new, threads.place(tx, space.id, new), strict=True)
    ]
    stored = _keep(tx, made)
    chores.queue(tx, stored)
    kept = sum(source.attached_to is None for source in stored)
    duplicates = len(letters) - kept - dropped.total()
    return Tally(kept=kept, duplicates=duplicates, dropped_by=dropped, attachments=len(stored) - kept)


def _keep(tx: Transaction, sources: list[Source]) -> list[Source]:
    """Leaves out one that has the words and the author of another in its thread."""
    if not sources:
        return []
    alike: defaultdict[tuple[str, str], dict[str, Source]] = defaultdict(dict)
    for each in tx.find(Source, digest=OneOf({s.digest for s in sources}), thread=OneOf({s.thread for s in sources})):
        alike[each.digest, each.thread][each.id] = each
    changed: dict[str, Source] = {}
    for source in sources:
        others = alike[source.digest, source.thread]
        twin = next((each for each in others.values() if set(source.parties) <= set(each.parties)), None)
        if twin is None:
            changed[source.id] = others[source.id] = source
        elif source.id not in twin.twins:
            changed[twin.id] = others[twin.id] = twin.but(twins=(*twin.twins, source.id))
    return [each for each in tx.put_many(list(changed.values())) if each.version == 1]


def _enclosed(letter: Letter) -> list[Letter]:
    fields = {"parents": (letter.ref,), "is_mail": False, "enclosures": ()}
    return [
        letter.model_copy(update=fields | {"ref": f"{letter.ref}#{number}", "subject": each.name, "body": each.text})
        for number, each in enumerate(letter.enclosures, 1)
        if each.text
    ]


def revise(tx: Transaction, space: Space, letter: Letter, taken_by: str, origin: Origin) -> None:
    """Take an edit of a message that is already a source. What was made from its old words goes."""
    before, letter = tx.get(Source, id_of(space, letter)), letter.redacted()
    if before and (before.body, before.subject) != (letter.body, letter.subject):
        _wall(tx, before, letter)
        legal_holds.seal(tx, before)
        forgetting.forget_derived(tx, [before.id])
        tx.unlink(tx.neighbours([before.id], REPEATS))
        redraws.after_change(tx, before.space, before.author)
        edited = before.but(body=letter.body, subject=letter.subject, text=None, passages=(), noted_by=None, digest="")
        chores.queue(tx, [tx.put(edited)])
        audit.record(tx, taken_by, "source.revise", before.id, run=origin.run)


def _wall(tx: Transaction, stored: Source, letter: Letter) -> None:
    """Another copy of a message, or an edit, may show a contact whom the stored one didn't."""
    threads.add_participants(tx, stored.thread, {*_parties(tx, letter), *participants.of(letter)})


def id_of(space: Space, letter: Letter, ref: str | None = None) -> str:
    # Exports often number their messages afresh in each thread.
    return stable_id("src", space.id, letter.thread, ref or letter.ref)


def _filter(tx: Transaction, id: str, letter: Letter) -> str | None:
    if forgetting.is_barred(tx, id, forgetting.digest_of(letter.sender.email)):
        return "erased"
    if letter.from_bot:
        return "bot-mail"
    if letter.kind != "person":
        return f"{letter.kind}-mail"
    return None if letter.body.strip() or letter.subject.strip() else "no-text"


def _parties(tx: Transaction, letter: Letter) -> list[str]:
    return directory.expand(tx, (party.email for party in (letter.sender, *letter.to, *letter.cc) if party.email))


def _source(
    tx: Transaction,
    space: Space,
    letter: Letter,
    parties: list[str],
    thread: str,
    attached_to: str | None,
    taken_by: str,
    origin: Origin,
) -> Source:
    holder = directory.holder_of(tx, letter.sender.email)
    person = holder if isinstance(holder, Person) else None
    author = person.id if person else letter.sender.email or letter.sender.name
    source = Source(
        id=id_of(space, letter),
        address=spaces.address_in(space, author, taken_by, origin),
        space=space.id,
        thread=thread,
        ref=without_secrets(letter.ref),
        author=author,
        author_name=person.name if person else letter.sender.name or letter.sender.email,
        parties=tuple(parties),
        time=letter.time or clock.now(),
        dated=letter.time is not None,
        subject=letter.subject,
        body=letter.body,
        is_mail=letter.is_mail,
        digest=stable_id("dg", space.id, author, letter.body.split() or letter.subject),
        attached_to=attached_to,
    )
    return forgetting.without_the_erased(tx, source, [id_of(space, letter, ref) for ref in letter.parents])
