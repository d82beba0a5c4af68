"""Puts the words that are drawn on pages in reading order: column by column, and tables row by row."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from journeyman.documents.model import Table
from journeyman.documents.tables import cell

MARKER = re.compile(r"[•◦▪■●○·*–\-\uf000-\uf8ff]|\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})[.)]|\d{1,2}(?:\.\d{1,2})+\.?")
MOST_COLUMNS = 40


class Piece(NamedTuple):
    """Words that are close together on one line. `y` is their baseline, measured down the page."""

    left: float
    right: float
    y: float
    size: float
    text: str
    bold: bool = False


class Page(NamedTuple):
    pieces: list[Piece]
    rules: Sequence[tuple[float, float, float]] = ()
    """Horizontal lines, each as its `y`, left and right."""


class Text(NamedTuple):
    """A line of running text."""

    piece: Piece
    edge: float
    """How far right its column goes."""


Line = list[Piece]
Column = tuple[float, float]


def lines_of(pieces: Sequence[Piece]) -> list[Line]:
    lines: list[Line] = []
    for piece in sorted(pieces, key=lambda each: each.y):
        if lines and piece.y - lines[-1][0].y < 0.4 * max(piece.size, lines[-1][0].size):
            lines[-1].append(piece)
        else:
            lines.append([piece])
    return [_with_markers(sorted(line)) for line in lines]


def _with_markers(line: Line) -> Line:
    """Join pieces that touch, and a list's bullet or number with its words."""
    out: Line = []
    for piece in line:
        gap = (piece.left - out[-1].right) / piece.size if out else 99
        is_marker = gap < 4 and MARKER.fullmatch(out[-1].text) and piece.text[0].isalpha()
        if gap < 0.4 or (is_marker and (len(line) == 2 or not re.fullmatch(r"[-–]|[\d.]+\d", out[-1].text))):
            out[-1] = joined([out[-1], piece], " " * (gap > 0.15))
        else:
            out.append(piece)
    return out if len(out) <= MOST_COLUMNS else [joined(out)]


def joined(line: Line, between: str = " ") -> Piece:
    main, text = max(line, key=lambda each: len(each.text)), between.join(each.text for each in line)
    return main._replace(left=line[0].left, right=line[-1].right, text=text, bold=all(each.bold for each in line))


def laid_out(lines: list[Line], page: Page, depth: int = 0) -> Iterator[Text | Table]:
    edge, at = max((line[-1].right for line in lines), default=0), 0
    while at < len(lines):
        band, columns = _band(lines, at) if depth < 3 else ([], [])
        if band and _is_prose(band, columns, page):
            for number in range(len(columns)):
                own = [piece for line in band for piece in line if _column_of(piece, columns) == number]
                yield from laid_out(lines_of(own), page, depth + 1)
            at += len(band)
        elif len(lines[at]) > 1 and (found := _table(lines, at, page)):
            yield found[0]
            at += found[1]
        else:
            yield Text(joined(lines[at]), edge)
            at += 1


def _table(lines: list[Line], start: int, page: Page) -> tuple[Table, int] | None:
    """Find a table that starts here, and how many lines it takes. Its first line may name groups of columns."""
    whole, lower = (_table_part(*_band(lines, at)) for at in (start, start + 1))
    finer = _columns(lower)
    if len(lower) > 1 and len(lower[0]) > len(lines[start]) <= len(finer) - 2 and _near(lines[start], lower[0]):
        return Table([_spread(lines[start], finer), *_rows(lower, finer, page)]), len(lower) + 1
    return (Table(_rows(whole, _columns(whole), page)), len(whole)) if len(whole) > 1 else None


def _near(one: Line, other: Line, lines: float = 3) -> bool:
    return other[0].y - one[0].y < lines * one[0].size


def _band(lines: list[Line], start: int) -> tuple[list[Line], list[Column]]:
    """Find the lines from here on that leave the same gaps open, and the columns between the gaps."""
    band: list[Line] = []
    columns: list[Column] = []
    for line in lines[start : start + 300]:
        wider = _merged([*columns, *((piece.left, piece.right) for piece in line)])
        bridges = any(sum(left <= each[0] and each[1] <= right for each in columns) > 1 for left, right in wider)
        if band and (bridges or not _near(band[-1], line, 5) or (len(band) > 2 and len(wider) < 2)):
            break
        if (
            len(band) == 1
            and len(columns) == 1
            and (len(line) > 1 or (len(wider) < 2 and not _is_beside(lines, start)))
        ):
            break
        band, columns = [*band, line], wider
    return (band, columns) if len(band) > 1 and 1 < len(columns) <= MOST_COLUMNS else ([], [])


def _is_beside(lines: list[Line], start: int) -> bool:
    """Tell whether a line starts a column that is higher than the one to its left."""
    return any(line[0].right < lines[start][0].left for line in lines[start + 1 : start + 3])


def _merged(spans: list[Column]) -> list[Column]:
    out: list[Column] = []
    for left, right in sorted(spans):
        if out and left <= out[-1][1] + 2:
            out[-1] = (out[-1][0], max(out[-1][1], right))
        else:
            out.append((left, right))
    return out


def _column_of(piece: Piece, columns: list[Column]) -> int:
    return max(bisect(columns, (piece.left, float("inf"))) - 1, 0)


def _is_prose(band: list[Line], columns: list[Column], page: Page) -> bool:
    """Tell columns of running text from a table: in each, sentences run on from line to line, and no rules cross."""
    texts: list[list[str]] = [[] for _ in columns]
    for piece in (piece for line in band for piece in line):
        texts[_column_of(piece, columns)].append(piece.text)
    top, foot = band[0][0].y, band[-1][0].y
    first, last = (
        {round(y) for y, left, right in page.rules if top < y < foot and left < sum(column) / 2 < right}
        for column in (columns[0], columns[-1])
    )
    words = [median(len(text.split()) for text in column) for column in texts]
    if len(first & last) > 1 or min(words) < 3:
        return False
    is_headed = len(band[0]) == len(columns) and all(each.bold for each in band[0])
    flows = [any(text[0].islower() or text.endswith(".") for text in column) for column in texts]
    runs_on = list(map(_runs_on, texts))
    return all(runs_on) or (min(words) >= 4 and all(flows) and any(runs_on) and not is_headed)


def _runs_on(lines: list[str]) -> bool:
    return any(
        len(one.split()) > 2
        and one[-1] not in ".?!"
        and (other[0].islower() or (len(one.split()) > 3 and other[-1] == "."))
        for one, other in pairwise(lines)
    )


def _table_part(band: list[Line], columns: list[Column]) -> list[Line]:
    """Cut off the headings and short paragraphs below a table, which happen to fit its columns."""
    if not band or len(band[0]) < 2:
        return []
    rows = band[:1]
    for before, line in pairwise(band):
        alone = len(line) == 1 and not _column_of(line[0], columns)
        pitch = max((b[0].y - a[0].y for a, b in pairwise(rows[-6:])), default=3 * line[0].size)
        is_apart = line[0].y - before[0].y > max(1.5 * pitch, 2.6 * line[0].size)
        if (alone and (not _near(before, line, 1.45) or line[0].bold != before[0].bold)) or (is_apart and line[0].bold):
            break
        rows.append(line)
    return rows


def _columns(lines: list[Line]) -> list[Column]:
    """Find a table's columns. Neighbours that no line has both of are one, such as a heading and its figures."""
    columns = _merged([(piece.left, piece.right) for line in lines for piece in line])
    out: list[tuple[Column, set[int]]] = []
    places = [{_column_of(piece, columns) for piece in line} for line in lines]
    for at, column in enumerate(columns):
        used = {number for number, each in enumerate(places) if at in each}
        if out and out[-1][1].isdisjoint(used):
            out[-1] = ((out[-1][0][0], column[1]), out[-1][1] | used)
        else:
            out.append((column, used))
    return [column for column, _ in out]


def _spread(upper: Line, columns: list[Column]) -> list[str]:
    """Give each column the group's name that stands over it. Names are either all centred or all set left."""
    if all(any(abs(piece.left - left) < 3 for left, _ in columns) for piece in upper):
        return [next((each.text for each in reversed(upper) if each.left < left + 3), "") for left, _ in columns]
    nearest = [min(upper, key=lambda each: abs(each.left + each.right - sum(column))) for column in columns]
    return [each.text if at or each.left < columns[0][1] else "" for at, each in enumerate(nearest)]


def _rows(lines: list[Line], columns: list[Column], page: Page) -> list[list[str]]:
    """Group a table's lines into rows, since a cell may wrap: by its rules, its spacing or its first column."""
    top, foot = lines[0][0].y, lines[-1][0].y
    inner = sorted(each for each in page.rules if top < each[0] < foot)
    crossing = [[y for y, left, right in inner if left < sum(column) / 2 < right] for column in columns]
    rules = [y for y, left, right in inner if left < columns[-1][1] and right > columns[0][0]]
    ruled = [bisect(rules, one[0].y) != bisect(rules, other[0].y) for one, other in pairwise(lines)]
    gaps = [other[0].y - one[0].y for one, other in pairwise(lines)]
    rows = [list(lines[0])]
    for line, gap, has_rule in zip(lines[1:], gaps, ruled, strict=True):
        is_tight = gap < 1.45 * line[0].size
        goes_on = len(line) < len(columns) and (_column_of(line[0], columns) > 0 or line[0].text[0].islower())
        if 3 * sum(ruled) > len(ruled) > 2 or all(ruled):
            wraps = not has_rule and (goes_on or sum(ruled) > 1)
        else:
            is_spaced = is_tight and median(gaps) > 1.2 * gap
            is_partial = 2 * len(line) <= len(columns) or line[0].text[0].islower()
            wraps = not has_rule and (gap < line[0].size or is_spaced or (is_tight and goes_on and is_partial))
        if wraps:
            rows[-1] += line
        else:
            rows.append(list(line))
    cells = [
        _column(rows, columns, at, own if own and len(set(own)) < len(set(rules)) else [])
        for at, own in enumerate(crossing)
    ]
    return [list(row) for row in zip(*cells, strict=True)]


def _column(rows: list[Line], columns: list[Column], at: int, rules: list[float]) -> list[str]:
    """Give a column's cells. Where it lacks rules that others have, one text between two rules is a merged cell."""
    texts = [_cell([each for each in row if _column_of(each, columns) == at]) for row in rows]
    places = [bisect(rules, row[0].y) if rules else number for number, row in enumerate(rows)]
    out: list[str] = []
    for _, run in groupby(zip(places, texts, strict=True), key=lambda pair: pair[0]):
        own = [text for _, text in run]
        out += [max(own)] * len(own) if sum(map(bool, own)) == 1 else own
    return out


def _cell(pieces: list[Piece]) -> str:
    return cell(" ".join(each.text for each in pieces), strong=all(each.bold for each in pieces))
