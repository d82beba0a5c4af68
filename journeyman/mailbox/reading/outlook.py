"""Outlook's own forms of mail, `.msg` (MS-OXMSG) and `winmail.dat` (MS-OXTNEF), written again as MIME."""

import base64
import hashlib
import io
import re
import struct
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from email.header import Header
from email.utils import format_datetime
from urllib.parse import quote

import compressed_rtf
import olefile

from journeyman.documents.formats import OLD_OFFICE
from journeyman.documents.limits import MAX_BYTES, MAX_NESTING, MAX_PARTS, MAX_RECIPIENTS, unreadable, within
from journeyman.documents.rich_text import read_rtf
from journeyman.documents.text import as_line
from journeyman.mailbox.reading.charsets import decode
from journeyman.outcomes import Refused

TNEF = b"\x78\x9f\x3e\x22"
Properties = Mapping[int, bytes]
"""MAPI properties by their tags: a number in the upper half, and a type in the lower."""

_BODY, _RTF, _HTML, _DATA = 0x1000, 0x10090102, 0x10130102, 0x37010102
_NAMES = (0x3707, 0x3704, 0x3001)
_TIMES = (0x00390040, 0x0E060040, 0x30070040)
_CODE_PAGES = (0x3FFD0003, 0x3FDE0003)
_HEADERS = {"Subject": 0x0037, "Message-ID": 0x1035, "In-Reply-To": 0x1042, "References": 0x1039}
_RECIPIENTS = {1: "To", 2: "Cc", 3: "Bcc"}
_UNSENT = 0x8
_FIXED_SIZES = {0x05: 8, 0x06: 8, 0x07: 8, 0x14: 8, 0x40: 8, 0x48: 16}
_MOST_RTF_BYTES = 1024 * 1024


def is_msg(data: bytes) -> bool:
    return data.startswith(OLD_OFFICE) and "__substg1.0_".encode("utf_16_le") in data


def msg_as_mime(data: bytes) -> bytes:
    within(len(data), MAX_BYTES, "bytes")
    try:
        file, size = olefile.OleFileIO(io.BytesIO(data)), 0
        storages = defaultdict[tuple[str, ...], dict[int, bytes]](dict)
        for *folder, name in file.listdir():
            within(size := size + file.get_size([*folder, name]), MAX_BYTES, "bytes")
            storages.setdefault(tuple(folder[:-1]), {})
            content = file.openstream([*folder, name]).read()
            if tag := re.fullmatch(r"__substg1\.0_([0-9A-F]{8})", name, re.I):
                storages[tuple(folder)][int(tag[1], 16)] = content
            elif name == "__properties_version1.0":
                start = 32 if not folder else 24 if folder[-1].startswith("__substg") else 8
                for number, _, value in struct.iter_unpack(
                    "<II8s", content[start : len(content) - (len(content) - start) % 16]
                ):
                    storages[tuple(folder)] |= {number: value} if number & 0xFFFF in (0x03, 0x40) else {}
        return _message(storages, ())
    except (Refused, MemoryError):
        raise
    except Exception as error:  # on a damaged file, these libraries raise whatever their code runs into
        raise unreadable(f"it is damaged ({as_line(str(error)[:200])})") from error


def _message(storages: Mapping[tuple[str, ...], Properties], path: tuple[str, ...]) -> bytes:
    within(len(path) // 2, MAX_NESTING, "levels of parts inside parts")
    inside = sorted(each for each in storages if each and each[:-1] == path)
    within(len(inside), MAX_PARTS + MAX_RECIPIENTS, "parts and recipients")
    parts = _bodies(storages[path])
    for each in (each for each in inside if each[-1].startswith("__attach")):
        if (inner := (*each, "__substg1.0_3701000D")) in storages:
            parts.append(b"Content-Type: message/rfc822\r\n\r\n" + _message(storages, inner))
        elif _text(storages[each], 0x370E) == "multipart/signed":  # stored whole, with its own headers
            parts.append(storages[each].get(_DATA, b""))
        else:
            parts.append(_attachment(storages[each]))
    recipients = [storages[each] for each in inside if each[-1].startswith("__recip")]
    return _headers(storages[path], recipients) + _multipart("mixed", parts)


def _headers(message: Properties, recipients: list[Properties]) -> bytes:
    """Write the headers that it arrived with, and after them those that Outlook keeps for any message."""
    arrived = re.findall(r"^([\w-]+):(.*(?:\n[ \t].*)*)", _text(message, 0x007D).replace("\r", ""), re.M)
    fields = [(name, value) for name, value in arrived if not name.lower().startswith("content-")]
    own = [(name, _text(message, number)) for name, number in _HEADERS.items()]
    own.append(("From", _party(message, (0x0042, 0x0C1A), (0x5D02, 0x0065, 0x5D01, 0x0C1F))))
    own += [
        (_RECIPIENTS.get(_number(each, 0x0C150003) & 3, "To"), _party(each, (0x3001,), (0x39FE, 0x3003)))
        for each in recipients
    ]
    if ticks := next(filter(None, (int.from_bytes(message.get(tag, b""), "little") for tag in _TIMES)), 0):
        own.append(("Date", format_datetime(datetime(1601, 1, 1, tzinfo=UTC) + timedelta(microseconds=ticks // 10))))
    if index := message.get(0x00710102):
        own.append(("Thread-Index", base64.b64encode(index).decode()))
    if _number(message, 0x0E070003) & _UNSENT and not ({0x00390040, 0x0E060040} & message.keys()):
        own.append(("X-Unsent", "1"))
    known = {name.lower() for name, _ in fields}
    fields += [(name, as_line(value)) for name, value in own if value and name.lower() not in known]
    return "".join(f"{name}: {value.strip()}\r\n" for name, value in fields).encode()


def _party(owner: Properties, names: tuple[int, ...], addresses: tuple[int, ...]) -> str:
    name = _text(owner, *names)
    address = next((text for each in addresses if "@" in (text := _text(owner, each))), "")
    return f"{Header(name, 'utf-8').encode(maxlinelen=0) if name else ''} <{address}>" if address else name


def tnef_as_mime(data: bytes) -> bytes:
    try:
        message, attachments, at = dict[int, bytes](), list[dict[int, bytes]](), 6
        while at + 9 <= len(data):
            level, kind, size = struct.unpack_from("<BHxxI", data, at)
            value, at = data[at + 9 : at + 9 + size], at + 11 + size
            if kind == 0x9002:
                within(len(attachments) + 1, MAX_PARTS, "parts")
                attachments.append({})
            owner = attachments[-1] if level == 2 else message
            if kind in (0x9003, 0x9005):
                owner.update(_tnef_properties(value))
            elif tag := {0x800C: 0x1000001E, 0x800F: _DATA, 0x8010: 0x3704001E, 0x9007: 0x3FFD0003}.get(kind):
                owner[tag] = value
        return _multipart("mixed", [*_bodies(message), *map(_attachment, attachments)])
    except (Refused, MemoryError):
        raise
    except Exception as error:  # compressed_rtf raises plain `Exception`
        raise unreadable(f"its winmail.dat is damaged ({as_line(str(error)[:200])})") from error


def _tnef_properties(data: bytes) -> Iterator[tuple[int, bytes]]:
    stream = io.BytesIO(data)

    def number() -> int:
        return int(struct.unpack("<I", stream.read(4))[0])

    def padded(size: int) -> bytes:
        return stream.read(size + -size % 4)[:size]

    for _ in range(min(number(), 2_000)):
        tag = number()
        if tag >> 16 >= 0x8000:  # it has a name, or a number of its own
            stream.read(16)
            padded(number() if number() else 4)
        is_sized = tag & 0xFFF in (0x0D, 0x1E, 0x1F, 0x102)
        within(count := number() if is_sized or tag & 0x1000 else 1, MAX_RECIPIENTS, "values in one property")
        for _ in range(count):
            yield tag, padded(number() if is_sized else _FIXED_SIZES.get(tag & 0xFFF, 4))


def _bodies(message: Properties) -> list[bytes]:
    plain, page = _text(message, _BODY), message.get(_HTML) or _text(message, 0x1013).encode()
    if not (plain or page) and (packed := message.get(_RTF)):
        within(len(packed), _MOST_RTF_BYTES, "bytes of rich text")
        plain = re.sub(r"(?m)^#{1,6} ", "", read_rtf(compressed_rtf.decompress(packed)).text)  # bold is no heading here
    parts = [_leaf("text/plain; charset=utf-8", plain.encode())] if plain else []
    parts += [_leaf(f"text/html; charset=cp{_number(message, 0x3FDE0003)}", page)] if page else []
    return [_multipart("alternative", parts)] if parts else []


def _attachment(attachment: Properties) -> bytes:
    name = quote(_text(attachment, *_NAMES)[:255] or "attachment")
    # An object starts with the ID of its interface. A message is then a winmail.dat of its own.
    content = attachment.get(_DATA) or attachment.get(0x3701000D, b"")[16:]
    kind = "ms-tnef" if content.startswith(TNEF) else "octet-stream"
    return _leaf(f"application/{kind}\r\nContent-Disposition: attachment; filename*=utf-8''{name}", content)


def _text(owner: Properties, *numbers: int) -> str:
    """Give the first of these properties that has a text."""
    page = next(filter(None, (_number(owner, tag) for tag in _CODE_PAGES)), 1252)
    texts = (
        owner.get(number << 16 | 0x1F, b"").decode("utf_16_le", "replace")
        or decode(owner.get(number << 16 | 0x1E, b"").rstrip(b"\0"), f"cp{page}")
        for number in numbers
    )
    return next(filter(None, (text.rstrip("\0") for text in texts)), "")


def _number(owner: Properties, tag: int) -> int:
    return int.from_bytes(owner.get(tag, b"")[:4], "little")


def _leaf(kind: str, content: bytes) -> bytes:
    return f"Content-Type: {kind}\r\nContent-Transfer-Encoding: base64\r\n\r\n".encode() + base64.encodebytes(content)


def _multipart(kind: str, parts: list[bytes]) -> bytes:
    boundary = hashlib.sha256(b"".join(parts)).hexdigest()[:32].encode()  # the same each time, since IDs follow from it
    inside = b"".join(b"--%s\r\n%s\r\n" % (boundary, part) for part in parts or [b"\r\n"])
    return b"Content-Type: multipart/%s; boundary=%s\r\n\r\n%s--%s--\r\n" % (kind.encode(), boundary, inside, boundary)
