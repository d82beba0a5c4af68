"""Finds the tables in a grid of cells, and the headings of each. A wrong heading is worse than none."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from journeyman.documents.model import Strong
from journeyman.language import locale_files

Row = list[str]
SAMPLE = 12
"""How many rows beside a row are compared with it."""

_PERIOD = re.compile(r"(?:FY ?|[QH][1-4] ?|[^\W\d]{3,9}[ -])?(?:19|20)\d\d(?:[-/]\d\d){0,2}|[QH][1-4]|FY ?\d\d", re.I)
_NAME = re.compile(r"[^\W\d_a-z][\w'’-]+ [^\W\d_a-z][\w'’-]+")
_UNIT = re.compile(r"[(\[]?(?:[^\w\s?–-]{1,2}[A-Za-z]?|[A-Z]{3}|[a-zµ]{1,6}[²³]?)(?:/\w{1,5})?[)\]]?")
_FIGURE = re.compile(r"(?:[^\w\s]{0,2}|[A-Z]{3}) ?\d.{0,30}|[A-Z]{1,4}-?\d[\w-]*|\S+@\S+")


class Part(NamedTuple):
    above: list[str]
    """Titles and notes."""
    headings: Row
    """Empty where it has none."""
    rows: list[Row]


def parts_of(grid: list[Row]) -> Iterator[Part]:
    """Cut a grid wherever a title or new headings stand."""
    rows = [row for row in grid if any(row)]
    spaced = [not any(before) for before, row in pairwise([[], *grid]) if any(row)]
    part, at, first = Part([], [], []), 0, -1
    while at < len(rows):
        row, below, above = rows[at], rows[at + 1 : at + SAMPLE], rows[max(at - SAMPLE, 0) : at]
        below = below[: next((n for n in range(2, len(below)) if spaced[at + 1 + n]), None)]
        # The row under the headings is never more of them, even after a gap.
        may_start = at != first and (spaced[at] or not part.rows or _stands_out(row, below))
        if _is_a_note(row, part, below, spaced[at]):
            if part.rows:
                yield part
                part = Part([], part.headings, [])
            part.above.append(": ".join(each.rstrip(":") for each in values(row)))
            first += at == first
        elif row == part.headings:  # a long table repeats them
            first = at + 1
        elif may_start and (depth := _heading_rows(row, below, part, above)):
            yield from [part] if part.rows else ()
            part = Part([] if part.rows else part.above, _joined(rows[at : at + depth]), [])
            first, at = at + depth, at + depth - 1
        elif may_start and part.headings and _is_apart(row, below, part):
            yield from [part] if part.rows else ()
            part = Part([] if part.rows else part.above, [], [row])
        else:
            part.rows.append(row)
        at += 1
    yield part


def values(row: Row) -> list[str]:
    """List a row's filled cells, with a merged one once. Figures that are merely equal are all kept."""
    runs = (list(run) for cell, run in groupby(row) if cell)
    return [cell for run in runs for cell in (run if _kind(run[0]) != "words" else run[:1])]


def labelled(row: Row) -> list[tuple[str, str]]:
    """Pair each label with its value, if the row is made of those."""
    cells = values(row)
    labels = cells[::2]
    is_form = all(each.endswith(":") or isinstance(each, Strong) for each in labels) and not _is_strong(row)
    return list(zip(labels, cells[1::2], strict=True)) if len(cells) == 2 or (len(cells) % 2 == 0 and is_form) else []


def _is_a_note(row: Row, part: Part, below: list[Row], spaced: bool) -> bool:
    """Tell a title, a group's name or a remark from a row that has only one cell filled."""
    if len(values(row)) > 1 or len(row) == 1:
        return len(row) == 1
    first = next(at for at, cell in enumerate(row) if cell)
    if not part.headings:
        return not (first and below and _is_upper(row, below[0], below[1:]))
    return not first and (spaced or not below or _is_strong(row) or row[0] == row[1] or row[0].endswith(":"))


def _is_apart(row: Row, below: list[Row], part: Part) -> bool:
    """Tell whether rows after a gap are labels and values, which the headings above don't cover."""
    narrow = all(len(values(each)) == 2 and each[0] and each[1] for each in (row, *below[:1]))
    differs = bool(part.rows) and _kind(row[1]) != _kind(part.rows[-1][1])
    return narrow and (row[0].endswith(":") or (sum(map(bool, part.headings)) > 2 and differs))


def _heading_rows(row: Row, below: list[Row], part: Part, above: list[Row]) -> int:
    """Count the rows of headings that start here."""
    if len(below) > 1 and _are_units(below[0], below[1:]) and not _has_figures(row) and len(values(row)) > 1:
        return 2
    below = [each for each in below if len(values(each)) > 1]
    if not below:
        return 0
    if _is_upper(row, below[0], below[1:]):
        return 3 if below[2:] and _is_upper(below[0], below[1], below[2:]) else 2
    if _stands_out(row, below) and not (part.headings and _has_figures(row)):
        return 1
    cells = values(row)
    widest = max(len(values(each)) for each in below[:3])
    if cells[0].endswith(":") and not cells[1].endswith(":"):
        return 0
    if len(cells) < widest - widest // 4 - (not row[0]) or _has_figures(row):
        return 0
    if part.headings:
        return _starts_another(row, below, part.headings, above)
    return len(cells) > 2 or not row[0] or widest > 2 or _heads_two_columns(row, below)


def _are_units(row: Row, below: list[Row]) -> bool:
    """Tell whether a row only gives the units of the figures below it."""
    units = [(at, cell) for at, cell in enumerate(row) if cell]
    return not row[0] and all(_UNIT.fullmatch(cell) and _kind(below[0][at]) != "words" for at, cell in units)


def _is_upper(row: Row, lower: Row, below: list[Row]) -> bool:
    """Tell whether a row names groups of the headings in the next one."""
    cells = list(filter(None, lower))
    if not below or len(cells) < 2 or _has_figures(row) or _has_figures(lower) or values(row)[0].endswith(":"):
        return False
    merged = any(one and one == other for one, other in pairwise(row))
    gaps = any(cell and not upper for upper, cell in zip(row[1:], lower[1:], strict=True))
    are_apart = sum(filled for filled, _ in groupby(map(bool, row))) > 1 and len(cells) == len(lower)
    repeats = any(cells.count(each) > 1 for each in cells[:50]) and not any(a == b for a, b in pairwise(cells))
    heads = _stands_out(lower, below) or _contrasts(lower, below) or row[0] == lower[0]
    return (merged and (heads or repeats)) or (gaps and heads and (repeats or are_apart or not lower[0]))


def _starts_another(row: Row, below: list[Row], headings: Row, above: list[Row]) -> bool:
    """Tell new headings from a row that follows an empty one."""
    if any(map(_is_strong, above)) and not _is_strong(row) and not _contrasts(row, below):
        return False
    before = [each for each in above if len(values(each)) > 1 and each != headings][-3:]
    wider = any(cell and not name for cell, name in zip(row[1:], headings[1:], strict=True))
    named = sum(map(_is_usual, values(row))) > max((sum(map(_is_usual, values(each))) for each in before), default=0)
    half_named = 2 * sum(map(_is_usual, values(row))) >= len(values(row))
    shared = any(row[at] and row[at] == each[at] for each in (*before, *below) for at in range(len(row)))
    if shared:  # a value that other rows have too
        return False
    unlike_both = _contrasts(row, below) and (named or not _alike(before, below))
    is_narrower = bool(before) and all(
        sum(map(bool, each)) == sum(map(bool, row)) < sum(map(bool, other)) for each in below for other in before
    )
    if len(below) > 1 and (_heads_names(row, below) or (is_narrower and len(values(row)) > 2)):
        return True
    return wider or unlike_both or (named and half_named) or (row[0] == headings[0] != "")


def _heads_two_columns(row: Row, below: list[Row]) -> bool:
    """Tell two headings from a label and its value."""
    left, right = values(row)
    pairs = [each for each in map(values, below) if len(each) == 2]
    if isinstance(left, Strong) and all(isinstance(each[0], Strong) for each in pairs):
        return False
    if 2 * sum(_is_usual(each[0]) for each in pairs) > len(pairs):
        return False
    if _is_usual(right) or (_PERIOD.fullmatch(right) and not _is_usual(left)):
        return True
    if _is_usual(left):
        return _contrasts(row, below) and not _NAME.fullmatch(right)
    are_sentences = len(pairs) > 1 and all(len(each[1].split()) > len(right.split()) + 4 for each in pairs)
    return (are_sentences and not _NAME.fullmatch(right)) or _heads_names(row, below) or _contrasts(row, below)


def _heads_names(row: Row, below: list[Row]) -> bool:
    """Tell whether a row has a single word in a column where the rows below all have people's names."""
    return any(cell.isalpha() and all(_NAME.fullmatch(each[at]) for each in below) for at, cell in enumerate(row) if at)


def _stands_out(row: Row, below: list[Row]) -> bool:
    return _is_strong(row) and len(values(row)) > 1 and bool(below) and not all(map(_is_strong, below[:3]))


def _is_strong(row: Row) -> bool:
    return all(isinstance(cell, Strong) for cell in row if cell)


def _has_figures(row: Row) -> bool:
    """Tell whether a row has figures, other than years or days in a series, which can head columns."""
    figures = [cell for cell in row if cell and _kind(cell) != "words"]
    return bool(figures) and not (len(set(figures)) > 1 and all(map(_PERIOD.fullmatch, figures)))


def _contrasts(row: Row, others: list[Row]) -> bool:
    """Tell whether a row has words in a column where the others all have figures of one kind."""
    for at, cell in enumerate(row):
        kinds = {_kind(each[at]) for each in others if each[at]}
        if cell and len(kinds) == 1 and "words" not in kinds and (_kind(cell) == "words" or _PERIOD.fullmatch(cell)):
            return True
    return False


def _alike(some: list[Row], others: list[Row]) -> bool:
    return bool(some) and list(map(_kind, some[-1])) == list(map(_kind, others[0]))


def _kind(cell: str) -> str:
    if not _FIGURE.fullmatch(cell):
        return "words"
    return "date" if re.search(r"\d[-/.]\d\d?[-/.]\d|[a-z] \d{4}$", cell) else "figure"


def _is_usual(cell: str) -> bool:
    """Tell whether a cell is one of the words that usually head a column, or ends in one."""
    words = re.findall(r"\w+", cell.partition("(")[0].casefold())
    return 0 < len(words) <= 3 and words[-1] in _USUAL


def _joined(rows: list[Row]) -> Row:
    """Join rows of headings. A group's name goes on over the empty cells to its right."""
    *uppers, lowest = map(list, rows)
    for upper in uppers:
        for at in range(1, len(upper)):
            if not upper[at] and lowest[at] and (at > 1 or lowest[0]):
                upper[at] = upper[at - 1]
    return [", ".join(dict.fromkeys(filter(None, column))) for column in zip(*uppers, lowest, strict=True)]


_USUAL = {word for code in locale_files.languages() for word in locale_files.load(code, "tables")["headings"].split()}
