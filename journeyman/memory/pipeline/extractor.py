"""The extractor: it cleans and embeds sources, reads quiet threads for records, and hands both to the memory actor."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from anyio import to_thread

from journeyman.graph.records.leases import Lease
from journeyman.graph.store import Link
from journeyman.inference.models import Models
from journeyman.language.passages import sentences
from journeyman.memory.extraction import assent, by_model, second_opinion, statements
from journeyman.memory.extraction.notes import Message, Note
from journeyman.memory.extraction.second_opinion import Change
from journeyman.memory.extraction.topics import phrase_of
from journeyman.memory.metering import MeteredChat
from journeyman.memory.queues import to_extract, to_index
from journeyman.memory.queues.claiming import ExtractorWork
from journeyman.memory.queues.to_extract import Unread
from journeyman.memory.retrieval.indexing import Passage, read
from journeyman.org.auth.actor_credential import ActorCredential
from journeyman.org.auth.credentials import Bearer
from journeyman.retry import retry_until_available

BUILT_IN_AT_ONCE, BY_MODEL_AT_ONCE = 40, 16
"""Messages in one claim."""
CALLS_AT_ONCE, CHARACTERS_A_TOKEN = 4, 2
"""Two characters a token leave room for the instructions and the earlier messages."""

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
    async def keep_notes(
        self, bearer: Bearer, threads: Sequence[tuple[Lease, list[Noted]]], to_judge: bool
    ) -> list[Change]: ...

    async def revise_changes(self, bearer: Bearer, links: Sequence[Link]) -> None: ...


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
        self._calls = asyncio.Semaphore(CALLS_AT_ONCE)

    async def run(self, idle: float) -> None:
        """Returns once there has been nothing to do for `idle` seconds."""
        messages = BY_MODEL_AT_ONCE if self._chat else BUILT_IN_AT_ONCE
        while work := await self._credential.wait_for_work(
            lambda bearer, wait: self._gate.claim_sources(bearer, wait, messages), idle
        ):
            await (self._index(work.sources) if work.sources else self._read(work.threads))

    async def _index(self, claims: list[to_index.ClaimedSource]) -> None:
        extracts = await to_thread.run_sync(lambda: [self._extract(claim) for claim in claims])
        await retry_until_available(lambda: self._memory.keep(self._credential.bearer, extracts))

    async def _read(self, claims: list[to_extract.ClaimedThread]) -> None:
        threads = [(claim.lease, [await self._note(each) for each in claim.unread]) for claim in claims]
        if chat := self._chat:
            await chat.load()
            noted = await asyncio.gather(
                *(
                    self._by_model(chat, claim.unread, built_in)
                    for claim, (_, built_in) in zip(claims, threads, strict=True)
                )
            )
            threads = [(claim.lease, each) for claim, each in zip(claims, noted, strict=True)]
        changes = await retry_until_available(
            lambda: self._memory.keep_notes(self._credential.bearer, threads, chat is not None)
        )
        if chat:
            await self._judge(chat, changes)

    def _extract(self, claim: to_index.ClaimedSource) -> Extract:
        try:
            return Extract(claim.lease, *read(claim.source, self._models.embedder))
        except Exception:  # the source is marked as failed, and must hold up no other
            log.exception("Could not extract %s", claim.source.id)
            return Extract(claim.lease, None, [])

    async def _note(self, unread: Unread) -> Noted:
        message, earlier = unread.message, unread.earlier
        context = [each.id for each in earlier]
        if message.kept_as:
            return Noted(message.id, [], to_extract.AS_KEPT, _as_kept(message))
        try:
            notes = await to_thread.run_sync(statements.note, self._models, message, earlier)
            return Noted(message.id, context, statements.VERSION, notes, assent.agrees(message.text))
        except Exception:  # it stays searchable, and must hold up no other
            log.exception("Could not read %s for records", message.id)
            return Noted(message.id, context, "failed", [])

    async def _by_model(self, chat: MeteredChat, thread: list[Unread], built_in: list[Noted]) -> list[Noted]:
        """Have the chat model read a thread. Where it may not, or fails, the built-in models' notes stand."""
        version, noted = by_model.version_for(chat.name), {each.source: each for each in built_in}
        unread = {each.message.id: each for each in thread if each.for_model and not each.message.kept_as}
        for id in [id for id, each in unread.items() if by_model.is_one_line(each.message.text)]:
            del unread[id]
            noted[id] = noted[id]._replace(extractor=version)  # no reextraction would do otherwise
        for new in by_model.in_calls(
            [each.message for each in unread.values()], CHARACTERS_A_TOKEN * chat.longest_prompt
        ):
            first = unread[new[0].id]
            shown = [each.id for each in (*first.earlier, *new)]
            async with self._calls:
                reply = await chat.ask(by_model.prompt_for(new, first.earlier), first.client, shown)
            if not reply:
                continue
            for at, message in enumerate(new):
                notes = by_model.checked(reply, message, [*first.earlier, *new[:at]])
                # The model has read the later messages too, so its notes are made from all of them.
                context = [id for id in shown if id != message.id]
                noted[message.id] = Noted(
                    message.id, context, version, by_model.with_built_in(notes, noted[message.id].notes)
                )
        return list(noted.values())

    async def _judge(self, chat: MeteredChat, changes: list[Change]) -> None:
        """Have the chat model judge what replaces what, with one client's statements in each call."""

        async def judge(some: list[Change]) -> None:
            sources = [record.source for each in some for record in (each.older, each.newer)]
            async with self._calls:
                reply = await chat.ask(second_opinion.prompt_for(some), some[0].client, sources)
            if reply and (links := second_opinion.revised(some, reply)):
                await retry_until_available(lambda: self._memory.revise_changes(self._credential.bearer, links))

        by_client: defaultdict[str | None, list[Change]] = defaultdict(list)
        for change in changes:
            by_client[change.client].append(change)
        most = second_opinion.AT_ONCE
        await asyncio.gather(
            *(judge(own[at : at + most]) for own in by_client.values() for at in range(0, len(own), most))
        )


def _as_kept(message: Message) -> list[Note]:
    """Goals, plans, tasks and checklists change too often to be records."""
    match message.kept_as:
        case "memory" | "fact" | "decision" as kind:
            phrases = (phrase_of(message.text[start:end]) for start, end in sentences(message.text))
            return [Note(kind, (0, len(message.text)), next(filter(None, phrases), ""))]
    return []
