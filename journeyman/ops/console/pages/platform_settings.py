"""What an admin states of outside platforms: tenants, registered spaces and tool servers."""

from typing import get_args

from fastapi import APIRouter, Response

from journeyman.graph.records.spaces import SharedKind
from journeyman.memory.feeds import registering
from journeyman.memory.sessions import linking
from journeyman.ops.api import sessions as sessions_api
from journeyman.ops.api import tools as tools_api
from journeyman.ops.console.visit import Visiting
from journeyman.org import places
from journeyman.org.spaces import signs, spaces, tenants
from journeyman.org.workers import tools

router = APIRouter()
SPELLED = {"github": "GitHub", "imap": "IMAP"}
SIGNS = {
    "remote": "Git remote",
    "first-commit": "First commit",
    "host-id": "ID at its Git host",
    "jira": "Jira key",
    "drive": "Drive or folder ID",
    "chat-project": "Project name in a chat app",
}


@router.get("/settings/platforms")
async def show_platforms(visit: Visiting) -> Response:
    return visit.page(
        "settings_platforms",
        tenants=await visit.session.read(tenants.listing),
        servers=await visit.session.read(tools.servers),
        places=await visit.session.read(places.known),
        platforms={each: SPELLED.get(each, each.capitalize()) for each in get_args(tenants.Platform)},
        kinds={each: each.capitalize() for each in get_args(SharedKind)},
        sign_kinds=SIGNS,
    )


@router.post("/settings/tenants")
async def add_tenant(visit: Visiting) -> Response:
    wanted = visit.typed.into(tenants.TenantRegistration)
    lines = await visit.session.rehearse(tenants.preview, wanted)
    visit.ask_first(f"Register {wanted.key}?", lines, "Register the tenant")
    await visit.session.write(tenants.register, wanted)
    return visit.done("The tenant is registered.")


@router.post("/settings/spaces")
async def register_space(visit: Visiting) -> Response:
    sign = visit.typed.into(signs.SignView, kind=visit.typed.need("sign"))
    space = await visit.session.write(
        registering.register, visit.typed.into(registering.RegisteredSpace, known_by=[sign])
    )
    return visit.done(f"{space.name} is registered.", f"/spaces/{space.id}")


@router.post("/settings/tool-servers/{name}/remove")
async def remove_tool_server(visit: Visiting, name: str) -> Response:
    visit.ask_first(f"Remove {name}?", await visit.session.read(tools.preview_removal, name), "Remove the server")
    await tools_api.remove_tool_server(visit.service, visit.session, name)
    return visit.done(f"{name} is removed.")


@router.get("/spaces/{id}/signs")
async def show_signs(visit: Visiting, id: str) -> Response:
    space = await visit.session.read(spaces.led_by, id)
    return visit.page("space_signs", space=space, signs=await visit.session.read(signs.listing, id), sign_kinds=SIGNS)


@router.post("/spaces/{id}/signs")
async def add_sign(visit: Visiting, id: str) -> Response:
    await sessions_api.add_sign(visit.session, id, visit.typed.into(signs.SignView))
    return visit.done("Apps now know the space by that.")


@router.post("/spaces/{id}/signs/remove")
async def remove_sign(visit: Visiting, id: str) -> Response:
    await visit.session.write(linking.sign, id, visit.typed.into(signs.SignView), known=False)
    return visit.done("Apps no longer know the space by that.")
