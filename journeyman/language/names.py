"""Finds the people that a sentence names, alone or in a row such as "me, Bo and Cy Lind"."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from journeyman.language.locale_files import any_of, folded
from journeyman.language.terms import terms

ME, EVERYONE = "me", "everyone"
"""Stand for the writer, and for all others on the message."""
_BETWEEN = re.compile(rf"\s*(?:[,&/+]|,?\s*\b{any_of('and')})\s*(?:(?:a|à|to)\s+)?")
_CAPITALISED = re.compile(r"[^\W\d_a-zà-ÿ][^\W\d_]+")


class Row(NamedTuple):
    names: list[str]
    start: int
    end: int

    @property
    def others(self) -> list[str]:
        return [name for name in self.names if name != ME]


def rows_in(text: str, names: Iterable[str], *, groups: Iterable[str] | None = None) -> list[Row]:
    """Find each row of names. With `groups`, their names and words such as "everyone" count too.

    A capitalised word within a row is taken for a name even if nobody has it, so that nobody is left out unnoticed.
    """
    plain = "".join(folded(each)[:1] or " " for each in text)
    found = [
        Row([text[each.start() : each.end()]], *each.span())
        for each in _pattern(frozenset(names)).finditer(plain)
        if _is_a_name(text, *each.span())
    ]
    found += [Row([ME], *each.span()) for each in re.finditer(rf"\b{any_of('me')}", text)]
    if groups is not None:
        for name in groups:
            spelled = rf"(?i:the )?\b(?{'i' if terms(name) else '-i'}:{re.escape(name)})(?i: team)?\b"
            found += [Row([name], *each.span()) for each in re.finditer(spelled, text)]
        found += [Row([EVERYONE], *each.span()) for each in re.finditer(rf"\b{any_of('the_others')}", text)]
    rows: list[Row] = []
    for row in sorted(found, key=lambda each: (each.start, -each.end)):
        if rows and row.start < rows[-1].end:
            continue
        if rows and _BETWEEN.fullmatch(text, rows[-1].end, row.start):
            row = Row([*rows[-1].names, *row.names], rows.pop().start, row.end)
        rows.append(row if groups is None else _with_strangers(text, row, {each.start for each in found}))
    return rows


def spellings(name: str) -> set[str]:
    """List the ways in which a person's name or address may be written, without capitals or accents."""
    if "@" in name:
        return {name.lower()}
    last, _, first = name.partition(",")  # some directories write "Lind, Bo"
    words = folded(f"{first} {last}").split()
    return {folded(name), " ".join(words), *words[:1], " ".join([*words[:1], *words[1:][-1:]])} - {""}


@lru_cache(32)
def _pattern(names: frozenset[str]) -> re.Pattern[str]:
    known = sorted({each for name in names for each in spellings(name)}, key=len, reverse=True)
    return re.compile(rf"(?<![\w.])(?:{'|'.join(map(re.escape, known)) or '(?!)'})(?![\w@]|['’]s\b|-\w{{4}})")


def _is_a_name(text: str, start: int, end: int) -> bool:
    """In small letters, "will" and "bill" are words, unless the writer uses no capitals for names."""
    word = text[start:end]
    return word[0].isupper() or "@" in word or " " in word or (bool(terms(word)) and not _CAPITALISED.search(text, 1))


def _with_strangers(text: str, row: Row, known: set[int]) -> Row:
    """Add the capitalised words that stand in the row like its names, as "Zed" does in "tell Zed, Bo and Al"."""
    before = re.search(rf"(?<=\s)({_CAPITALISED.pattern}){_BETWEEN.pattern}$", text[: row.start])
    if before and before.start() not in known:
        row = Row([before[1], *row.names], before.start(), row.end)
    while (gap := _BETWEEN.match(text, row.end)) and gap.end() not in known:
        word = _CAPITALISED.match(text, gap.end())
        if not (word and terms(word[0])) or (gap[0].strip() == "," and not _BETWEEN.match(text, word.end())):
            break
        row = Row([*row.names, word[0]], row.start, word.end())
    return row
