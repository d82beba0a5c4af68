"""Reading for the asker: memory, this thread, and what came attached."""

import re
from typing import ClassVar, Literal, Self

from pydantic import Field

from journeyman.graph.records.conversations import QUOTED
from journeyman.language.locale_files import any_of
from journeyman.language.messages import day, english, say, translated
from journeyman.mailbox.conversations import conversations
from journeyman.work.ability import Ability, Said
from journeyman.work.gate import thread_history
from journeyman.work.messages import Brief
from journeyman.work.turn import Turn

LONGEST_READING = 12_000
Part = Literal["thread", "attachment"]


class AskMemory(Ability):
    """Ask the company's memory one plain question. It answers with quotes and their numbered sources."""

    open_to: ClassVar = "anyone"

    question: str = Field(min_length=1, max_length=1000)

    def do(self, turn: Turn) -> Said:
        answer = turn.memory.ask(turn.audience, self.question)
        if answer.outcome == "ambiguous":  # their names would put two clients in one prompt
            return Said(text="That depends on the client. The asker must say which one they mean.")
        return Said(text=answer.text, citations=tuple(answer.sources), outcome=answer.standing)


class Read(Ability):
    """Read the earlier messages of this thread, or the documents attached to this message."""

    open_to: ClassVar = "anyone"
    may_be_stored: ClassVar = False

    part: Part

    def do(self, turn: Turn) -> Said:
        texts, said = _texts(turn, self.part)
        whole = "\n\n".join(f"{name}:\n{text}" for name, text in texts)
        cut = "\n\n(The rest is too long to read.)" * (len(whole) > LONGEST_READING)
        return said.model_copy(update={"text": f"{whole[:LONGEST_READING]}{cut}\n\n{said.text}".strip()})


class Summarise(Ability):
    """Pick the main sentences from this thread, or from the documents attached to this message."""

    example: ClassVar = english("example_summarise")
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


def _texts(turn: Turn, part: Part) -> tuple[list[tuple[str, str]], Said]:
    """Each with a heading. The second part says what couldn't be read, and what the texts were made from."""
    enclosed = [each for each in turn.request.enclosed if (each.name == QUOTED) == (part == "thread")]
    texts = [(translated(each.name), each.text) for each in enclosed if each.text]
    faults = [say("unreadable", name=each.name, fault=each.fault) for each in enclosed if each.fault]
    if part == "attachment":
        none = say("no_document")
        return texts, Said(text="\n".join(faults) or ("" if texts else none))
    client = conversations.client_of(turn.tx, turn.conversation)
    turns = thread_history.turns(turn.tx, turn.request, turn.known) if turn.may_hear(client) else []
    quoted = " ".join(texts[0][1].split()) if texts else ""
    # A quoted thread that reaches further back than the worker does says it all. Otherwise its own record is cleaner.
    if turns and len(quoted) < 2 * sum(len(each.text) + 200 for each in turns):
        texts = [(f"{each.author}, {day(each.time.astimezone(turn.zone))}", each.text) for each in turns]
    none = say("nothing_earlier")
    basis = tuple(id for each in turns for id in each.sources)
    return texts, Said(text="" if texts else none, basis=basis, carries=client if turns else None)
