"""Taking messages into a space as sources. Taking one twice changes nothing."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from journeyman import clock
from journeyman.graph.records.memory import IMPORT, Origin, Source
from journeyman.graph.records.spaces import Space
from journeyman.graph.records.values import Value
from journeyman.graph.store import OneOf, Transaction
from journeyman.mailbox.letter import Letter
from journeyman.mailbox.reading import participants
from journeyman.memory.erasure import erased_names, erased_words, forgetting
from journeyman.memory.pipeline import loose_replies, quoted_mail, threads
from journeyman.memory.pipeline.identities import Identities, credit_for, digest_of, id_of, in_own_thread
from journeyman.memory.queues import to_index
from journeyman.org.audit import audit
from journeyman.org.people import directory
from journeyman.org.spaces import spaces
from journeyman.redacting import without_secrets


class Tally(Value):
    kept: int
    duplicates: int
    dropped_by: dict[str, int]
    attachments: int


class TakenLetter(NamedTuple):
    """The source that a letter or one of its attachments became, or is a duplicate of."""

    number: int
    """Of the letter, among those given."""
    letter: Letter
    source: str
    attached_to: str | None


class Taken(NamedTuple):
    tally: Tally
    held: list[TakenLetter]


def take(
    tx: Transaction, space: Space, letters: Sequence[Letter], taken_by: str, origin: Origin, paths: Sequence[str] = ()
) -> Taken:
    """Store letters as sources of a space. In an import, `paths` names the file of each."""
    letters = [letter.redacted() for letter in letters]
    dropped: Counter[str] = Counter()
    held: list[TakenLetter] = []
    new: dict[str, tuple[TakenLetter, str]] = {}
    identities = Identities(tx, space, letters, by_content=origin.app == IMPORT)

    def admit(number: int, letter: Letter, attached_to: str | None) -> str | None:
        id = identities.of(letter, paths[number] if paths else "")
        rule = _filter(tx, letter) if id else "erased"
        if id and not rule and id not in new:
            if known := tx.get(Source, id):
                _wall(tx, known, letter)
                _credit_again(tx, space, known, letter)
            elif (body := erased_words.without(tx, space.id, letter.body)) is None and not letter.enclosures:
                rule = "erased"
            else:
                subject = erased_words.subject_without(tx, space.id, letter.subject, body_was_cut=body != letter.body)
                new[id] = (
                    TakenLetter(number, letter.model_copy(update={"subject": subject}), id, attached_to),
                    body or "",
                )
                identities.give(id, letter)
        if id and not rule:
            held.append(TakenLetter(number, letter, id, attached_to))
            return id
        dropped.update([] if attached_to else [rule or ""])
        return None

    for number, letter in enumerate(letters):
        if id := admit(number, letter, None):
            for enclosed in _enclosed(letter):
                admit(number, enclosed, id)
    placed = [(in_own_thread(space, each.letter, id), _parties(tx, each.letter)) for id, (each, _) in new.items()]
    made = [
        _source(tx, space, each, body, parties, thread, taken_by, origin)
        for (each, body), (_, parties), thread in zip(
            new.values(), placed, threads.place(tx, space.id, placed), strict=True
        )
    ]
    stored, twins = _keep(tx, made)
    to_index.queue(tx, stored)
    loose_replies.join(tx, stored)
    quoted_mail.keep(tx, list(tx.get_many(Source, (each.id for each in stored)).values()))
    kept = sum(source.attached_to is None for source in stored)
    duplicates = len(letters) - kept - dropped.total()
    tally = Tally(kept=kept, duplicates=duplicates, dropped_by=dropped, attachments=len(stored) - kept)
    return Taken(tally, [each._replace(source=twins.get(each.source, each.source)) for each in held])


def _keep(tx: Transaction, sources: list[Source]) -> tuple[list[Source], dict[str, str]]:
    """Store sources, except twins with the same words, author and thread. Return the new ones, and each twin's ID."""
    if not sources:
        return [], {}
    alike: defaultdict[tuple[str, str], dict[str, Source]] = defaultdict(dict)
    for each in tx.find(Source, digest=OneOf({s.digest for s in sources}), thread=OneOf({s.thread for s in sources})):
        alike[each.digest, each.thread][each.id] = each
    changed: dict[str, Source] = {}
    twins: dict[str, str] = {}
    for source in sources:
        others = alike[source.digest, source.thread]
        twin = next((each for each in others.values() if set(source.parties) <= set(each.parties)), None)
        if twin is None:
            changed[source.id] = others[source.id] = source
            continue
        twins[source.id] = twin.id
        if source.id not in twin.twins:
            changed[twin.id] = others[twin.id] = twin.but(twins=(*twin.twins, source.id))
    return [each for each in tx.put_many(list(changed.values())) if each.version == 1], twins


def _enclosed(letter: Letter) -> list[Letter]:
    fields = {"parents": (letter.ref,), "is_mail": False, "enclosures": (), "kind": "person"}
    return [
        letter.model_copy(update=fields | {"ref": f"{letter.ref}#{number}", "subject": each.name, "body": each.text})
        for number, each in enumerate(letter.enclosures, 1)
        if each.text
    ]


def revise(tx: Transaction, space: Space, letter: Letter, taken_by: str, origin: Origin) -> None:
    """Take an edit of a message that is already a source. What was made from its old words goes."""
    before, letter = tx.get(Source, id_of(space, letter)), letter.redacted()
    if not before:
        return
    body = erased_words.without(tx, space.id, letter.body) or ""
    subject = erased_words.subject_without(tx, space.id, letter.subject, body_was_cut=body != letter.body)
    edited = before.but(body=body, subject=subject)
    if (edited := erased_names.without(tx, edited, letter.sender.name)) != before:
        _wall(tx, before, letter)
        forgetting.rewrite(tx, before, edited.but(digest=""))
        audit.record(tx, taken_by, "source.revise", before.id, run=origin.run)


def _wall(tx: Transaction, stored: Source, letter: Letter) -> None:
    """Wall a stored message's thread by any contacts that another copy or an edit of it shows."""
    threads.add_participants(tx, stored.thread, {*_parties(tx, letter), *participants.of(letter)})


def _credit_again(tx: Transaction, space: Space, stored: Source, letter: Letter) -> None:
    """Give a group's mail its real author, where an older release stored it as the group's."""
    if letter.post and stored.author == letter.sender.email:
        author, name, claim = credit_for(tx, space, letter)
        if author != stored.author:
            credited = stored.but(author=author, author_name=name, claim=claim, noted_by=None)
            to_index.queue(tx, [tx.put(credited)])


def _filter(tx: Transaction, letter: Letter) -> str | None:
    if forgetting.is_barred(tx, *map(forgetting.digest_of, {letter.sender.email, letter.author.email})):
        return "erased"
    if letter.from_bot:
        return "bot-mail"
    # A program sends an invitation, but a person chose its time and place.
    invites = letter.kind == "automatic" and any(each.text and each.name.endswith(".ics") for each in letter.enclosures)
    if letter.kind != "person" and not invites:
        return f"{letter.kind}-mail"
    has_text = letter.body.strip() or letter.subject.strip() or any(each.text for each in letter.enclosures)
    return None if has_text else "no-text"


def _parties(tx: Transaction, letter: Letter) -> list[str]:
    return directory.expand(tx, (party.email for party in (letter.sender, *letter.to, *letter.cc) if party.email))


def _source(
    tx: Transaction,
    space: Space,
    held: TakenLetter,
    body: str,
    parties: list[str],
    thread: str,
    taken_by: str,
    origin: Origin,
) -> Source:
    letter = held.letter
    author, author_name, claim = credit_for(tx, space, letter)
    source = Source(
        id=held.source,
        address=spaces.address_in(space, author, taken_by, origin),
        space=space.id,
        thread=thread,
        ref=without_secrets(letter.ref),
        author=author,
        author_name=author_name,
        claim=claim,
        parties=tuple(parties),
        time=letter.time or clock.now(),
        dated=letter.time is not None,
        subject=letter.subject,
        body=body,
        is_mail=letter.is_mail,
        digest=digest_of(space, author, letter),
        attached_to=held.attached_to,
    )
    source = erased_names.without(tx, loose_replies.marked(source, letter), letter.sender.name)
    return forgetting.without_the_erased(tx, source, [id_of(space, letter, ref) for ref in letter.parents])
