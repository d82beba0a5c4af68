"""Routes for workers, and the kill switch."""

import asyncio

from fastapi import APIRouter

from journeyman.graph.records.values import Email, Name, Sentence, Value
from journeyman.mailbox.accounts.mailboxes import Binding
from journeyman.ops.api.access import Done, Preview, Server, Signed
from journeyman.org.workers import spawning, workers
from journeyman.org.workers.workers import WorkerView
from journeyman.oversight import kill_switch, retirement, terms
from journeyman.oversight.kill_switch import Stopping, UncertainSend

router = APIRouter(tags=["workers"])


class Workers(Value):
    workers: list[WorkerView]


class Pause(Value):
    reason: Sentence | None = None


class Resume(Value):
    drop_held: bool = False


class Retire(Value):
    successor: Name | None = None


class NewStop(Pause):
    client: Name | None = None


class Lift(Resume):
    client: Name | None = None


class Halted(Value):
    unknown_sends: list[UncertainSend]


class StopResult(WorkerView, Halted):
    pass


class Stops(Value):
    stops: list[kill_switch.StopView]


@router.post("/workers")
async def spawn_worker(session: Signed, spec: spawning.WorkerSpec) -> spawning.Spawned:
    """Takes an admin's own sign-in."""
    return await session.write(spawning.spawn, spec)


@router.get("/workers")
async def list_workers(session: Signed, master: Email | None = None) -> Workers:
    return Workers(workers=await session.read(workers.listing, master))


@router.get("/workers/{name}")
async def show_worker(session: Signed, name: Name) -> WorkerView:
    return await session.read(workers.show, name)


@router.patch("/workers/{name}")
async def amend_worker(session: Signed, name: Name, change: terms.Change) -> WorkerView:
    """Its master can narrow its terms and hand it over. Only an admin can widen them."""
    return await session.read(workers.show, (await session.write(terms.amend, name, change)).id)


@router.post("/workers/{name}/pause")
async def pause_worker(service: Server, session: Signed, name: Name, body: Pause) -> StopResult:
    """The kill switch. No send of the worker's begins after this returns."""
    return await halted(service, session, (await session.write(kill_switch.pause, name, body.reason or "")).id)


@router.post("/workers/{name}/resume")
async def resume_worker(
    session: Signed, name: Name, body: Resume | None = None, dry_run: bool = False
) -> WorkerView | Preview:
    if dry_run:
        return Preview(lines=await session.read(kill_switch.preview_resuming, name, bool(body and body.drop_held)))
    return await session.write(kill_switch.resume, name, bool(body and body.drop_held))


@router.get("/workers/{name}/will")
async def preview_retirement(session: Signed, name: Name, successor: Name | None = None) -> retirement.HandoverPlan:
    """Where its own memory would go, and what would go unanswered."""
    return await session.read(retirement.plan_handover, name, successor)


@router.post("/workers/{name}/retire")
async def retire_worker(
    service: Server, session: Signed, name: Name, body: Retire | None = None, dry_run: bool = False
) -> StopResult | Preview:
    successor = body.successor if body else None
    if dry_run:
        return Preview(lines=(await session.read(retirement.plan_handover, name, successor)).lines)
    return await halted(service, session, (await session.write(retirement.retire, name, successor)).id)


@router.put("/workers/{name}/mailbox")
async def set_mailbox(service: Server, session: Signed, name: Name, binding: Binding) -> WorkerView:
    """The worker shows as unreachable until a test message has gone out and come back."""
    return await service.set_mailbox(session, name, binding)


@router.post("/stops")
async def stop_work(service: Server, session: Signed, body: NewStop) -> Halted:
    """The kill switch for all work for one client or, without one, for everything."""
    stopping = await session.write(kill_switch.stop, body.client, body.reason or "")
    return Halted(unknown_sends=await session.read(kill_switch.as_told_to, await service.halt(session.org, stopping)))


@router.get("/stops")
async def list_stops(session: Signed) -> Stops:
    """Those that concern the caller. For an admin, that is all."""
    return Stops(stops=await session.read(kill_switch.stops))


@router.post("/stops/lift")
async def lift_stop(session: Signed, body: Lift, dry_run: bool = False) -> Done | Preview:
    if dry_run:
        return Preview(lines=await session.read(kill_switch.preview_lifting, body.client, body.drop_held))
    await session.write(kill_switch.lift, body.client, body.drop_held)
    return Done()


async def halted(service: Server, session: Signed, worker: str) -> StopResult:
    doubts, view = await asyncio.gather(
        service.halt(session.org, Stopping([worker])), session.read(workers.show, worker)
    )
    told = await session.read(kill_switch.as_told_to, doubts) if doubts else []
    return StopResult(**dict(view), unknown_sends=told)
