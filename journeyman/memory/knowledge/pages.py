"""Draws cards and syntheses from records, on each change and every night. A digest is drawn once a week."""

from collections import defaultdict
from datetime import UTC, datetime, time, timedelta

from journeyman import clock
from journeyman.graph.ids import stable_id
from journeyman.graph.records.knowledge import Fix, Line, Page, PageKind, Record, Redraw
from journeyman.graph.records.memory import DERIVED_FROM, Address, Origin
from journeyman.graph.records.org import Person, Place
from journeyman.graph.records.spaces import LINKED_TO, Space
from journeyman.graph.store import Between, Link, OneOf, Transaction
from journeyman.memory.knowledge.knowledge import Knowledge, Standing
from journeyman.memory.knowledge.lines import LINES, Subject
from journeyman.memory.queues import to_extract
from journeyman.org.audit import audit

NIGHT = time(2)
RECENT_RECORDS, EDITIONS_KEPT = 300, 10
WHILE_READING = timedelta(minutes=1)
"""How long a change waits while threads are read for records, since each batch would redraw the same pages."""


def any_due(tx: Transaction) -> bool:
    return bool(_next(tx))


def draw_next(tx: Transaction) -> None:
    for redraw in _next(tx):
        draw(tx, redraw.about)
        tonight = datetime.combine(clock.now().date(), NIGHT, UTC)
        tx.put(redraw.but(due=tonight if tonight > clock.now() else tonight + timedelta(days=1)))


def draw(tx: Transaction, about: str, *, digest: bool = False) -> None:
    subject: Subject = tx.get(Place, about) or tx.get(Person, about) or tx.need(Space, about)
    by_client = _standings(tx, subject)
    kinds: list[PageKind] = ["card", "status", "decision-log", "digest"] if isinstance(subject, Place) else ["card"]
    for client in {*by_client, *(page.client for page in tx.find(Page, about=about, current=True))}:
        for kind in kinds:
            series = stable_id("pg", about, kind, client)
            if kind != "digest" or digest or _new_week(tx, series):
                lines = _with_fixes(tx, series, list(LINES[kind](by_client.get(client, []), subject)))
                _publish(tx, series, kind, subject, client, lines)


def _next(tx: Transaction) -> list[Redraw]:
    due = tx.find(Redraw, due=Between(until=clock.now()), order="due", limit=1)
    return [each for each in due if each.due <= clock.now() - WHILE_READING or not to_extract.waiting(tx)]


def _standings(tx: Transaction, subject: Subject) -> dict[str | None, list[Standing]]:
    """Return the subject's records for each client, newest first.

    Only a source that the page's whole audience shares may retire a line, or the line's absence would reveal it.
    """
    if isinstance(subject, Person):
        records = tx.find(Record, author=subject.id, order="-time", limit=RECENT_RECORDS)
        pools = [[id] for id, space in tx.get_many(Space, {each.space for each in records}).items() if space.is_listed]
    else:
        linked = tx.get_many(Space, (link.start for link in tx.neighbours([subject.id], LINKED_TO, "in")))
        pools = [
            [id for id, space in linked.items() if not space.private] if isinstance(subject, Place) else [subject.id]
        ]
        kinds = (
            OneOf(["decision"]),
            OneOf(["status"]),
            OneOf(["fact", "procedure", "commitment", "question", "memory"]),
        )
        records = [
            r
            for k in kinds
            for r in tx.find(Record, space=OneOf(pools[0]), kind=k, order="-time", limit=RECENT_RECORDS)
        ]
    by_client = defaultdict(list)
    for pool in pools:
        known = _within(tx, pool)
        for record in known.visible(records):
            by_client[known.client_of(record)].append(known.standing(record))
    return {
        client: sorted(found, key=lambda each: each.record.time, reverse=True) for client, found in by_client.items()
    }


def _within(tx: Transaction, pool: list[str]) -> Knowledge:
    return Knowledge(tx, lambda source, material: source.space in pool and len(material.clients) <= 1)


def _with_fixes(tx: Transaction, series: str, lines: list[Line]) -> list[Line]:
    """Put in the lines that a lead has fixed, including those that would have dropped off the page."""
    fixed = {fix.line.key: fix.line for fix in tx.find(Fix, series=series)}
    return [fixed.pop(line.key, line) for line in lines] + list(fixed.values())


def _new_week(tx: Transaction, series: str) -> bool:
    drawn = [page.address.time.isocalendar()[:2] for page in tx.find(Page, series=series, current=True)]
    return clock.now().isocalendar()[:2] not in drawn


def _publish(
    tx: Transaction, series: str, kind: PageKind, subject: Subject, client: str | None, lines: list[Line]
) -> None:
    editions = sorted(tx.find(Page, series=series), key=lambda page: page.edition)
    current = [page for page in editions if page.current]
    if tuple(lines) == (current[0].lines if current else ()) and not (kind == "digest" and lines):
        return
    tx.put_many([page.but(current=False) for page in current])
    tx.delete(page.id for page in editions[: 1 - EDITIONS_KEPT])
    edition = editions[-1].edition + 1 if editions else 1
    sources = sorted({id for line in lines for id in line.sources})
    records = tx.get_many(Record, {id for line in lines for id in line.items}).values()
    address = Address(
        made_by=audit.SYSTEM,
        made_for=subject.id,
        spaces=tuple(sorted({record.space for record in records})),
        places=(subject.id,) if isinstance(subject, Place) else (),
        link_version=len(subject.link_history) if isinstance(subject, Space) else 0,
        owner=client or "company",
        time=clock.now(),
        origin=Origin(app="memory", run=series, sources=tuple(sources)),
    )
    page = Page(
        id=f"{series}_{edition}",
        kind=kind,
        series=series,
        edition=edition,
        current=True,
        about=subject.id,
        title=f"{subject.name}: {kind.replace('-', ' ')}",
        client=client,
        lines=tuple(lines),
        address=address,
    )
    tx.put(page)
    tx.link(Link(page.id, DERIVED_FROM, id) for id in sources)
