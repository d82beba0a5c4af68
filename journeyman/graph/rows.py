"""How a record is written down, so that every engine compares, orders and returns it alike."""

import hashlib
import json
import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any, NamedTuple, cast

from pydantic import ValidationError
from pydantic_core import PydanticSerializationError

from journeyman.graph.store import N, Node

Key = str | int | None
"""An indexed value as an engine holds it."""

LONGEST_KEY = 1000
"""In characters. Neo4j can't index a value of more than about 8 kB."""

MICROSECONDS = 10**6
"""In a second. A time is indexed as those since 1970."""

MOST_PARSED, LONGEST_PARSED = 2048, 3000
"""How many records are kept as objects, and the characters of each."""
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_UNSTORABLE = re.compile("[\x00\x01\ud7ff-\uffff]")
_ESCAPED = re.compile("[\x01\ud7ff]([0-9a-f]{4})")


class Row(NamedTuple):
    kind: str
    id: str
    version: int
    body: str
    keys: dict[str, Key]


def escape(text: str) -> str:
    """Spell out NUL and lone surrogates, which engines cut off or reject, in a way that keeps the order of texts.

    So too the characters from there to U+FFFF, which Neo4j would sort after the higher ones, as UTF-16 does.
    """
    return _UNSTORABLE.sub(lambda found: ("\x01" if found[0] <= "\x01" else "\ud7ff") + f"{ord(found[0]):04x}", text)


def unescape(text: str) -> str:
    return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), text)


def key_of(value: object) -> Key:
    if value is None:
        return None
    if isinstance(value, str):
        text = escape(value)
        if len(text) <= LONGEST_KEY:
            return text
        return text[:LONGEST_KEY] + hashlib.sha256(text.encode()).hexdigest()
    if isinstance(value, datetime):
        if value.utcoffset() is None:
            raise ValueError(f"The time {value} has no offset, so it can't be compared.")
        return (value - _EPOCH) // timedelta(microseconds=1)
    if isinstance(value, int) and -(2**63) <= value < 2**63:
        return int(value)
    raise ValueError(f"{value!r} can't be indexed: use text, a 64-bit integer, a bool, a time or None.")


def fields_of(kind: type[Node]) -> list[str]:
    """List a kind's indexed fields besides the ID, which every engine indexes anyway."""
    return [field for field in kind.indexed if field != "id"]


def row_of(node: Node) -> Row:
    id = escape(node.id)
    if len(id) > LONGEST_KEY:
        raise ValueError(f"An ID has at most {LONGEST_KEY} characters; this one starts {node.id[:40]!r}.")
    try:
        body = node.model_dump_json()
    except PydanticSerializationError:
        # Badly encoded mail holds lone surrogates, which only the standard library's JSON can carry.
        body = body_of(node.model_dump(mode="json"))
    kind = type(node)
    keys = {field: key_of(getattr(node, field)) for field in fields_of(kind)}
    return Row(kind.__name__, id, node.version, body, keys)


def body_of(fields: dict[str, Any]) -> str:
    return json.dumps(fields, separators=(",", ":"))


def node_of(kind: type[N], body: str) -> N:
    """Make a record from its body. One transaction after another reads the same small ones, so those are kept."""
    return cast("N", _kept(kind, body)) if len(body) <= LONGEST_PARSED else _parsed(kind, body)


def _parsed(kind: type[N], body: str) -> N:
    try:
        return kind.model_validate_json(body)
    except ValidationError as error:
        if error.errors()[0]["type"] != "json_invalid":
            raise
    return kind.model_validate(json.loads(body))


_kept = lru_cache(maxsize=MOST_PARSED)(_parsed)
