import pytest

from harness.sample_mails import mail
from journeyman.graph.records.account import Trust
from journeyman.mailbox.reading.verification import verify

POSTFIX = Trust(preset="postfix", server_name="mx.acme.example")
GOOGLE, MICROSOFT = Trust(preset="google"), Trust(preset="microsoft")
OURS = "Authentication-Results: mx.acme.example; "
LOGIN = "auth=pass smtp.auth=bo@acme.example"
DMARC = "dmarc=pass (p=none) header.from=acme.example"
LMTP = "Received: from mx.acme.example ([127.0.0.1])\r\n\tby mx.acme.example with LMTP id 1; date"
OUTSIDE = "Received: from a.example (a.example [192.0.2.1])\r\n\tby mx.acme.example (Postfix) with ESMTPS id 1; date"
SUBMITTED = (
    "Received: from pc (pc [192.0.2.1])\r\n\t(using TLSv1.3 (256/256 bits))\r\n"
    "\t(Authenticated sender: bo@acme.example)\r\n\tby mx.acme.example (Postfix) with ESMTPSA id 1; date"
)


@pytest.mark.parametrize(
    "headers",
    [
        [OURS + LOGIN],
        [OURS + 'AUTH=Pass smtp.auth="Bo@Acme.example"'],
        [LMTP, OURS + DMARC, OUTSIDE],
        [OURS + 'dkim=fail header.d=x.example;\r\n dkim=pass (2048-bit key; ok) header.d=acme.example header.b="a/b="'],
        [LMTP, SUBMITTED],
        [OURS + "dkim=none", SUBMITTED],
    ],
)
def test_postfix_verifies_a_login_or_an_aligned_pass(headers):
    assert verify(mail(*headers), POSTFIX) == (True, "")


@pytest.mark.parametrize(
    "headers",
    [
        [],
        [OURS + "auth=none", OURS + LOGIN],
        [OURS + "auth=none", OURS + DMARC, OUTSIDE],
        [OURS + "auth=none", SUBMITTED],
        [OURS + "auth=none", " ; " + DMARC],
        [OURS + "auth=none", " ; dkim=pass header.d=acme.example"],
        [OURS + "auth=none", " ; " + LOGIN],
        [OURS + "auth=pass smtp.auth=al@acme.example", " smtp.auth=bo@acme.example"],
        [OUTSIDE, OURS + DMARC],
        [OUTSIDE, LMTP, OURS + DMARC],
        [OUTSIDE, SUBMITTED],
        [OUTSIDE + " (Authenticated sender: bo@acme.example)"],
        [SUBMITTED.replace("by mx.acme.example", "by mx.evil.example")],
        [SUBMITTED.replace("sender: bo@acme.example", "sender: bo")],
        ["Authentication-Results: mx.acme.example.evil.example; " + DMARC],
        ["Authentication-Results: evil.example (mx.acme.example); " + DMARC],
        ["ARC-Authentication-Results: i=1; mx.acme.example; " + DMARC],
    ],
)
def test_what_a_sender_could_have_written_never_counts(headers):
    verified, reason = verify(mail(*headers), POSTFIX)
    assert not verified
    assert reason


@pytest.mark.parametrize(
    "results",
    [
        "spf=pass smtp.mailfrom=acme.example",
        "dmarc=pass",
        "dmarc=pass header.from=evil.example",
        "dmarc=bestguesspass header.from=acme.example",
        "dkim=pass header.d=notacme.example",
        "dkim=pass header.d=me.example",
        "dkim=pass header.d=example",
        "dkim=pass header.d=acme.example.evil.example",
        "dkim=pass header.d=user.acme.example",
        "dkim=pass header.d=evil.example header.i=@acme.example",
        "dkim=pass header.i=acme.example@evil.example",
        "dkim=pass header.d=acme.example(.evil.example",
        "dkim=pass header.d=acme.example(x).evil.example",
        "dkim=fail header.d=acme.example; dkim=pass header.d=evil.example",
        "dkim=pass header.d=acme.example; dmarc=fail header.from=acme.example",
        f"{DMARC}; dmarc=none header.from=acme.example",
        f"spf=none (a (b); {DMARC})",
        'spf=none smtp.mailfrom="; dkim=pass header.d=acme.example; "@evil.example',
        'spf=none (from "); dkim=pass header.d=acme.example; x=y ("@evil.example)',
        f"{DMARC}; auth=pass smtp.auth=al@acme.example",
    ],
)
def test_a_pass_for_anyone_else_is_no_pass(results):
    assert not verify(mail(OURS + results), POSTFIX).verified


def test_a_domain_signs_for_those_under_it():
    assert verify(mail(OURS + "dkim=pass header.d=acme.example", sender="bo@eu.acme.example"), POSTFIX).verified


@pytest.mark.parametrize(
    "raw",
    [
        mail(OURS + DMARC, "From: al@acme.example"),
        mail(OURS + DMARC, "From : al@acme.example"),
        mail(OURS + DMARC, "not a header"),
        mail(OURS + DMARC, sender="bo@acme.example, al@acme.example"),
        mail(OURS + DMARC, sender="<bo@acme.example> <al@acme.example>"),
        mail(OURS + DMARC, sender="al@evil.example <bo@acme.example>"),
        mail(OURS + DMARC, sender='"bo@acme.example" <al@evil.example>'),
        mail(OURS + DMARC, sender="=?utf-8?q?bo=40acme.example?="),
        mail(OURS + "auth=pass smtp.auth=kim@acme.example", sender="\u212aim@acme.example"),
        b"",
    ],
)
def test_a_doubtful_from_is_never_verified(raw):
    assert not verify(raw, POSTFIX).verified


def test_nothing_is_verified_until_the_server_is_named():
    assert not verify(mail("Authentication-Results: " + DMARC), Trust(preset="postfix")).verified


def test_the_reason_says_what_went_wrong():
    assert verify(mail(OURS + "auth=none"), POSTFIX).reason == "it was sent without logging in as its From address"


GMAIL = [
    "Received: by 2002:a05::1 with SMTP id a; date",
    "Received: from a (a [192.0.2.1]) by mx.google.com with ESMTPS",
]
BY_GOOGLE = "Authentication-Results: mx.google.com;\r\n "


@pytest.mark.parametrize(
    ("headers", "verified"),
    [
        ([*GMAIL, "Received-SPF: pass", BY_GOOGLE + DMARC], True),
        ([*GMAIL, BY_GOOGLE + "dkim=pass header.i=@acme.example header.s=google"], True),
        ([*GMAIL, BY_GOOGLE + "dkim=pass header.i=@acme-example.20230601.gappssmtp.com"], False),
        ([*GMAIL, BY_GOOGLE + "arc=pass (i=1 dkim=pass dmarc=pass fromdomain=acme.example)"], False),
        ([*GMAIL, BY_GOOGLE + "spf=none", *GMAIL, BY_GOOGLE + DMARC], False),
        ([*GMAIL, *GMAIL, BY_GOOGLE + DMARC], False),
        ([GMAIL[0], BY_GOOGLE + DMARC], False),
        ([*GMAIL, OURS + DMARC], False),
    ],
)
def test_google_is_believed_only_just_below_its_own_hop(headers, verified):
    assert verify(mail(*headers), GOOGLE).verified is verified


INNER = "Received: from A.prod.outlook.com (::1) by B.eurprd01.prod.outlook.com with HTTPS; date"
DOOR = "Received: from a.example (192.0.2.1) by C.mail.protection.outlook.com (10.0.0.1) with Microsoft SMTP Server"
BY_MICROSOFT = (
    "Authentication-Results: spf=pass (sender IP is 192.0.2.1)\r\n smtp.mailfrom=acme.example; dkim=none (message not"
    " signed)\r\n header.d=none;dmarc=pass action=none header.from=acme.example;compauth=pass reason=100"
)
INSIDE = [
    "X-MS-Exchange-Organization-AuthAs: Internal",
    "X-MS-Exchange-Organization-MessageDirectionality: Originating",
]


@pytest.mark.parametrize(
    ("headers", "verified"),
    [
        ([INNER, BY_MICROSOFT, DOOR], True),
        ([INNER, BY_MICROSOFT.replace("dmarc=pass", "dmarc=bestguesspass"), DOOR], False),
        ([INNER, DOOR, BY_MICROSOFT, DOOR], False),
        ([OUTSIDE, BY_MICROSOFT, DOOR], False),
        ([INNER, *INSIDE, "X-MS-Exchange-Organization-AuthMechanism: 04"], True),
        ([INNER, *INSIDE, "X-MS-Exchange-Organization-AuthMechanism: 10"], False),
        ([INNER, *INSIDE, "X-MS-Exchange-Organization-AuthAs: Anonymous"], False),
        ([INNER, *INSIDE, "Sender: al@acme.example"], False),
        ([INNER, DOOR, *INSIDE], False),
    ],
)
def test_microsoft_is_believed_above_its_door_and_for_mail_from_inside(headers, verified):
    assert verify(mail(*headers), MICROSOFT).verified is verified


@pytest.mark.parametrize("trust", [POSTFIX, GOOGLE])
def test_one_providers_marks_mean_nothing_to_another(trust):
    assert not verify(mail(INNER, BY_MICROSOFT, DOOR, *INSIDE), trust).verified
