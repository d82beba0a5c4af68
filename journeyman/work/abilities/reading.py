"""Reading for the asker: memory, this thread, and what came attached."""

import re
from typing import ClassVar, Literal, Self, cast, get_args

from pydantic import Field

from journeyman.graph.records.conversations import QUOTED
from journeyman.graph.records.memory import Lesson
from journeyman.language.locale_files import any_of
from journeyman.language.messages import day, english, say, translated
from journeyman.language.passages import flat
from journeyman.language.terms import terms
from journeyman.mailbox.conversations import conversations
from journeyman.memory.knowledge.knowledge import Knowledge
from journeyman.memory.results import Passages, Wanted, citation
from journeyman.memory.source_lines import line_for
from journeyman.work.ability import Ability, Said
from journeyman.work.gate import thread_history
from journeyman.work.messages import Brief
from journeyman.work.turn import Turn

LONGEST_READING, MOST_LESSONS = 12_000, 5
Part = Literal["thread", "attachment"]


class Search(Ability, Wanted):
    """Search the company's mail, chats and documents by meaning and keywords. It gives numbered passages."""

    open_to: ClassVar = "anyone"
    in_every_role: ClassVar = True

    def do(self, turn: Turn) -> Said:
        found = turn.memory.passages(turn.audience, Wanted(**dict(self)))
        lessons = _lessons(turn, self.query, found)
        text = "\n".join([found.text, *(f"You learned earlier: {flat(each.text)}" for each in lessons)])
        basis = tuple(id for each in lessons for id in each.address.origin.sources)
        return Said(text=text, citations=tuple(found.sources), basis=basis)


class Open(Ability):
    """Read the whole of an item that a search found, the earlier messages of this thread, or its attachments."""

    open_to: ClassVar = "anyone"
    may_be_stored: ClassVar = False
    in_every_role: ClassVar = True

    item: str = Field(max_length=100, description="An item's ID, or 'thread', or 'attachment'")
    page: int = Field(default=1, ge=1, le=1000, description="For a long one")

    def do(self, turn: Turn) -> Said:
        if self.item in get_args(Part):
            texts, said = _texts(turn, cast("Part", self.item), in_full=True)
            shown, more = self._page("\n\n".join(f"{name}:\n{text}" for name, text in texts))
            return said.model_copy(update={"text": f"{shown}{more}\n\n{said.text}".strip()})
        for source, _ in turn.known.sources([self.item]).values():
            shown, more = self._page(source.text or "")
            cited = citation(turn.tx, turn.audience, source, shown)
            return Said(text=line_for(1, cited) + more, citations=(cited,))
        return Said(text="There is no such item.")

    def _page(self, text: str) -> tuple[str, str]:
        end = self.page * LONGEST_READING
        return text[end - LONGEST_READING : end], f"\n\n(It goes on at page {self.page + 1}.)" * (len(text) > end)


class Summarise(Ability):
    """Pick the main sentences from this thread, or from the documents attached to this message."""

    example: ClassVar = english("example_summarise")
    is_tool: ClassVar = False
    open_to: ClassVar = "anyone"
    may_be_stored: ClassVar = False

    part: Part | None = None

    @classmethod
    def guessed(cls, brief: Brief, sentence: str) -> Self:
        return cls(part="attachment" if re.search(rf"\b{any_of('attachment')}", sentence) else None)

    def do(self, turn: Turn) -> Said:
        attached = any(each.name != QUOTED for each in turn.request.enclosed)
        texts, said = _texts(turn, self.part or ("attachment" if attached else "thread"))
        picked = turn.memory.main_sentences([text for _, text in texts], turn.written)
        parts = [
            "\n".join([f"{name}:", *(f"- “{each}”" for each in own)])
            for (name, _), own in zip(texts, picked, strict=True)
            if own
        ]
        lead = [say("main_points")] * bool(parts)
        return said.model_copy(update={"text": "\n\n".join([*lead, *parts, said.text]).strip()})


def _lessons(turn: Turn, query: str, found: Passages) -> list[Lesson]:
    """List the worker's newest lessons that come from these sources, or that share a word with the query."""
    known = Knowledge.of(turn.tx, turn.kept_to(found.client.id if found.client else turn.audience.bound_to))
    shown, wanted = {each.id for each in found.sources}, set(terms(query))
    fitting = [
        each
        for each in turn.tx.find(Lesson, keeper=turn.worker.id)
        if shown & set(each.address.origin.sources) or wanted & set(terms(each.text))
        if known.sees(each.address.origin.sources)
    ]
    return sorted(fitting, key=lambda each: each.address.time, reverse=True)[:MOST_LESSONS]


def _texts(turn: Turn, part: Part, *, in_full: bool = False) -> tuple[list[tuple[str, str]], Said]:
    """Each with a heading. The second part says what couldn't be read, and what the texts were made from."""
    enclosed = [each for each in turn.request.enclosed if (each.name == QUOTED) == (part == "thread")]
    texts = [(translated(each.name), each.text) for each in enclosed if each.text]
    faults = [say("unreadable", name=each.name, fault=each.fault) for each in enclosed if each.fault]
    if part == "attachment":
        none = say("no_document")
        return texts, Said(text="\n".join(faults) or ("" if texts else none))
    client = conversations.client_of(turn.tx, turn.conversation)
    turns = thread_history.turns(turn.tx, turn.request, turn.known, in_full=in_full) if turn.may_hear(client) else []
    quoted = " ".join(texts[0][1].split()) if texts else ""
    # A quoted thread that reaches further back than the worker does says it all. Otherwise its own record is cleaner.
    if turns and len(quoted) < 2 * sum(len(each.text) + 200 for each in turns):
        texts = [(f"{each.author}, {day(each.time.astimezone(turn.zone))}", each.text) for each in turns]
    none = say("nothing_earlier")
    basis = tuple(id for each in turns for id in each.sources)
    return texts, Said(text="" if texts else none, basis=basis, carries=client if turns else None)
