"""In a mixed space, a contact walls a thread by any way of taking part in it."""

import pytest

from harness.office import NIA, letter
from journeyman.graph.records.org import ORG, Org
from journeyman.graph.records.spaces import Thread
from journeyman.mailbox.reading.parsing import parse
from journeyman.memory.upgrading import upgrade_sources

SECRET, ATTACHED = "The Visby depot closes in June.", "The rebate is 23 percent."

HEADERS = [
    {"Bcc": NIA},
    {"Reply_To": f"Nia <{NIA}>"},
    {"X_Original_Sender": NIA},
    {"X_Original_From": NIA},
    {"X_Google_Original_From": NIA},
    {"X_MailFrom": NIA},
    {"Resent_To": NIA},
    {"From": f'"{NIA} via Support" <support@acme.example>'},
    {"From": "Nia <nia=northwind.example@lists.acme.example>"},
    {"From": "Nia <nia=40northwind.example@dmarc.acme.example>"},
    {"From": f"Nia <{NIA}.INVALID>"},
]
QUOTES = [
    f"---------- Forwarded message ---------\nFrom: Nia <{NIA}>\nSubject: Depot\n\nYes.",
    f"On Mon, 4 May 2026 at 10:02, Nia Berg <{NIA}> wrote:\n> Yes.",
    f"On Mon, 4 May 2026 at 10:02, Nia Berg <\n{NIA}> wrote:\n> Yes.",
    f"On Mon, 4 May 2026 at 10:02, Nia Berg <{NIA}>\nwrote:\n> Yes.",
    f"Am 04.05.2026 um 10:02 schrieb Nia <{NIA}>:\n> Ja.",
    f"2026-05-04 10:02 GMT+02:00 Nia <{NIA}>:\n> Yes.",
    f"Cy wrote:\n> Fine.\n>\n> > Von: Nia [mailto:{NIA}]\n> > Betreff: Depot\n> >\n> > Ja.",
    f"*From:* Cy\n*Sent:* Monday\n*To:* Di <di@acme.example>;\nNia <{NIA}>\n*Subject:* Depot\n\nYes.",
    f"Nia Berg <{NIA}> on 05/04/2026 10:02:11 AM\nTo: Bo\nSubject: Depot\n\nYes.",
    f"Feladó: Nia <{NIA}>\nTárgy: Depot\n\nIgen.",
    f"\u200fמאת: Nia <{NIA}>\n\u200fנושא: Depot",
    f"From\tNia <{NIA}>\nSubject\tDepot\n\nYes.",
    f"From: Berg, Nia (Procurement and\nLogistics)\n<{NIA}>\nSubject: Depot\n\nYes.",
    f"Sent from my phone-------- Original message --------From: Nia <{NIA}> Date: 5/4/26 10:02 Yes.",
    f"On Monday, May 4, 2026, 10:02 AM, Nia <{NIA}> wrote: Yes, we can.",
]


def mail(text=SECRET, **headers):
    message = letter("bo", "support", text, **{"Message_ID": "<depot@acme.example>"} | headers)
    message.add_attachment(ATTACHED, filename="rebate.txt")
    return message


async def take(firm, message):
    await firm.take_in("support", "Ops", [parse(message.as_bytes(), open_enclosures=True)])


async def readers(firm):
    """Who finds the mail, and who its attachment."""
    found = {name: [(await firm.search(name, each)).hits for each in (SECRET, ATTACHED)] for name in ("bo", "cy")}
    return {
        name: [any(w in h.text for h in hits) for w, hits in zip((SECRET, ATTACHED), each, strict=True)]
        for name, each in found.items()
    }


WALLED, OPEN = {"bo": [True, True], "cy": [False, False]}, {"bo": [True, True], "cy": [True, True]}


@pytest.mark.parametrize("headers", HEADERS, ids=str)
async def test_a_contact_in_another_header_walls_the_mail_and_its_attachments(firm, headers):
    await take(firm, mail(**headers))
    assert await readers(firm) == WALLED


@pytest.mark.parametrize("quote", QUOTES)
async def test_a_quoted_or_forwarded_contact_walls_the_mail_and_its_attachments(firm, quote):
    await take(firm, mail(f"{SECRET}\n\n{quote}"))
    assert await readers(firm) == WALLED


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<b>From:</b> {}<br><b>Subject:</b> Depot<br>Yes.", WALLED),
        ("<div>On Mon, 4 May 2026 at 10:02,\n{} wrote:<blockquote>Yes.</blockquote></div>", WALLED),
        ("<p>Ask {} about it.</p>", OPEN),
        ("Mail: {}<br>Phone: 555 0100", OPEN),
    ],
)
async def test_a_quoted_contact_whose_address_is_only_in_a_link_walls_the_mail(firm, page, expected):
    message = letter("bo", "support", SECRET)
    message.add_alternative(f"<p>{SECRET}</p>" + page.format(f'<a href="mailto:{NIA}">Nia</a>'), subtype="html")
    message.add_attachment(ATTACHED, filename="rebate.txt")
    await take(firm, message)
    assert await readers(firm) == expected


@pytest.mark.parametrize("header", ["From", "Cc", "Bcc"])
async def test_a_contact_on_an_attached_mail_walls_the_one_that_carries_it(firm, header):
    message = mail()
    message.add_attachment(letter("di", "bo", "Yes.", **{header: NIA}))
    await take(firm, message)
    assert await readers(firm) == WALLED


@pytest.mark.parametrize("aside", [f"Their buyer is {NIA}.", f"Invoices go\nto: {NIA}"])
async def test_an_address_in_a_sentence_walls_nothing(firm, aside):
    await take(firm, mail(f"{SECRET} {aside}"))
    assert await readers(firm) == OPEN


async def test_taking_part_in_that_way_gives_the_contact_no_access(firm):
    await take(firm, mail(f"{SECRET}\n\n{QUOTES[1]}"))
    await firm.exchange(NIA, "When does the Visby depot close?")
    assert "passed to Di Tester" in firm.told(NIA)


async def test_the_senders_copy_walls_a_mail_that_came_first_without_its_bcc(firm):
    await take(firm, mail())
    assert await readers(firm) == OPEN
    await take(firm, mail(Bcc=NIA))
    assert await readers(firm) == WALLED


async def test_a_source_that_an_older_release_stored_gets_the_wall(firm):
    def as_released(tx):
        tx.put_many([each.but(domains=["acme.example"], outside=False) for each in tx.find(Thread)])
        tx.put(tx.need(Org, ORG).but(sources_format=1))

    await take(firm, mail(f"{SECRET}\n\n{QUOTES[0]}"))
    await firm.catalog.write(as_released)
    assert await readers(firm) == OPEN
    upgrade_sources(firm.store, firm.catalog.org)
    assert await readers(firm) == WALLED
