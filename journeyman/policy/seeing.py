"""Who may see what: audiences and client walls."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple

from journeyman.outcomes import Refused
from journeyman.policy.verdict import verdict

Ids = frozenset[str]
NO_CLIENT = "-"
"""An audience that is bound to this gets no client's material."""


@dataclass(frozen=True)
class Reader:
    kind: Literal["person", "worker", "contact", "stranger"]
    id: str = ""
    addresses: Ids = frozenset()
    places: Ids = frozenset()
    clients: Ids = frozenset()
    """Those that a colleague is assigned to, or the one that a contact belongs to."""
    lent_by: Ids = frozenset()
    """For a narrowed agent or bot: its lender's addresses."""

    @property
    def is_colleague(self) -> bool:
        return self.kind in ("person", "worker")

    @property
    def known_as(self) -> Ids:
        """The names by which a platform's list may hold this reader: addresses, and their domains."""
        addresses = self.addresses | self.lent_by
        return addresses | {f"@{address.rpartition('@')[2]}" for address in addresses}


STRANGER = Reader("stranger")


class Material(NamedTuple):
    """All that decides who may see one source."""

    places: Ids = frozenset()
    private_to: Ids | None = None
    public: bool = False
    shared_with: Ids = frozenset()
    clients: Ids = frozenset()
    parties: Ids = frozenset()
    in_conversation: bool = False
    personal_to: str | None = None
    written: date | None = None
    evidence: tuple["Material", ...] = ()
    space_circle: Ids | None = None
    """Whom its platform lets into its space, where that is limited."""
    circles: tuple[Ids, ...] = ()
    """The platform's further limits on this item."""
    homes: tuple["Material", ...] = ()
    """For an item in several spaces: each of them. One of them must let the reader in."""
    may_hold: Ids = frozenset()
    """Further clients whose material may be in it."""

    @property
    def client(self) -> str | None:
        return min(self.clients, default=None)


def one_client_only(reader: Reader, material: Material) -> Refused | None:
    """Nobody reads a thread that two clients share until a lead has sorted it."""
    if len(material.clients) <= 1:
        return None
    return Refused("held-for-a-lead", "Two clients take part in this thread.", "Ask a lead to assign it to one.")


def personal_memory(reader: Reader, material: Material) -> Refused | None:
    """A person's own memory is theirs alone. No list or link opens it to a worker."""
    if material.personal_to in (None, reader.id):
        return None
    return Refused("personal-memory", "This is someone's personal memory.", "Ask them to share it.")


def client_wall(reader: Reader, material: Material) -> Refused | None:
    """A client's material is for those assigned to that client, whatever other list they are on."""
    if material.clients <= reader.clients and material.may_hold <= reader.clients:
        return None
    return Refused("client-wall", "This belongs to a client.", "Ask an admin to assign the reader to that client.")


def space_audience(reader: Reader, material: Material) -> Refused | None:
    """Colleagues see their places' spaces, contacts what they were party to or were given, and all what is public."""
    was_party = bool(reader.addresses & material.parties)
    if material.homes:
        allowed = any(not (space_audience(reader, home) or platform_allows(reader, home)) for home in material.homes)
    elif material.public or material.personal_to == reader.id:
        allowed = True
    elif reader.kind == "contact":
        allowed = was_party or bool(reader.clients & material.shared_with)
    elif not reader.is_colleague:
        allowed = False
    elif material.in_conversation:
        allowed = was_party
    elif material.private_to is not None:
        allowed = reader.id in material.private_to
    else:
        allowed = bool(reader.places & material.places)
    if allowed:
        return None
    return Refused("space-audience", "The reader is not in this space's audience.", "Ask a lead of its place.")


def platform_allows(reader: Reader, material: Material) -> Refused | None:
    """No link widens what a platform allows. A worker has no account there, and gets a space by being assigned."""
    circles, whole = material.circles, material.space_circle
    if whole is not None and not (reader.kind == "worker" and whole):
        circles = (whole, *circles)
    if all(reader.known_as & circle for circle in circles):
        return None
    return Refused("platform-permissions", "Its platform doesn't let the reader see it.", "Ask for access there.")


def every_source(reader: Reader, material: Material) -> Refused | None:
    """A fact is for those who may see its evidence."""
    if all(all_may_see([reader], each) for each in material.evidence):
        return None
    return Refused("every-source", "The reader may not see its evidence.", "Cite evidence that they may see.")


SEEING = (one_client_only, personal_memory, client_wall, space_audience, platform_allows, every_source)


def all_may_see(readers: Iterable[Reader], material: Material) -> bool:
    verdicts = [verdict(SEEING, reader, material) for reader in readers]
    return bool(verdicts) and not any(verdicts)


@dataclass(frozen=True)
class Audience:
    """Everyone for whom a search is made."""

    readers: tuple[Reader, ...]
    bound_to: str | None = None
    beyond: tuple[Reader, ...] = ()
    """For a private word to the asker: leave out what all of these may see too."""
    until: date | None = None
    """For a question about the past: leave out what was written later."""

    def admits(self, material: Material) -> bool:
        return (
            all_may_see(self.readers, material)
            and (self.bound_to is None or material.clients | material.may_hold <= {self.bound_to})
            and not all_may_see(self.beyond, material)
            and not (self.until and material.written and material.written > self.until)
        )

    @property
    def clients(self) -> Ids:
        """The clients that every reader may know of."""
        return frozenset.intersection(*(reader.clients for reader in self.readers))
