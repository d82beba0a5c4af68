"""Workers' roles, and writing one."""

from fastapi import APIRouter, Response

from journeyman.ops.client import role_files
from journeyman.ops.console.visit import Visiting
from journeyman.oversight import own_roles

router = APIRouter(prefix="/roles")


@router.get("")
async def list_roles(visit: Visiting) -> Response:
    return visit.page("roles", roles=await visit.session.read(own_roles.listing))


@router.get("/{name}")
async def show_role(visit: Visiting, name: str) -> Response:
    role = await visit.session.read(own_roles.show, name)
    return visit.page("role", role=role, file=role_files.written(dict(role)))


@router.post("")
async def save_role(visit: Visiting) -> Response:
    role = await visit.session.write(own_roles.save, role_files.parse(visit.typed.need("file")))
    return visit.done(f"The role {role.name} is saved.", f"/roles/{role.name}")


@router.post("/{name}/remove")
async def remove_role(visit: Visiting, name: str) -> Response:
    await visit.session.write(own_roles.remove, name)
    return visit.done(f"Your {name} is removed.", "/roles")
