"""Splits the history that a mail quotes into the earlier mails. Who wrote each, and when, is only that mail's word."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from journeyman.documents.text import as_line
from journeyman.mailbox.letter import Party
from journeyman.mailbox.reading import quotes
from journeyman.mailbox.reading.participants import addresses_in
from journeyman.mailbox.reading.quoted_dates import time_in, without_time

MOST_MAILS = 50
_MOST_LINES = 60_000
"""For all levels together, since each level is read with those below it."""
_AFTER_THE_NAME = re.compile(r"[<\[(]|\S+@|\b(?:on|at|am|um|hat|le|heeft)\b|(?<!\w)\d|[:：]")
_BEFORE_THE_NAME = re.compile(r"(?:[\s,，>*-]|[+-]\d\d:?\d\d|\b(?:GMT|UTC|[A-Z]{1,2}[SD]T|[CEW]ES?T|Uhr|heeft)\b)*+")


class QuotedMail(NamedTuple):
    sender: Party
    """Empty where the quote names nobody."""
    time: datetime | None
    subject: str
    body: str
    """With its signature, and without the mails that it quotes in turn."""


def mails_in(body: str, carried: datetime | None) -> list[QuotedMail]:
    """List the mails that a body quotes, nearest first. What it forwards is part of its own text, and isn't listed."""
    waiting, mails, lines_left = quotes.separate(body.split("\n")).quoted, list[QuotedMail](), _MOST_LINES
    while waiting and len(mails) < MOST_MAILS and lines_left > 0:
        quote = waiting.pop(0)
        lines_left -= len(quote.lines)
        split = quotes.separate(quote.lines, in_doubt_keep=False)
        waiting += split.quoted
        runs = [[line for line in run if not quotes.is_broken_attribution(line)] for run in split.runs]
        if text := "\n\n".join("\n".join(lines).strip("\n") for lines in (*runs, split.forwarded)).strip():
            mails.append(_mail(quote.heading, text, carried))
    return mails


def _mail(heading: list[str], body: str, carried: datetime | None) -> QuotedMail:
    fields = dict(reversed(list(_fields(heading))))
    if "from" in fields:
        sender, when = _party(fields["from"]), fields.get("date") or fields["from"]
    else:
        when = " ".join(line for line in heading if not quotes.field_of(line) and not quotes.is_mark(line))
        sender = _attributed(when)
    return QuotedMail(sender, time_in(when, carried), as_line(fields.get("subject", ""))[:1000], body)


def _fields(heading: list[str]) -> Iterator[tuple[str, str]]:
    for line in heading:
        if name := quotes.field_of(line):
            yield name, re.split("[:：]", line, maxsplit=1)[1].strip("* ")


def _attributed(line: str) -> Party:
    """Find the author in "On Monday at 9:15, Nia <…> wrote:", whether they stand after the time or before it."""
    line = quotes.without_verb(line).strip("> ")
    before_address = re.split(r"[<\[]|\S+@", line)[0]
    after, first = _party(without_time(before_address)), _party(line)
    return Party(first.email, after.name or ("" if quotes.opens_with_a_time(line) else first.name))


def _party(text: str) -> Party:
    lead = _BEFORE_THE_NAME.match(text)
    name = _AFTER_THE_NAME.split(text[lead.end() if lead else 0 :], maxsplit=1)[0]
    return Party(next(addresses_in(text), ""), as_line(name).strip("'\",，* -")[:100])
