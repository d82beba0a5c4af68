"""What is drawn on each page of a PDF: its words with their places, and its rules."""

import io
import logging
import math
import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from typing import Any

from pdfminer.pdfdevice import PDFTextDevice
from pdfminer.pdffont import PDFUnicodeNotDefined
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdftypes import stream_value
from pdfminer.utils import apply_matrix_pt

from journeyman.documents.limits import MAX_BODY_CHARS, MAX_DRAWING_BYTES, MAX_DRAWING_STEPS, document_within
from journeyman.documents.page_layout import Page, Piece

logging.getLogger("pdfminer").addHandler(logging.NullHandler())

_USUAL_STEP = re.compile(rb"[\s)\]>](?:T[jJdDmfc*]|BT|ET|Do|cm|re|[lmcqQf])(?=\s)")
_BOLD = re.compile(r"bold|black|heavy|demi|-medi\b|CMBX", re.I)
_MOST_RULES = 2_000


class Effort:
    """Counts the instructions that draw the pages, since the time to read a PDF goes with those."""

    def __init__(self) -> None:
        self._bytes = self._steps = 0

    def add(self, content: bytes) -> None:
        self._bytes += len(content)
        document_within(self._bytes, MAX_DRAWING_BYTES, "bytes of page content when unpacked")
        self._steps += len(_USUAL_STEP.findall(content)) + 1
        document_within(self._steps, MAX_DRAWING_STEPS, "drawing steps")


def drawn_pages(data: bytes) -> Iterator[tuple[Page, bool]]:
    """Yield each page, and whether it has pictures."""
    resources, effort = PDFResourceManager(), Effort()

    class Interpreter(PDFPageInterpreter):
        def execute(self, streams: Sequence[object]) -> None:
            for each in streams:  # a small form that is drawn over and over is little to unpack and much to do
                effort.add(stream_value(each).get_data())
            super().execute(streams)

    device = _Device(resources)
    for page in PDFPage.get_pages(io.BytesIO(data)):
        Interpreter(resources, device).process_page(page)
        yield device.page(), device.has_pictures


class _Device(PDFTextDevice):
    _count = 0

    def begin_page(self, *_: Any) -> None:
        self.has_pictures = False
        self._letters: list[list[Piece]] = [[], [], [], []]
        """By the quarter turns of their direction."""
        self._lines: list[tuple[float, float, float, float]] = []

    def render_image(self, *_: Any) -> None:
        self.has_pictures = True

    def render_char(
        self, matrix: Any, font: Any, fontsize: float, scaling: float, rise: float, cid: int, *_: Any
    ) -> float:
        self._count += 1
        document_within(self._count, 2 * MAX_BODY_CHARS, "letters")
        width: float = font.char_width(cid) * fontsize * scaling
        try:
            letter = font.to_unichr(cid)
        except PDFUnicodeNotDefined:
            letter = "\ufffd"
        a, b, c, d, x, y = matrix
        turns = math.atan2(b, a) / (math.pi / 2)
        if letter and abs(turns - round(turns)) < 0.1:  # what slants across the page is a watermark
            x, y = _turned(x, y, round(turns) % 4)
            size, bold = abs(fontsize) * math.hypot(c, d) or 1, bool(_BOLD.search(str(font.fontname)))
            self._letters[round(turns) % 4].append(Piece(x, x + width * math.hypot(a, b), y, size, letter, bold))
        return width

    def paint_path(self, state: Any, stroke: bool, fill: bool, evenodd: bool, path: Any) -> None:
        start = last = (0.0, 0.0)
        for step in path if len(self._lines) < _MOST_RULES and self.ctm else ():
            point = apply_matrix_pt(self.ctm or (1, 0, 0, 1, 0, 0), step[-2:]) if step[1:] else start
            if step[0] in "lh":
                self._lines.append((*last, *point))
            start, last = point if step[0] == "m" else start, point

    def page(self) -> Page:
        turns = max(range(4), key=lambda each: len(self._letters[each]))
        lines = [(*_turned(*each[:2], turns), *_turned(*each[2:], turns)) for each in self._lines[:_MOST_RULES]]
        rules = [(y, min(x, x2), max(x, x2)) for x, y, x2, y2 in lines if abs(y - y2) < 1 < abs(x - x2)]
        walls = sorted((x, min(y, y2), max(y, y2)) for x, y, x2, y2 in lines if abs(x - x2) < 1 < abs(y - y2))
        pieces = _pieces(self._letters[turns], walls)
        # Words that run another way, such as a label up the margin, come after the rest.
        foot = max((each.y for each in pieces), default=0)
        others = [piece for at in range(4) if at != turns for piece in _pieces(self._letters[at], [])]
        return Page([*pieces, *(each._replace(y=foot + 100 * n) for n, each in enumerate(others, 1))], rules)


def _turned(x: float, y: float, turns: int) -> tuple[float, float]:
    return ((x, -y), (y, x), (-x, y), (-y, -x))[turns]


def _pieces(letters: list[Piece], walls: list[tuple[float, float, float]]) -> list[Piece]:
    """Join letters in the order of drawing, up to a wide gap or a table's wall."""
    runs: list[list[Piece]] = []
    last, spaced = None, False
    for letter in letters:
        if letter.text.isspace():
            spaced = True
            continue
        gap = (letter.left - last.right) / last.size if last and abs(letter.y - last.y) < 0.5 * last.size else 99
        end = last.right if last and 0.15 < gap < 2 else letter.left
        between = walls[bisect(walls, (end,)) : bisect(walls, (letter.left,))]
        if not -0.5 < gap < (1.2 if spaced else 0.8) or any(top < letter.y < foot for _, top, foot in between):
            runs.append([letter])
        else:
            runs[-1].append(letter._replace(text=f" {letter.text}") if spaced or gap > 0.15 else letter)
        last, spaced = letter, False
    pieces = (
        run[len(run) // 2]._replace(
            left=run[0].left,
            right=run[-1].right,
            text="".join(each.text for each in run),
            bold=all(each.bold for each in run),
        )
        for run in runs
    )
    return list(
        {(round(each.left), round(each.y), each.text): each for each in pieces}.values()
    )  # some are drawn twice
