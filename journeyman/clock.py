"""The time. A trial can move the calendar; leases, retries and mail servers stay on real time."""

from datetime import UTC, date, datetime, timedelta

FURTHEST = 36_500
"""In days, either way."""

_days_ahead = 0.0


def real_now() -> datetime:
    return datetime.now(UTC)


def now() -> datetime:
    return real_now() + timedelta(days=_days_ahead)


def days_ahead() -> float:
    """Return how many days the calendar has been moved ahead, or back if negative."""
    return _days_ahead


def set_ahead(days: float) -> None:
    global _days_ahead
    _days_ahead = days


def day(moment: date) -> str:
    """Write a day for people: 4 March 2026."""
    return f"{moment.day} {moment:%B %Y}"


def duration(seconds: float) -> str:
    units = ((2 * 86400, 86400, "day"), (2 * 3600, 3600, "hour"), (120, 60, "minute"), (0, 1, "second"))
    size, unit = next((size, unit) for least, size, unit in units if seconds >= least)
    count = max(round(seconds / size), 1)
    return f"{count} {unit}{'s' * (count != 1)}"
