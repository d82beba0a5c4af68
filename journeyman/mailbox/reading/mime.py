"""The tree of a message's parts. Limits are checked as it grows, which the standard library's parser can't do."""

import binascii
import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from journeyman.documents.limits import (
    MAX_BODY_LINES,
    MAX_BYTES,
    MAX_FROM_CHARS,
    MAX_HEADER_BYTES,
    MAX_NESTING,
    MAX_PARTS,
    unreadable,
    within,
)
from journeyman.mailbox.reading.charsets import wide_encoding
from journeyman.mailbox.reading.headers import FIELD, Headers, from_base64, split, words
from journeyman.mailbox.reading.outlook import is_msg, msg_as_mime
from journeyman.mailbox.reading.wrappers import is_wrapper, unwrapped
from journeyman.outcomes import Refused

_MESSAGES = ("message/rfc822", "message/global")
_MAIL_HEADERS = ("from", "to", "subject", "date", "message-id", "received", "return-path")


@dataclass(frozen=True)
class Part:
    headers: Headers
    type: str
    encoded: bytes = b""
    children: tuple["Part", ...] = ()
    is_unwrapped: bool = False
    """It was sent as a file, and is the message's own content."""

    @property
    def is_message(self) -> bool:
        """Whether its one child is a whole message."""
        return self.type in _MESSAGES

    @property
    def filename(self) -> str:
        name = self.headers.parameter("content-disposition", "filename")
        name = words(name or self.headers.parameter("content-type", "name"))
        return "" if self.is_unwrapped else re.split(r"[/\\]", name)[-1][:255]

    def content(self) -> bytes:
        encoding = self.headers.keyword("content-transfer-encoding")
        if encoding == "quoted-printable":
            return binascii.a2b_qp(re.sub(rb"=[ \t]++(?=\r?\n)", b"=", self.encoded, count=MAX_BODY_LINES))
        if encoding != "base64":
            return self.encoded
        # Lists append their footer in plain text, and some senders pad every line.
        digits = re.split(rb"\n(?:--|__)", self.encoded, maxsplit=1)[0]
        return b"".join(from_base64(run) for run in re.split(rb"=++", digits, maxsplit=20_000))

    def walk(self) -> Iterator["Part"]:
        """Yield this part and those in it, but not the insides of attached messages."""
        yield self
        if not self.is_message:
            for child in self.children:
                yield from child.walk()


def open_message(raw: bytes) -> tuple[Headers, bytes]:
    within(len(raw), MAX_BYTES, "bytes")
    raw = msg_as_mime(raw) if is_msg(raw) else raw
    if wide := wide_encoding(raw[:4096]):  # saved again by a Windows editor
        raw = raw.decode(wide, "replace").encode()
    raw = raw.removeprefix(codecs.BOM_UTF8).lstrip()
    if b"\n" not in raw.rstrip():
        raw = raw.replace(b"\r", b"\n")
    if raw.startswith((b"From ", b">From ")) and not FIELD.match(raw):
        raw = raw.partition(b"\n")[2]
    headers, body = split(raw)
    if not headers.has(*_MAIL_HEADERS):
        raise unreadable("it doesn't start with mail headers" if raw else "it is empty")
    within(len(headers.first("from")), MAX_FROM_CHARS, "characters in its From header")
    return headers, body


def read_tree(raw: bytes) -> Part:
    tree = _Tree()
    return tree.grow(*tree.open(*open_message(raw), depth=0, default="text/plain"), depth=0)


class _Tree:
    def __init__(self) -> None:
        self._parts = 0
        self._header_bytes = 0
        self._unwrapped = 0

    def grow(self, part: Part, sections: list[bytes], depth: int) -> Part:
        """Parse a part's children, emptying `sections` on the way, or each level would hold a copy of all below it."""
        inner = _MESSAGES[0] if part.type == "multipart/digest" else "text/plain"
        children = []
        while sections:
            children.append(self.grow(*self.open(*split(sections.pop(0)), depth + 1, inner), depth + 1))
        return replace(part, children=tuple(children))

    def open(self, headers: Headers, body: bytes, depth: int, default: str) -> tuple[Part, list[bytes]]:
        """Return a part without its children, and the bytes of each child."""
        self._parts += 1
        self._header_bytes += headers.size
        within(self._parts, MAX_PARTS, "parts")
        within(self._header_bytes, MAX_HEADER_BYTES, "bytes of headers")
        within(depth, MAX_NESTING, "levels of parts inside parts")
        kind = headers.keyword("content-type")
        leaf = Part(headers, kind if "/" in kind else default, body)
        if leaf.type == "application/octet-stream" and leaf.filename.lower().endswith(".eml"):
            leaf = Part(headers, _MESSAGES[0], body)
        if is_wrapper(leaf.type, leaf.filename):
            with suppress(Refused):  # it stays an attachment, which is reported as one that can't be read
                kind, inside = unwrapped(leaf.content())
                self._unwrapped += len(inside)
                within(self._unwrapped, 2 * MAX_BYTES, "bytes when unwrapped")
                return Part(headers, kind, is_unwrapped=kind not in _MESSAGES), [inside]
        if leaf.is_message:
            sections = [leaf.content().lstrip()]
        elif leaf.type.startswith("multipart/"):
            sections = _sections(body, headers.parameter("content-type", "boundary"))
        else:
            return leaf, []
        if not sections:  # the label is wrong, and what follows is the text
            return Part(headers, "text/plain", body), []
        return Part(headers, leaf.type), sections


def _sections(body: bytes, boundary: str) -> list[bytes]:
    if not boundary and (found := re.search(rb"^--(\S{1,200})\r?\ncontent-", body[:4096], re.I | re.M)):
        boundary = found[1].decode("latin_1")
    if not 0 < len(boundary) <= 250:
        return []
    body = b"\n" + body
    sections: list[bytes] = []
    start = None
    line = rb"\n--" + re.escape(boundary.encode(errors="ignore")) + rb"(--)?[ \t\r]*+(?=\n|\Z)"
    for mark in re.finditer(line, body):
        if start is not None:
            sections.append(body[start : mark.start()].removesuffix(b"\r"))
            within(len(sections), MAX_PARTS, "parts")
        if mark[1]:
            return sections
        start = mark.end() + 1
    return sections if start is None else [*sections, body[start:]]
