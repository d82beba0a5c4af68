"""Routes for importing, searching and asking."""

from typing import Annotated, Literal

from fastapi import APIRouter
from pydantic import Field, StringConstraints

from journeyman.graph.records.values import Name, Sentence, Value
from journeyman.memory.answering import kept_answers
from journeyman.memory.knowledge import lessons
from journeyman.memory.pipeline import importing, outdating
from journeyman.memory.rehearsals import sharing
from journeyman.memory.results import Experts, Hits, TracedAnswer
from journeyman.memory.retrieval import items
from journeyman.ops.api.access import Done, Preview, Server, Signed
from journeyman.policy.authority import is_a
from journeyman.policy.verdict import enforce

router = APIRouter(tags=["memory"])
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
IndexName = Literal[
    "sources", "memories", "facts", "decisions", "procedures", "commitments", "questions", "syntheses",
    "people", "workers", "places", "spaces", "topics", "lessons",
]  # fmt: skip


class Search(Value):
    query: Words
    index: IndexName | None = None
    limit: int = Field(default=10, ge=1, le=100)
    client: Name | None = None


class Question(Value):
    question: Words
    client: Name | None = None
    keep: bool = Field(default=False, description="Keep the answer, for a person to open again and rate")


class TopicQuery(Value):
    topic: Words
    limit: int = Field(default=5, ge=1, le=100)


class Rebuild(Value):
    index: IndexName | None = None


class Correction(Value):
    text: Sentence


@router.post("/search")
async def search(service: Server, session: Signed, body: Search) -> Hits:
    return await service.gate.search(session.bearer, body.query, body.limit, body.client, body.index or "sources")


@router.post("/ask")
async def ask(service: Server, session: Signed, body: Question) -> TracedAnswer:
    if body.keep:
        enforce(is_a(await session.caller(), "person"))
    answer = await service.ask(session, body.question, body.client)
    id = await session.write(kept_answers.keep, body.question, body.client, answer) if body.keep else None
    return answer.model_copy(update={"id": id})


@router.post("/who")
async def whom_to_ask(service: Server, session: Signed, body: TopicQuery) -> Experts:
    return await service.gate.whom_to_ask(session.bearer, body.topic, body.limit)


@router.get("/items/{id}")
async def open_item(
    service: Server, session: Signed, id: Name, reply: str = "", n: int = 1, record: str = ""
) -> items.Item:
    """A source, record or lesson. In a source, `marked` spans the quote of a reply's n-th citation, or of a record."""
    item = await session.read(items.show, id, items.Quoted(reply, n, record))
    await service.note_reading(session, item.id, item.sources)
    return item


@router.get("/workers/{name}/lessons")
async def list_lessons(service: Server, session: Signed, name: Name) -> lessons.OwnMemory:
    memory = await session.read(lessons.listing, name)
    await service.note_reading(session, "lessons", (each.id for lesson in memory.lessons for each in lesson.sources))
    return memory


@router.patch("/lessons/{id}")
async def correct_lesson(session: Signed, id: Name, body: Correction) -> Done:
    await session.write(lessons.correct, id, body.text)
    return Done()


@router.delete("/lessons/{id}")
async def remove_lesson(session: Signed, id: Name, dry_run: bool = False) -> Done | Preview:
    if dry_run:
        return Preview(lines=await session.read(lessons.preview_removal, id))
    await session.write(lessons.remove, id)
    return Done()


@router.post("/imports")
async def import_batch(session: Signed, batch: importing.Batch, dry_run: bool = False) -> importing.Imported | Preview:
    """Safe to repeat: a message that is already in the space counts as a duplicate."""
    if dry_run:
        return Preview(lines=await session.rehearse(sharing.fill_space, batch))
    return await importing.take_in(session, batch)


@router.post("/imports/end")
async def end_import(session: Signed, ending: importing.ImportEnd) -> outdating.Removed:
    """Once every file is read: takes out the old versions of edited files, and what has gone. Safe to repeat."""
    found, removed = await session.write(importing.outdated, ending), outdating.Removed()
    for start in range(0, len(found), outdating.AT_ONCE):
        removed += await session.write(outdating.remove, found[start : start + outdating.AT_ONCE])
    return removed


@router.get("/imports/backlog")
async def import_backlog(session: Signed, space: Name) -> importing.Backlog:
    return await session.read(importing.backlog, space)


@router.post("/reindex")
async def reindex(service: Server, session: Signed, body: Rebuild | None = None) -> Done:
    """Rebuilds one index, or all, from the catalog. Its searches are unavailable until that is done."""
    await service.gate.reindex(session.bearer, body.index if body else None)
    return Done()
