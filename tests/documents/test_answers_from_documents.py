from harness.imported_folder import ImportedFolder
from harness.office import text_of
from harness.sample_documents import workbook
from harness.sample_mails import mail
from journeyman.graph.records.memory import Source
from journeyman.mailbox.outbound.composing import describe
from journeyman.ops.console.document_view import blocks_of

OTHERS = "".join(f"- The allowance number {n} for meals and other things\n" for n in range(15))
HANDBOOK = f"""# Handbook

## Annual leave
Employees get 25 days of paid leave a year.

## Sick leave
Tell your manager on the first morning.

## Travel
| Country | Hotel cap | Per diem |
|---|---|---|
| Norway | EUR 180 | EUR 70 |
| Spain | EUR 120 | EUR 53 |

## Expenses
| Amount | Approver |
|---|---|
| Up to EUR 500 | Cy Roy |
| EUR 501 to 5,000 | Eva Novak |
| Above EUR 5,000 | Ada Berg |

## Contractors
These are not paid to contractors:
{OTHERS}- The bicycle grant of EUR 300

## Terms
4.1 Invoices are sent monthly.

4.2 Faults are reported within nine days.
"""
SHUTTLE = """New shuttle times:
Route          Departs   Driver
Mill Lane      07:10     Kofi Mensah
Airport                  Sam Rudd
"""
INVITATION = """BEGIN:VCALENDAR
METHOD:REQUEST
BEGIN:VEVENT
SUMMARY:Fire drill
DTSTART:20270114T100000Z
END:VEVENT
END:VCALENDAR"""
QUESTIONS = {
    "Who approves an expense of EUR 3,000?": ("Amount: EUR 501 to 5,000; Approver: Eva Novak", "Berg"),
    "Who approves an expense of 9000 euros?": ("Ada Berg", "Eva"),
    "What is the day rate for a consultant in 2027?": ("1180", "1100"),
    "Who drives the airport shuttle?": ("“Route: Airport; Driver: Sam Rudd”", "Kofi"),
    "What does clause 4.2 of the handbook say?": ("“4.2 Faults are reported within nine days.”", "monthly"),
    "What is the bicycle grant for contractors?": ("not paid to contractors: […] - The bicycle grant", "EUR 300."),
    "When does the fire drill start?": ("14 January 2027", "Kofi"),
    "How many days of sick leave do I get?": ("", "25 days"),
    "What is the per diem in France?": ("", "Per diem:"),
    "What is the day rate for a consultant in 2029?": ("", "Day rate:"),
}


def rates(book):
    book.active.title = "Rates 2026"
    later = book.create_sheet("Rates 2027")
    for row in (["Role", "Day rate"], ["Senior consultant", 1550], ["Consultant", 1180]):
        later.append(row)


async def test_an_answer_quotes_the_right_row_clause_or_section_and_says_where_it_is(firm, front, tmp_path):
    folder = ImportedFolder(firm, front, tmp_path)
    folder.put("all/handbook.md", HANDBOOK)
    folder.put("all/rates.xlsx", workbook(["Role", "Day rate"], ["Consultant", 1100], change=rates))
    folder.put("all/shuttle.eml", mail("Message-ID: <1@acme.example>", body=SHUTTLE))
    folder.put("all/drill.eml", mail("Content-Type: text/calendar; method=REQUEST", body=INVITATION))
    await folder.take("all")
    for question, (wanted, never) in QUESTIONS.items():
        text = (await firm.ask("bo", question)).text
        assert (wanted in text, never in text) == (True, False), (question, text)

    [cited] = (await firm.ask("bo", "What is the per diem in Spain?")).sources
    assert describe(cited).startswith("Handbook (Travel), ")
    [both] = await firm.exchange("bo", "What is the per diem in Spain? And the hotel cap there?")
    assert ("EUR 120." in text_of(both), "Norway" in text_of(both)) == (True, False)
    [first] = await firm.exchange("bo", "What is the per diem in Spain?")
    [second] = await firm.exchange("bo", "And in Norway?", In_Reply_To=first["Message-ID"])
    assert "EUR 70." in text_of(second)


async def test_a_document_that_was_stored_as_flat_text_answers_and_is_replaced_by_importing_it_again(
    firm, front, tmp_path
):
    folder = ImportedFolder(firm, front, tmp_path)
    folder.put("all/dues.xlsx", workbook(["#", "Port", "Pilot"], [1, "Hull", "Di Roy"]))
    flat = {"ref": "dues.xlsx", "thread": "dues.xlsx", "sender": ["", ""], "subject": "dues.xlsx", "is_mail": False}
    batch = {
        "space": "files",
        "place": "Ops",
        "run": "old",
        "letters": [flat | {"body": "# | Port | Pilot\n\n1 | Hull | Di Roy"}],
    }
    await front.ok(await front.token("ada"), "POST", "/imports", batch)
    await firm.extract()
    assert (await firm.search("bo", "Hull")).hits
    await folder.take("all")
    assert [each.body for each in await firm.records(Source) if "Hull" in each.body] == [
        "| #: 1; Port: Hull; Pilot: Di Roy"
    ]


def test_the_console_lays_out_rows_as_a_table_and_marks_a_quote_once():
    text = "## Dues\n\n| Port: Hull; Night: 9\n| Port: Goole; Day: 4; Night: 5\n\n```\npay\n```\nAsk Di."
    heading, table, code, prose = blocks_of(text, (text.index("Port: Goole"), text.index("\n\n```")))
    assert [each.words.before + each.words.after for each in (heading, code, prose)] == ["Dues", "pay", "Ask Di."]
    assert table.headings == ["Port", "Day", "Night"]
    assert [[cell.marked for cell in row] for row in table.rows] == [["", "", ""], ["Goole", "4", "5"]]
    assert sum(cell.first for row in table.rows for cell in row) == 1
