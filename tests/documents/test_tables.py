import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.sample_documents import workbook
from harness.sample_mails import mail, multipart
from journeyman.documents.formats import read_document
from journeyman.documents.html_text import html_to_text
from journeyman.documents.text_tables import with_rows
from journeyman.language.outline import Cell
from journeyman.language.ranges import ranges_in
from journeyman.mailbox.reading.parsing import parse
from journeyman.outcomes import Refused

HEAD, SAW, DRILL = ["Tool", "Holder", "Price"], ["Saw", "Zoë Lind", "4,50"], ["Drill", "Cy Roy", "12,00"]
ROWS = ["Tool: Saw; Holder: Zoë Lind; Price: 4,50", "Tool: Drill; Holder: Cy Roy; Price: 12,00"]
LAYOUTS = {
    "clean": ([HEAD, SAW, DRILL], ROWS),
    "a title and a date above": (
        [["Tools"], ["Exported:", "2026-01-05"], [], HEAD, SAW, DRILL],
        ["Exported: 2026-01-05", *ROWS],
    ),
    "empty rows": ([HEAD, [], SAW, [], DRILL], ROWS),
    "empty columns": ([["", a, "", b, c] for a, b, c in (HEAD, SAW, DRILL)], ROWS),
    "repeated headings": ([HEAD, SAW, HEAD, DRILL], ROWS),
    "signs as headings": ([["#", "Tool", "%"], ["1", "Saw", "5"]], ["#: 1; Tool: Saw; %: 5"]),
    "years as headings": ([["Site", "2025", "2026"], ["Hull", "4", "5"]], ["Site: Hull; 2025: 4; 2026: 5"]),
    "labels and values": ([["Sponsor", "Di Roy"], ["Budget", "EUR 900"]], ["Sponsor: Di Roy", "Budget: EUR 900"]),
    "labels of names": ([["Client", "Acme"], ["Architect", "Ida Moe"]], ["Client: Acme", "Architect: Ida Moe"]),
    "two columns": ([["Port", "Dues"], ["Hull", "4"], ["Goole", "5"]], ["Port: Hull; Dues: 4", "Port: Goole; Dues: 5"]),
    "no headings": ([["Hull", "4", "Di"], ["Goole", "5", "Cy"]], ["Hull; 4; Di", "Goole; 5; Cy"]),
    "two rows of headings": (
        [["Van", "May", "", "June", ""], ["", "Km", "Fuel", "Km", "Fuel"], ["Red", "1", "2", "3", "4"]],
        ["Van: Red; May, Km: 1; May, Fuel: 2; June, Km: 3; June, Fuel: 4"],
    ),
    "names over plain headings": (
        [["Who", "", "Money"], HEAD, SAW],
        ["Who, Tool: Saw; Who, Holder: Zoë Lind; Money, Price: 4,50"],
    ),
    "a row of units": ([HEAD, ["", "", "EUR"], SAW], ["Tool: Saw; Holder: Zoë Lind; Price, EUR: 4,50"]),
    "one below another": (
        [HEAD, SAW, DRILL, [], ["Firm", "Trade", "Phone"], ["Volt", "Wiring", "555 0101"]],
        [*ROWS, "Firm: Volt; Trade: Wiring; Phone: 555 0101"],
    ),
    "one of words below another": (
        [HEAD, SAW, [], ["Van", "Driver", "Base"], ["Red", "Mo Li", "Leeds"], ["Blue", "Su Wu", "York"]],
        [ROWS[0], "Van: Red; Driver: Mo Li; Base: Leeds", "Van: Blue; Driver: Su Wu; Base: York"],
    ),
    "side by side": (
        [[*HEAD, "", "Port", "Dues"], [*SAW, "", "Hull", "4"], DRILL],
        [*ROWS, "Port: Hull; Dues: 4"],
    ),
    "groups": ([HEAD, ["Hull:"], SAW, [], ["Goole"], DRILL], [f"Hull — {ROWS[0]}", f"Goole — {ROWS[1]}"]),
}


def rows_of(text):
    return [line[2:] for line in text.split("\n") if line.startswith("| ")]


def as_csv(rows, delimiter=","):
    csv.writer(file := io.StringIO(), delimiter=delimiter).writerows(rows)
    return file.getvalue()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_row_gets_its_own_headings_in_a_sheet_and_in_its_export(layout):
    grid, expected = LAYOUTS[layout]
    assert rows_of(read_document("a.xlsx", workbook(*grid)).text) == expected
    if layout != "labels of names":  # an export starts with headings
        assert rows_of(read_document("a.csv", as_csv(grid).encode()).text) == expected


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_csv_is_read_however_a_spreadsheet_saved_it(delimiter, encoding):
    text = as_csv([["Tools, by holder"], HEAD, SAW, DRILL], delimiter)
    for saved in (text, f"sep={delimiter}\r\n{text}"):
        assert rows_of(read_document("a.csv", saved.encode(encoding)).text) == ROWS


def test_a_csv_of_two_columns_of_words_starts_with_headings():
    assert rows_of(read_document("a.csv", b"Street,Postman\nElm,Gus\n").text) == ["Street: Elm; Postman: Gus"]


def test_a_quotation_mark_that_swallows_the_rest_of_a_csv_is_refused():
    with pytest.raises(Refused, match="row 2 is never closed"):
        read_document("a.csv", b'Tool,Holder\nSaw,"Bo\nDrill,Cy\nAxe,Di\n')


@pytest.mark.parametrize(
    "typed",
    [
        "| Tool | Holder | Price |\n|:--|---|--:|\n| Saw | Zoë Lind | 4,50 |\n| **Drill** | Cy Roy | 12,00 |",
        "Tool | Holder | Price\nSaw | Zoë Lind | 4,50\nDrill | Cy Roy | 12,00",
        "Tool\tHolder\tPrice\nSaw\tZoë Lind\t4,50\nDrill\tCy Roy\t12,00",
        "Tool    Holder     Price\n-----   ------     -----\nSaw     Zoë Lind    4,50\nDrill   Cy Roy     12,00",
        "+--+--+\n|Tool|Holder|Price|\n+==+==+\n|Saw|Zoë Lind|4,50|\n+--+--+\n|Drill|Cy Roy|12,00|\n+--+--+",
    ],
)
def test_a_typed_table_is_read_by_rows(typed):
    text = with_rows(f"Here they are:\n{typed}\nThanks.")
    assert (rows_of(text), text[:14], text[-7:], with_rows(text)) == (ROWS, "Here they are:", "Thanks.", text)


@pytest.mark.parametrize(
    "text",
    [
        "Di Mehta | Manager\nAcme | +44 20 7946 0000",
        "1.   Open it\n2.   Close it\n3.   Lock it",
        "It is done.  We left.\nAll is well.  Come by.\nSo it goes.  Bye now.",
        "```\na | b\n--|--\n1 | 2\n```",
    ],
)
def test_what_only_looks_like_a_table_stays_as_it_is(text):
    assert with_rows(text) == text


@settings(deadline=None, max_examples=150, derandomize=True)
@given(st.lists(st.lists(st.sampled_from(["", "", "Name", "Bo", "Cy:", "7", "2026"]), max_size=5), max_size=8))
def test_no_figure_is_lost_whatever_the_layout(grid):
    text = read_document("a.csv", as_csv([["A title"], *grid]).encode()).text
    assert text.count("7") >= sum("7" in row for row in grid)


def test_a_table_in_html_mail_is_read_though_the_mail_has_plain_text_too():
    page = (
        "<table role=presentation><tr><td><p>Rates</p><table><tr><th rowspan=2>Port<th colspan=2>Dues"
        "<tr><th>Day<th>Night<tr><td><p>Hull</p><td><td>9<tr><td>Goole<td>4<td>5</table></table>"
    )
    header, body = multipart("alternative", "\r\nRates\r\nPort\r\nDues", f"Content-Type: text/html\r\n\r\n{page}")
    assert rows_of(parse(mail(header, body=body)).body) == [
        "Port: Hull; Dues, Night: 9",
        "Port: Goole; Dues, Day: 4; Dues, Night: 5",
    ]


def test_tables_that_their_headings_would_swell_past_the_limit_stay_as_they_are():
    typed = f"{'Tool' * 200} | Holder\n--|--\n" + "Saw | 1\n" * 1000 + "\n"
    assert len(with_rows(typed * 4)) < 2_500_000
    page = f"<table><tr><th>{'Tool' * 200}<th>Holder" + "<tr><td>Saw<td>1" * 1000 + "</table>"
    assert len(html_to_text(page * 4)) < 1_500_000


@pytest.mark.parametrize(
    ("cell", "inside", "outside"),
    [
        ("Up to EUR 500", 500, 501),
        ("under 5 kg", 4.9, 5),
        ("€501–€5,000", 3000, 5001),
        ("1.000 bis 2.500 €", 2500, 2.5),
        ("Over 0.5 t", 0.6, 0.5),
        ("51+", 51, 50),
        ("10 or more", 10, 9),
        ("more than 2 and up to 5 years", 5, 2),
        ("> 10k", 10001, 11),
    ],
)
def test_a_range_is_read(cell, inside, outside):
    [span] = ranges_in([Cell("Band", cell, (0, 0))]).values()
    assert (span.holds(inside), span.holds(outside)) == (True, False)


@pytest.mark.parametrize("cell", ["2026-03-04", "555 0142", "L-208", "GK-4471-B"])
def test_a_date_or_a_code_is_no_range(cell):
    assert not ranges_in([Cell("Note", cell, (0, 0))])
