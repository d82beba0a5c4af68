"""Finds the space for a folder on a person's machine, trying the strongest signs first."""

from collections.abc import Iterable

from pydantic import Field

from journeyman.graph.ids import name_key
from journeyman.graph.records.spaces import Sign, SignKind, Space
from journeyman.graph.records.values import Name, Sentence, Value
from journeyman.memory.sessions import app_rules, folders
from journeyman.memory.sessions.folders import Path
from journeyman.memory.sessions.paths import plain_path, project_name
from journeyman.memory.sessions.reach import AppReach
from journeyman.org import places
from journeyman.org.spaces import signs, spaces, tenants
from journeyman.org.spaces.git_remotes import name_of, plain_remote
from journeyman.outcomes import Refused

NAMING: tuple[SignKind, ...] = ("chat-project", "jira", "drive", "host-id", "remote")


class Sighting(Value):
    """What the helper saw of a folder."""

    path: Path = Field(description="The top of the repository, or the folder with the marker file, or else the folder")
    remote: Sentence | None = Field(default=None, description="Only `origin`: a fork's upstream is another space")
    first_commit: Name | None = None
    marker: Name | None = Field(default=None, description="The space ID in a `.journeyman` file")


def space_for(reach: AppReach, seen: Sighting) -> Space | None:
    """Find a folder's space, or None. An unknown repository becomes its person's own space, to be asked about."""
    path, remote = plain_path(seen.path), plain_remote(seen.remote or "")
    if not (remote or seen.first_commit or seen.marker):
        folders.unrecognised(reach, path)
        return folders.space_at(reach, path)
    space = by_signs(reach, seen) or _declared(reach, seen, path, remote) or _met(reach, seen, path, remote)
    if space:
        folders.recognised(reach, path, space)
    else:
        folders.unrecognised(reach, path)
    return space


def by_signs(reach: AppReach, seen: Sighting) -> Space | None:
    remote = plain_remote(seen.remote or "")
    exact = _holding(
        reach, signs.matching(reach.tx, "remote" if remote else "first-commit", remote or seen.first_commit)
    )
    if not remote:  # with no host, nothing says whose a copy is
        exact = [(sign, space) for sign, space in exact if space.person or sign.person]
    decided = [space for sign, space in exact if space.answer == "private" or (sign.person and not space.person)]
    linked = [space for _, space in exact if not space.person]
    return next(iter([*decided, *linked, *_related(reach, seen, remote), *(space for _, space in exact)]), None)


def named(reach: AppReach, name: str) -> Space:
    """Find a space for a chat app, by a space's or a place's ID or name, or by a sign."""
    tx = reach.tx
    if space := reach.space(name):
        return space
    known = [place for place in places.known_as(tx, reach.caller, name) if place.id in reach.reader.places]
    found = [space for kind in NAMING for _, space in _holding(reach, signs.matching(tx, kind, name))]
    if len(known) == 1 and not found:
        return spaces.notes_of(tx, reach.caller.id, known[0])
    found = found or [space for space in tx.find(Space, key=name_key(name)) if reach.knows(space)]
    if len(ids := sorted({space.id for space in found})) > 1:
        raise Refused("ambiguous-space", f"Several spaces are known as {name!r}.", f"Use one of: {', '.join(ids)}.")
    if not found:
        raise Refused(
            "unknown-space", f"You know of no space or project {name!r}.", "Use an ID from the manifest, or none."
        )
    return found[0]


def _sightings_of(reach: AppReach, space: Space) -> list[Sighting]:
    """Describe a person's own repository as the helper would see it again."""
    own = reach.signs_of([space.id])
    first = next((sign.value for sign in own if sign.kind == "first-commit"), None)
    remotes: list[str | None] = [sign.value for sign in own if sign.kind == "remote"]
    return [Sighting(path="/", remote=remote, first_commit=first) for remote in remotes or [None]]


def successor(reach: AppReach, space: Space) -> Space:
    """Return the linked space that a person's own repository has turned out to be, or else the space itself."""
    if space.person is None or space.answer == "private":
        return space
    found = (by_signs(reach, seen) for seen in _sightings_of(reach, space))
    return reach.space(space.merged_into or "") or next((each for each in found if each and not each.person), space)


def alike(reach: AppReach, space: Space) -> list[Space]:
    """List the linked spaces with the same first commit. They are only ever suggested."""
    first = [sign.value for sign in reach.signs_of([space.id]) if sign.kind == "first-commit"]
    found = [each for value in first for _, each in _holding(reach, signs.matching(reach.tx, "first-commit", value))]
    return list({each.id: each for each in found if not each.person}.values())


def must_answer(reach: AppReach, space: Space) -> bool:
    if space.answer in (None, "private"):
        return False
    demanding = reach.reader.clients & set(app_rules.of(reach.tx).ask_first)
    remotes = [sign.value for sign in reach.signs_of([space.id]) if sign.kind == "remote"]
    owners = {tenant.client for remote in remotes if (tenant := tenants.of_remote(reach.tx, remote))}
    return bool(demanding & owners if owners else demanding)


def _related(reach: AppReach, seen: Sighting, remote: str) -> list[Space]:
    """Match by marker or first commit. These travel with forks and templates, so they count only on the same side."""
    marked = reach.space(seen.marker or "")
    if marked and not marked.person and _same_side(reach, marked, remote, moved=False):
        return [marked]
    ids = {sign.space for sign in signs.matching(reach.tx, "first-commit", seen.first_commit) if not sign.person}
    space = reach.space(ids.pop()) if len(ids) == 1 and remote else None
    return [space] if space and _same_side(reach, space, remote, moved=True) else []


def _same_side(reach: AppReach, space: Space, remote: str, *, moved: bool) -> bool:
    theirs = [sign.value for sign in reach.signs_of([space.id]) if sign.kind == "remote"]
    if not remote:
        return not theirs
    if theirs and name_of(remote) not in map(name_of, theirs):  # a template's copy looks just like a rename
        return False
    client, tenant = reach.facts(space).client, tenants.of_remote(reach.tx, remote)
    if tenant and tenant.client:
        return tenant.client == client
    if client and (moved or theirs):  # among the company's repositories, a copy may be for another client
        return False
    return tenant is not None


def _declared(reach: AppReach, seen: Sighting, path: str, remote: str) -> Space | None:
    """Match by declared folder. A client's repository doesn't become the company's by lying in one of its folders."""
    space, tenant = folders.space_at(reach, path, declared=True), tenants.of_remote(reach.tx, remote)
    if space is None or (tenant and tenant.client not in (None, reach.facts(space).client)):
        return None
    if space.person and folders.is_project(reach, path):  # so that linking it links the repository
        signs.add(reach.tx, space.id, [("remote", remote), ("first-commit", seen.first_commit)], reach.person.id)
    return space


def _met(reach: AppReach, seen: Sighting, path: str, remote: str) -> Space | None:
    if not (remote or seen.first_commit):
        return None
    tenant = tenants.of_remote(reach.tx, remote)
    client = tenant.client if tenant and tenant.client in reach.reader.clients else None
    space = reach.new_space("repo", project_name(remote or path), answer="unasked", client=client)
    signs.add(reach.tx, space.id, [("remote", remote), ("first-commit", seen.first_commit)], reach.person.id)
    return space


def _holding(reach: AppReach, found: Iterable[Sign]) -> list[tuple[Sign, Space]]:
    """Pair signs with their spaces, leaving out those that are closed to the person."""
    theirs = [sign for sign in found if sign.person in (None, reach.person.id)]
    return [(sign, space) for sign in theirs if (space := reach.space(sign.space))]
