"""What an extractor reads, and what it notes."""

from datetime import date, datetime
from typing import NamedTuple

from journeyman.graph.records.knowledge import RecordKind
from journeyman.graph.records.sessions import MemoKind
from journeyman.language.passages import Span


class Message(NamedTuple):
    id: str
    author: str
    """A name."""
    time: datetime
    """With the writer's own offset."""
    subject: str
    text: str
    """Cleaned of quotes and signatures."""
    kept_as: MemoKind | None = None


class Note(NamedTuple):
    kind: RecordKind
    span: Span
    """The quote, in the message's text. For an answered question, it is the answer."""
    about: str
    """A few words that name the thing, such as "pallet supplier"."""
    owner: str | None = None
    """Of a commitment: a name."""
    due: date | None = None
    asked: tuple[str, Span] | None = None
    """Of an answered question: the earlier message that asked it, and the span there."""
    statement: str | None = None
    """A model's own wording. Without one, the quote speaks for itself."""
    announces_change: float = 0
