"""Taking an erased person's name off sources that give an author by name alone, as a document's metadata does."""

import re
from collections import Counter
from collections.abc import Iterable

from journeyman.graph.ids import name_key, stable_id
from journeyman.graph.records.memory import Source
from journeyman.graph.store import Transaction
from journeyman.memory.erasure import forgetting

UNNAMED = "An erased person"
_BETWEEN_NAMES = re.compile(r"[;,&/]|\band\b")
_BYLINE = re.compile(r"\A(\s*+---[ \t]*+\n(?:(?!---).*+\n){0,100}?author[ \t]*+:).*", re.I)


def digests(names: Iterable[str]) -> set[str]:
    """Return digests of names, the same for "Bo Lind" and "LIND, Bo"."""
    return {stable_id("name", sorted(words)) for name in names if (words := re.findall(r"\w+", name_key(name)))}


def without(tx: Transaction, source: Source, name: str) -> Source:
    """Return a source without its author's name, if that was erased. `name` is as the source gave it."""
    if source.author not in (name, UNNAMED) or "@" in name:
        return source
    if not forgetting.is_barred(tx, *digests([name, *_BETWEEN_NAMES.split(name)])):
        return source
    address = source.address.model_copy(update={"made_by": UNNAMED})
    body = _BYLINE.sub(rf"\1 {UNNAMED}", source.body)
    return source.but(author=UNNAMED, author_name=UNNAMED, address=address, body=body)


def erase(tx: Transaction) -> Counter[str]:
    """Take the names that have been barred off all stored sources."""
    named = [each.id for each in forgetting.stored(tx) if without(tx, each, each.author_name) != each]
    for id in named:
        source = tx.need(Source, id)
        forgetting.rewrite(tx, source, without(tx, source, source.author_name))
    return Counter(bylines=len(named))
