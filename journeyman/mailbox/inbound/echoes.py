"""Recognises a worker's own words when a mail rule sends them back to it."""

import re
from datetime import timedelta

from journeyman.graph.records.conversations import Outgoing, Request
from journeyman.graph.store import Between, OneOf, Transaction
from journeyman.language import locale_files
from journeyman.mailbox.letter import Letter

REMEMBERED_FOR = timedelta(hours=1)
TOO_QUICK_FOR_A_PERSON = timedelta(seconds=20)
RECENT_REQUESTS = 10
_OPENING = 200
"""Letters of a reply that are enough to know it by."""


def count(tx: Transaction, request: Request, letter: Letter) -> int:
    """Count this sender's messages in a row, this one included, that only bring a worker's words back."""
    lately = Between(after=request.received - REMEMBERED_FOR)
    earlier = tx.find(Request, pace=request.pace, received=lately, order="-stored", limit=RECENT_REQUESTS)
    if not earlier:
        return 0
    replies = [_letters(each.text) for each in tx.find(Outgoing, request=OneOf([each.id for each in earlier]))]
    body = _letters(letter.body)
    labels = [_letters(locale_files.load(code, "messages")["ai_label"]) for code in locale_files.languages()]
    if not any(each in body for each in labels) and not any(each and each[:_OPENING] in body for each in replies):
        return 0
    in_thread = next((each for each in earlier if each.conversation == request.conversation), None)
    last, own = in_thread or earlier[0], _letters(request.text)
    is_only_echo = not own or any(each and each[:_OPENING] in own for each in replies)
    is_instant = not in_thread and request.received - last.received < TOO_QUICK_FOR_A_PERSON
    return last.echoes + 1 if is_only_echo or is_instant or own == _letters(last.text) else 1


def _letters(text: str) -> str:
    """Keep a text's letters, without the wrapping, quote marks, dates and ticket numbers that a rule adds."""
    return re.sub(r"[\W\d_]+", "", text).casefold()
