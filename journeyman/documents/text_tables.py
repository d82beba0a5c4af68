"""Rewrites the tables that are typed in Markdown or plain text, so that each row has its headings."""

import re
from collections.abc import Iterator
from itertools import groupby

from journeyman.documents.limits import MAX_BODY_CHARS
from journeyman.documents.model import Strong
from journeyman.documents.table_headings import Row, parts_of
from journeyman.documents.tables import rows_within

_RULE = re.compile(r"[ \t|+:]*+[-=─═]{2}[-=─═ \t|+:┼╪]*+|[ |:]*+(?:-[ |:]*+){2,}|[ \t]*+[┌├└╔╠╚][─-╿]*+")
_PIPE = re.compile(r"(?<!\\)[|│]")
_SPACED = re.compile(r"\S+(?: \S+)*")
_GAP = re.compile(r"[^\s.!?:](?: {2,}+|\t)\S|\S {3,}+\S")
_MARKER = re.compile(r"[-*•>#]+|\(?\w{1,2}[.)]|\d+(?:\.\d+)+\.?")
_FENCE = re.compile(r"[ \t]*(?:```|~~~)")


def with_rows(text: str) -> str:
    """Give the same text, but for its tables. Doing so again changes nothing."""
    out: list[str] = []
    room = 2 * MAX_BODY_CHARS  # headings in each row make a table longer. Past this, tables stay as they are typed
    for form, run in groupby(_classified(text.split("\n")), key=lambda pair: pair[0]):
        lines = [line for _, line in run]
        rows = _rows(form, lines) if form and room > 0 else []
        written = rows_within(rows, room) if rows else ""
        room -= len(written) or (room if rows else 0)
        out += ["", written, ""] if written else lines
    return "\n".join(out)


def _classified(lines: list[str]) -> Iterator[tuple[str, str]]:
    """Mark the lines that may belong to a table, by what parts their cells."""
    in_code, last = False, ""
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        in_code ^= bool(_FENCE.match(line))
        if in_code:
            last = ""
        elif _RULE.fullmatch(line):
            last = last or _form(following)
        else:
            last = _form(line)
        yield last, line


def _form(line: str) -> str:
    if line.startswith(">") or (line.startswith("| ") and " | " not in line and not line.rstrip().endswith("|")):
        return ""
    return "pipes" if _PIPE.search(line) else "spaces" if _GAP.search(line) else ""


def _rows(form: str, lines: list[str]) -> list[Row]:
    """Give the cells of these lines, or nothing if they are no table."""
    filled = [line for line in lines if not _RULE.fullmatch(line)]
    if len(filled) < 2:
        return []
    rows = list(map(_between_pipes, filled)) if form == "pipes" else _in_columns(filled)
    first = lines.index(filled[0])
    is_ruled = bool(_RULE.fullmatch(lines[first + 1])) and not (first and len(lines) > 2 * len(filled))
    width = len(rows[0]) if rows else 0
    if width < 2 or all(_MARKER.fullmatch(row[0]) for row in rows):
        return []
    if is_ruled:
        rows[0] = [Strong(cell) for cell in rows[0]]
    elif any(len(row) != width for row in rows) or (
        len(rows) < 3 and not (width > 2 and any(part.headings for part in parts_of(rows)))
    ):
        return []
    return rows


def _between_pipes(line: str) -> Row:
    cells = _PIPE.split(re.sub(r"^[|│]|(?<!\\)[|│]$", "", line.strip()))
    return [_unmarked(cell.strip()) for cell in cells]


def _unmarked(cell: str) -> str:
    plain = re.sub(r"\*\*|`", "", re.sub(r"<br ?/?>", " ", cell)).replace("\\|", "|")
    return Strong(plain) if cell.startswith("**") and cell.endswith("**") else plain


def _in_columns(lines: list[str]) -> list[Row]:
    """Cut lines at their tabs or wide gaps. Where a cell is empty, only its place tells which."""
    if all("\t" in line for line in lines):
        for tabs in ("\t", "\t+"):
            rows = [[cell.strip() for cell in re.split(tabs, line.rstrip(" "))] for line in lines]
            if len(set(map(len, rows))) == 1:
                return rows
    found = [list(_SPACED.finditer(line.expandtabs())) for line in lines]
    widest = max(found, key=len)
    if len(widest) > 50:
        return []
    rows = []
    for cells in found:
        row = [""] * len(widest)
        for at, cell in enumerate(cells):
            shared = [min(cell.end(), each.end()) - max(cell.start(), each.start()) for each in widest]
            column = at if len(cells) == len(widest) else shared.index(max(shared))
            if row[column] or (len(cells) < len(widest) and sum(each > 0 for each in shared) > 1):
                return []
            row[column] = cell[0]
        rows.append(row)
    return rows
