"""Answering: resolve who and where, filter by audience, search, follow links to what is in force, and cite it."""

import re
from dataclasses import dataclass, replace
from functools import partial

from journeyman import clock
from journeyman.clock import day
from journeyman.graph.index import Index
from journeyman.graph.records.conversations import Citation
from journeyman.graph.records.knowledge import Record
from journeyman.graph.records.memory import Source
from journeyman.graph.store import Transaction
from journeyman.inference.embedder import Embedder
from journeyman.language.dates import as_of
from journeyman.language.passages import flat, overlap
from journeyman.memory.answering.choosing import CONSIDERED, Inquiry
from journeyman.memory.answering.evidence import Evidence
from journeyman.memory.knowledge.knowledge import Knowledge, Standing, backing
from journeyman.memory.results import Answer, Asked, ClientName, citation
from journeyman.memory.retrieval import search
from journeyman.org.access.client_names import places_named
from journeyman.policy.seeing import Audience

NOTHING = Answer(outcome="empty", text="I found nothing on that in what I can share here.")
MOST_SOURCES = 3
_ITEM_START = re.compile(r"\n\s*\n|\n(?=[ \t]*(?:[-*•]|\d{1,2}[.)])\s)")
_WE = re.compile(r"\b(?:we|our|ours)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Point:
    source: Source
    quote: str
    standing: Standing | None = None


def answer(tx: Transaction, index: Index, audience: Audience, asked: Asked, embedder: Embedder | None) -> Answer:
    text, until = as_of(asked.question, clock.now().date())
    named = places_named(tx, audience, text) or places_named(tx, audience, asked.subject)
    if len(clients := {place.client for place in named}) == 1 and audience.bound_to is None:
        audience = replace(audience, bound_to=clients.pop())
    audience = replace(audience, until=until)
    # A private word is about what the room can't see, but may rest on what it can as well.
    known = Knowledge.of(tx, replace(audience, beyond=()))
    find = partial(search.find, tx, index, audience, limit=CONSIDERED)
    context = _context(tx, audience, asked)
    inquiry = Inquiry(find, text, context, named, embedder)
    evidence = inquiry.evidence()
    if context and not evidence:  # the words around a question may only have been in the way
        evidence = Inquiry(find, text, "", named, embedder).evidence()
        evidence = evidence if inquiry.leading & {each.found.source.id for each in evidence[:1]} else []
    if evidence := _ours(known, audience, text, evidence):
        return _from(tx, known, audience, evidence)
    # A name that it can't place may be another client's, whose question this one's material must not seem to answer.
    client = None if inquiry.has_strange_names else audience.bound_to
    if asked.nearly and (nearest := _ours(known, audience, text, inquiry.nearest(client))):
        return _from(tx, known, audience, nearest).model_copy(update={"outcome": "empty"})
    return NOTHING


def _context(tx: Transaction, audience: Audience, asked: Asked) -> str:
    """Without what names another client. A signature or "I have left Harbour" must not settle which one is meant."""
    parts = [each if each[-1] in ".!?" else f"{each}." for each in (asked.subject, *asked.beside) if each]
    return " ".join(p for p in parts if all(each.client == audience.bound_to for each in places_named(tx, audience, p)))


def _from(tx: Transaction, known: Knowledge, audience: Audience, evidence: list[Evidence]) -> Answer:
    rivals = {each.found.client.id: each.found.client.name for each in evidence if each.found.client}
    choices = [ClientName(id=id, name=name) for id, name in sorted(rivals.items(), key=lambda pair: pair[1])]
    if len(choices) > 1:
        *first, last = (choice.name for choice in choices)
        text = f"That depends on the client. Do you mean {', '.join(first)} or {last}?"
        return Answer(outcome="ambiguous", text=text, clients=choices)
    points = [_in_force(tx, known, each) for each in evidence]
    first_said = {point.quote: point for point in reversed(points)}
    points = [point for point in points if first_said[point.quote] is point][:MOST_SOURCES]
    points.sort(key=lambda point: not (point.standing and point.standing.approved_in))
    paragraphs, sources = _cite(tx, known, audience, points)
    theirs = any(material.clients for _, material in known.sources(each.id for each in sources).values())
    return Answer(outcome="answered", text="\n\n".join(paragraphs), sources=sources, clients=choices if theirs else [])


def _ours(known: Knowledge, audience: Audience, question: str, evidence: list[Evidence]) -> list[Evidence]:
    """ "We" is the asker's places: where they have an answer, another place's public one is left out."""
    facts = known.sources(each.found.source.id for each in evidence)
    evidence = [each for each in evidence if each.found.source.id in facts]
    asker = next((reader for reader in audience.readers if reader.kind == "person"), None)
    if asker is None or not _WE.search(question):
        return evidence
    others = {id for id, (_, material) in facts.items() if material.places and not material.places & asker.places}
    return [each for each in evidence if each.found.source.id not in others] or evidence


def _in_force(tx: Transaction, known: Knowledge, evidence: Evidence) -> Point:
    source = evidence.found.source
    quoted = [r for r in known.visible(tx.find(Record, source=source.id)) if overlap(r.span, evidence.span)]
    if not quoted:
        return Point(source, evidence.quote)
    record = min(quoted, key=lambda each: (each.span[0], each.kind != "decision"))
    standing = known.in_force(record)
    current = standing.record
    if current.source == source.id:
        return Point(source, evidence.quote, standing)
    return Point(known.sources([current.source])[current.source][0], current.quote, standing)


def _cite(
    tx: Transaction, known: Knowledge, audience: Audience, points: list[Point]
) -> tuple[list[str], list[Citation]]:
    points = list({(point.standing.record.id if point.standing else point.quote): point for point in points}.values())
    sources = [citation(tx, audience, p.source, p.quote, p.standing.basis if p.standing else ()) for p in points]
    paragraphs = []
    for number, (point, cited) in enumerate(zip(points, list(sources), strict=True), 1):
        lines = [f"“{_as_shown(point.quote)}” [{number}]"]
        if point.standing and point.standing.record.question:
            lines.append(f"That was in reply to: “{point.standing.record.question}”")
        if point.standing and (note := _note(point.standing, cited)):
            if older := point.standing.replaces:
                source = known.sources([older.source])[older.source][0]
                sources.append(
                    citation(tx, audience, source, older.quote, older.basis).model_copy(update={"replaced": True})
                )
                note += f" This replaced the {older.kind} of {day(older.time)}. [{len(sources)}]"
            lines.append(note)
        paragraphs.append("\n".join(lines))
    return paragraphs, sources


def _as_shown(quote: str) -> str:
    """Wrapped lines are joined, and a list keeps its items apart."""
    return "\n".join(map(flat, filter(str.strip, _ITEM_START.split(quote))))


def _note(standing: Standing, cited: Citation) -> str:
    record, more = standing.record, backing(standing)
    if record.kind == "commitment" and record.due:
        more.insert(0, f"due {day(record.due)}")
    if not (more or standing.replaces or record.kind == "decision"):
        return ""
    verb = {"decision": "Decided", "commitment": "Promised"}.get(record.kind, "Written")
    return ", ".join([f"{verb} {day(record.time)} in {cited.space_name} ({record.author_name})", *more]) + "."
