import pytest

from harness.sample_mails import mail
from journeyman.mailbox.reading.parsing import parse

LIST = ("Precedence: bulk", "List-Unsubscribe: <mailto:leave@x.example>")


@pytest.mark.parametrize(
    "raw",
    [
        mail("Auto-Submitted: auto-generated"),
        mail("X-Autoreply: yes"),
        mail("Return-Path: <>"),
        mail("Subject: Automatische Antwort: Termin"),
        mail("Subject: [EXT] Réponse automatique : Devis"),
        mail("Subject: 自動応答: 納期"),
        mail("Subject: Out of Office Re: Plan"),
        mail("Subject: Out of office", body="I am away until Monday."),
        mail("Subject: Re: Plan", body="I am out of the office with limited access to email."),
        mail(body="Ich bin bis 3. Mai nicht im Büro. In dringenden Fällen hilft Frau Ek."),
        mail("Subject: Read: Plan", body="Your message\n\n  To: Bo\n\nwas read on Monday."),
        mail("Content-Type: multipart/report; report-type=disposition-notification; boundary=b", body="--b\n\nSeen."),
        mail("Content-Type: text/calendar; method=REQUEST"),
        mail(sender="builds-noreply@ci.example"),
        mail(sender="Do_Not_Reply@shop.example"),
    ],
)
def test_what_software_wrote_is_automatic(raw):
    assert parse(raw).kind == "automatic"


@pytest.mark.parametrize(
    "raw",
    [
        mail("Auto-Submitted: no"),
        mail("Subject: Re: Automatic reply: Plan"),
        mail("Subject: Out of office policy", body="Tell me the rule."),
        mail("Subject: Read: the new contract", body="It changes the notice period."),
        mail("Subject: Fwd: Undeliverable: Plan", body="This came back."),
        mail("Subject: Undeliverable: the pallets for Leeds", body="The dock was shut, so we try again on Monday."),
        mail("Subject: Delivery failure", body="The lorry broke down."),
        mail(body="I am out of the office until my return on Monday. Can you send me the plan?"),
        mail(body="Noted.\n\n> I am out of the office with no access to email."),
        mail("X-Auto-Response-Suppress: DR, OOF, AutoReply"),
        mail(sender="juno.reply@acme.example"),
    ],
)
def test_a_person_who_sounds_like_software_is_a_person(raw):
    assert parse(raw).kind == "person"


@pytest.mark.parametrize(
    "raw",
    [
        mail(sender="MAILER-DAEMON"),
        mail("Subject: Undeliverable: Plan", sender="postmaster@x.example"),
        mail("Subject: failure notice", "Return-Path: <>"),
        mail("X-Failed-Recipients: al@x.example", "Auto-Submitted: auto-replied"),
    ],
)
def test_a_bounce_needs_no_standard_report(raw):
    assert parse(raw).kind == "bounce"


@pytest.mark.parametrize(
    ("post", "kind", "via_list"),
    [("List-Post: <mailto:dev@x.example>", "person", True), ("List-Post: NO", "bulk", False), ("X: y", "bulk", False)],
)
def test_a_list_that_takes_posts_is_no_newsletter(post, kind, via_list):
    letter = parse(mail(*LIST, post))
    assert (letter.kind, letter.via_list) == (kind, via_list)


def test_a_workers_mail_is_automatic_and_from_a_bot():
    letter = parse(mail("X-AI-Worker: wk_1", "Auto-Submitted: auto-replied"))
    assert (letter.kind, letter.from_bot, parse(mail()).from_bot) == ("automatic", True, False)
