"""The tags by which an index narrows to an audience. The catalog has the last word on every hit."""

from collections.abc import Iterable

from journeyman.graph.ids import stable_id
from journeyman.graph.index import Narrowing
from journeyman.graph.records.memory import Source
from journeyman.graph.records.spaces import Space
from journeyman.graph.store import Transaction
from journeyman.org.access.materials import spaces_seen_by
from journeyman.policy.seeing import Audience, Reader


def of_source(source: Source, space: Space) -> list[str]:
    in_conversation = _tags("party", source.parties) if space.kind == "thread" else []
    return [space.id, *source.also_in, *_tags("contact", source.parties), *in_conversation]


def narrowing(tx: Transaction, audience: Audience) -> Narrowing:
    return [_of_reader(tx, reader) for reader in set(audience.readers)]


def _of_reader(tx: Transaction, reader: Reader) -> list[str]:
    return [*spaces_seen_by(tx, reader), *_tags("party" if reader.is_colleague else "contact", reader.addresses)]


def _tags(capacity: str, addresses: Iterable[str]) -> list[str]:
    return [stable_id(capacity, address) for address in addresses]
