"""Writes the lines of each kind of page, from its records, which come newest first."""

from collections import Counter
from collections.abc import Iterator
from datetime import timedelta

from journeyman import clock
from journeyman.graph.ids import stable_id
from journeyman.graph.records.knowledge import Line
from journeyman.graph.records.org import Person, Place
from journeyman.graph.records.spaces import Space
from journeyman.language.messages import day, say
from journeyman.memory.knowledge.knowledge import Standing, backing

Subject = Person | Place | Space
AFTER_DUE, WITHOUT_A_DAY = timedelta(days=60), timedelta(days=90)


def _card(standings: list[Standing], subject: Subject) -> Iterator[Line]:
    current = sorted(_current(standings), key=lambda each: (not each.approved_in, -len(each.confirmed_by)))
    yield from _section("Decisions", _of(current, "decision")[:4])
    yield from _section("Good to know", _of(current, "fact", "procedure", "memory")[:3])
    yield from _section("Commitments", still_open(_of(current, "commitment"))[:3])
    if not isinstance(subject, Person):
        yield from _whom_to_ask([each for each in standings if each.record.kind != "status"])


def _status(standings: list[Standing], subject: Subject) -> Iterator[Line]:
    current = _current(standings)
    yield from _section("Decided in the last 30 days", _since(_of(current, "decision"), 30)[:10])
    yield from _section("Commitments", still_open(_of(current, "commitment"))[:15])
    yield from _section("Open in trackers and repositories", still_open(_of(current, "status"))[:15])
    yield from _section("Done in the last 7 days", [s for s in _since(current, 7) if s.record.closed][:10])
    yield from _section("Waiting for a lead", [s for s in current if s.proposed and subject.id not in s.approved_in])


def _decision_log(standings: list[Standing], subject: Subject) -> Iterator[Line]:
    yield from _section("Decisions", _of(standings, "decision"))


def _digest(standings: list[Standing], subject: Subject) -> Iterator[Line]:
    week = _since(standings, 7)
    yield from _section("Decided", _of(week, "decision")[:10])
    yield from _section("Promised", _of(week, "commitment")[:10])
    yield from _section("Learned", _of(week, "fact", "procedure", "question", "memory")[:10])


LINES = {"card": _card, "status": _status, "decision-log": _decision_log, "digest": _digest}


def _current(standings: list[Standing]) -> list[Standing]:
    return [each for each in standings if not each.replaced_by]


def _of(standings: list[Standing], *kinds: str) -> list[Standing]:
    return [each for each in standings if each.record.kind in kinds]


def _since(standings: list[Standing], days: int) -> list[Standing]:
    return [each for each in standings if each.record.time > clock.now() - timedelta(days=days)]


def still_open(standings: list[Standing]) -> list[Standing]:
    """Keep the open commitments and statuses. Nothing says when a promise is kept, so it is open for a set time."""
    today = clock.now().date()
    promised = [
        each
        for each in _of(standings, "commitment")
        if (each.record.due + AFTER_DUE if each.record.due else each.record.time.date() + WITHOUT_A_DAY) >= today
    ]
    return promised + [each for each in _of(standings, "status") if not each.record.closed]


def text_of(standing: Standing) -> str:
    record = standing.record
    if record.kind == "status":
        return record.statement
    notes = [record.owner or record.author_name, say("due", day=day(record.due)) if record.due else day(record.time)]
    notes += [say("replaced_on", day=day(standing.replaced_by.time))] if standing.replaced_by else backing(standing)
    notes += (
        [say("in_place_of", statement=standing.replaces.statement)]
        if standing.replaces and not standing.replaced_by
        else []
    )
    notes += [say("may_have_changed", day=day(standing.doubted_by.time))] if standing.doubted_by else []
    return " ".join(filter(None, [record.question, record.statement, f"({', '.join(notes)})"]))


def _section(section: str, standings: list[Standing]) -> Iterator[Line]:
    for each in standings:
        id = each.record.id
        yield Line(key=id, section=section, text=text_of(each), items=(id,), sources=tuple(sorted(each.basis)))


def _whom_to_ask(standings: list[Standing]) -> Iterator[Line]:
    counts = Counter(
        each.record.author for each in standings for _ in range(3 if each.record.kind == "question" else 1)
    )
    for author, _ in counts.most_common(3):
        records = [each.record for each in standings if each.record.author == author][:3]
        name, topics = records[0].author_name, "; ".join(dict.fromkeys(each.about for each in records if each.about))
        yield Line(
            key=stable_id("ask", author),
            section="Whom to ask",
            text=f"{name}, about {topics}" if topics else name,
            items=tuple(record.id for record in records),
            sources=tuple(sorted({id for record in records for id in record.basis})),
        )
