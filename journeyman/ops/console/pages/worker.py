"""One worker: its terms, its mailbox, and pausing, resuming and retiring it."""

from fastapi import APIRouter, Response

from journeyman.graph.records.account import Account, Server, Trust
from journeyman.graph.records.roles import NO_ROLE
from journeyman.mailbox.accounts import mailboxes
from journeyman.mailbox.accounts.mailboxes import Binding
from journeyman.ops.api import workers as api
from journeyman.ops.console.pages.fleet import doubts
from journeyman.ops.console.visit import Visit, Visiting
from journeyman.org import places
from journeyman.org.people import people
from journeyman.org.workers import workers
from journeyman.oversight import kill_switch, own_roles, retirement, terms

router = APIRouter(prefix="/workers/{id}")


@router.get("")
async def show_worker(visit: Visiting, id: str) -> Response:
    return visit.page("worker", worker=await visit.session.read(workers.show, id))


@router.post("/pause")
async def pause_worker(visit: Visiting, id: str) -> Response:
    worker = await api.pause_worker(visit.service, visit.session, id, visit.typed.into(api.Pause))
    return visit.done(f"{worker.name} is {worker.state}.{doubts(worker)}")


@router.post("/resume")
async def resume_worker(visit: Visiting, id: str) -> Response:
    if (resume := visit.typed.into(api.Resume)).drop_held:
        lines = await visit.session.read(kill_switch.preview_resuming, id, drop_held=True)
        visit.ask_first("Resume it, and drop what waits?", lines, "Resume and drop")
    await api.resume_worker(visit.session, id, resume)
    worker = await visit.session.read(workers.show, id)
    return visit.done(f"{worker.name} is {worker.state}. {worker.reason}")


@router.get("/terms")
async def offer_terms(visit: Visiting, id: str) -> Response:
    session = visit.session
    roles = [each.name for each in await session.read(own_roles.to_pick_from)] if visit.viewer.person.admin else []
    return visit.page(
        "worker_terms",
        worker=await session.read(workers.show, id),
        places=await session.read(places.known),
        people=await session.read(people.to_pick_from),
        roles=roles and {NO_ROLE: "None: it has every ability"} | {name: name for name in roles},
    )


@router.post("/terms")
async def amend_worker(visit: Visiting, id: str) -> Response:
    """Send only the terms that differ, so that the audit log names what changed."""
    for name in filter(visit.typed.changed, terms.Change.model_fields):
        visit.typed.need(name)  # an emptied term would count as left alone
    before, wanted = await visit.session.read(workers.show, id), visit.typed.into(terms.Change)
    changed = {name: value for name, value in wanted if value is not None and value != getattr(before, name, None)}
    worker = await api.amend_worker(visit.session, id, terms.Change(**changed))
    return visit.done(f"{worker.name}'s terms are saved.", f"/workers/{worker.id}")


@router.get("/mailbox")
async def offer_mailbox(visit: Visiting, id: str) -> Response:
    binding = await visit.session.read(mailboxes.binding_of, id)
    return visit.page("worker_mailbox", worker=await visit.session.read(workers.show, id), binding=binding)


@router.post("/mailbox")
async def set_mailbox(visit: Visiting, id: str) -> Response:
    typed = visit.typed
    imap, smtp = (
        typed.into(Server, **{part: typed.get(f"{name}_{part}") for part in Server.model_fields})
        if typed.get("transport") != "graph"
        else None
        for name in ("imap", "smtp")
    )
    account = typed.into(Account, imap=imap, smtp=smtp, **({} if imap else {"auth": "microsoft"}))
    binding = typed.into(Binding, account=account, trust=typed.into(Trust))
    worker = await visit.service.set_mailbox(visit.session, id, binding)
    return visit.done("The mailbox is saved, and a test message is on its way.", f"/workers/{worker.id}")


@router.get("/retire")
async def offer_retirement(visit: Visiting, id: str) -> Response:
    successors = await visit.session.read(retirement.likely_successors, id)
    return visit.page("worker_retire", worker=await visit.session.read(workers.show, id), successors=successors)


@router.post("/retire")
async def retire_worker(visit: Visiting, id: str) -> Response:
    retire = visit.typed.into(api.Retire)
    await ask_before_retiring(visit, id, retire.successor)
    retired = await visit.session.write(retirement.retire, id, retire.successor)
    worker = await api.halted(visit.service, visit.session, retired.id)
    return visit.done(f"{worker.name} is retired.{doubts(worker)}", f"/workers/{worker.id}")


async def ask_before_retiring(visit: Visit, id: str, successor: str | None) -> None:
    plan = await visit.session.read(retirement.plan_handover, id, successor)
    visit.ask_first(f"Retire {plan.worker}?", plan.lines, f"Retire {plan.worker}")
