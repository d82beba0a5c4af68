"""Declared folders. The closest declared ancestor decides which space a path is in."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from journeyman.graph.ids import stable_id
from journeyman.graph.records.sessions import FolderGroup
from journeyman.graph.records.spaces import Space
from journeyman.graph.records.values import Value
from journeyman.memory.sessions.paths import below, is_root, plain_path, project_name
from journeyman.memory.sessions.reach import AppReach
from journeyman.org.audit import audit
from journeyman.outcomes import Refused

Path = Annotated[str, StringConstraints(min_length=1, max_length=4096)]


class Declaration(Value):
    kind: Literal["group", "project"]
    path: Path = Field(description="The absolute path of the project, or of the folder that holds the projects")
    subprojects: list[Path] | None = Field(default=None, max_length=500, description="A group's direct subfolders")


def undeclared(path: str) -> Refused:
    return Refused(
        "unknown-folder",
        f"{path} is not declared, and the manifest doesn't recognise it.",
        'Inspect it for build files or `.git`. Have the person say whether it is a "project" or a "group of projects". '
        'Then call again with `declare`: {"kind": "project" or "group", "path": the top folder, "subprojects": [...]}.',
    )


def declare(reach: AppReach, declared: Declaration, working_in: str) -> None:
    """Declare a folder. Declaring it again, also as the other kind, keeps its spaces."""
    path = plain_path(declared.path)
    if is_root(path):
        raise Refused("bad-input", "A whole disk can't be declared.", "Declare the folder that holds the projects.")
    if below(working_in, path) is None:
        raise Refused("bad-input", f"{working_in} is not inside {path}.", "Declare it, or a folder above it.")
    group = _group_at(reach, path).but(single=declared.kind == "project", declared=True)
    parent, _, name = path.rpartition("/")
    if known := _group_at(reach, parent).projects.get(name):
        group = group.but(projects={"": known} | group.projects)
    group = reach.tx.put(group)
    for listed in (declared.subprojects or ()) if not group.single else ():
        _project(reach, reach.tx.need(FolderGroup, group.id), _subfolder(path, listed))
    audit.record(reach.tx, reach.caller.id, "folder.declare", group.id)


def recognised(reach: AppReach, path: str, space: Space) -> None:
    """Remember a path's space, so that an app which knows only the path starts there unasked."""
    group = _group_at(reach, path)
    if group.recognised != space.id and not is_root(path):
        reach.tx.put(group.but(recognised=space.id))


def unrecognised(reach: AppReach, path: str) -> None:
    """Forget the spaces recognised at or above a path, where the helper has found no repository or marker."""
    stale = [group for group in _above(reach, path) if group.recognised]
    reach.tx.put_many([group.but(recognised=None) for group in stale if group.declared])
    reach.tx.delete(group.id for group in stale if not group.declared)


def space_at(reach: AppReach, path: str, *, declared: bool = False) -> Space | None:
    for group in _above(reach, path):
        steps = below(path, group.path)
        subfolder = "" if group.single or not steps else steps[0]
        if not (declared or subfolder) and (space := reach.space(group.recognised or "")):
            return space
        if group.declared:
            return _project(reach, group, subfolder)
    return None


def is_project(reach: AppReach, path: str) -> bool:
    group = next((each for each in _above(reach, path) if each.declared), None)
    return group is not None and len(below(path, group.path) or ()) == (0 if group.single else 1)


def repoint(reach: AppReach, before: str, after: str) -> None:
    for group in reach.tx.find(FolderGroup, person=reach.person.id):
        if before in (*group.projects.values(), group.recognised):
            projects = {name: after if id == before else id for name, id in group.projects.items()}
            reach.tx.put(
                group.but(projects=projects, recognised=after if group.recognised == before else group.recognised)
            )


def _above(reach: AppReach, path: str) -> list[FolderGroup]:
    """List the folder groups at or above a path, the closest first."""
    steps = path.split("/")
    ids = [_id(reach, "/".join(steps[:length])) for length in range(1, len(steps) + 1)]
    return sorted(reach.tx.get_many(FolderGroup, ids).values(), key=lambda group: -len(group.path))


def _project(reach: AppReach, group: FolderGroup, subfolder: str) -> Space:
    """Return a project folder's space. If that has been closed to the person, the folder gets a new one of theirs."""
    if space := reach.space(group.projects.get(subfolder, "")):
        return space
    space = reach.new_space("folder", project_name(f"{group.path}/{subfolder}".rstrip("/")))
    reach.tx.put(group.but(projects=group.projects | {subfolder: space.id}))
    return space


def _subfolder(group: str, given: str) -> str:
    try:
        path = plain_path(given)
    except Refused:
        path = plain_path(f"{group}/{given}")
    if len(steps := below(path, group) or []) != 1:
        raise Refused("bad-input", f"{given!r} is not a direct subfolder of {group}.", "List only the folders in it.")
    return steps[0]


def _group_at(reach: AppReach, path: str) -> FolderGroup:
    blank = FolderGroup(id=_id(reach, path), person=reach.person.id, path=path, single=True, declared=False)
    return reach.tx.get(FolderGroup, blank.id) or blank


def _id(reach: AppReach, path: str) -> str:
    return stable_id("fg", reach.person.id, path)
