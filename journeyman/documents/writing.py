"""Writes a document's blocks as the text that is stored: Markdown, with one line for each row of a table.

The structure is kept in the text itself, so that it outlasts redaction and erasure. `language/outline.py` reads it.
"""

import re
from collections.abc import Iterable, Iterator

from journeyman.documents.limits import MAX_BODY_CHARS, document_within
from journeyman.documents.model import Block, Code, Heading, Item, Paragraph, Start, Table
from journeyman.documents.tables import table_lines

LONGEST_HEADING, LONGEST_TITLE = 20, 10
"""In words."""
_STATES = re.compile(r":|[.,;!?。]$| (?:is|are|was|were|has|have|will|must|ist|sind|est|sont|es|son) ")


def text_of(blocks: Iterable[Block]) -> str:
    """Write blocks as they come, so that reading stops at the limit."""
    kept, size = [], 0
    for piece in filter(None, map(_written, blocks)):
        document_within(size := size + len(piece) + 2, MAX_BODY_CHARS, "characters of text")
        kept.append(piece)
    return "\n\n".join(kept)


def words_of(blocks: Iterable[Block]) -> str:
    """Write blocks as running text, for a cell or a note."""
    text = text_of(Paragraph(each.text) if isinstance(each, Heading | Code) else each for each in blocks)
    return " ".join(line.removeprefix("| ").removeprefix("- ") for line in text.split("\n") if line)


def titled(blocks: Iterable[Block]) -> Iterator[Block]:
    """Take a short first line as the title, or a first heading with nothing under it."""
    filled = (each for each in blocks if not isinstance(each, Paragraph) or each.text.strip())
    first, second = next(filled, None), next(filled, None)
    is_bare = isinstance(first, Heading) and isinstance(second, Heading) and first.level >= second.level
    if (
        isinstance(first, Paragraph | Heading)
        and second
        and (is_bare or (isinstance(first, Paragraph) and is_title(first.text)))
    ):
        first = Heading(first.text, 1)
    yield from filter(None, (first, second))
    yield from filled


def is_title(text: str) -> bool:
    """Tell whether a line can be a heading though nothing marks it as one. A statement must stay one."""
    return len(text.split()) <= LONGEST_TITLE and not _STATES.search(text.rstrip())


def is_heading(text: str) -> bool:
    """Tell a heading from a sentence in a heading's style, such as a clause of a contract."""
    return 0 < len(text.split()) <= LONGEST_HEADING and not text.rstrip().endswith((*".,;。",))


def _written(block: Block) -> str:
    match block:
        case Table():
            return "\n".join(table_lines(block)).strip()
        case Start(kind, label):
            return f"[{kind} {' '.join(label.split())}]"
        case _ if not block.text.strip():
            return ""
        case Heading(text, level) if is_heading(text):
            return f"{'#' * min(level, 6)} {' '.join(text.split())}"
        case Item(text, marker, depth):
            return f"{'  ' * min(depth, 4)}{marker} {text.strip()}"
        case Code(text):
            return "\n".join(["```", text.strip("\n"), "```"])
    return block.text.strip()
