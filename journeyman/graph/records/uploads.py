"""Files that were dropped on the console."""

from datetime import datetime

from journeyman.graph.store import Node


class Upload(Node):
    """The progress and report of a person's latest upload to a space. Only they see it."""

    indexed = ("space", "by")

    space: str
    place: str
    by: str
    run: str
    files: int
    size: int
    done: int = 0
    """In bytes, as `size` is."""
    beat: datetime
    """When its server last worked on it, in real time."""
    counts: dict[str, int] | None = None
    """Set once it has ended well."""
    dropped_by: dict[str, int] = {}
    failures: tuple[tuple[str, str], ...] = ()
    """Where and why."""
    fault: str | None = None
    """Why it stopped before its end."""
