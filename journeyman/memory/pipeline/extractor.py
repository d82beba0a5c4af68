"""The extractor: it cleans and embeds sources, reads quiet threads for records, and hands both to the memory actor."""

import logging
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from anyio import to_thread

from journeyman.graph.records.leases import Lease
from journeyman.inference.models import Models
from journeyman.language.passages import sentences
from journeyman.memory.extraction import assent, by_model, statements
from journeyman.memory.extraction.notes import Message, Note
from journeyman.memory.extraction.topics import phrase_of
from journeyman.memory.metering import MeteredChat
from journeyman.memory.queues import to_extract, to_index
from journeyman.memory.queues.claiming import ExtractorWork
from journeyman.memory.queues.to_extract import Unread
from journeyman.memory.retrieval.indexing import Passage, read
from journeyman.org.auth.actor_credential import ActorCredential
from journeyman.org.auth.credentials import Bearer
from journeyman.retry import retry_until_available

BUILT_IN_AT_ONCE, BY_MODEL_AT_ONCE = 40, 4

log = logging.getLogger(__name__)


class Extract(NamedTuple):
    lease: Lease
    text: str | None
    """None where the source could not be read."""
    passages: list[Passage]


class Noted(NamedTuple):
    """What was found in one message."""

    source: str
    context: list[str]
    extractor: str
    notes: list[Note]
    agrees: bool = False


class ExtractorGate(Protocol):
    async def claim_sources(self, bearer: Bearer, wait: float, messages: int) -> ExtractorWork | None: ...


class MemoryWriter(Protocol):
    async def keep(self, bearer: Bearer, extracts: Sequence[Extract]) -> None: ...
    async def keep_notes(self, bearer: Bearer, threads: Sequence[tuple[Lease, list[Noted]]]) -> None: ...


class Extractor:
    def __init__(
        self,
        credential: ActorCredential,
        gate: ExtractorGate,
        memory: MemoryWriter,
        models: Models,
        chat: MeteredChat | None = None,
    ) -> None:
        self._credential = credential
        self._gate = gate
        self._memory = memory
        self._models = models
        self._chat = chat

    async def run(self, idle: float) -> None:
        """Returns once there has been nothing to do for `idle` seconds."""
        messages = BY_MODEL_AT_ONCE if self._chat else BUILT_IN_AT_ONCE
        while work := await retry_until_available(
            lambda: self._gate.claim_sources(self._credential.bearer, idle, messages)
        ):
            await (self._index(work.sources) if work.sources else self._read(work.threads))

    async def _index(self, claims: list[to_index.ClaimedSource]) -> None:
        extracts = await to_thread.run_sync(lambda: [self._extract(claim) for claim in claims])
        await retry_until_available(lambda: self._memory.keep(self._credential.bearer, extracts))

    async def _read(self, claims: list[to_extract.ClaimedThread]) -> None:
        threads = [(claim.lease, [await self._note(each) for each in claim.unread]) for claim in claims]
        await retry_until_available(lambda: self._memory.keep_notes(self._credential.bearer, threads))

    def _extract(self, claim: to_index.ClaimedSource) -> Extract:
        try:
            return Extract(claim.lease, *read(claim.source, self._models.embedder))
        except Exception:  # the source is marked as failed, and must hold up no other
            log.exception("Could not extract %s", claim.source.id)
            return Extract(claim.lease, None, [])

    async def _note(self, unread: Unread) -> Noted:
        message, earlier = unread.message, unread.earlier
        context, version = [each.id for each in earlier], statements.VERSION
        if message.kept_as:
            return Noted(message.id, [], to_extract.AS_KEPT, _as_kept(message))
        if self._chat and unread.for_model:
            by_this_model = by_model.version_for(self._chat.name)
            shown = [message.id, *context]
            if by_model.is_one_line(message.text):
                version = by_this_model  # the built-in models read it, and no reextraction would do otherwise
            elif reply := await self._chat.ask(by_model.prompt_for(message, earlier), unread.client, shown):
                return Noted(message.id, context, by_this_model, by_model.checked(reply, message, earlier))
        try:
            notes = await to_thread.run_sync(statements.note, self._models, message, earlier)
            return Noted(message.id, context, version, notes, assent.agrees(message.text))
        except Exception:  # it stays searchable, and must hold up no other
            log.exception("Could not read %s for records", message.id)
            return Noted(message.id, context, "failed", [])


def _as_kept(message: Message) -> list[Note]:
    """Goals, plans, tasks and checklists change too often to be records."""
    match message.kept_as:
        case "memory" | "fact" | "decision" as kind:
            phrases = (phrase_of(message.text[start:end]) for start, end in sentences(message.text))
            return [Note(kind, (0, len(message.text)), next(filter(None, phrases), ""))]
    return []
