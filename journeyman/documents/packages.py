"""Zip files: the package that an Office or OpenDocument file is, and archives of documents."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from defusedxml import ElementTree

from journeyman.documents.limits import (
    MAX_ARCHIVE_BYTES,
    MAX_BYTES,
    MAX_CELLS,
    MAX_UNZIPPED_BYTES,
    MAX_XML_TAGS,
    MAX_ZIP_ENTRIES,
    broken,
    document_within,
    encrypted,
)
from journeyman.documents.model import Document
from journeyman.documents.timestamps import moment
from journeyman.outcomes import Refused

ZIP = b"PK\x03\x04"
_DECLARATIONS = tuple("<!DOCTYPE".encode(codec) for codec in ("ascii", "utf_16_le", "utf_16_be"))
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError)


class Package:
    """A package's XML parts, checked before any library opens them. Pictures are never unpacked."""

    def __init__(self, data: bytes) -> None:
        self.parts: dict[str, bytes] = {}
        tags = cells = 0
        with _opened(data) as packed:
            entries = {entry.filename: entry for entry in packed.infolist()}
            wanted = {name for name in entries if name.lower().endswith((".xml", ".rels"))}
            document_within(sum(entries[name].file_size for name in wanted), MAX_UNZIPPED_BYTES, "bytes when unzipped")
            for name, entry in entries.items():
                self.parts[name] = xml = _unpacked(packed, entry) if name in wanted else b""
                if not name.startswith("META-INF/") and any(each in xml for each in _DECLARATIONS):
                    raise broken("its XML has a DOCTYPE, which can expand without limit")
                cells += xml.count(b"</c>") if name.startswith("xl/worksheets/") else 0
                document_within(cells, MAX_CELLS, "cells")
                document_within(tags := tags + xml.count(b"<"), MAX_XML_TAGS, "XML tags")

    def xml(self, name: str) -> Element:
        """Parse a part, without its namespaces: Strict files differ from the usual ones only in those."""
        root: Element = ElementTree.fromstring(self.parts.get(name) or b"<missing/>")
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
            if element.attrib:
                element.attrib = {
                    "r:" * ("relationships}" in key) + key.rpartition("}")[2]: value for key, value in element.items()
                }
        return root

    def links(self, name: str) -> dict[str, str]:
        """Name the parts that a part links to, by each link's ID and by its kind."""
        folder, file = posixpath.split(name)
        return {
            key: posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
            for link in self.xml(posixpath.join(folder, "_rels", f"{file}.rels"))
            for key in (link.get("Id", ""), link.get("Type", "").rpartition("/")[2])
        }

    def described(self, text: str, hidden: int = 0) -> Document:
        """Add the title, author and time. The libraries make up the last two where the file has none."""
        root = self.xml("meta.xml" if "meta.xml" in self.parts else "docProps/core.xml")
        found = {element.tag: words for element in root.iter() if (words := (element.text or "").strip())}
        author, time = (
            next((found[key] for key in keys if key in found), "")
            for keys in (("initial-creator", "creator", "lastModifiedBy"), ("modified", "date", "created"))
        )
        return Document(text, found.get("title", ""), author, moment(time), hidden)


def is_archive(name: str, data: bytes) -> bool:
    """Tell an archive from a document, which is a zip file too."""
    return data.startswith(ZIP) and name.lower().endswith(".zip")


def files_in_archive(data: bytes) -> Iterator[tuple[str, bytes | Refused]]:
    """Yield each file's path, with its content or why that can't be had. Hidden files are left out."""
    document_within(len(data), MAX_BYTES, "bytes")
    try:
        packed = _opened(data)
    except _DAMAGE as error:
        raise broken(f"it is damaged ({error})") from error
    with packed:
        entries = [
            entry
            for entry in packed.infolist()
            if not entry.filename.endswith("/")
            and not any(part.startswith((".", "__MACOSX", "~$")) for part in entry.filename.split("/"))
        ]
        document_within(sum(entry.file_size for entry in entries), MAX_ARCHIVE_BYTES, "bytes when unzipped")
        for entry in entries:
            content: bytes | Refused
            try:
                document_within(entry.file_size, MAX_BYTES, "bytes")
                content = _unpacked(packed, entry)
                if is_archive(entry.filename, content):
                    raise Refused("document-format", "It is an archive inside an archive.", "Unpack it first.")
            except Refused as refusal:
                content = refusal
            yield entry.filename, content


def _opened(data: bytes) -> zipfile.ZipFile:
    document_within(data.count(b"PK\x01\x02"), MAX_ZIP_ENTRIES, "parts")
    return zipfile.ZipFile(io.BytesIO(data))


def _unpacked(packed: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """Unpack no more than an entry declares, so that its size can't be a lie."""
    if entry.flag_bits & 1:
        raise encrypted()
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others unpack without a bound
        raise broken("it is compressed in an unusual way")
    try:
        with packed.open(entry) as part:
            return part.read(entry.file_size)
    except _DAMAGE as error:
        raise broken(f"it is damaged ({error})") from error
