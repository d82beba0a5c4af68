"""A small story that the tests of records share."""

from datetime import UTC, datetime

from journeyman.graph.records.knowledge import Record

WHO = "Who do we buy our pallets from?"
JANUARY = ("We decided to buy our pallets from Birchmoor.", datetime(2026, 1, 12, 9, tzinfo=UTC))
MARCH = ("We decided to buy our pallets from Oakline.", datetime(2026, 3, 4, 9, tzinfo=UTC))


async def say(office, saying, space="buying", place="Ops", author="bo", **fields):
    """Returns the records that it made."""
    before = {each.id for each in await office.records(Record)}
    await office.note(space, place, saying[0], author, **{"time": saying[1], "subject": "Pallets"} | fields)
    return [each for each in await office.records(Record) if each.id not in before]
