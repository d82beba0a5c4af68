"""Writes out the quotes of an answer, each with its source, its date where that matters, and what it has replaced."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from journeyman.clock import day
from journeyman.graph.records.conversations import Citation
from journeyman.graph.records.knowledge import Record
from journeyman.graph.records.memory import Source
from journeyman.graph.store import Transaction
from journeyman.language.passages import flat
from journeyman.memory.knowledge.knowledge import Knowledge, Standing, backing
from journeyman.memory.results import citation
from journeyman.policy.seeing import Audience

_ITEM_START = re.compile(r"\n\s*\n|\n(?=[ \t]*(?:[-*•]|\d{1,2}[.)])\s)")


@dataclass(frozen=True)
class Point:
    source: Source
    quote: str
    short_answer: str
    standing: Standing | None = None
    later: Sequence[Record] = ()
    """Statements that may change it."""

    @property
    def key(self) -> str:
        return self.standing.record.id if self.standing else self.quote

    @property
    def length(self) -> int:
        """Count the characters that it takes, with the statements that are shown beside it."""
        others = (self.standing and self.standing.replaces, *self.later)
        return len(self.quote) + sum(len(each.quote) + 60 for each in others if each)


def cite(
    tx: Transaction, known: Knowledge, audience: Audience, points: list[Point], *, dated: bool
) -> tuple[list[str], list[Citation]]:
    """Give a paragraph for each point, and the sources in the order of their numbers."""
    sources = [citation(tx, audience, p.source, p.quote, p.standing.basis if p.standing else ()) for p in points]

    def beside(record: Record, *, replaced: bool) -> str:
        cited = citation(tx, audience, known.sources([record.source])[record.source][0], record.quote, record.basis)
        sources.append(cited.model_copy(update={"replaced": replaced}))
        return f"“{as_shown(record.quote)}” [{len(sources)}]"

    paragraphs = []
    for number, (point, cited) in enumerate(zip(points, list(sources), strict=True), 1):
        lines, standing = [f"“{as_shown(point.quote)}” [{number}]"], point.standing
        if standing and standing.record.question:
            lines.append(f"That was in reply to: “{standing.record.question}”")
        if note := (_note(standing, cited) if standing else "") or (
            dated and cited.time and f"Written {day(cited.time)}."
        ):
            lines.append(note)
        if standing and (older := standing.replaces):
            lines.append(f"This replaced what was written on {day(older.time)}: {beside(older, replaced=True)}")
        for newer in point.later:
            lines.append(f"A later message, of {day(newer.time)}, may change that: {beside(newer, replaced=False)}")
        paragraphs.append("\n".join(lines))
    return paragraphs, sources


def as_shown(quote: str) -> str:
    """Join wrapped lines, and keep a list's items apart."""
    return "\n".join(map(flat, filter(str.strip, _ITEM_START.split(quote))))


def _note(standing: Standing, cited: Citation) -> str:
    record, more = standing.record, backing(standing)
    if record.kind == "commitment" and record.due:
        more.insert(0, f"due {day(record.due)}")
    if not (more or standing.replaces or record.kind == "decision"):
        return ""
    verb = {"decision": "Decided", "commitment": "Promised"}.get(record.kind, "Written")
    return ", ".join([f"{verb} {day(record.time)} in {cited.space_name} ({record.author_name})", *more]) + "."
