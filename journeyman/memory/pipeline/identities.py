"""Which source a letter is. In an import, other words are never the same source, whatever name they come under."""

from collections.abc import Sequence
from typing import NamedTuple

from journeyman.graph.ids import stable_id
from journeyman.graph.records.memory import Claim, Source
from journeyman.graph.records.org import ORG, Org, Person
from journeyman.graph.records.spaces import Space
from journeyman.graph.records.values import domain_of
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Between, Transaction
from journeyman.mailbox.letter import Letter, Party
from journeyman.mailbox.reading.cleaning import clean
from journeyman.memory.erasure import forgetting
from journeyman.org.people import directory


def id_of(space: Space, letter: Letter, ref: str | None = None) -> str:
    """Return a letter's usual source ID, which follows from its name alone."""
    # Exports often number their messages afresh in each thread.
    return stable_id("src", space.id, letter.thread, ref or letter.ref)


class Credit(NamedTuple):
    author: str
    name: str
    """As it is shown."""
    claim: Claim | None = None


def credit_for(tx: Transaction, space: Space, letter: Letter) -> Credit:
    """Return a letter's author. Anyone can write a group's headers, so only the org's own group is believed."""
    party, post = letter.sender, letter.post
    if post and not isinstance(directory.holder_of(tx, party.email), Person | Worker):
        is_ours = post.group == party.email and domain_of(party.email) == tx.need(Org, ORG).domain
        # A worker's conversations hold only verified mail, and here it was the group that was verified.
        if not (is_ours and post.author.email) or space.kind == "thread":
            claim = Claim(email=post.author.email, name=post.author.name, by=party.email)
            return Credit(claimed_author(post.author), f"{claim.name or claim.email} (via {post.group})", claim)
        party = post.author
    if isinstance(person := directory.holder_of(tx, party.email), Person):
        return Credit(person.id, person.name)
    return Credit(party.email or party.name, party.name or party.email)


def claimed_author(party: Party) -> str:
    """Return a key for someone who is only said to be an author. It is nobody's ID or address."""
    return stable_id("claimed", party.email or party.name)


def digest_of(space: Space, author: str, letter: Letter) -> str:
    return stable_id("dg", space.id, author, letter.body.split() or letter.subject)


def is_document(letter: Letter) -> bool:
    return not letter.is_mail and letter.thread == letter.ref and not letter.parents


def ids_by_path(space: Space, path: str) -> list[str]:
    """List a document's usual IDs, one for an import of each folder above it, the nearest first."""
    parts = path.split("/")
    refs = ("/".join(parts[-count:]) for count in range(1, len(parts)))
    return [stable_id("src", space.id, ref, ref) for ref in refs]


def in_own_thread(space: Space, letter: Letter, id: str) -> Letter:
    """Give a document whose name is taken its own thread, since two documents of one name are no conversation."""
    return letter.model_copy(update={"thread": id}) if _is_alone(letter) and id != id_of(space, letter) else letter


class Identities:
    """Chooses source IDs for one batch, whose earlier letters aren't stored yet."""

    def __init__(self, tx: Transaction, space: Space, letters: Sequence[Letter], *, by_content: bool) -> None:
        self._tx, self._space, self._by_content = tx, space, by_content
        self._given: dict[str, Letter] = {}
        self._alone: dict[object, str] = {}
        ids = [id_of(space, letter) for letter in letters]
        ids += [forgetting.version_id(id_of(space, each), self._digest(each)) for each in letters if by_content]
        forgetting.is_barred(tx, *ids)  # in one read
        tx.get_many(Source, ids)

    def of(self, letter: Letter, path: str) -> str | None:
        """Return a letter's source ID, or None if it was erased."""
        tx, usual = self._tx, id_of(self._space, letter)
        if not self._by_content:
            return None if forgetting.is_barred(tx, usual) else usual
        version = forgetting.version_id(usual, digest := self._digest(letter))
        if version in self._given or tx.get(Source, version):
            return version
        if self._is_at(usual, letter):
            return usual
        if _is_alone(letter) and (elsewhere := self._elsewhere(letter)):
            return elsewhere
        contents = [version, *[digest] * is_document(letter), *[usual] * letter.is_mail]
        names = [usual, *(ids_by_path(self._space, path) if is_document(letter) else ())]
        if forgetting.is_barred(tx, *contents) or forgetting.is_barred_by_name(tx, *names):
            return None
        return version if usual in self._given or tx.get(Source, usual) or forgetting.is_barred(tx, usual) else usual

    def give(self, id: str, letter: Letter) -> None:
        self._given[id] = letter
        if _is_alone(letter):
            self._alone[self._content(letter)] = id

    def _digest(self, letter: Letter) -> str:
        return digest_of(self._space, credit_for(self._tx, self._space, letter).author, letter)

    def _content(self, letter: Letter) -> object:
        """Return what makes two letters the same. The time counts for a message, but not for a copy of a file."""
        return self._digest(letter), letter.to, letter.cc, None if is_document(letter) else letter.time

    def _is_at(self, id: str, letter: Letter) -> bool:
        if given := self._given.get(id):
            return self._digest(given) == self._digest(letter) or _same_mail(letter, given.body)
        if not (stored := self._tx.get(Source, id)):
            return False
        # The digest outlasts a cut that an erasure made, and its author may have joined the org since.
        authors = {credit_for(self._tx, self._space, letter).author, letter.sender.email or letter.sender.name}
        if stored.digest in {digest_of(self._space, author, letter) for author in authors}:
            return True
        return (stored.author in authors and stored.body == letter.body) or _same_mail(letter, stored.body)

    def _elsewhere(self, letter: Letter) -> str | None:
        if letter.to or letter.cc:  # it may be seen by others
            return None
        when = letter.time if letter.time and not is_document(letter) else Between()
        for each in self._tx.find(Source, digest=self._digest(letter), time=when):
            same_time = is_document(letter) or letter.time == (each.time if each.dated else None)
            if same_time and len(each.parties) <= 1 and forgetting.stands_alone(self._tx, each):
                return each.id
        return self._alone.get(self._content(letter))


def _is_alone(letter: Letter) -> bool:
    return not letter.is_mail and letter.thread in (None, letter.ref) and not letter.parents


def _same_mail(letter: Letter, body: str) -> bool:
    """Tell whether a mail has these words, apart from a footer that a list or a gateway added."""
    return letter.is_mail and clean(letter.body, letter.sender).text.split() == clean(body, letter.sender).text.split()
