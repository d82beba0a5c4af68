"""Long lists, a page at a time, and as CSV."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Annotated, Generic, NamedTuple, TypeVar

from fastapi import Query, Response

SIZE = 50
T = TypeVar("T")
Number = Annotated[int, Query(ge=1, le=10**6)]
Filter = Annotated[str, Query(max_length=200)]


class PagedRows(NamedTuple, Generic[T]):
    rows: Sequence[T]
    number: int
    more: bool


def cut_page(rows: Sequence[T], number: int) -> PagedRows[T]:
    """Cut one page out of rows, which need only reach as far as `needed_for` says."""
    return PagedRows(rows[(number - 1) * SIZE : number * SIZE], number, len(rows) > number * SIZE)


def needed_for(number: int) -> int:
    return number * SIZE + 1


def window(number: int) -> slice:
    """Return the slice for a service that builds only one page's rows. `page_of` takes what that returns."""
    return slice((number - 1) * SIZE, needed_for(number))


def page_of(rows: Sequence[T], number: int) -> PagedRows[T]:
    return PagedRows(rows[:SIZE], number, len(rows) > SIZE)


def matches(wanted: str, *fields: str | None) -> bool:
    return wanted.strip().casefold() in " ".join(filter(None, fields)).casefold()


def as_csv(name: str, headings: Sequence[str], rows: Iterable[Iterable[object]]) -> Response:
    text = io.StringIO()
    csv.writer(text).writerows([headings, *(map(_as_text, row) for row in rows)])
    attachment = {"Content-Disposition": f'attachment; filename="{name}.csv"'}
    return Response(text.getvalue().encode("utf-8-sig"), media_type="text/csv; charset=utf-8", headers=attachment)


def _as_text(value: object) -> object:
    """Quote a cell that starts like a formula, which a spreadsheet would run."""
    risky = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@", "＝", "＋", "－", "＠"))
    return f"'{value}" if risky else value
