import base64
import random
import re

import pytest

from harness.sample_mails import CASES, mail, multipart
from journeyman.documents import limits
from journeyman.documents.limits import MAX_BYTES
from journeyman.graph.records.account import Trust
from journeyman.language.addressing import addresses
from journeyman.mailbox.letter import Party
from journeyman.mailbox.reading.cleaning import clean
from journeyman.mailbox.reading.parsing import parse
from journeyman.mailbox.reading.verification import verify
from journeyman.outcomes import Refused

HTML = "Content-Type: text/html"
RUSSIAN = "Добрый день! Поставка переносится на следующую неделю, потому что склад закрыт на ремонт."


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (
            "Ops: a@x.example, B <B@X.example>;, c@x.example",
            [("a@x.example", ""), ("b@x.example", "B"), ("c@x.example", "")],
        ),
        ("undisclosed-recipients:;", []),
        (
            '"Lind, Bo" <bo@x.example>; Ek, Al <al@x.example>',
            [("bo@x.example", "Lind, Bo"), ("al@x.example", "Ek, Al")],
        ),
        ("bo@x.example (Bo (Ops) Lind)", [("bo@x.example", "Bo (Ops) Lind")]),
        ('"al@x.example" <bo@x.example>', [("bo@x.example", "al@x.example")]),
        ("=?utf-8?q?a=40x.example=2C_=3Cz?= <bo@x.example>", [("bo@x.example", "a@x.example, <z")]),
        ("a@x.example b@x.example, a@x.example", [("a@x.example", ""), ("b@x.example", "")]),
        ("b\x01o@x.example", []),
    ],
)
def test_address_lists_are_read_however_they_are_written(written, read):
    assert list(parse(mail(f"To: {written}")).to) == read


def test_a_sender_without_a_plain_address_keeps_what_is_known():
    assert parse(mail(sender="bo at acme.example (Bo Lind)")).sender == Party("bo@acme.example", "Bo Lind")
    assert parse(mail(sender="Bo Lind")).sender == Party("", "Bo Lind")


def test_the_answered_message_is_the_last_parent():
    letter = parse(mail("Message-ID: <c@x>", "References: <a@x> <b@x>\r\n <z@x> <c@x>", "In-Reply-To: <b@x> (Al's)"))
    assert (letter.ref, letter.parents) == ("c@x", ("a@x", "z@x", "b@x"))


def test_a_very_long_thread_keeps_its_root_and_its_newest():
    parents = parse(mail("References: " + " ".join(f"<{n}@x>" for n in range(500)))).parents
    assert (len(parents), parents[0], parents[-1]) == (100, "0@x", "499@x")


def test_mail_without_an_id_gets_one_from_its_content():
    assert parse(mail()).ref == parse(mail()).ref != parse(mail(body="Other.")).ref


def test_envelope_recipients_are_read():
    letter = parse(mail("Delivered-To: All@acme.example", "X-Original-To: <wren@acme.example>"))
    assert letter.delivered_to == ("all@acme.example", "wren@acme.example")


@pytest.mark.parametrize(
    ("header", "time"),
    [
        ("Date: Wed, 11 Mar 2026 10:01:00 +0100 (CET)", "2026-03-11T10:01:00+01:00"),
        ("Date: 11 Mar 26 10:01 EST", "2026-03-11T10:01:00-05:00"),
        ("Date: Wed, 11 Mar 2026 10:01:00 GMT+05:30", "2026-03-11T10:01:00+05:30"),
        ("Date: 2026-03-11 10:01:00", "2026-03-11T10:01:00+00:00"),
        ("Date: soon\r\nReceived: by mx; Wed, 11 Mar 2026 10:01:00 -0000", "2026-03-11T10:01:00+00:00"),
        ("Date: Tue, 31 Feb 2026 10:01:00 +9999", None),
    ],
)
def test_a_date_keeps_its_offset_and_nonsense_is_no_date(header, time):
    read = parse(mail(header)).time
    assert (read and read.isoformat()) == time


@pytest.mark.parametrize(
    ("text", "real", "label"),
    [
        ("Grüße, 5 €", "utf-8", "iso-8859-1"),
        ("“Grüße”, 5 €", "cp1252", "iso-8859-1"),
        ("Grüße", "cp1252", "us-ascii"),
        ("Grüße", "utf-8", "zlib"),
        ("Grüße", "utf-16", "utf-8"),
        ("plain", "ascii", "utf-16"),
        ("朱镕基", "gbk", "gb2312"),
        (RUSSIAN, "koi8-r", "koi8-r"),
        (RUSSIAN, "cp1251", "unknown-8bit"),
    ],
)
def test_text_survives_its_charset_label(text, real, label):
    assert parse(mail(f"Content-Type: text/plain; charset={label}", body=text.encode(real))).body == text


def test_raw_headers_are_read_in_the_charset_of_the_body():
    raw = "Subject: Поставка\r\n".encode("koi8-r") + mail("Content-Type: text/plain; charset=koi8-r")
    assert parse(raw).subject == "Поставка"


@pytest.mark.parametrize("start", [b"\xef\xbb\xbf", b"From bo Wed Mar 11 10:01:00 2026\n", b"\r\n"])
def test_what_stands_before_the_headers_is_skipped(start):
    assert parse(start + mail("Subject: Plan")).subject == "Plan"


def test_a_missing_blank_line_loses_no_text():
    assert parse(b"From: bo@acme.example\nThe plan stands.\n").body == "The plan stands."


def test_an_encoded_line_break_cannot_add_a_header_to_a_reply():
    assert parse(mail("Subject: =?utf-8?q?Hi=0D=0ABcc:_x@y.example=00?=")).subject == "Hi Bcc: x@y.example"


def test_pasted_terminal_output_loses_its_colour_codes():
    assert parse(mail(body="\x1b[1;31mFAILED\x1b[0m twice")).body == "FAILED twice"


def test_base64_is_read_without_padding_and_with_a_list_footer():
    body = base64.b64encode(b"Ship it.").rstrip(b"=") + b"\n-- \nA list footer"
    assert parse(mail("Content-Transfer-Encoding: base64", body=body)).body == "Ship it."


def test_attachments_are_named_and_stay_out_of_the_text():
    header, body = multipart(
        "mixed",
        "\r\nBefore.",
        "Content-Disposition: attachment; filename*0*=utf-8''Pr%C3; filename*1*=%BCfung.txt\r\n\r\nsecret",
        'Content-Type: image/png; name="..\\..\\a.png"\r\n\r\nPNG',
        "\r\nAfter.",
    )
    letter = parse(mail(header, body=body))
    assert (letter.body, letter.attachments) == ("Before.\n\nAfter.", ("Prüfung.txt", "a.png"))


@pytest.mark.parametrize("plain", ["", "Please view this message in an HTML capable client."])
def test_html_stands_in_for_a_plain_part_that_says_nothing(plain):
    header, body = multipart("alternative", f"\r\n{plain}", f"{HTML}\r\n\r\n<p>Ship it.</p>")
    assert parse(mail(header, body=body)).body == "Ship it."


def test_a_multipart_that_was_cut_short_is_still_read():
    assert parse(mail("Content-Type: multipart/mixed; boundary=b", body="--b\n\nShip it.")).body == "Ship it."


@pytest.mark.parametrize("below", ["", "\n\n-----Original Message-----\nFrom: Al\n\nOld news."])
def test_an_attached_message_is_forwarded_text_and_never_the_senders_own(below):
    inner = "Content-Type: message/rfc822\r\n\r\nFrom: cy@x.example\r\nSubject: Price\r\n\r\nIt is 3.85 now."
    header, body = multipart("mixed", f"\r\nSee this.{below}", inner)
    own, text = clean(parse(mail(header, body=body)).body)
    assert own == "See this."
    assert text.endswith("From: cy@x.example\nSubject: Price\n\nIt is 3.85 now.")
    assert "Old news" not in text


@pytest.mark.parametrize(("subject", "kept"), [("FW: Price", True), ("WG: Price", True), ("RE: FW: Price", False)])
@pytest.mark.parametrize("html", [False, True])
def test_the_subject_tells_an_outlook_forward_from_a_reply(subject, kept, html):
    head = "From: Cy <cy@x.example>\nSent: Monday, March 9, 2026 4:08 PM\nTo: Bo\nSubject: Price"
    body = f"See this.\n\n{head}\n\nIt is 3.85 now."
    if html:
        body = f"<p>See this.</p><hr><div id=divRplyFwdMsg>{head.replace('<', '&lt;')}</div><p>It is 3.85 now."
        body = body.replace("\n", "<br>")
    own, text = clean(parse(mail(f"Subject: {subject}", HTML if html else "X: y", body=body)).body)
    assert (own, "3.85" in text) == ("See this.", kept)


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("a<blockquote>b<blockquote>c</blockquote></blockquote>d", "a\n\n> b\n\n>> c\n\nd"),
        ('a<blockquote style="margin:0 0 0 40px;border:none">b</blockquote>', "a\nb"),
        ("a<div class=gmail_quote><div>b</div></div>", "a\n> b"),
        ("<div class=gmail_quote><blockquote>q</blockquote><div>reply</div></div>", "> q\n\nreply"),
        ("a<div id=divRplyFwdMsg>b</div><div>c</div>", "a\n> b\n> c"),
        ("<title>t</title><style>p{}</style><script>if(a<b)x()</script><!-- <p>c -->a", "a"),
        ('a<span style="DISPLAY : none">x<b>y</b></span><p hidden>z</p><i style="opacity:0">w</i>', "a"),
        ("<style>.x{display:none}@media print{.y{display:none}}</style><p class=x>x<p class=y>y", "y"),
        ('<div style="font-size:0px">x<div style="font-size:14px">shown</div></div>', "shown"),
        ("<table><tr><td>Rope<td>3.85<tr><td>Chain<td>9</table>", "Rope | 3.85\nChain | 9"),
        ("<ul><li><p>one<li>two</ul>", "- one\n\n- two"),
        ("<pre>a\n  b</pre>", "a\n  b"),
        ('<a title="a>b" href="https://x.example/p">plan</a>, 1 < 2', "plan <https://x.example/p>, 1 < 2"),
        ("a&#0;&#x1b;&#" + "9" * 5000 + ";b", "a\ufffdb"),
    ],
)
def test_html_reads_as_it_would_look(html, text):
    assert parse(mail(HTML, body=html)).body == text


def _nested(levels):
    header, body = "X: y", "Hello."
    for level in range(levels):
        header, body = multipart("mixed", f"{header}\r\n\r\n{body}", boundary=f"b{level}")
    return mail(header, body=body)


def _parts(count):
    header, body = multipart("mixed", *["\r\nx"] * (count - 1))
    return mail(header, body=body)


@pytest.mark.parametrize(
    ("build", "limit"),
    [
        (_nested, limits.MAX_NESTING),
        (_parts, limits.MAX_PARTS),
        (lambda n: mail("To: " + ", ".join(f"p{i}@x.example" for i in range(n))), limits.MAX_RECIPIENTS),
        (lambda n: mail(body="x" * n), limits.MAX_BODY_CHARS),
        (lambda n: mail(body="x\n" * n), limits.MAX_BODY_LINES),
        (lambda n: mail(HTML, body="<div>" * n), limits.MAX_HTML_NESTING),
        (lambda n: mail("Content-Type: image/png").ljust(n, b"x"), MAX_BYTES),
        (lambda n: mail("X: " + "x" * (n - len(mail("X: ", body="")))), limits.MAX_HEADER_BYTES),
    ],
)
def test_a_message_at_a_limit_is_read_and_one_over_it_is_refused(build, limit):
    assert parse(build(limit)).sender.email == "bo@acme.example"
    with pytest.raises(Refused, match=f"more than {limit:,} ") as refusal:
        parse(build(limit + 1))
    assert refusal.value.rule == "mail-limit"


@pytest.mark.parametrize("raw", [b"", b"\r\n", b"%PDF-1.7\n", b"Note: just text\n", bytes(range(256))])
def test_what_is_not_mail_is_refused(raw):
    with pytest.raises(Refused) as refusal:
        parse(raw)
    assert refusal.value.rule == "mail-unreadable"


SPLINTERS = [
    *(bytes([n]) for n in b'\0\r\n\x1b\xff\x85"()<>@,;:\\= '),
    *(b"\xed\xa0\x80", b"\xff\xfe", b"=?utf-7?q?+2AA-?=", b"=?utf-16?b?ANg=?=", b"=?x?q?=0A=00?=", b"&#xD800;"),
    *(b"\nContent-Type: text/html\n", b"\nContent-Type: message/rfc822\n", b"\nContent-Transfer-Encoding: base64\n"),
    *(b"; charset=utf-7", b"; charset=utf-32", b"; name*=idna''%ff", b"\n-- \n", b"\n> ", b"<blockquote>", b"</div>"),
    *(b"\nDate: 1 Jan 99999999999 1:1 +1\n", b"\nAuthentication-Results: mx; auth=pass (", b"\nReceived: from\n"),
]


@pytest.mark.parametrize("seed", range(4))
def test_damaged_mail_is_read_safely_or_refused(seed):
    dice = random.Random(seed)
    samples = [path.read_bytes() for path in sorted(CASES.glob("*.eml"))]
    for _ in range(300):
        raw = bytearray(dice.choice(samples))
        for _ in range(dice.randint(1, 12)):
            at = dice.randrange(len(raw) + 1)
            raw[at : at + dice.choice((0, 0, 1, 30))] = dice.choice(SPLINTERS)
        for preset in ("postfix", "google", "microsoft"):
            assert not verify(bytes(raw), Trust(preset=preset, server_name="mx")).verified
        try:
            letter = parse(bytes(raw))
        except Refused:
            continue
        own, text = clean(letter.body, letter.sender)
        addresses(own, "Wren", "wren@acme.example")
        people = [field for party in (letter.sender, *letter.to, *letter.cc) for field in party]
        lines = [letter.ref, letter.subject, *letter.parents, *letter.attachments, *letter.delivered_to, *people]
        assert letter.ref
        assert not re.search("[\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]", "".join(lines))
        assert not re.search("[\0\r\x1b\ud800-\udfff]", letter.body + text)
