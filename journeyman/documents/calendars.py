"""The events of a calendar file or an invitation, each with its time, place and people."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import Any

import icalendar

from journeyman.documents.model import Block, Document, Heading, Paragraph, Strong, Table
from journeyman.documents.writing import text_of


def read_calendar(source: str) -> Document:
    calendar = icalendar.Calendar.from_ical(source.strip())
    # An export holds a person's private appointments too.
    events: list[Any] = calendar.walk("VEVENT")
    shown = [each for each in events if len(events) == 1 or str(each.get("class", "")).upper() in ("", "PUBLIC")]
    cancelled = str(calendar.get("method", "")).upper() == "CANCEL"
    text = text_of(block for each in shown for block in _event(each, cancelled))
    if len(shown) != 1:
        return Document(text, hidden=len(events) - len(shown))
    stamp = shown[0].get("dtstamp")
    time = stamp.dt if stamp and isinstance(stamp.dt, datetime) else None
    return Document(text, str(shown[0].get("summary", "")), _people(shown[0].get("organizer")), time, len(events) - 1)


def _event(event: Any, cancelled: bool) -> Iterator[Block]:
    name = str(event.get("summary", "Event"))
    start, end = (event.start, event.end) if "dtstart" in event else (None, None)
    if start and end and not isinstance(end, datetime):  # whole days end before the day that is given
        end = max(end - timedelta(days=1), start)
    fields = {
        "Event": name,
        "Status": "cancelled" if cancelled or str(event.get("status", "")).upper() == "CANCELLED" else "",
        "Starts": _when(start),
        "Ends": _when(end) if end != start else "",
        "Repeats": _repeats(event.get("rrule")),
        "Location": str(event.get("location", "")),
        "Organiser": _people(event.get("organizer")),
        "Invited": _people(event.get("attendee")),
    }
    yield Heading(name, 2)
    yield Table([list(map(Strong, fields)), list(fields.values())])
    yield Paragraph(str(event.get("description", "")))


def _when(time: date | None) -> str:
    if time is None:
        return ""
    day = f"{time:%A} {time.day} {time:%B %Y}"
    return f"{day}, {time:%H:%M} {time.tzinfo or ''}".strip() if isinstance(time, datetime) else day


def _repeats(rule: Any) -> str:
    if not isinstance(rule, dict):
        return ""
    parts = {key: " ".join(_when(e) if isinstance(e, date) else str(e) for e in each) for key, each in rule.items()}
    rest = (
        f"{key.lower().replace('by', 'by ')} {value}" for key, value in parts.items() if key not in ("FREQ", "WKST")
    )
    return ", ".join([parts.get("FREQ", "").lower(), *rest])


def _people(found: Any) -> str:
    people = found if isinstance(found, list) else [found] if found else []
    return ", ".join(f"{each.params.get('cn', '')} <{str(each).rpartition(':')[2]}>".strip() for each in people)
