"""Letters from a file or a folder, streamed. A file is told by its content, since names often mislead."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from journeyman.documents.formats import DELIMITED, MARKDOWN, PAGES, is_document
from journeyman.documents.limits import MAX_BYTES
from journeyman.documents.packages import files_in_archive, is_archive
from journeyman.mailbox.letter import Letter
from journeyman.mailbox.reading import unwanted
from journeyman.mailbox.reading.charsets import wide_encoding
from journeyman.mailbox.reading.document_letters import document_letter
from journeyman.mailbox.reading.enclosures import holds_mail, unsupported_in
from journeyman.mailbox.reading.folders import File, files_in, printable, why
from journeyman.mailbox.reading.headers import FIELD
from journeyman.mailbox.reading.json_lines import read_note
from journeyman.mailbox.reading.mbox import split_mbox
from journeyman.mailbox.reading.mime import read_tree
from journeyman.mailbox.reading.parsing import parse
from journeyman.outcomes import Refused

_FORMATS = (
    "Give an mbox (also gzipped), a Maildir, an .eml or .msg file, JSON Lines, a document (PDF, Word, Excel, "
    "PowerPoint, OpenDocument, RTF, CSV, HTML, Markdown, .ics or .txt), or a folder or ZIP archive of them."
)
_MAIL_HEADER = re.compile(rb"^(?:from|received|message-id|return-path|mime-version|delivered-to)[ \t]*:", re.I | re.M)
_DAMAGE = (OSError, EOFError, zlib.error)
_HEAD = 64 * 1024
_read_mail = partial(parse, open_enclosures=True)

Progress = Callable[[int, int], None]


class Failure(NamedTuple):
    where: str
    """Such as "notes.jsonl line 7"."""
    reason: str


class ArchiveEntry(NamedTuple):
    """One message or document of a file, or what stood in its place."""

    file: Path
    item: Letter | Failure | None
    """None for a file that isn't opened."""
    left_out: str | None = None
    """The rule by which it isn't imported."""
    alone: bool = True
    """It is all that its file holds, as in a document or an .eml file."""
    unsupported: tuple[str, ...] = ()
    """The names of its attachments that are neither mail nor documents."""


def read_entries(path: Path, progress: Progress | None = None) -> Iterator[ArchiveEntry]:
    """Stream the entries of a file or folder. A path with nothing to read is refused at once. Progress is in bytes."""
    try:
        found = list(files_in(path)) if path.is_dir() else [File(path, printable(path.name), path.stat().st_size)]
    except FileNotFoundError as error:
        raise Refused("archive-missing", f"There is nothing at {path}.", "Check the path.") from error
    except OSError as error:
        raise Refused("archive-unreadable", f"{path} can't be opened: {why(error)}.", "Check the path.") from error
    if not (wanted := [file for file in found if not file.skipped]):
        raise Refused("archive-empty", f"{path} holds no messages.", _FORMATS)
    if all(file.fault or _obstacle(file.path) for file in wanted):
        cause = f"{wanted[0].where}: {wanted[0].fault or _obstacle(wanted[0].path)}"
        raise Refused("archive-unreadable", f"Nothing in {path} can be read. {cause}", _FORMATS)
    entries = _read_all(found, path, progress or (lambda done, total: None))
    if path.is_dir() or not _holds_a_document(path):
        return entries
    first = next(entries)
    if isinstance(first.item, Failure) and first.alone:
        raise Refused("archive-unreadable", f"{first.item.where}: {first.item.reason}", _FORMATS)
    return chain([first], entries)


def _obstacle(path: Path) -> str:
    """Say why a file can't be read at all, or return an empty string."""
    try:
        if not path.is_file():
            return "It isn't an ordinary file."
        if not _holds_a_document(path):
            with path.open("rb") as file:
                _recognise(_lines(file))
    except Refused as refusal:
        return refusal.message
    except _DAMAGE as error:
        return f"It can't be opened: {why(error)}."
    return ""


def _holds_a_document(path: Path) -> bool:
    """Tell whether a file is a document. Mail and JSON Lines that were saved as .txt are not."""
    with path.open("rb") as file:
        if not is_document(path.name, file.peek(128)):
            return False
        # These may well quote a mail or some JSON.
        if is_document("", file.peek(128)) or path.name.lower().endswith((*MARKDOWN, *PAGES, *DELIMITED)):
            return True
        try:
            form, lines = _recognise(_lines(file))
        except Refused:
            return True
        return form.read is read_note and not next(filter(bytes.strip, lines)).lstrip(
            codecs.BOM_UTF8 + b" \t"
        ).startswith(b"{")


def _read_documents(file: File) -> Iterator[ArchiveEntry]:
    with file.path.open("rb") as stream:
        data = stream.read(MAX_BYTES + 1)
    modified = datetime.fromtimestamp(int(file.path.stat().st_mtime), UTC)
    if not is_archive(file.where, data):
        yield _entry(file.path, file.where, data, modified)
        return
    try:
        is_empty = True
        for name, content in files_in_archive(data):
            where, is_empty = f"{file.where}/{printable(name)}", False
            if isinstance(content, Refused):
                yield ArchiveEntry(file.path, Failure(where, str(content)), alone=False)
            elif is_document(name, content) or holds_mail(name, content):
                yield _entry(file.path, where, content, modified)._replace(alone=False)
            else:
                yield ArchiveEntry(file.path, Failure(where, "It is neither a saved mail nor a document."), alone=False)
        if is_empty:
            yield ArchiveEntry(file.path, Failure(file.where, "It is empty."))
    except Refused as refusal:
        yield ArchiveEntry(file.path, Failure(file.where, str(refusal)))


def _entry(path: Path, where: str, data: bytes, modified: datetime) -> ArchiveEntry:
    if not holds_mail(where, data):
        return ArchiveEntry(path, _attempt(lambda data: document_letter(where, data, modified), data, where))
    if isinstance(item := _attempt(_read_mail, data, where), Failure):
        return ArchiveEntry(path, item)
    tree = read_tree(data)
    return ArchiveEntry(path, item, unwanted.by_headers(tree.headers), unsupported=unsupported_in(tree))


def _read_all(found: list[File], root: Path, progress: Progress) -> Iterator[ArchiveEntry]:
    total, done = sum(file.size for file in found), 0
    progress(0, total)
    for file in found:
        for position, entry in _read_file(file, root):
            yield entry
            progress(done + min(position, file.size), total)
        done += file.size
    progress(total, total)


def _read_file(file: File, root: Path) -> Iterator[tuple[int, ArchiveEntry]]:
    if file.skipped:
        yield 0, ArchiveEntry(file.path, None, file.skipped)
        return
    if obstacle := file.fault or _obstacle(file.path):
        yield file.size, ArchiveEntry(file.path, Failure(file.where, obstacle))
        return
    try:
        if _holds_a_document(file.path):
            yield from ((file.size, entry) for entry in _read_documents(file))
            return
        with file.path.open("rb") as stream:
            form, lines = _recognise(_lines(stream))
            # A mailbox that is named on the command line is wanted, whatever it is called.
            box = unwanted.by_mailbox(file.path.name) if form.split is split_mbox and file.path != root else None
            for number, data in form.split(lines):
                item = _attempt(form.read, data, f"{file.where} line {number}" if number else file.where)
                entry = ArchiveEntry(file.path, item, alone=not number)
                if isinstance(item, Letter) and item.is_mail:
                    tree = read_tree(data)
                    rule = file.unwanted or box or unwanted.by_headers(tree.headers)
                    entry = entry._replace(left_out=rule, unsupported=unsupported_in(tree))
                yield file.size if stream.closed else stream.tell(), entry
    except _DAMAGE as error:
        yield file.size, ArchiveEntry(file.path, Failure(file.where, f"The rest of it can't be read: {why(error)}."))


def _attempt(read: Callable[[bytes], Letter], data: bytes, where: str) -> Letter | Failure:
    try:
        return read(data)
    except Refused as refusal:
        return Failure(where, str(refusal) if refusal.rule.startswith(("bad-line", "document-")) else refusal.message)


def _lines(file: io.BufferedReader) -> Iterator[bytes]:
    """Yield a file's lines, unpacked and out of UTF-16. A line over the size limit is cut just over it."""
    stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
    head = stream.peek(4096)
    wide = wide_encoding(head)
    # Latin-1 gives every byte back as it was. Line ends are split on a lone CR only if the file has no others.
    newline = None if b"\r" in head[:-1] and b"\n" not in head else "\n"
    with io.TextIOWrapper(stream, wide or "latin_1", errors="replace", newline=newline) as text:
        read = partial(text.readline, MAX_BYTES + 4)
        for line in iter(read, ""):
            rest = line
            while len(rest) == MAX_BYTES + 4 and not rest.endswith("\n"):
                rest = read()
            yield line.encode("utf_8" if wide else "latin_1")


class _Form(NamedTuple):
    split: Callable[[Iterator[bytes]], Iterator[tuple[int, bytes]]]
    read: Callable[[bytes], Letter]


def _recognise(lines: Iterator[bytes]) -> tuple[_Form, Iterator[bytes]]:
    first: list[bytes] = []
    size = 0
    for line in lines:
        first.append(line)
        size += len(line)
        if size > _HEAD or _MAIL_HEADER.match(line) or line.startswith(b'{"'):
            break
    head = b"".join(first)[:_HEAD].removeprefix(codecs.BOM_UTF8).lstrip()
    whole = chain(first, lines)
    if not head:
        raise Refused("archive-empty", "It is empty.", _FORMATS)
    if head.startswith(b"From ") and not FIELD.match(head) and _MAIL_HEADER.search(head):
        return _Form(split_mbox, _read_mail), whole
    if not head.startswith((b"{", b"[")) and FIELD.match(head) and _MAIL_HEADER.search(head):
        return _Form(_one_message, _read_mail), whole
    if re.match(rb'\[\s*+\{|\{[ \t\r]*+\n\s*+"', head):
        raise Refused("archive-unreadable", "It is one JSON document, and not one object on each line.", _FORMATS)
    if re.search(rb'\A(?:.*+\n){0,5}?[ \t]*+\{[ \t]*+"', head):
        return _Form(_filled_lines, read_note), whole
    raise Refused("archive-unreadable", "It is neither mail, JSON Lines nor a document of a known format.", _FORMATS)


def _one_message(lines: Iterator[bytes]) -> Iterator[tuple[int, bytes]]:
    message = bytearray()
    for line in lines:
        message += line
        if len(message) > MAX_BYTES:
            break
    yield 0, bytes(message)


def _filled_lines(lines: Iterator[bytes]) -> Iterator[tuple[int, bytes]]:
    return ((number, line) for number, line in enumerate(lines, 1) if line.removeprefix(codecs.BOM_UTF8).strip())
