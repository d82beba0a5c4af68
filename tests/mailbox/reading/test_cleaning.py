import pytest

from journeyman.language.addressing import addresses
from journeyman.mailbox.letter import Party
from journeyman.mailbox.reading.cleaning import clean

BO = Party("bo@acme.example", "Bo Lind")
OWN = "We ship on Friday."


@pytest.mark.parametrize(
    "rest",
    [
        "Am 10.03.2026 um 09:15 schrieb Al Ek <al@x.example>:\n> When?",
        "Le mar. 10 mars 2026 à 09:15, Al Ek <al@x.example> a\nécrit :\n\n> Quand ?",
        "Op 10 mrt. 2026 om 09:15 heeft Al <al@x.example> het volgende geschreven:\n> Wanneer?",
        "在 2026年3月10日 09:15，Al 写道：\n> 何时？",
        "Al Ek wrote on 2026-03-10 09:15:\n> When?",
        "Al Ek wrote:\n> When?",
        "On Tue, 10 Mar 2026 at 09:15, Al Ek <al@x.example> wrote:\nWhen do we ship?",
        "> On 10 Mar 2026, at 09:15, Al wrote:\n>\n> When?",
        "> a quoted line that was so long that some mail program had to wrap it\nagain\n> and so on",
        "De: Al Ek\nEnviado el: martes, 10 de marzo de 2026 9:15\nPara: Bo\nAsunto: Plan\n\n¿Cuándo?",
        "*From:* Al Ek\n*Sent:* 10 March 2026 09:15\n*To:* Bo\n*Subject:* Plan\n\nWhen?",
        "发件人: Al\n发送时间: 2026年3月10日 9:15\n收件人: Bo\n主题: Plan\n\n何时？",
        "\tAl Ek@ACME\n\t03/10/2026 09:15 AM\n\n\t\tTo: Bo Lind\n\t\tcc:\n\t\tSubject: Plan\n\nWhen?",
        "=09Al Ek\n=0903/10/2026 09:15 AM\n=09=20\n=09 To: Bo\n=09 Subject: Plan\n\nWhen?",
        ">>> Al Ek <al@x.example> 03/10/26 09:15AM >>>\nWhen?",
        "-----Original Message-----\nFrom: Al\n\n---------- Forwarded message ----------\nOld news.",
        "On 10/03/2026 09:15, Al wrote:\n> Begin forwarded message:\n> Old news.",
        "Best regards,\nBo Lind\nHead of Shipping\n+46 8 555 0100",
        "Bo\n\nSent from my Samsung Galaxy smartphone.",
        "Bo Lind | Shipping\nacme.example",
        "--\nBo Lind\nhttps://acme.example",
        "Cheers,\nBo\n\n> When?\n\n-----\nTo unsubscribe, e-mail: leave@x.example",
        "_______________\nDev mailing list\ndev@x.example\nhttps://x.example/listinfo/dev",
        "Diese E-Mail enthält vertrauliche Informationen. Wenn Sie nicht der richtige Adressat sind,\n"
        "informieren Sie bitte den Absender.",
    ],
)
def test_only_the_senders_words_are_left(rest):
    assert clean(f"{OWN}\n\n{rest}", BO) == (OWN, OWN)


@pytest.mark.parametrize(
    "body",
    [
        "Thanks!",
        "Thanks,\nthat fixed it for all of us.",
        "Book this:\n\nFrom: Leeds\nTo: Whitby\nDate: 4 May 2026\n\nTwo seats.",
        "Ask the supplier.\n\nCy Imhoff\nRopeworks\n+44 20 7946 0333",
        "Who is on call?\n\nThese are:\nBo Lind",
        "The rule is\n>5 tonnes goes by rail.",
        "On 4 May 2026 the auditor wrote:\nthe books are in order.",
        "This message is confidential, so please keep the price of 3.85 to yourself until Monday.",
        "Steps\n--\nRestart the export and then check the log.",
        "Done.\n\nThanks,\nBo\n\nOne more thing: can you send the invoice?",
        "You have received this email because you are the approver of request 77.",
        "Here is the draft.\n\nThe information in annex B is confidential, and unauthorized use ends the licence.",
        "Hello.\n\nI think this message is privileged and confidential, so ask Legal before it goes out.",
        "Here is the quote.\n\nThanks,\nBo\n\nPallets €1,200\nFreight €80",
    ],
)
def test_own_words_that_look_like_clutter_stay(body):
    assert clean(body, BO).own == body


@pytest.mark.parametrize(
    ("rest", "kept"),
    [
        ("\n".join(f"> Place {n}" for n in range(20)), "Place 19"),
        ("Then run this:\n\n> make rollback", "make rollback"),
        ("TO: All staff\nFROM: The board\nDATE: 4 May 2026\nSUBJECT: Parking\n\nThe yard closes.", "The yard closes."),
        (
            "My answers are below, in red.\n\nFrom: Al\nSent: 4 May 2026 09:15\nSubject: Plan\n\nHow many? Nine.\n\n"
            "From: Cy\nSent: 3 May 2026 09:15\nSubject: Plan\n\nOlder.",
            "How many? Nine.",
        ),
    ],
)
def test_words_that_may_be_the_senders_are_remembered_but_are_never_a_request(rest, kept):
    own, text = clean(f"{OWN}\n\n{rest}", BO)
    assert text.endswith(kept) and kept not in own


def test_a_whole_message_in_quote_marks_and_words_below_a_signature_stay():
    assert clean(f"> {OWN}\n> Be there.", BO) == ("", f"> {OWN}\n> Be there.")
    assert "can you" in clean(f"{OWN}\n\n-- \nBo Lind\n\nOh, and can you bring the rope.", BO).own
    assert clean(f"{OWN}\n\nRegards,\nBo\n\n - plan.doc", BO).own == f"{OWN}\n\n - plan.doc"


def test_a_postscript_outlives_the_signature():
    assert clean(f"{OWN}\n\nRegards,\nBo\n\nPS: Bring rope.\n\n-- \nBo Lind", BO).own == f"{OWN}\n\nPS: Bring rope."


def test_a_message_typed_into_the_signature_box_stays():
    assert clean(f"-- \n{OWN}\n\nBo Lind", BO).own == OWN


@pytest.mark.parametrize(
    "forward",
    [
        "-------- Weitergeleitete Nachricht --------\nVon: Cy\n\nPay 3.85.",
        "Begin forwarded message:\n\n> From: Cy\n>\n> Pay 3.85.",
        "> Begin forwarded message:\n>\n> From: Cy\n>\n> Pay 3.85.",
    ],
)
def test_forwarded_text_is_remembered_but_is_never_a_request(forward):
    own, text = clean(f"{OWN}\n\nBo\n\n{forward}", BO)
    assert own == OWN
    assert text.startswith(OWN)
    assert text.endswith("Cy\n\nPay 3.85.")


@pytest.mark.parametrize(
    "own",
    [
        "Wren, can you check?",
        "Hi Wren\n\nWhen do we ship?",
        "Hello Al and Wren,\nany news?",
        "Wren\n\nThe date, please.",
        "Al, thanks. @wren the date?",
        "When do we ship, Wren?",
        "Looks fine. Also, Wren: find the date.",
        "Al, book it.\nWren - find the date.",
        "wren can you check",
        "Wren, who signed it?",
        "Wren and Al, could you check?",
        "Could you check, Wren.",
        "Wren Assistant, when is it?",
        "Hallo Wren, wann liefern wir?",
    ],
)
def test_a_worker_knows_when_it_is_spoken_to(own):
    assert addresses(own, "Wren Assistant", "wren@acme.example")


@pytest.mark.parametrize(
    "own",
    [
        "I copied Wren.",
        "Wren said that we ship on Friday.",
        "Hi Al, can you ask Wren?",
        "Hi Al, Wren said Friday.",
        "Hi Al, Wren will send it.",
        "Wren, our assistant, has the date.",
        "Wren, Al and I met today.",
        "Wren's answer was right.",
        "Hi Wrenna, any news?",
        "Write to wren@acme.example, please.",
        "Write to al@wren.example.",
        "Thanks to Wren, we know.",
        "The date that we gave the client last week came straight from\nWren, and it looks right.",
        "I asked Al, Wren, who agreed, and Cy.",
        "",
    ],
)
def test_a_mention_is_not_a_request(own):
    assert not addresses(own, "Wren Assistant", "wren@acme.example")
