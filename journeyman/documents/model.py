"""The few things that every reader finds in a document. `writing.py` makes the text that is stored of them."""

from datetime import datetime
from typing import Literal, NamedTuple


class Heading(NamedTuple):
    text: str
    level: int
    """1 is for the document's title."""


class Paragraph(NamedTuple):
    text: str


class Item(NamedTuple):
    """An item of a list, or a numbered clause."""

    text: str
    marker: str = "-"
    depth: int = 0


class Code(NamedTuple):
    text: str


class Strong(str):
    """The text of a cell that is bold, or declared as a heading."""


class Table(NamedTuple):
    rows: list[list[str]]
    """A merged cell stands in every place that it covers."""
    name: str = ""
    """What tells its rows from those of a table like it, such as its sheet's name."""


class Start(NamedTuple):
    """The start of a part that a citation can name."""

    kind: Literal["Page", "Slide", "Sheet", "File"]
    label: str


Block = Heading | Paragraph | Item | Code | Table | Start


class Document(NamedTuple):
    text: str
    title: str = ""
    author: str = ""
    time: datetime | None = None
    hidden: int = 0
    """How many hidden sheets, rows, columns and slides were left out."""
    unread: str = ""
    """Which of its pages could not be read, and the remedy."""
