"""A block of headers, and the small grammars inside them.

Parsing and verifying share this one reader, so they can't disagree on who a message is from.
"""

import binascii
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal
from urllib.parse import unquote_to_bytes

from journeyman.documents.limits import MAX_HEADER_BYTES, within
from journeyman.documents.text import as_line
from journeyman.mailbox.reading.charsets import decode

FIELD = re.compile(rb"([!-9;-~]{1,200}+)[ \t]*+:")
_BLANK_LINE = re.compile(rb"(?:\A|\n)\r?\n")
_ENCODED_WORD = re.compile(r"=\?([^?\s]{1,60})\?([bq])\?([^?]*+)\?=", re.I)
_PARAMETER = re.compile(r'[;\s]([\w-]++)(?:\*(\d{1,3}))?(\*)?\s*+=\s*+(?:"((?:[^"\\]|\\.)*+)"?|([^;]*+))')
_PIECE = re.compile(r'"((?:[^"\\]|\\.)*+)("?)|[^"(]++', re.S)
_IN_COMMENT = re.compile(r"\\.|[()]", re.S)


@dataclass(frozen=True)
class Headers:
    fields: tuple[tuple[str, str], ...]
    """From the top down: names in lower case, values unfolded, encoded words left as they are."""
    size: int
    regular: bool
    """Every line was a header or the rest of one."""

    def all(self, name: str) -> list[str]:
        return [value for field, value in self.fields if field == name]

    def first(self, name: str) -> str:
        return next((value for field, value in self.fields if field == name), "")

    def has(self, *names: str) -> bool:
        return any(field in names for field, _ in self.fields)

    def keyword(self, name: str) -> str:
        """Return a header's value without its parameters and comments, such as `text/plain`."""
        return re.split(r"[;(\s]", self.first(name), maxsplit=1)[0].strip('"').lower()

    def parameter(self, name: str, key: str) -> str:
        """Return a header's parameter, joining any numbered, percent-encoded sections (RFC 2231)."""
        plain, label, sections = "", "", {}
        for found in _PARAMETER.finditer(self.first(name)):
            if found[1].lower() != key:
                continue
            value = found[5].strip() if found[4] is None else re.sub(r'\\(["\\])', r"\1", found[4])
            if not found[2] and not found[3]:
                plain = plain or value
                continue
            number = int(found[2] or 0)
            if found[3] and number == 0 and value.count("'") >= 2:
                label, _, value = value.split("'", 2)
            data = value.encode(errors="ignore")
            sections[number] = unquote_to_bytes(data) if found[3] else data
        return decode(b"".join(sections[n] for n in sorted(sections)), label) or plain


def split(data: bytes) -> tuple[Headers, bytes]:
    """Split a message into its headers and its body."""
    blank = _BLANK_LINE.search(data, 0, MAX_HEADER_BYTES + 4)
    lines = data[: blank.start() if blank else MAX_HEADER_BYTES + 4].split(b"\n")
    last_field = max((n for n, line in enumerate(lines) if FIELD.match(line)), default=-1)
    fields: list[tuple[bytes, list[bytes]]] = []
    size, regular = 0, True
    for n, line in enumerate(lines):
        if found := FIELD.match(line):
            fields.append((found[1], [line[found.end() :].rstrip(b"\r")]))
        elif fields and line.startswith((b" ", b"\t")):
            fields[-1][1].append(line.rstrip(b"\r"))
        elif fields and blank and n < last_field:  # folded without the indent
            fields[-1][1].append(b" " + line.rstrip(b"\r"))
            regular = False
        elif line.strip():  # the blank line before the body is missing
            regular = False
            break
        size += len(line) + 1
    else:
        size = blank.end() if blank else size
    within(size, MAX_HEADER_BYTES, "bytes of headers")
    # Raw eight-bit headers are most likely in the charset of the body.
    named = re.search(rb'charset="?([\w-]{1,40})', data[: size + 2048], re.I)
    label = named[1].decode() if named and not named[1].lower().startswith((b"utf", b"u16", b"u32")) else ""
    read = tuple((name.decode().lower(), _value(b"".join(parts).strip(), label)) for name, parts in fields)
    return Headers(read, size, regular), data[size:]


def _value(data: bytes, label: str) -> str:
    return data.decode() if data.isascii() and b"\x1b" not in data else decode(data, label)


def words(value: str) -> str:
    """Decode a header's text as its writer saw it."""
    chunks: list[tuple[str | None, bytes]] = []
    at = 0
    for found in _ENCODED_WORD.finditer(value):
        between = value[at : found.start()]
        if between.strip() or not chunks:
            chunks.append((None, between.encode(errors="ignore")))
        data = found[3].encode(errors="ignore")
        data = from_base64(data) if found[2] in "bB" else binascii.a2b_qp(data, header=True)
        chunks.append((found[1].partition("*")[0].lower(), data))
        at = found.end()
    chunks.append((None, value[at:].encode(errors="ignore")))
    # Neighbours are joined before they are decoded, since senders split them in the middle of a character.
    runs = groupby(chunks, key=lambda chunk: chunk[0])
    return as_line("".join(decode(b"".join(data for _, data in run), label or "") for label, run in runs))


_NOT_BASE64 = bytes(n for n in range(256) if not re.match(rb"[A-Za-z0-9+/]", bytes([n])))


def from_base64(data: bytes) -> bytes:
    """Decode Base64, whatever its padding, and even if it was cut short."""
    digits = data.translate(None, _NOT_BASE64)
    return binascii.a2b_base64((digits[:-1] if len(digits) % 4 == 1 else digits) + b"==")


def pieces(value: str) -> Iterator[tuple[Literal["text", "quoted", "comment", "unclosed"], str]]:
    """Split a header's value into its own syntax, its quoted strings and its nested comments."""
    at = 0
    while at < len(value):
        if found := _PIECE.match(value, at):
            if found[1] is None:
                yield "text", found[0]
            else:
                yield "quoted" if found[2] else "unclosed", re.sub(r"\\(.)", r"\1", found[1])
            at = found.end()
            continue
        depth = 0
        for mark in _IN_COMMENT.finditer(value, at):
            depth += (mark[0] == "(") - (mark[0] == ")")
            if depth == 0:
                yield "comment", value[at + 1 : mark.start()]
                at = mark.end()
                break
        else:
            yield "unclosed", value[at + 1 :]
            return


def refs(value: str) -> list[str]:
    """List the message IDs in a header, without brackets."""
    found = re.findall(r"<([^<>]++)>", value) or [word for word in re.split(r"[\s,<>]+", value) if "@" in word]
    whole = (as_line(ref).replace(" ", "") for ref in found)
    return [ref for ref in whole if 0 < len(ref) <= 900]  # a longer one wouldn't fit a header line of the reply
