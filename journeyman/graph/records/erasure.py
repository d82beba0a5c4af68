"""Retention, legal holds, and what is left of what was erased."""

from datetime import datetime

from journeyman.graph.store import Node


class Retention(Node):
    scope: str
    """A space's ID, or the org's."""
    days: int


class LegalHold(Node):
    indexed = ("covers",)

    covers: str
    """A source, a space or an author."""
    reason: str
    by: str
    since: datetime


class Sealed(Node):
    """A copy of something deleted under a legal hold. Nothing reads it but a backup."""

    under: tuple[str, ...]
    """A hold on any of these keeps it."""
    item: str


class Tombstone(Node):
    """The mark of an erased source or person. Its ID is a digest of theirs, so that no sync brings them back."""

    by_content: bool = False
    """The source's words are barred too, so an import may bring other words under its name."""


class ErasedSentence(Node):
    """A digest of one erased sentence, by which it is known in a forward, a quote or a copy."""

    indexed = ("anchor",)

    scope: str
    """A space's ID, or the org's."""
    anchor: str
    """A short checksum of its first two words, to look it up by."""
    length: int
    """In words."""
    digest: str
    source: str
    among: int
    """How many sentences of that source are barred."""


class Sweep(Node):
    """Erased items that are still to be cleared from the indexes."""

    items: tuple[str, ...]


class Receipt(Node):
    indexed = ("time",)

    org: str
    time: datetime
    sources: tuple[str, ...]
    people: tuple[str, ...]
    """Digests of addresses."""
    names: tuple[str, ...] = ()
    """Digests of those people's names."""
    contents: tuple[str, ...] = ()
    """Digests of the sources' whole texts."""
    removed: dict[str, int]
    beyond_reach: tuple[str, ...]
