"""Routes for the helper, and for a person's own folders, work pool and memory."""

from typing import Annotated

from fastapi import APIRouter, Query

from journeyman.graph.records.values import Name, Value
from journeyman.memory.rehearsals import sharing
from journeyman.memory.sessions import app_rules, briefing, linking, manifest, pool, runs, unlinking
from journeyman.memory.sessions.checkpoints import Checkpoint, Kept
from journeyman.memory.sessions.kept_items import Placed
from journeyman.memory.sessions.matching import Sighting
from journeyman.ops.api.access import Preview, Server, Signed
from journeyman.ops.server.apps import AppService
from journeyman.org.spaces import signs, tenants

router = APIRouter(tags=["apps"])


class Items(Value):
    items: list[pool.Own]


class FolderList(Value):
    folders: list[linking.OwnSpace]


class SharedItems(Value):
    items: list[pool.Shared]


class LinkedFolders(Value):
    folders: list[unlinking.LinkedFolder]


class Signs(Value):
    signs: list[signs.SignView]


class Tenants(Value):
    tenants: list[tenants.TenantView]


@router.post("/runs")
async def start_run(session: Signed, start: runs.Start) -> briefing.Briefing:
    """Safe to repeat with the same `run`."""
    return await session.write(briefing.start, start)


@router.post("/runs/{id}/moves")
async def move_run(session: Signed, id: Name, seen: Sighting) -> briefing.Briefing:
    return await session.write(briefing.move, id, seen)


@router.post("/runs/{id}/checkpoints")
async def post_checkpoint(service: Server, session: Signed, id: Name, checkpoint: Checkpoint) -> Kept:
    """Safe to repeat."""
    return await AppService(service, session, id).checkpoint(checkpoint)


@router.post("/manifest")
async def read_manifest(session: Signed, since: Annotated[int, Query(ge=0)] = 0) -> manifest.ForHelper:
    """What changed after an edition, or all of it."""
    return await session.write(manifest.for_helper, since)


@router.get("/folders")
async def list_folders(session: Signed) -> FolderList:
    """The caller's own folders and repositories, which nobody else sees."""
    return FolderList(folders=await session.read(linking.own_spaces))


@router.put("/folders/{space}/answer")
async def answer_for_folder(
    session: Signed, space: Name, choice: linking.LinkChoice, dry_run: bool = False
) -> linking.Answered | Preview:
    if dry_run:
        return Preview(lines=await session.rehearse(sharing.answer_for_folder, space, choice))
    return await session.write(linking.answer, space, choice)


@router.get("/folders/linked")
async def list_linked_folders(session: Signed) -> LinkedFolders:
    """The shared spaces that the caller's folders lead to."""
    return LinkedFolders(folders=await session.read(unlinking.linked))


@router.delete("/folders/{space}/link")
async def take_folder_back(session: Signed, space: Name, dry_run: bool = False) -> unlinking.TakenBack | Preview:
    """Moves the caller's notes there to a private space, which the folder then leads to."""
    if dry_run:
        return Preview(lines=await session.rehearse(sharing.take_folder_back, space))
    return await session.write(unlinking.take_back, space)


@router.get("/pool/shared")
async def list_shared_items(session: Signed) -> SharedItems:
    """The caller's items that others can read. Placing one with no space takes it back."""
    return SharedItems(items=await session.read(pool.shared))


@router.get("/pool")
async def list_pool(session: Signed, personal: bool = False) -> Items:
    """With `personal`, the caller's own memory."""
    return Items(items=await session.read(pool.listing, personal))


@router.put("/pool/{id}")
async def place_item(session: Signed, id: Name, placing: pool.Placing, dry_run: bool = False) -> Placed | Preview:
    if dry_run:
        return Preview(lines=await session.rehearse(sharing.place_note, id, placing))
    return await session.write(pool.place, id, placing)


@router.post("/spaces/{space}/signs")
async def add_sign(session: Signed, space: Name, shown: signs.SignView) -> Signs:
    held = await session.write(linking.sign, space, shown, known=True)
    return Signs(signs=held)


@router.delete("/spaces/{space}/signs")
async def remove_sign(session: Signed, space: Name, shown: Annotated[signs.SignView, Query()]) -> Signs:
    return Signs(signs=await session.write(linking.sign, space, shown, known=False))


@router.get("/app-rules")
async def show_app_rules(session: Signed) -> app_rules.Rules:
    return await session.read(app_rules.show)


@router.put("/app-rules")
async def set_app_rules(session: Signed, rules: app_rules.Rules) -> app_rules.Rules:
    return await session.write(app_rules.change, rules)


@router.get("/tenants")
async def list_tenants(session: Signed) -> Tenants:
    return Tenants(tenants=await session.read(tenants.listing))


@router.post("/tenants")
async def register_tenant(
    session: Signed, wanted: tenants.TenantRegistration, dry_run: bool = False
) -> tenants.TenantView | Preview:
    if dry_run:
        return Preview(lines=await session.rehearse(tenants.preview, wanted))
    return await session.write(lambda tx, caller: tenants.view(tx, tenants.register(tx, caller, wanted)))
