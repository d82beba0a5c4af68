"""The parts of IMAP's grammar that the client library leaves to its caller."""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from journeyman.outcomes import Unavailable

Line = bytes | bytearray
"""A line of an answer. A literal comes as a `bytearray`."""

# Not strftime's, which follow the locale.
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_UID = re.compile(rb"[( ]UID (\d+)", re.I)
_SIZE = re.compile(rb"[( ]RFC822\.SIZE (\d+)", re.I)
_DATE = re.compile(rb'[( ]INTERNALDATE " ?(\d\d?)-([a-z]{3})-(\d{4} \d\d:\d\d:\d\d [-+]\d{4})"', re.I)
_WORD = re.compile(rb'([()])|"((?:[^"\\]|\\.)*)"|\{\d+}$|([^\s()]+)')
_QUOTED_BODY = re.compile(rb'BODY\[\w*\](?:<\d+>)? "((?:[^"\\]|\\.)*)"', re.I)


class MessageInfo(NamedTuple):
    uid: int
    size: int
    received: datetime
    """By the server's clock, in whole seconds."""


class FolderInfo(NamedTuple):
    name: str
    separator: str
    """Empty where folders don't nest."""
    flags: frozenset[str]
    """In lower case."""

    def lies_in(self, top: str) -> bool:
        return self.name == top or bool(self.separator and self.name.startswith(top + self.separator))


def folder_name(name: str) -> str:
    """Spell a folder's name in IMAP's modified UTF-7."""

    def shifted(run: re.Match[str]) -> str:
        return "&" + b64encode(run[0].encode("utf-16-be"), b"+,").decode().rstrip("=") + "-"

    return re.sub(r"[^ -~]+", shifted, name.replace("&", "&-"))


def listings_in(lines: Iterable[Line]) -> list[FolderInfo]:
    words, found = _words(lines), []
    for at in range(0, len(words), 3):
        match words[at : at + 3]:
            case [list(flags), str(separator), str(name)] if _are_text(flags):
                separator = "" if separator == "NIL" else separator
                found.append(FolderInfo(plain_name(name), separator, frozenset(map(str.lower, flags))))
            case _:
                raise _garbled("list of folders")
    return found


def foreign_prefixes_in(lines: Iterable[Line]) -> list[str]:
    spaces = [each for kind in _words(lines)[1:] if kind != "NIL" for each in kind]
    if not all(isinstance(each, list) and each and isinstance(each[0], str) for each in spaces):
        raise _garbled("list of namespaces")
    return [plain_name(each[0]) for each in spaces if each[0]]


def rights_in(lines: Iterable[Line]) -> dict[str, str]:
    words = _words(lines)[1:]
    if len(words) % 2 or not _are_text(words):
        raise _garbled("list of rights")
    return dict(zip(words[::2], words[1::2], strict=True))


def _are_text(words: list[Any]) -> bool:
    return all(isinstance(word, str) for word in words)


def _garbled(what: str) -> Unavailable:
    return Unavailable(f"The IMAP server's {what} can't be read.")


def _words(lines: Iterable[Line]) -> list[Any]:
    """Parse a response: atoms, quoted strings and literals as text, and what is in brackets as a list."""
    open_lists: list[list[Any]] = [[]]
    for line in lines:
        if isinstance(line, bytearray):
            open_lists[-1].append(line.decode(errors="replace"))
            continue
        for bracket, quoted, atom in (found.groups() for found in _WORD.finditer(line)):
            if bracket == b"(":
                open_lists[-1].append(inner := list[Any]())
                open_lists.append(inner)
            elif bracket and len(open_lists) == 1:
                raise _garbled("answer")
            elif bracket:
                open_lists.pop()
            elif atom or quoted is not None:
                open_lists[-1].append((atom or re.sub(rb"\\(.)", rb"\1", quoted)).decode(errors="replace"))
    return open_lists[0]


def plain_name(name: str) -> str:
    def unshifted(run: re.Match[str]) -> str:
        if len(run[1]) % 4 == 1:  # no base64, as in "R&DEPTS-2026" from a server that doesn't encode
            return run[0]
        return b64decode(run[1] + "==", b"+,").decode("utf-16-be", "replace") or "&"

    return "INBOX" if name.upper() == "INBOX" else re.sub(r"&([A-Za-z0-9+,]{3,}|)-", unshifted, name)


def day_before(moment: datetime) -> str:
    """Write the day before a moment for SINCE, since the server's own time zone may be a day behind."""
    day = moment.astimezone(UTC) - timedelta(days=1)
    return f"{day.day}-{_MONTHS[day.month - 1]}-{day.year}"


def arrivals_in(lines: Iterable[Line]) -> dict[int, MessageInfo]:
    """Read messages' UIDs, sizes and times, passing over other lines such as notices of changed flags."""
    found = {}
    for line in lines:
        uid, size, date = _UID.search(line), _SIZE.search(line), _DATE.search(line)
        if uid and size and date:
            day, month, rest = (part.decode() for part in date.groups())
            received = datetime.strptime(f"{day} {_MONTHS.index(month.title()) + 1} {rest}", "%d %m %Y %H:%M:%S %z")
            found[int(uid[1])] = MessageInfo(int(uid[1]), int(size[1]), received)
    return found


def body_in(lines: Sequence[Line]) -> bytes | None:
    for line in lines:
        if isinstance(line, bytearray):
            return bytes(line)
        if quoted := _QUOTED_BODY.search(line):
            return re.sub(rb"\\(.)", rb"\1", quoted[1])
    return None


def status_code(result: str, text: Line) -> str:
    """Return a status such as `NO AUTHENTICATIONFAILED`, without the free text, which may repeat what was sent."""
    code = re.match(rb"\[([A-Z-]{1,30})[] ]", text)
    return f"{result} {code[1].decode()}" if code else result


def is_temporary(text: Line) -> bool:
    """Tell whether a failure is temporary, by its RFC 5530 code or by the words of servers that use none."""
    return bool(re.search(rb"^\[(UNAVAILABLE|INUSE|SERVERBUG|LIMIT)]|too many|temporar|try again", text, re.I))
