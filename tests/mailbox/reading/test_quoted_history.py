from datetime import datetime

import pytest

from journeyman.mailbox.reading import subjects
from journeyman.mailbox.reading.parsing import parse
from journeyman.mailbox.reading.quoted_history import MOST_MAILS, mails_in

CARRIED = datetime.fromisoformat("2026-03-20T12:00+01:00")
AL, TIME = "al@x.example", "2026-03-14T21:15:00+01:00"


@pytest.mark.parametrize(
    ("quote", "email", "time"),
    [
        (f"On Sat, Mar 14, 2026 at 9:15\u202fPM Al Ek <{AL}> wrote:\n> When?", AL, TIME),
        (f"On Sat, 14 Mar 2026 at 21:15, Al Ek <\n{AL}> wrote:\n\n> When?", AL, TIME),
        (f"> On 14 Mar 2026, at 21:15, Al Ek <{AL}> wrote:\n>\n> When?", AL, TIME),
        (f"Am 14.03.26 um 21:15 schrieb Al Ek <{AL}>:\n> When?", AL, TIME),
        (f"Le sam. 14 mars 2026 à 21:15, Al Ek <{AL}> a écrit :\n> When?", AL, TIME),
        (f"2026-03-14 21:15 GMT+01:00 Al Ek <{AL}>:\n> When?", AL, TIME),
        ("Al Ek wrote on 2026-03-14 21:15:\n> When?", "", TIME),
        ("Al Ek wrote:\n> When?", "", None),
        (
            f"From: Al Ek [mailto:{AL}]\nSent: Saturday, March 14, 2026 9:15 PM\nTo: Bo\nSubject: Plan\n\nWhen?",
            AL,
            TIME,
        ),
        ("*De:* Al Ek\n*Enviado el:* sábado, 14 de marzo de 2026 21:15\n*Asunto:* Plan\n\nWhen?", "", TIME),
        ("Al Ek\n03/14/2026 09:15 PM\nTo: Bo Lind\ncc:\nSubject: Plan\n\nWhen?", "", TIME),
        (f">>> Al Ek <{AL}> 03/14/26 09:15PM >>>\nWhen?", AL, TIME),
        (f"On 02/03/2026 21:15, Al Ek <{AL}> wrote:\n> When?", AL, None),
        (f"On 14 Mar 2031 at 21:15, Al Ek <{AL}> wrote:\n> When?", AL, None),
    ],
)
def test_a_quote_gives_its_author_and_its_time_if_that_is_clear(quote, email, time):
    [mail] = mails_in(f"Friday.\n\n{quote}", CARRIED)
    assert (mail.sender, mail.body, mail.time and mail.time.isoformat()) == ((email, "Al Ek"), "When?", time)


def test_each_mail_of_a_mixed_history_stands_alone():
    body = (
        "One.\n\nFrom: Al\nSent: 14 March 2026 09:15\nSubject: RE: Plan\n\nTwo.\n\n"
        "Cy wrote:\n> Three.\n>\n> Di wrote:\n>> Four.\n\nMore of two.\n\n> More of three."
    )
    assert [(each.sender.name, each.body.split()) for each in mails_in(body, CARRIED)] == [
        ("Al", ["Two.", "More", "of", "two."]),
        ("Cy", ["Three.", "More", "of", "three."]),
        ("Di", ["Four."]),
    ]
    assert len(mails_in("Hi.\n" + "-----Original Message-----\nFrom: Al\nAgain.\n" * 90, CARRIED)) == MOST_MAILS


def test_the_pieces_of_a_wrapped_attribution_are_nobodys_words():
    body = f"Yes.\n\nCy wrote:\n> Good.\n>\n> On Sat, Mar 14, 2026 at 9:15 PM, Al Ek <\n>\n> {AL}> wrote:\n>> When?"
    assert [each.body for each in mails_in(body, CARRIED)] == ["Good.", "When?"]


def test_a_threads_subjects_have_one_topic():
    same = ["[ops] Plan", "Re: [ops] plan", "[ops] AW: RE[2]:  Plan", "[EXTERNAL] Re: [ops] Plan", "Fwd: [ops] Plan"]
    assert set(map(subjects.topic_of, same)) == {"[ops] plan"}
    assert list(map(subjects.is_reply, same)) == [False, True, True, True, False]
    assert subjects.topic_of("[#1] Re: Plan") != subjects.topic_of("[#2] Re: Plan")


LIST = "List-Post: <mailto:ops@acme.example>\n"


@pytest.mark.parametrize(
    ("headers", "author"),
    [
        (f"From: \"'Al Ek' via Ops\" <ops@acme.example>\nX-Original-Sender: {AL}\n{LIST}", AL),
        (f"From: Al Ek via Ops <ops@acme.example>\nReply-To: Cy <cy@x.example>, Al Ek <{AL}>\n{LIST}", AL),
        (f"From: Al Ek via Ops <ops@acme.example>\nReply-To: ops@acme.example\nCc: Al Ek <{AL}>\n{LIST}", AL),
        (f"From: Al Ek via Ops <ops@acme.example>\nCc: Cy <cy@x.example>\n{LIST}", ""),
        (f"From: Al Ek <{AL}.INVALID>\n{LIST}", AL),
        (f"From: Al Ek <al=x.example@lists.acme.example>\n{LIST}", AL),
        (f"From: Al Ek <ops@acme.example>\nX-Original-From: {AL}\n", "ops@acme.example"),
        (f"From: Al Ek <zed@y.example>\nX-Original-From: {AL}\n{LIST}", "zed@y.example"),
    ],
)
def test_a_groups_mail_names_its_author_and_keeps_its_sender(headers, author):
    letter = parse(f"{headers}\nHello.".encode())
    assert letter.author == (author, "Al Ek") and letter.sender.email != AL
