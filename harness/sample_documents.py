"""Small documents for tests, made on the spot."""

import io
import zipfile

import docx
import openpyxl
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject


def saved(save) -> bytes:
    save(file := io.BytesIO())
    return file.getvalue()


def named(**entries) -> DictionaryObject:
    return DictionaryObject(
        {
            NameObject(f"/{key}"): NameObject(value) if isinstance(value, str) else value
            for key, value in entries.items()
        }
    )


def pdf(*pages: str | bytes, password: str | None = None, **info: str) -> bytes:
    """A page is a line of text, or its own drawing instructions."""
    writer = PdfWriter()
    for text in pages:
        page, stream = writer.add_blank_page(600, 800), DecodedStreamObject()
        page[NameObject("/Resources")] = named(
            Font=named(F=named(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica"))
        )
        stream.set_data(text if isinstance(text, bytes) else f"BT /F 12 Tf 50 700 Td ({text}) Tj ET".encode())
        page.replace_contents(stream.flate_encode())
    writer.add_metadata({f"/{key}": value for key, value in info.items()})
    if password is not None:
        writer.encrypt(password, "owner", algorithm="AES-128")
    return saved(writer.write)


def word(*paragraphs: str, table=()) -> bytes:
    document = docx.Document()
    for text in paragraphs:
        document.add_paragraph(text)
    grid = document.add_table(0, len(table[0])) if table else None
    for row in table:
        for cell, text in zip(grid.add_row().cells, row, strict=True):
            cell.text = text
    return saved(document.save)


def workbook(*rows, change=lambda book: None) -> bytes:
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book)
    return saved(book.save)


def edited(package: bytes, part: str, old: bytes, new: bytes) -> bytes:
    with zipfile.ZipFile(io.BytesIO(package)) as source, zipfile.ZipFile(file := io.BytesIO(), "w", 8) as copy:
        assert old in source.read(part)
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(old, new, name == part))
    return file.getvalue()


def drawn(*texts: tuple[float, float, str]) -> bytes:
    """A PDF page's instructions for texts at their places."""
    return "".join(f"BT /F 10 Tf {x} {y} Td ({text}) Tj ET\n" for x, y, text in texts).encode("cp1252")


def zipped(files: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()
