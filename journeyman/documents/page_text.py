"""Makes headings, paragraphs and lists of the lines on pages, and joins what a line's or a page's end has split."""

import re
from collections import Counter
from collections.abc import Iterator

from journeyman.documents.model import Block, Heading, Item, Paragraph, Start, Strong, Table
from journeyman.documents.page_layout import MARKER, Line, Page, Piece, Text, joined, laid_out, lines_of
from journeyman.documents.writing import is_heading, is_title
from journeyman.language.terms import terms

_HYPHENATED = {"self", "well", "full", "half", "cross", "third", "non", "e"}
"""First parts after which a hyphen belongs to the word."""


def blocks_on(pages: list[Page]) -> Iterator[Block]:
    lines = _without_margins([lines_of(page.pieces) for page in pages])
    style = _Style([piece for page in pages for piece in page.pieces])
    run: list[Text] = []
    table, turned = None, list[Block]()
    for number, (page, own) in enumerate(zip(pages, lines, strict=True), 1):
        turned = [Start("Page", str(number))] if len(pages) > 1 and own else turned
        for at, each in enumerate(laid_out(own, page)):
            if isinstance(each, Text) and run and style.goes_on(run[-1], each):
                run.append(each)
                continue
            yield from (style.block(run), *turned) if run else turned
            run, turned = [each] if isinstance(each, Text) else [], []
            if isinstance(each, Table):
                yield (each := _continued(table, each) if table and not at else each)
            table = each if isinstance(each, Table) else None
    yield from [style.block(run)] if run else []


def _continued(before: Table, table: Table) -> Table:
    """Give a table that goes on from the page before its first row again."""
    first = table.rows[0]
    is_new = len(first) != len(before.rows[0]) or all(isinstance(each, Strong) for each in first)
    return table if is_new or first == before.rows[0] else Table([before.rows[0], *table.rows])


def _without_margins(pages: list[list[Line]]) -> list[list[Line]]:
    """Leave out page numbers, and the repeats of what stands apart at the top or the foot of most pages."""

    def margins(lines: list[Line]) -> dict[int, str]:
        ends = [(0, 1), (len(lines) - 1, len(lines) - 2)] if len(lines) > 1 else []
        apart = (at for at, inner in ends if abs(lines[at][0].y - lines[inner][0].y) > 2.5 * lines[at][0].size)
        return {at: re.sub(r"^\W*\d+\b|\b\d+(?: ?\S{1,3} ?\d+)?\W*$", "#", joined(lines[at]).text) for at in apart}

    found = list(map(margins, pages))
    places = Counter(
        (text, round(lines[at][0].y)) for lines, each in zip(pages, found, strict=True) for at, text in each.items()
    )
    seen, kept = {"#"}, []
    for lines, each in zip(pages, found, strict=True):
        usual = {at: text for at, text in each.items() if places[text, round(lines[at][0].y)] > max(len(pages) / 2, 1)}
        body = max(line[0].size for line in lines[1:-1] or lines) if lines else 0
        kept.append([line for at, line in enumerate(lines) if usual.get(at) not in seen or line[0].size > body])
        seen.update(usual.values())
    return kept


class _Style:
    """What is usual in one document: the size of its text, and how it spells its words."""

    def __init__(self, pieces: list[Piece]) -> None:
        sizes = Counter[int]()
        for piece in pieces:
            sizes[round(piece.size)] += len(piece.text)
        self._body = max(sizes, key=sizes.__getitem__, default=0)
        self._larger = sorted((size for size in sizes if size > 1.12 * self._body), reverse=True)
        self._largest_lines = sum(round(each.size) in self._larger[:1] for each in pieces)
        self._words = {word for piece in pieces for word in re.findall(r"[\w-]+", piece.text.lower())}

    def goes_on(self, before: Text, line: Text) -> bool:
        last, piece = before.piece, line.piece
        drop = (piece.y - last.y) / last.size
        is_mid_sentence = piece.text[0].islower() and not last.text.endswith((*".!?:",))
        # A number that starts a line may only be the end of a sentence that has wrapped.
        has_wrapped = piece.text[0].isdigit() and _is_unfinished(last.text) and _is_full(before, piece)
        is_marked = MARKER.fullmatch(piece.text.split()[0]) and not has_wrapped
        if round(piece.size) != round(last.size) or is_marked:
            return False
        if not 0 < drop < 1.7 or piece.bold != last.bold:  # as at the end of a column or a page
            return is_mid_sentence
        return piece.text[0].islower() or _is_unfinished(last.text) or _is_full(before, piece)

    def block(self, run: list[Text]) -> Block:
        first, parts = run[0].piece, [run[0].piece.text]
        for line in (each.piece.text for each in run[1:]):
            parts[-1:] = [self._line_end(parts[-1], line), line]
        text = "".join(parts)
        marker, _, rest = text.partition(" ")
        if round(first.size) in self._larger and is_heading(text):
            level = self._larger.index(round(first.size)) + 2
            return Heading(text, 1 if level == 2 and len(run) == self._largest_lines else level)
        if first.bold and len(run) == 1 and is_title(text):
            return Heading(text, len(self._larger) + 2)
        if MARKER.fullmatch(marker) and rest:
            return Item(rest, marker if any(map(str.isalnum, marker)) else "-")
        return Paragraph(text)

    def _line_end(self, line: str, following: str) -> str:
        """End a line with a space, with a hyphen that is its word's own, or with neither."""
        start, rest = re.search(r"([\w-]+)[-‐\xad]$", line[-60:]), re.match(r"\w+", following)
        if not (start and rest):
            return f"{line} "
        head, tail = start[1].lower(), rest[0]
        is_own = (
            not (head.isalpha() and tail.islower())
            or f"{head}-{tail}" in self._words
            or (head in _HYPHENATED and head + tail not in self._words)
        )
        return line if is_own else line[:-1]


def _is_full(line: Text, following: Piece) -> bool:
    """Tell whether a line had no room for the next word. In a narrow text, no line can show that."""
    piece, word = line.piece, following.text.split()[0]
    needed = (following.right - following.left) * (len(word) + 2) / len(following.text)
    is_labelled = all(re.match(r"[^:.]{1,30}: ", each.text) for each in (piece, following))
    return piece.right + needed > line.edge - piece.size and len(piece.text.split()) > 2 and not is_labelled


def _is_unfinished(line: str) -> bool:
    last = line.split()[-1]
    return last.endswith(",") or (
        last.isalpha() and last.islower() and (line[0].islower() or len(line.split()) > 5 or not terms(last))
    )
