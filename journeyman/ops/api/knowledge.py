"""Routes for records, cards and syntheses, and the chat model that may make them."""

from fastapi import APIRouter

from journeyman.graph.records.knowledge import PageKind, RecordKind
from journeyman.graph.records.values import Name, Sentence, Value
from journeyman.memory.extraction import by_model, statements
from journeyman.memory.knowledge import cards, organizational
from journeyman.memory.knowledge.organizational import Part, RecordView
from journeyman.memory.queues import to_extract
from journeyman.ops.api.access import Done, Limit, Server, Signed
from journeyman.work.gate import model_calls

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
    model = service.settings.chat_model
    by_chat = model and (await session.read(model_calls.show, model)).allowed
    version = by_model.version_for(model.name) if model and by_chat else statements.VERSION
    total, after = await session.write(to_extract.reextract, version, body.space, None)
    while after:
        queued, after = await session.write(to_extract.reextract, version, body.space, after)
        total += queued
    return Queued(sources=total, extractor=version)


@router.get("/model")
async def show_model(service: Server, session: Signed) -> model_calls.ModelView:
    return await session.read(model_calls.show, service.settings.chat_model)


@router.post("/model/approval")
async def approve_model(service: Server, session: Signed, body: ApprovalChange) -> model_calls.ModelView:
    """Lets the org's content go to a chat model that isn't local."""
    return await session.write(model_calls.approve, service.settings.chat_model, body.approved)
