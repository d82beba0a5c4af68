"""What users and groups share."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from journeyman.graph.ids import stable_id
from journeyman.graph.records.identity import Provisioned
from journeyman.graph.store import Transaction

Json = dict[str, Any]
CORE = "urn:ietf:params:scim:schemas:core:2.0"
MESSAGES = "urn:ietf:params:scim:api:messages:2.0"
LARGEST_PAGE = 200
T = TypeVar("T")


def folded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key.lower(): folded(each) for key, each in value.items()}
    return [folded(each) for each in value] if isinstance(value, list) else value


def without_nulls(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


def notes_on(tx: Transaction, targets: Sequence[str]) -> dict[str, Provisioned]:
    """Return what the directory has written of each target, or a blank record."""
    ids = {target: stable_id("sc", target) for target in targets}
    stored = tx.get_many(Provisioned, ids.values())
    return {target: stored.get(id) or Provisioned(id=id, target=target) for target, id in ids.items()}


def note_on(tx: Transaction, target: str) -> Provisioned:
    return notes_on(tx, [target])[target]


def page(found: Sequence[T], shown: Callable[[T], Json], start: int = 1, count: int = LARGEST_PAGE) -> Json:
    start, count = max(start, 1), min(max(count, 0), LARGEST_PAGE)
    resources = [shown(each) for each in found[start - 1 : start - 1 + count]]
    return {
        "schemas": [f"{MESSAGES}:ListResponse"],
        "totalResults": len(found),
        "startIndex": start,
        "itemsPerPage": len(resources),
        "Resources": resources,
    }
