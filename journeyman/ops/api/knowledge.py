"""Routes for records, cards and syntheses."""

from fastapi import APIRouter

from journeyman.graph.records.knowledge import PageKind, RecordKind
from journeyman.graph.records.values import Name, Sentence, Value
from journeyman.graph.store import Transaction
from journeyman.memory.extraction import by_model, statements
from journeyman.memory.knowledge import cards, organizational
from journeyman.memory.knowledge.organizational import Part, RecordView
from journeyman.memory.queues import to_extract
from journeyman.ops.api.access import Done, Limit, Server, Signed
from journeyman.org.budget.costs import EXTRACTOR
from journeyman.org.chat_models.lineups import Lineups, is_allowed
from journeyman.policy.authority import Caller
from journeyman.settings import ChatModel

router = APIRouter(tags=["knowledge"])


class Records(Value):
    records: list[RecordView]


class Pages(Value):
    pages: list[cards.PageView]


class ApprovalChange(Value):
    approved: bool = True


class Fixing(Value):
    page: Name
    line: Name
    text: Sentence | None = None


class Reextraction(Value):
    space: Name | None = None


class Queued(Value):
    sources: int
    extractor: str


@router.get("/records")
async def list_records(
    service: Server,
    session: Signed,
    place: Name,
    part: Part = "collective",
    kind: RecordKind | None = None,
    limit: Limit = 50,
    words: str = "",
) -> Records:
    """A place's collective memory, its organizational memory, or what is proposed to its lead."""
    records = await session.read(organizational.listing, place, part, kind, limit, words)
    await service.note_reading(session, "records", (record.source for record in records))
    return Records(records=records)


@router.get("/records/{id}")
async def show_record(service: Server, session: Signed, id: Name) -> RecordView:
    record = await session.read(organizational.show, id)
    await service.note_reading(session, id, [record.source])
    return record


@router.post("/records/{id}/confirm")
async def confirm_record(session: Signed, id: Name) -> RecordView:
    return await session.write(organizational.confirm, id)


@router.post("/records/{id}/approval")
async def approve_record(session: Signed, id: Name, body: ApprovalChange) -> RecordView:
    return await session.write(organizational.approve, id, body.approved)


@router.get("/pages")
async def read_pages(
    service: Server, session: Signed, about: Name, kind: PageKind = "card", history: bool = False
) -> Pages:
    """`about` is a place, a space, or a person's address."""
    pages = await session.read(cards.read, about, kind, history)
    await service.note_reading(session, kind, (id for page in pages for line in page.lines for id in line.sources))
    return Pages(pages=pages)


@router.post("/pages/fix")
async def fix_line(session: Signed, body: Fixing) -> Done:
    await session.write(cards.fix, body.page, body.line, body.text)
    return Done()


@router.post("/reextract")
async def reextract(service: Server, session: Signed, body: Reextraction) -> Queued:
    """Has the current extractor read what another one read. Approvals are kept."""
    version = await session.read(_extractor, service.settings.chat_model)
    total, after = await session.write(to_extract.reextract, version, body.space, None)
    while after:
        queued, after = await session.write(to_extract.reextract, version, body.space, after)
        total += queued
    return Queued(sources=total, extractor=version)


def _extractor(tx: Transaction, caller: Caller, server: ChatModel | None) -> str:
    lineup = Lineups(tx, server).of(EXTRACTOR)
    by_chat = any(is_allowed(tx, each.settings) for each in lineup)
    return by_model.version_for(lineup[0].settings.name) if by_chat else statements.VERSION
