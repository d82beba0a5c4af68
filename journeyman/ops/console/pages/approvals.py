"""Replies and tool calls that wait for the viewer's approval."""

from fastapi import APIRouter, Response

from journeyman.mailbox.approvals import deciding
from journeyman.ops.console import paging
from journeyman.ops.console.visit import Visiting

router = APIRouter(prefix="/approvals")


@router.get("")
async def list_approvals(visit: Visiting, page: paging.Number = 1) -> Response:
    found = await visit.session.read(deciding.listing, paging.needed_for(page))
    return visit.page("approvals", paged=paging.cut_page(found, page))


@router.get("/{id}")
async def show_approval(visit: Visiting, id: str) -> Response:
    return visit.page("approval", approval=await visit.session.write(deciding.show, id))


@router.post("/{id}/approve")
async def grant_approval(visit: Visiting, id: str) -> Response:
    return await _approve(visit, id, None)


@router.post("/{id}/edit")
async def edit_draft(visit: Visiting, id: str) -> Response:
    return await _approve(visit, id, visit.typed.need("text"))


@router.post("/{id}/reject")
async def reject_approval(visit: Visiting, id: str) -> Response:
    await visit.session.write(deciding.reject, id)
    return visit.done("It is rejected.", "/approvals")


async def _approve(visit: Visiting, id: str, text: str | None) -> Response:
    consent = visit.typed.into(deciding.Consent, digest=visit.typed.need("digest"), text=text)
    approval = await visit.session.write(deciding.approve, id, consent)
    return visit.done("It is approved, with your edit." if approval.edited else "It is approved.", "/approvals")
