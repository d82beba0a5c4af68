"""Conversations with workers, and an asker's rating of a reply."""

from fastapi import APIRouter, Response

from journeyman.ops.api import mail, oversight
from journeyman.ops.console import paging
from journeyman.ops.console.paging import Filter, Number
from journeyman.ops.console.visit import Visiting

router = APIRouter()


@router.get("/conversations")
async def list_conversations(visit: Visiting, q: Filter = "", page: Number = 1) -> Response:
    found = await mail.list_conversations(visit.service, visit.session, paging.needed_for(page), q)
    return visit.page("conversations", conversations=paging.cut_page(found.conversations, page))


@router.get("/conversations/{id}")
async def show_conversation(visit: Visiting, id: str, page: Number = 1) -> Response:
    conversation = await mail.show_conversation(visit.service, visit.session, id)
    return visit.page("conversation", conversation=conversation, turns=paging.cut_page(conversation.turns, page))


@router.post("/replies/{id}/rating")
async def rate_reply(visit: Visiting, id: str) -> Response:
    await oversight.rate_reply(visit.session, visit.typed.into(oversight.Rate, reply=id))
    return visit.done("Your rating is saved for the worker's review.")
