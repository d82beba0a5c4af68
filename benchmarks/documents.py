"""Time and peak memory to read a file and cut it into passages, at a usual size and at ten times that."""

import io
import time
import tracemalloc

import docx
import pptx
import xlwt
from reportlab import platypus

from harness.sample_documents import saved, workbook, zipped
from journeyman.documents.formats import read_document
from journeyman.documents.text_tables import with_rows
from journeyman.language.passages import passages

USUAL = 20
"""Sections, each of a heading, a paragraph and a table of 20 rows."""
PROSE = "The yard takes in loads on weekdays, and each driver signs at the gate before unloading. " * 6


def table(section):
    return [["Load", "Carrier", "Tonnes"], *([f"L-{section}-{n}", "Oxen Freight", str(n)] for n in range(20))]


def rows(size):
    return [table(0)[0], *(row for n in range(4 * size) for row in table(n)[1:])]


def as_docx(size):
    document = docx.Document()
    for n in range(size):
        document.add_heading(f"Part {n}")
        document.add_paragraph(PROSE)
        for row, texts in zip(document.add_table(21, 3).rows, table(n), strict=True):
            for cell, text in zip(row.cells, texts, strict=True):
                cell.text = text
    return saved(document.save)


def as_pdf(size):
    parts = [each for n in range(size) for each in (platypus.Paragraph(PROSE), platypus.Table(table(n)))]
    platypus.SimpleDocTemplate(file := io.BytesIO()).build(parts)
    return file.getvalue()


def as_pptx(size):
    deck = pptx.Presentation()
    for n in range(size):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = f"Part {n}", PROSE
    return saved(deck.save)


def as_xls(size):
    sheet = (book := xlwt.Workbook()).add_sheet("Loads")
    for r, row in enumerate(rows(size)):
        for c, text in enumerate(row):
            sheet.write(r, c, text)
    return saved(book.save)


def typed(section, row, cell):
    def make(size):
        tables = ("".join(row.format("".join(map(cell.format, each))) for each in table(n)) for n in range(size))
        return "".join(section.format(PROSE, each) for each in tables)

    return make


ODT = typed("<p>{}</p><table>{}</table>", "<table-row>{}</table-row>", "<table-cell><p>{}</p></table-cell>")
RTF = typed(r"\pard {}\par {}", r"\trowd\intbl {}\row ", r"{}\cell ")
FORMATS = {
    "docx": as_docx,
    "pdf": as_pdf,
    "pptx": as_pptx,
    "xlsx": lambda size: workbook(*rows(size)),
    "xls": as_xls,
    "csv": lambda size: "\n".join(map(",".join, rows(size))).encode(),
    "odt": lambda size: zipped({"content.xml": f"<document><body>{ODT(size)}</body></document>".encode()}),
    "rtf": lambda size: (r"{\rtf1 " + RTF(size) + "}").encode(),
    "html": lambda size: typed("<p>{}<table>{}</table>", "<tr>{}", "<td>{}")(size).encode(),
    "md": lambda size: typed("## Part\n\n{}\n\n{}\n", "|{}\n", " {} |")(size).encode(),
}


def measure(name, data):
    """Return seconds of processor time and megabytes. Tracing slows it down, so each has a run of its own."""

    def seconds():
        start = time.process_time()
        passages(with_rows(read_document(name, data).text))
        return time.process_time() - start

    best = min(seconds() for _ in range(3))
    tracemalloc.start()
    seconds()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return best, peak / 2**20


if __name__ == "__main__":
    print("| format | seconds | at ten times | megabytes | at ten times |\n|---|---|---|---|---|")
    for suffix, make in FORMATS.items():
        (fast, small), (slow, large) = (measure(f"a.{suffix}", make(size)) for size in (USUAL, 10 * USUAL))
        print(f"| {suffix.upper()} | {fast:.3f} | {slow:.2f} | {small:.1f} | {large:.1f} |", flush=True)
