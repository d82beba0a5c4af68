"""Input far past each limit, and the words that must refuse it. As a program, it tries them all under a memory cap."""

import asyncio
import gzip
import json
import resource
import sys
from functools import cache
from pathlib import Path

import psutil

from harness.archives import read_archive
from harness.office import Office
from harness.sample_documents import edited, pdf, word, workbook
from harness.sample_mails import mail, multipart
from harness.web_service import WebService
from journeyman.connectors.platforms.jira import adf
from journeyman.documents.formats import read_document
from journeyman.graph.engines import open_store
from journeyman.graph.records import all_kinds
from journeyman.mailbox.reading.archives import Failure
from journeyman.mailbox.reading.parsing import parse
from journeyman.ops.api.app import make_app
from journeyman.ops.backup.backup import read_backup
from journeyman.ops.client.org_files import read_org_file
from journeyman.ops.client.text_files import read_secret
from journeyman.org.auth import credentials
from journeyman.outcomes import Refused

MB = 2**20
ROOM = 256 * MB
"""Beyond what the process holds at its start. The input itself must fit in it too."""
HTML, BODY, SHEET = "Content-Type: text/html", "word/document.xml", "xl/worksheets/sheet1.xml"


def fill(piece, size=24 * MB):
    return piece * (size // len(piece))


def packed(start, piece, megabytes):
    return gzip.compress(start) + gzip.compress(fill(piece, MB)) * megabytes


def nested(kind, opening):
    levels = "".join(f"Content-Type: {kind}\n\n{opening}".format(level) for level in range(30))
    return b"From: bo@acme.example\n" + levels.encode() + fill(b"x")


def attached(count, text):
    header, body = multipart("mixed", *[f"Content-Type: text/plain; name=a.txt\n\n{text}"] * count)
    raise Refused("", parse(mail(header, body=body), open_enclosures=True).enclosures[-1].fault, "")


@cache
def plain_word():
    return word("MARK")


def in_word(xml):
    return edited(plain_word(), BODY, b"<w:p>", xml + b"<w:p>")


def cell(inside=b"", merged=False):
    return b"<w:tc>" + b"<w:tcPr><w:vMerge/></w:tcPr>" * merged + inside + b"</w:tc>"


def words(text):
    return b"<w:p><w:r><w:t>" + text + b"</w:t></w:r></w:p>"


def table(*rows):
    return b"<w:tbl>" + b"".join(b"<w:tr>" + row + b"</w:tr>" for row in rows) + b"</w:tbl>"


def long_heading_in_an_inner_table():
    heading, row = (cell(words(text)) + cell(words(b"b")) for text in (fill(b"a", MB // 2), b"1"))
    return in_word(table(cell(table(heading, *[row] * 2000))))


MAIL = {
    "size": (lambda: mail(body=fill(b"x", 26 * MB)), "26,214,400 bytes"),
    "headers": (lambda: fill(b"To: a\n"), "262,144 bytes of headers"),
    "recipients": (lambda: mail("To: " + "a@b.example," * 20_000), "1,000 recipients"),
    "parts": (lambda: mail("Content-Type: multipart/mixed; boundary=b", body=fill(b"--b\n")), "250 parts"),
    "parts in parts": (lambda: nested("multipart/mixed; boundary=b{0}", "--b{0}\n"), "20 levels"),
    "messages in messages": (lambda: nested("message/rfc822", ""), "20 levels"),
    "text": (lambda: mail(body="😀".encode() + fill(b"x")), "1,000,000 characters"),
    "lines": (lambda: mail(body=b"\n." * 400_000), "50,000 lines"),
    "HTML": (lambda: mail(HTML, body=fill(b"ab\r")), "3,000,000 characters"),
    "tags": (lambda: mail(HTML, body=b"<b>" * 900_000), "100,000 HTML tags"),
    "tags in tags": (lambda: mail(HTML, body=b"<b>" * 90_000), "1,000 levels"),
}
DOCUMENTS = {
    "size.txt": (lambda: fill(b"x", 26 * MB), "26,214,400 bytes"),
    "text.txt": (lambda: fill(b"ab\r"), "1,000,000 characters"),
    "size.html": (lambda: fill(b"ab\r"), "3,000,000 characters"),
    "tags.html": (lambda: b"<b>" * 900_000, "100,000 HTML tags"),
    "depth.html": (lambda: b"<b>" * 90_000, "1,000 levels"),
    "pages.pdf": (lambda: pdf(*["a"] * 501), "500 pages"),
    "bomb.pdf": (lambda: pdf(fill(b" ")), "too large or too tangled"),
    "steps.pdf": (lambda: pdf(b" q Q\n" * 600_000), "1,000,000 drawing steps"),
    "bomb.docx": (lambda: in_word(fill(b" ", 31 * MB)), "31,457,280 bytes when unzipped"),
    "tags.docx": (lambda: in_word(b"<a/>" * 1_100_000), "1,000,000 XML tags"),
    "parts.docx": (lambda: plain_word() + b"PK\x01\x02" * 5001, "5,000 parts"),
    "cells.docx": (lambda: in_word(table(cell() * 100_001)), "100,000 cells"),
    "merged.docx": (
        lambda: in_word(table(cell(words(fill(b"a ", MB // 2))), *[cell(merged=True)] * 2000)),
        "1,000,000 characters",
    ),
    "headings.docx": (long_heading_in_an_inner_table, "1,000,000 characters"),
    "cells.xlsx": (lambda: edited(workbook([1]), SHEET, b"</c>", b"</c>" + b"<c></c>" * 400_000), "100,000 cells"),
    "grid.xlsx": (lambda: edited(workbook([1]), SHEET, b'<row r="1"', b'<row r="999999999"'), "2,000,000 cells"),
}


def imported(path):
    raise Refused("", next(each.reason for each in read_archive(path) if isinstance(each, Failure)), "")


def aliases():
    return "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(40))


FILES = {
    "bomb.mbox.gz": (imported, lambda: packed(b"From a\nFrom: a@b.example\n\n", b"x", 300), "26,214,400 bytes"),
    "values.jsonl": (imported, lambda: b'{"text": "a", "more": [' + fill(b"[],") + b"1]}", "250,000 values"),
    "depth.jsonl": (imported, lambda: b'{"text": ' + b"[" * 100_000, "nested too deeply"),
    "values.yaml": (read_org_file, lambda: b"people: [" + fill(b"a,", 19 * MB) + b"]", "250,000 lines or values"),
    "depth.yaml": (read_org_file, lambda: fill(b"[", MB), "20 levels deep"),
    "aliases.yaml": (read_org_file, lambda: aliases().encode(), "250,000 values"),
    "secret": (read_secret, lambda: fill(b"x"), "over 20 MB"),
    "backup": (lambda path: list(read_backup(path)), lambda: packed(b"", b"x", 1000), "a line is over 64 MB"),
}
OTHERS = {
    "attachments": (lambda: attached(200, "a"), "more than 20 documents"),
    "attachments' text": (lambda: attached(3, "a" * 900_000), "1,000,000 characters of text together"),
    "Jira's depth": (lambda: adf.text_of(json.loads('{"type": "a", "content": [' * 400 + "]}" * 400)), "60 levels"),
}


async def endless():
    yield b'"'
    while True:
        yield b"x" * 50_000


def of(**fields):
    return lambda: json.dumps(fields)


CHECKPOINT = "POST /api/v1/runs/{run}/checkpoints"
REQUESTS = {
    "body": ("POST /api/v1/search", "person", endless, "413 .*over 32 MB"),
    "body with no token": ("POST /api/v1/search", None, endless, "401 .*credential"),
    "values": ("POST /api/v1/apply", "person", lambda: b'{"people": [' + fill(b"1,") + b"1]}", "413 .*250,000 values"),
    "depth": ("POST /api/v1/search", "person", lambda: b"[" * 100_000, "400 .*recursion limit"),
    "SCIM body": ("POST /scim/v2/Users", "scim", endless, "413 .*2.0:Error.*over 32 MB"),
    "SCIM depth": ("POST /scim/v2/Users", "scim", lambda: b'{"a":' * 600 + b"1" + b"}" * 600, "400 .*recursion limit"),
    "MCP body": ("POST /mcp", "person", endless, "413 .*too large"),
    "Teams activity": ("POST /teams/messages", None, endless, "401 .*could not be verified"),
    "webhook": ("POST /hooks/acme/a", None, endless, "401 .*refused"),
    "console form": ("FORM /enter", None, endless, "400 .*exceeded maximum size"),
    "question": ("POST /api/v1/ask", "person", of(question="a " * MB), "400 .*at most 2000 characters"),
    "import": ("POST /api/v1/imports", "person", of(letters=[{}] * 50_000), "400 .*at most 500 items"),
    "instructions": ("PUT /api/v1/workers/a/instructions", "person", of(text="a" * MB), "400 .*at most 4000 char"),
    "note": (CHECKPOINT, "person", of(notes=[{"text": "a" * MB}]), "400 .*at most 40000 characters"),
    "notes": (CHECKPOINT, "person", of(notes=[{"text": "a"}] * 50_000), "400 .*at most 100 items"),
    "items": (CHECKPOINT, "person", of(notes=[{"text": "- a\n" * 9000}] * 100), "400 .*over 300 items"),
    "transcript": (CHECKPOINT, "person", of(transcript="a" * 3 * MB), "400 .*at most 2000000 characters"),
}

EXPECTED = {
    f"{group} {name}": case[-1]
    for group, cases in {
        "mail": MAIL,
        "document": DOCUMENTS,
        "file": FILES,
        "other": OTHERS,
        "request": REQUESTS,
    }.items()
    for name, case in cases.items()
}


def tell(name, outcome):
    print(json.dumps([name, outcome]), flush=True)


def attempt(name, read):
    try:
        read()
        tell(name, "It was taken.")
    except (Refused, MemoryError) as error:
        tell(name, str(error) or "It ran out of memory.")


async def main(folder):
    office = await Office(open_store(str(folder / "catalog.db"), all_kinds()), folder).open()
    front = WebService(office, folder, make_app(None))
    scim = await office.catalog.write(credentials.issue, "scim", "scim", None)
    tokens = {"person": office.token, "scim": scim, None: "none"}
    run = (await front.ok(office.token, "POST", "/runs", {"agent": "editor"}))["session"]
    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + ROOM,) * 2)

    for name, (route, caller, make, _) in REQUESTS.items():
        method, path = route.format(run=run).split()
        kind = "x-www-form-urlencoded" if method == "FORM" else "json"
        headers = {"Authorization": f"Bearer {tokens[caller]}", "Content-Type": f"application/{kind}"}
        try:
            answer = await front.http.request(method.replace("FORM", "POST"), path, headers=headers, content=make())
            tell(f"request {name}", f"{answer.status_code} {' '.join(answer.text.split())}")
        except MemoryError:
            tell(f"request {name}", "It ran out of memory.")
    for name, (make, _) in MAIL.items():
        attempt(f"mail {name}", lambda make=make: parse(make()))
    for name, (make, _) in DOCUMENTS.items():
        attempt(f"document {name}", lambda name=name, make=make: read_document(name, make()))
    for name, (read, make, _) in FILES.items():
        (folder / name).write_bytes(make())
        attempt(f"file {name}", lambda name=name, read=read: read(folder / name))
    for name, (read, _) in OTHERS.items():
        attempt(f"other {name}", read)


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
