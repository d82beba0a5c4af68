"""Parses a raw message into a letter."""

import hashlib
import re
from datetime import datetime

from journeyman.documents.limits import MAX_RECIPIENTS, within
from journeyman.documents.text import as_line
from journeyman.documents.timestamps import moment
from journeyman.mailbox.letter import Letter, Party
from journeyman.mailbox.reading import group_mail, participants, subjects
from journeyman.mailbox.reading.bodies import attachments_of, body_of
from journeyman.mailbox.reading.cleaning import clean
from journeyman.mailbox.reading.enclosures import enclosures_of
from journeyman.mailbox.reading.headers import Headers, from_base64, refs, words
from journeyman.mailbox.reading.kinds import is_bounce, kind_of, via_list
from journeyman.mailbox.reading.mime import open_message, read_tree
from journeyman.mailbox.reading.parties import parties, written

_ENVELOPE = ("delivered-to", "x-original-to", "envelope-to", "x-envelope-to", "x-delivered-to")
_MOST_PARENTS = 100
_INDEX_ROOT = 22
"""Bytes of a Thread-Index that name the thread: a time and a GUID. Each reply adds five."""
_LONGEST_SUBJECT = 1_000


def parse(raw: bytes, *, open_enclosures: bool = False) -> Letter:
    """Parse a raw message. Raise only `Refused`, for what is unreadable or over a limit."""
    message = read_tree(raw)
    headers = message.headers
    to, cc = _recipients(headers, "to"), _recipients(headers, "cc")
    within(len(to) + len(cc), MAX_RECIPIENTS, "recipients")
    sender = _sender(headers)
    subject = words(headers.first("subject"))[:_LONGEST_SUBJECT].rstrip()
    bounce = is_bounce(message, sender, subject)
    body = body_of(message, with_attached=not bounce)
    ref = _ref(headers) or made_ref(raw)
    post, index = (
        group_mail.post_of(headers, sender),
        from_base64(headers.first("thread-index").encode(errors="ignore")),
    )
    author = post.author if post and post.author.email else sender
    return Letter(
        ref=ref,
        sender=sender,
        post=post,
        to=to,
        cc=cc,
        delivered_to=tuple(dict.fromkeys(party.email for party in _recipients(headers, *_ENVELOPE))),
        other_addresses=participants.in_headers(message),
        subject=subject,
        time=_time(headers),
        parents=_parents(headers, ref),
        thread=as_line(headers.first("x-gm-thrid"))[:100] or None,
        thread_index=index[:_INDEX_ROOT].hex() if len(index) >= _INDEX_ROOT and any(index[6:_INDEX_ROOT]) else None,
        answers_something=subjects.is_reply(subject) or len(index) > _INDEX_ROOT,
        body=body,
        kind="bounce" if bounce else kind_of(message, sender, subject, clean(body[:20_000], author).own),
        via_list=via_list(headers),
        from_bot=headers.has("x-ai-worker"),
        attachments=attachments_of(message),
        enclosures=enclosures_of(message) if open_enclosures and not bounce else (),
    )


def sender_as_written(raw: bytes) -> str:
    """Return the sender's address with its own capitals, for display. A letter has it in lower case."""
    headers, _ = open_message(raw)
    return next((address for address, _ in written(headers.first("from"))), _sender(headers).email)


def made_ref(content: bytes) -> str:
    """Make an ID from content, in the form of a Message-ID, so that a reply can name it."""
    return f"{hashlib.sha256(content).hexdigest()[:32]}@no-id.invalid"


def _ref(headers: Headers) -> str:
    value = headers.first("message-id")
    return next(iter(refs(value) or refs(f"<{value}>")), "")


def _sender(headers: Headers) -> Party:
    value = headers.first("from")
    # Mailman's archives write "bo at acme.example (Bo Lind)".
    found = parties(value) or parties(re.sub(r"^(\S+) at (?=[\w-]+\.\S)", r"\1@", value))
    return found[0] if found else Party("", words(value).strip('<>" ')[:200])


def _recipients(headers: Headers, *names: str) -> tuple[Party, ...]:
    values = [value for name, value in headers.fields if name in names]
    # A rough count comes first, since reading is slow. Names may hold commas and brackets too.
    within(sum(value.count(mark) for value in values for mark in ",;<") // 5, MAX_RECIPIENTS, "recipients")
    found: dict[str, Party] = {}
    for value in values:
        for party in parties(value):
            found.setdefault(party.email, party)
    return tuple(found.values())


def _time(headers: Headers) -> datetime | None:
    """Return a message's date, or its time of arrival if it has no usable one."""
    return moment(headers.first("date")) or moment(headers.first("received").rpartition(";")[2])


def _parents(headers: Headers, ref: str) -> tuple[str, ...]:
    answered = refs(headers.first("in-reply-to"))[:1]
    earlier = [each for each in dict.fromkeys(refs(" ".join(headers.all("references")))) if each not in answered]
    chain = [each for each in earlier + answered if each != ref]
    # The first one names the thread, so a long chain loses its middle.
    return tuple(chain[:1] + chain[1:][1 - _MOST_PARENTS :])
