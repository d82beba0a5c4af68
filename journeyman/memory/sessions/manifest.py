"""The manifest: a person's spaces, each with its place path and its signs. Later editions arrive as changes."""

from collections import defaultdict
from typing import Literal

from pydantic import Field

from journeyman.graph.ids import stable_id
from journeyman.graph.records.org import ORG, Org, Place
from journeyman.graph.records.sessions import FolderGroup, Manifest
from journeyman.graph.records.spaces import Answer, SignKind, Space
from journeyman.graph.records.values import Value
from journeyman.graph.store import Transaction
from journeyman.memory.sessions import app_rules
from journeyman.memory.sessions.reach import AppReach
from journeyman.org import places
from journeyman.org.access import materials
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller


class ManifestSpace(Value):
    id: str = Field(description="It is also the tag of a stretch of work there, and what a marker file holds")
    name: str
    kind: str
    places: list[str] = Field(description="Paths such as Acme/Northwind/Harbour. None for a person's own space")
    client: str | None
    signs: dict[SignKind, list[str]]
    answer: Answer | None = Field(description="For a repository that isn't linked")


class ManifestChanges(Value):
    outcome: Literal["found"] = "found"
    edition: int
    whole: bool = Field(description="It replaces all that the app holds")
    spaces: list[ManifestSpace]
    removed: list[str]
    transcripts: bool = Field(description="The org keeps whole transcripts")


class ForHelper(ManifestChanges):
    folders: dict[str, Literal["group", "project"]] = Field(description="All that the person has declared, by path")


def for_helper(tx: Transaction, caller: Caller, since: int) -> ForHelper:
    """Return the manifest's changes with the declared folders, so that the helper needn't post every file's path."""
    changes, groups = read(tx, caller, since), tx.find(FolderGroup, person=caller.person)
    return ForHelper(
        **dict(changes), folders={each.path: "project" if each.single else "group" for each in groups if each.declared}
    )


def read(tx: Transaction, caller: Caller, since: int) -> ManifestChanges:
    if changes := changes_since(AppReach(tx, caller), since):
        return changes
    message = "This token is not for an app on the org's allowed list."
    raise Refused(
        "app-not-allowed", message, "Use `journeyman agent add` with an allowed app, or ask an admin to allow it."
    )


def changes_since(reach: AppReach, since: int) -> ManifestChanges | None:
    if not app_rules.gets_manifest(reach.tx, reach.caller):
        return None
    listed = {each.id: each for each in describe(reach, reach.workplaces())}
    manifest = _updated(reach, {id: stable_id("d", each.model_dump())[:14] for id, each in listed.items()})
    whole = not 0 < since <= manifest.edition
    changed = [id for id, edition in manifest.changed.items() if whole or edition > since]
    return ManifestChanges(
        edition=manifest.edition,
        whole=whole,
        spaces=[each for id, each in listed.items() if id in changed],
        removed=[] if whole else [id for id in changed if id not in listed],
        transcripts=app_rules.of(reach.tx).transcripts,
    )


def describe(reach: AppReach, found: list[Space]) -> list[ManifestSpace]:
    tx, ids = reach.tx, [space.id for space in found]
    facts, org = materials.of_spaces(tx, ids), tx.need(Org, ORG).name
    known = tx.get_many(Place, {id for each in facts.values() for id in each.places | each.clients})
    signs: defaultdict[str, defaultdict[SignKind, set[str]]] = defaultdict(lambda: defaultdict(set))
    for sign in reach.signs_of(ids):
        signs[sign.space][sign.kind].add(sign.value)

    def path(place: Place) -> str:
        above = [known[place.client].name] if place.client and place.client != place.id else []
        return "/".join([org, *above, *[place.name] * (place.kind != "org")])

    return [
        ManifestSpace(
            id=space.id,
            name=space.name,
            kind=space.kind,
            places=sorted(path(known[id]) for id in facts[space.id].places if places.knows_of(reach.reader, known[id])),
            client=known[client].name if (client := facts[space.id].client) else None,
            signs={kind: sorted(values) for kind, values in sorted(signs[space.id].items())},
            answer=space.answer,
        )
        for space in found
    ]


def _updated(reach: AppReach, digests: dict[str, str]) -> Manifest:
    before = reach.tx.get(Manifest, f"mf_{reach.caller.id}") or Manifest(id=f"mf_{reach.caller.id}")
    differing = [id for id in {*digests, *before.digests} if digests.get(id) != before.digests.get(id)]
    if before.edition and not differing:
        return before
    edition = before.edition + 1
    return reach.tx.put(
        before.but(edition=edition, digests=digests, changed=before.changed | dict.fromkeys(differing, edition))
    )
