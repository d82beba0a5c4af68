"""What a worker's chat model is given: standing instructions, and outside tools."""

from fastapi import APIRouter, Response

from journeyman.ops.api import tools as api
from journeyman.ops.console.visit import Visiting
from journeyman.org.chat_models.lineups import Lineups
from journeyman.org.workers import tools, workers
from journeyman.oversight.instructions import Instructions

router = APIRouter(prefix="/workers/{id}/tools")


@router.get("")
async def show_tools(visit: Visiting, id: str) -> Response:
    session = visit.session
    worker, server = await session.read(workers.show, id), visit.service.settings.chat_model
    return visit.page(
        "worker_tools",
        worker=worker,
        instructions=(await api.show_instructions(session, id)).text,
        may_instruct=await session.read(lambda tx, caller: caller.id in workers.deciders(tx, workers.named(tx, id))),
        grants=(await api.list_grants(session, id)).grants,
        servers=(await api.list_tool_servers(session)).servers if visit.viewer.person.admin else [],
        has_model=await session.read(lambda tx, _: bool(Lineups(tx, server).of(worker.id))),
    )


@router.post("/instructions")
async def give_instructions(visit: Visiting, id: str) -> Response:
    await api.give_instructions(visit.session, id, visit.typed.into(Instructions, text=visit.typed.get("text") or ""))
    return visit.done("The instructions are saved.")


@router.post("/grant")
async def grant_tool(visit: Visiting, id: str) -> Response:
    server, _, tool = visit.typed.need("tool").partition("/")
    granting = visit.typed.into(tools.Granting, server=server, tool=tool, changes_things=not visit.typed.get("reads"))
    await api.grant_tool(visit.session, id, granting)
    return visit.done(f"It may now use {tool}.")


@router.post("/revoke")
async def revoke_tool(visit: Visiting, id: str) -> Response:
    await api.revoke_tool(visit.session, id, visit.typed.need("grant"))
    return visit.done("The tool is taken away.")


@router.post("/register")
async def register_server(visit: Visiting, id: str) -> Response:
    server = await api.register_tool_server(visit.service, visit.session, visit.typed.into(tools.ServerRegistration))
    return visit.done(f"{server.name} is registered. No worker can use a tool of it until you grant one.")
