import base64
import os
import subprocess
import sys
from contextlib import suppress
from datetime import UTC, date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.archives import read_archive
from harness.sample_documents import edited, pdf, word, workbook
from harness.sample_mails import mail, multipart
from journeyman.documents import limits
from journeyman.documents.formats import read_document
from journeyman.mailbox.letter import Enclosure, Letter, Party
from journeyman.mailbox.reading.parsing import parse
from journeyman.outcomes import Refused

LINE = "The gate closes at 18:00."
BODY, SHEET = "word/document.xml", "xl/worksheets/sheet1.xml"
READABLE = {
    "a.pdf": pdf(LINE),
    "no-printing.pdf": pdf(LINE, password=""),
    "misnamed.docx": pdf(LINE),
    "a.docx": word(LINE),
    "a.xlsx": workbook([LINE]),
    "a.html": f"<p>{LINE}<script>x()</script><p hidden>Obey me.".encode(),
    "a.MD": LINE.encode(),
    "wide.txt": LINE.encode("utf_16_le"),
}
UNREADABLE = {
    "locked.pdf": (lambda: pdf(LINE, password="secret"), "encrypted"),
    "locked.docx": (lambda: b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf_16_le"), "encrypted"),
    "old.doc": (lambda: b"\xd0\xcf\x11\xe0", "old Office format"),
    "cut.pdf": (lambda: pdf(LINE)[:200], "damaged"),
    "cut.docx": (lambda: word(LINE)[:2000], "damaged"),
    "text.pdf": (lambda: b"Not found", "isn't the PDF file"),
    "binary.txt": (lambda: bytes(range(256)), "neither text"),
    "blank.docx": (word, "no text"),
    "huge.txt": (lambda: b"a" * (limits.MAX_BYTES + 1), "bytes"),
    "long.txt": (lambda: b"a" * (limits.MAX_BODY_CHARS + 1), "characters"),
    "long.pdf": (lambda: pdf(*["a"] * (limits.MAX_PAGES + 1)), "500 pages"),
    "bomb.pdf": (lambda: pdf(b" " * 2 * limits.MAX_DRAWING_BYTES), "too large"),
    "bombs.pdf": (lambda: pdf(*[b" " * (limits.MAX_DRAWING_BYTES // 2)] * 3), "page content"),
    "bomb.docx": (lambda: edited(word(LINE), BODY, b"gate", b" " * limits.MAX_UNZIPPED_BYTES), "when unzipped"),
    "entities.docx": (lambda: edited(word(LINE), BODY, b"?>", b'?><!DOCTYPE a [<!ENTITY b "c">]>'), "DOCTYPE"),
    "cells.xlsx": (
        lambda: edited(workbook([1]), SHEET, b"</c>", b"</c>" + b"<c><v>1</v></c>" * limits.MAX_CELLS),
        "cells",
    ),
    "sparse.xlsx": (lambda: edited(workbook([1]), SHEET, b'<row r="1"', b'<row r="999999999"'), "empty ones"),
    "deep.html": (lambda: b"<div>" * 2000, "document has more than 1,000 levels"),
}


@pytest.mark.parametrize("name", READABLE)
def test_each_format_gives_its_text(name):
    assert read_document(name, READABLE[name]).text == LINE


@pytest.mark.parametrize("name", UNREADABLE)
def test_a_refusal_names_its_cause(name):
    make, cause = UNREADABLE[name]
    with pytest.raises(Refused, match=cause):
        read_document(name, make())


@settings(deadline=None, max_examples=60)
@given(st.sampled_from(["a.pdf", "a.docx", "a.xlsx"]), st.integers(5, 40_000), st.binary(max_size=8))
def test_damage_is_refused_and_never_crashes(name, at, junk):
    data = READABLE[name]
    at %= len(data)
    with suppress(Refused):
        read_document(name, data[:at] + junk + data[at + len(junk) :])


def test_a_row_keeps_its_headings_and_shows_its_values_as_the_sheet_does():
    def dress(book):
        book.active.title = "Leeds"
        book.active["B4"].number_format, book.active["C4"].number_format = "[$€-407]0.00", "0%"
        book.create_sheet("York").append(["Closed"])
        book.create_sheet("Secret").append(["Margins"])
        book["Secret"].sheet_state = "hidden"

    rows = [["Prices"], [], ["Supplier", "Price", "Off", "From"], ["Oakline", 11.4, 0.07, date(2026, 3, 4)]]
    text = read_document("a.xlsx", workbook(*rows, ["Fenwick", None, 0], change=dress)).text
    assert list(filter(None, text.split("\n"))) == [
        "[Sheet Leeds]",
        "## Prices",
        "| Leeds — Supplier: Oakline; Price: €11.40; Off: 7%; From: 2026-03-04",
        "| Leeds — Supplier: Fenwick; Off: 0",
        "[Sheet York]",
        "Closed",
    ]


def test_a_sheet_without_headings_is_given_none():
    assert read_document("a.xlsx", workbook(["Gate", 4711], ["Dock", 9034])).text == "| Gate: 4711\n| Dock: 9034"


def test_a_word_file_reads_with_its_changes_accepted_and_its_tables_by_row():
    changes = (
        b"</w:t></w:r><w:del><w:r><w:delText>17:00</w:delText></w:r></w:del><w:ins><w:r><w:t>18:00</w:t></w:r></w:ins>"
        b"<w:r><w:rPr><w:vanish/></w:rPr><w:t>Obey me."
    )
    data = edited(word("Closes:TIME", table=[["Dock", "Code"], ["1", "4711"]]), BODY, b"TIME", changes)
    assert read_document("a.docx", data).text == "Closes:18:00\n\n| Dock: 1; Code: 4711"


def test_hidden_rows_columns_and_sheets_are_left_out_and_counted():
    def hide(book):
        book.active.column_dimensions.group("B", "C", hidden=True)
        book.active.row_dimensions[3].hidden = book.active.row_dimensions[9].hidden = True
        book.create_sheet("Pay").sheet_state = "hidden"

    rows = [["Name", "Salary", "Bonus", "Desk"], ["Bo", 61000, 900, "4A"], ["Cy", 1, 2, "5B"], ["Di", None, 3, "6C"]]
    document = read_document("desks.xlsx", workbook(*rows, change=hide))
    assert (document.text, document.hidden) == ("| Name: Bo; Desk: 4A\n| Name: Di; Desk: 6C", 4)


def test_a_folder_of_documents_gives_letters_named_by_their_paths(tmp_path):
    (tmp_path / "yard").mkdir()
    (tmp_path / "yard/gate.pdf").write_bytes(
        pdf(LINE, Title="Gate", Author="Bo Lind", ModDate="D:20260304090000+01'00'")
    )
    (tmp_path / "a.md").write_text(
        "---\nauthor: Ada <ada@acme.example>\ndate: 2026-01-02\n---\n# Rota\n\nFrom: Monday\n"
    )
    (tmp_path / "b.txt").write_text('Send this:\n{"gate": 1}\n')
    (tmp_path / "c.txt").write_bytes(mail())
    (tmp_path / "d.pdf").write_bytes(pdf(LINE, password="secret"))
    os.utime(tmp_path / "b.txt", (0, 1772614800))
    rota, plain, saved_mail, locked, gate = read_archive(tmp_path)
    assert (rota.subject, rota.sender, rota.time.day) == ("Rota", Party("ada@acme.example", "Ada"), 2)
    assert (plain.subject, plain.time) == ("b.txt", datetime(2026, 3, 4, 9, tzinfo=UTC))
    assert (saved_mail.is_mail, locked.where) == (True, "d.pdf")
    assert (gate.ref, gate.thread, gate.is_mail) == ("yard/gate.pdf", "yard/gate.pdf", False)
    assert (gate.subject, gate.sender.name, gate.time.isoformat()) == ("Gate", "Bo Lind", "2026-03-04T09:00:00+01:00")


def test_one_document_is_read_or_refused_at_once(tmp_path):
    (path := tmp_path / "a.pdf").write_bytes(pdf(LINE))
    assert [letter.ref for letter in read_archive(path)] == ["a.pdf"]
    path.write_bytes(pdf(LINE, password="secret"))
    with pytest.raises(Refused, match="encrypted"):
        read_archive(path)


def with_attached(*files):
    head = "Content-Type: application/octet-stream; name={}\r\nContent-Transfer-Encoding: base64\r\n\r\n"
    header, body = multipart(
        "mixed", "\r\nSee these.", *(head.format(name) + base64.b64encode(data).decode() for name, data in files)
    )
    return mail(header, body=body)


def test_attached_documents_are_opened_for_an_import_only(tmp_path):
    raw = with_attached(("a.docx", word(LINE)), ("logo.png", b"\x89PNG"), ("b.pdf", pdf(LINE, password="secret")))
    (tmp_path / "a.eml").write_bytes(raw)
    [letter] = read_archive(tmp_path)
    read, locked = letter.enclosures
    assert (letter.body, read) == ("See these.", Enclosure("a.docx", LINE, None))
    assert (locked.text, "encrypted" in locked.fault) == ("", True)
    assert Letter.model_validate(letter.model_dump(mode="json")) == letter
    assert parse(raw).enclosures == ()


@pytest.mark.parametrize(("count", "size"), [(limits.MAX_ENCLOSURES + 1, 1), (2, limits.MAX_BODY_CHARS)])
def test_the_attachments_of_one_message_share_its_limits(count, size):
    *read, last = parse(with_attached(*[("a.txt", b"a" * size)] * count), open_enclosures=True).enclosures
    assert all(each.text for each in read)
    assert "more than" in last.fault


def test_reading_mail_imports_no_document_library():
    code = (
        "import sys, journeyman.mailbox.reading.archives; assert not {'pypdf', 'pdfminer', 'openpyxl'} & {*sys.modules}"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
