"""Writes out the quotes of an answer, each with its source, its date where that matters, and what it has replaced."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from journeyman.graph.records.conversations import Citation
from journeyman.graph.records.knowledge import Record
from journeyman.graph.records.memory import Source
from journeyman.graph.store import Transaction
from journeyman.language.messages import day, say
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
            lines.append(say("in_reply_to", question=standing.record.question))
        if note := (_note(standing, cited) if standing else "") or (
            dated and cited.time and say("written_on", day=day(cited.time))
        ):
            lines.append(note)
        if standing and (older := standing.replaces):
            lines.append(say("this_replaced", day=day(older.time), quote=beside(older, replaced=True)))
        for newer in point.later:
            lines.append(say("may_change", day=day(newer.time), quote=beside(newer, replaced=False)))
        paragraphs.append("\n".join(lines))
    return paragraphs, sources


def as_shown(quote: str) -> str:
    """Join wrapped lines, and keep a list's items and the lines of code apart."""
    quote = re.sub(r"^#{1,6} ", "", quote, flags=re.M) if "```" not in quote else quote
    if code := re.fullmatch(r"(.*?)(?:```|~~~)[^\n]*\n(.*?)(?:\n *(?:```|~~~))?", quote, re.S):
        return f"{flat(code[1])}\n{code[2]}".strip()
    return "\n".join(map(flat, filter(str.strip, _ITEM_START.split(quote))))


def _note(standing: Standing, cited: Citation) -> str:
    record, more = standing.record, backing(standing)
    if record.kind == "commitment" and record.due:
        more.insert(0, say("due", day=day(record.due)))
    if not (more or standing.replaces or record.kind == "decision"):
        return ""
    verb = {"decision": say("decided"), "commitment": say("promised")}.get(record.kind, say("written"))
    return (
        ", ".join(
            [
                say(
                    "origin",
                    verb=verb,
                    day=day(record.time),
                    space=cited.space_name,
                    author=record.author_name or cited.subject,
                ),
                *more,
            ]
        )
        + "."
    )
