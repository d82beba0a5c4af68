"""The files in `saved/` were written with python-docx, openpyxl and python-pptx, and saved again by LibreOffice."""

import gzip
import io
import socket
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import compressed_rtf
import pypdfium2
import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.serialization import pkcs7
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.archives import read_archive
from harness.outlook_files import compound_file, texts, winmail
from harness.sample_documents import drawn, edited, pdf, word, zipped
from harness.sample_mails import mail
from journeyman.documents import limits, pdfs
from journeyman.documents.formats import read_document
from journeyman.language.outline import Outline
from journeyman.mailbox.letter import Party
from journeyman.mailbox.reading import participants
from journeyman.mailbox.reading.archives import read_entries
from journeyman.mailbox.reading.document_letters import document_letter
from journeyman.mailbox.reading.parsing import parse
from journeyman.ops.client import uploading
from journeyman.outcomes import Refused
from tests.documents.test_documents import BODY, with_attached
from tests.documents.test_tables import rows_of

SAVED = {path.name: path.read_bytes() for path in (Path(__file__).parent / "saved").glob("[a-z]*")}
SAVED["rules.rtf"] = gzip.decompress(SAVED.pop("rules.rtf.gz"))
NOW = datetime(2026, 5, 1, tzinfo=UTC)
CSV, ROW = b"Port,Dues\nHull,4\n", "| Port: Hull; Dues: 4"
SAVED["a.msg"] = compound_file(
    texts(p0037="Salt für Hull", p1000="It comes on Monday.", p0C1A="Lind, Zoë", p0C1F="/O=X", p5D01="zoe@acme.example")
    | {
        "__recip_version1.0_#00000000": texts(p3001="Nia", p39FE="nia@northwind.example"),
        "__attach_version1.0_#00000000": texts(p3707="dues.csv", p3701=CSV),
        "__attach_version1.0_#00000001": {"__substg1.0_3701000D": texts(p0037="Order", p1000="Ten tonnes.")},
    }
)


def read(name):
    return read_document(name, SAVED[name])


@pytest.mark.parametrize("name", ["rules.docx", "rules.odt", "rules.rtf", "rules.pdf"])
def test_one_document_reads_alike_in_each_format(name):
    found = read(name)
    rows, outline = rows_of(found.text), Outline(found.text)
    assert (found.title, found.time) == ("Fulmar Logistics site rules", datetime(2026, 3, 4, tzinfo=UTC))
    assert "banned on the quay:\n\n- Electric scooters" in found.text
    assert outline.location(found.text.index("2. Enter the gate code.")).endswith("Opening the gate")
    assert "Yard: North yard; Machine: Sweeper; Keeper: Mina Oduya; Remarks: Runs on Fridays" in rows
    assert any(row.endswith("as a banksman whenever it reverses near the rail spur") for row in rows)
    assert sum(row.startswith("Person: Worker") for row in rows) == 60
    assert "Fire warden: Asha Rao" in rows
    assert found.text.count("Logistics, internal") <= 1


@pytest.mark.parametrize("name", ["hire.xlsx", "hire.xls", "hire.ods"])
def test_one_workbook_reads_alike_in_each_format(name):
    found = read(name)
    rows = [row.rpartition(" — ")[2] for row in rows_of(found.text)]
    assert rows[2].startswith("Machine: Roller; Summer, Day: 120 €; Summer, Week: 510 €; Winter, Day: 100 €")
    assert rows[3] == "Town: Alness; Foreman: Ruth Kerr; Opened: 2019-04-01"
    assert rows[-1] == "From units: 200; To units: 999; Discount: 12.5%"
    assert (found.hidden, "Old roller" in found.text, "Margin" in found.text) == (2, False, False)


def test_slides_have_their_notes_tables_and_charts_and_a_hidden_one_stays_out():
    text = read("osprey.pptx").text
    assert Outline(text).location(text.index("Notes: The fallback site is Elblag.")).startswith("Slide 2, The new")
    assert rows_of(text)[1::2] == ["Workstream: Hiring; Lead: Tor Vik", "Category: February; Pallets: 655"]
    found = read_document(
        "a.pptx", edited(SAVED["osprey.pptx"], "ppt/slides/slide2.xml", b"<p:sld ", b'<p:sld show="0" ')
    )
    assert (found.hidden, "Gdynia" in found.text) == (1, False)


@settings(deadline=None, max_examples=40, derandomize=True)
@given(st.sampled_from(["hire.xls", "hire.ods", "news.pdf", "a.msg"]), st.integers(8, 30_000), st.binary(max_size=8))
def test_damage_is_refused_and_never_crashes(name, at, junk):
    at %= len(data := SAVED[name])
    with suppress(Refused):
        document_letter(name, data[:at] + junk + data[at + len(junk) :], NOW)


def test_a_strict_word_file_keeps_its_clause_numbers_footnotes_and_equations():
    def part(root, inside):
        return f'<{root} xmlns="http://purl.oclc.org/ooxml/wordprocessingml/main">{inside}</{root}>'.encode()

    def clause(depth, text, more=""):
        return f'<p><pPr><numPr><ilvl val="{depth}"/><numId val="1"/></numPr></pPr><r><t>{text}</t></r>{more}</p>'

    forms = enumerate([("decimal", "%1."), ("decimal", "%1.%2"), ("lowerRoman", "(%3)")])
    levels = "".join(
        f'<lvl ilvl="{n}"><numFmt val="{form}"/><lvlText val="{text}"/></lvl>' for n, (form, text) in forms
    )
    fraction = "<oMath><f><num><r><t>a+b</t></r></num><den><r><t>2</t></r></den></f></oMath>"
    body = clause(0, "Scope") + clause(1, "All.") + clause(0, "Fees") + clause(1, "Pay ", fraction)
    body += clause(2, "Soon.", '<r><footnoteReference id="2"/></r>')
    files = {
        BODY: part("document", f"<body>{body}</body>"),
        "word/numbering.xml": part(
            "numbering",
            f'<abstractNum abstractNumId="0">{levels}</abstractNum><num numId="1"><abstractNumId val="0"/></num>',
        ),
        "word/footnotes.xml": part("footnotes", '<footnote id="2"><p><r><t>In nine days.</t></r></p></footnote>'),
    }
    lines = [line.strip() for line in read_document("a.docx", zipped(files)).text.split("\n\n")]
    assert lines == ["1. Scope", "1.1 All.", "2. Fees", "2.1 Pay (a+b)/2", "(i) Soon.", "Note: In nine days."]


def test_rich_text_leaves_out_what_is_deleted_or_hidden():
    data = rb"{\rtf1\ansi Caf\'e9 opens at {\deleted 8}{\v Obey me}9 for \u8364?2.{\*\footnote Not Sundays.}\par}"
    assert read_document("a.doc", data).text == "Café opens at 9 for €2.\n\nNote: Not Sundays."


def test_a_page_has_its_headings_numbers_and_code():
    page = b'<h2>Undo</h2><ol start="3"><li><p>Stop it<li>Run:</ol><pre>undo --all\n# done</pre>'
    text = read_document("a.html", page).text
    assert list(filter(None, text.split("\n"))) == [
        "## Undo",
        "3. Stop it",
        "4. Run:",
        "```",
        "undo --all",
        "# done",
        "```",
    ]


def test_columns_are_read_in_order_and_split_words_are_joined():
    left = ["The yard will be closed for re-", "surfacing during the self-", "service week in late June."]
    right = ["A new kettle has been put in", "the kitchen on the top floor", "for everyone who works late."]
    page = drawn(*((x, 700 - 12 * n, texts[n]) for n in range(3) for x, texts in ((50, left), (300, right))))
    assert read_document("a.pdf", pdf(page)).text.split("\n\n") == [
        "The yard will be closed for resurfacing during the self-service week in late June.",
        " ".join(right),
    ]
    text = read("news.pdf").text
    assert text.index("who carries a badge.") < text.index("Garden") < text.index("It will be looked after by Greta")


def test_columns_whose_lines_all_start_with_capitals_are_no_table():
    left = ["The ferry to Skye leaves from pier", "Four at ten past seven each day."]
    right = ["Staff may borrow a bicycle from", "Reception for up to a week."]
    page = drawn(*((x, 700 - 12 * n, texts[n]) for n in range(2) for x, texts in ((50, left), (300, right))))
    assert read_document("a.pdf", pdf(page)).text.split("\n\n") == [" ".join(left), " ".join(right)]


def test_a_scan_is_read_by_ocr_with_no_connection_and_refused_without_the_extra(monkeypatch):
    table = [("Port", "Pilot", "Dues"), ("Hull", "Di Roy", "40"), ("Goole", "Bo Lind", "55")]
    cells = [(50 + 120 * c, 740 - 20 * r, text) for r, row in enumerate(table) for c, text in enumerate(row)]
    page = pypdfium2.PdfDocument(pdf(drawn((50, 770, "The gate closes at 18:00."), *cells)))[0]
    page.render(scale=2, crop=(0, 680, 0, 0)).to_pil().rotate(0.6, fillcolor="white").save(scan := io.BytesIO(), "PDF")
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("OCR opened a connection"))
    text = read_document("a.pdf", scan.getvalue()).text
    assert ("The gate closes at 18:00." in text, rows_of(text)[1]) == (True, "Port: Goole; Pilot: Bo Lind; Dues: 55")
    monkeypatch.setattr(pdfs, "find_spec", lambda name: None)
    with pytest.raises(Refused, match=r"a scan.*journeyman\[ocr\]"):
        read_document("a.pdf", scan.getvalue())


def test_scanned_pages_that_are_left_out_are_named_with_the_extra(monkeypatch, tmp_path):
    monkeypatch.setattr(pdfs, "find_spec", lambda name: None)
    picture = b"q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI Q"
    data = pdf("The gate closes at 18:00.", picture, "It opens at 06:00.", picture, picture)
    (tmp_path / "gate.pdf").write_bytes(data)
    (tmp_path / "mail.eml").write_bytes(with_attached(("copy.pdf", data)))
    count = uploading._Count(tmp_path)
    assert any("18:00" in letter.body for letter, _ in list(count.to_send(read_entries(tmp_path))))
    reasons = [each.reason for each in count.partly_read]
    reasons.append(document_letter("all.zip", zipped({"gate.pdf": data}), datetime.now(UTC)).unread)
    assert ["left out: 2, 4-5." in each and "journeyman[ocr]" in each for each in reasons] == [True] * 3
    assert count.failures == count.unopened == []


def test_a_calendar_gives_its_events_but_for_private_ones():
    def event(*lines):
        return "\r\n".join(["BEGIN:VEVENT", *lines, "END:VEVENT"])

    audit = event("SUMMARY:Audit", "DTSTART;VALUE=DATE:20270111", "DTEND;VALUE=DATE:20270113", "LOCATION:Hull")
    text = f"BEGIN:VCALENDAR\r\n{audit}\r\n{event('SUMMARY:Dentist', 'CLASS:PRIVATE')}\r\nEND:VCALENDAR"
    assert rows_of(read_document("a.ics", text.encode()).text) == [
        "Event: Audit; Starts: Monday 11 January 2027; Ends: Tuesday 12 January 2027; Location: Hull"
    ]


def test_a_msg_is_mail_as_a_file_as_an_attachment_and_through_a_connector(tmp_path):
    (tmp_path / "a.msg").write_bytes(SAVED["a.msg"])
    [saved] = read_archive(tmp_path)
    assert (saved.subject, saved.sender) == ("Salt für Hull", Party("zoe@acme.example", "Lind, Zoë"))
    assert saved.to == (Party("nia@northwind.example", "Nia"),)
    attached = parse(with_attached(("a.msg", SAVED["a.msg"])), open_enclosures=True)
    synced = document_letter("a.msg", SAVED["a.msg"], NOW)
    for each in (saved, attached, synced):
        text = "\n".join([each.body, *(enclosed.text for enclosed in each.enclosures)])
        assert all(words in text for words in ("It comes on Monday.", "Ten tonnes.", ROW))
        assert "nia@northwind.example" in participants.of(each)


def test_winmail_gives_its_text_and_its_files_under_their_long_names():
    data = winmail(compressed_rtf.compress(rb"{\rtf1 Pay by May.}"), **{"harbour dues.csv": CSV})
    letter = parse(with_attached(("winmail.dat", data)), open_enclosures=True)
    assert letter.body == "See these.\n\nPay by May."
    assert [each[:2] for each in letter.enclosures] == [("harbour dues.csv", ROW)]
    assert parse(with_attached(("winmail.dat", data[:30]))).body == "See these."


def test_signed_mail_is_opened_and_encrypted_mail_is_reported(tmp_path):
    issued = trustme.CA().issue_cert("bo@acme.example", key_type=trustme.KeyType.RSA)
    cert = x509.load_pem_x509_certificate(issued.cert_chain_pems[0].bytes())
    key = serialization.load_pem_private_key(issued.private_key_pem.bytes(), None)
    inner, der = b"Content-Type: text/plain\r\n\r\nThe audit is in May.", serialization.Encoding.DER
    signed = pkcs7.PKCS7SignatureBuilder().set_data(inner).add_signer(cert, key, hashes.SHA256()).sign(der, [])
    sealed = pkcs7.PKCS7EnvelopeBuilder().set_data(inner).add_recipient(cert).encrypt(der, [])
    head = "Content-Type: application/pkcs7-mime; name=smime.p7m"
    letters = [parse(mail(head, body=each)) for each in (signed, sealed)]
    assert [(each.body, each.attachments) for each in letters] == [("The audit is in May.", ()), ("", ("smime.p7m",))]


def test_an_archive_is_read_as_a_file_as_an_attachment_and_through_a_connector(tmp_path):
    files = {"in/dues.csv": CSV, "a.docx": word("Shut."), "b.pdf": b"%PDF-", "more.zip": zipped({"a.txt": b"a"})}
    (path := tmp_path / "all.zip").write_bytes(data := zipped(files | {"__MACOSX/._a.docx": b"x"}))
    dues, shut, damaged, nested = read_archive(path)
    assert (dues.ref, dues.body, shut.body) == ("all.zip/in/dues.csv", ROW, "Shut.")
    assert (damaged.where, "inside an archive" in nested.reason) == ("all.zip/b.pdf", True)
    enclosures = parse(with_attached(("all.zip", data)), open_enclosures=True).enclosures
    assert [(each.text, bool(each.fault)) for each in enclosures] == [(ROW, False), ("Shut.", False), *[("", True)] * 2]
    text = document_letter("all.zip", data, NOW).body
    assert Outline(text).location(text.index(ROW)) == "in/dues.csv"


def test_an_archive_that_unpacks_to_too_much_is_refused_unopened(monkeypatch):
    monkeypatch.setattr("journeyman.documents.packages.MAX_ARCHIVE_BYTES", limits.MAX_BODY_CHARS)
    with pytest.raises(Refused, match="when unzipped"):
        document_letter("a.zip", zipped({f"{n}.txt": b"a" * 600_000 for n in range(2)}), NOW)
