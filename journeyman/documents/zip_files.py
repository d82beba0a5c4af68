"""The zip file that a DOCX or XLSX is, checked before any library opens it."""

import io
import zipfile
from datetime import datetime
from typing import NamedTuple

from defusedxml import ElementTree

from journeyman.documents.contents import Document
from journeyman.documents.limits import (
    MAX_CELLS,
    MAX_UNZIPPED_BYTES,
    MAX_XML_TAGS,
    MAX_ZIP_ENTRIES,
    broken,
    document_within,
    encrypted,
)

_DECLARATIONS = tuple("<!DOCTYPE".encode(codec) for codec in ("ascii", "utf_16_le", "utf_16_be"))


class Package(NamedTuple):
    file: io.BytesIO
    is_workbook: bool
    properties: Document
    """With no text."""


def unpack(data: bytes) -> Package:
    """Copy a zip file's XML parts uncompressed, so that no size in the copy can be a lie."""
    document_within(data.count(b"PK\x01\x02"), MAX_ZIP_ENTRIES, "parts")
    copy, tags, cells, properties = io.BytesIO(), 0, 0, Document("")
    with zipfile.ZipFile(io.BytesIO(data)) as packed, zipfile.ZipFile(copy, "w") as plain:
        entries = {entry.filename: entry for entry in packed.infolist()}
        folders = {name.partition("/")[0] for name in entries}
        if not folders & {"word", "xl"}:
            raise broken("it is a zip file, but neither DOCX nor XLSX")
        wanted = {name: entry for name, entry in entries.items() if name.lower().endswith((".xml", ".rels"))}
        document_within(sum(entry.file_size for entry in wanted.values()), MAX_UNZIPPED_BYTES, "bytes when unzipped")
        for name in entries:
            xml = _xml(packed, wanted[name]) if name in wanted else b""
            tags += xml.count(b"<")
            cells += xml.count(b"</c>") if name.startswith("xl/worksheets/") else 0
            document_within(cells, MAX_CELLS, "cells")
            document_within(tags, MAX_XML_TAGS, "XML tags")
            plain.writestr(name, xml)
            properties = _properties(xml) if name == "docProps/core.xml" else properties
    return Package(copy, "xl" in folders, properties)


def _xml(packed: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    if entry.flag_bits & 1:
        raise encrypted()
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others unpack without a bound
        raise broken("it is compressed in a way that Office doesn't use")
    with packed.open(entry) as part:
        xml = part.read(entry.file_size)
    if any(declaration in xml for declaration in _DECLARATIONS):
        raise broken("its XML has a DOCTYPE, which can expand without limit")
    return xml


def _properties(xml: bytes) -> Document:
    """Read the title, author and time. The libraries make up the last two where the file has none."""
    found = {element.tag.rpartition("}")[2]: (element.text or "").strip() for element in ElementTree.fromstring(xml)}
    try:
        time = datetime.fromisoformat(found.get("modified") or found.get("created", ""))
    except ValueError:  # the file's own time serves
        time = None
    return Document("", found.get("title", ""), found.get("creator") or found.get("lastModifiedBy", ""), time)
