"""What the sender of a mail wrote, apart from everything that came along with it."""

import re
from typing import NamedTuple

from journeyman.documents.text import as_text
from journeyman.mailbox.letter import Party
from journeyman.mailbox.reading.footers import without_footers
from journeyman.mailbox.reading.quotes import RULE, separate, unquote
from journeyman.mailbox.reading.signatures import without_signature


class Cleaned(NamedTuple):
    own: str
    """The sender's own words: the only text that can be a request."""
    text: str
    """Those words and anything forwarded or pasted: the text worth remembering."""


def clean(body: str, sender: Party | None = None) -> Cleaned:
    """Separate the sender's own words from quotes, footers and the signature, which their name helps to find."""
    runs, forwarded, _, shown = separate(as_text(body).split("\n"))
    kept = [lines for run in runs if _joined(lines := without_footers(run))]
    # A signature stands below the last words, or above the quote with only a footer after it.
    for n in range(len(kept) - 1, max(-1, len(kept) - 4), -1):
        kept[n] = without_signature(kept[n], sender)
        if _joined(kept[n]):
            break
    own = "\n\n".join(filter(None, (_joined([line for line in run if line not in shown]) for run in kept)))
    return Cleaned(own, "\n\n".join(filter(None, (*map(_joined, kept), _forwarded(forwarded)))))


def _forwarded(lines: list[str]) -> str:
    """Return all of a forwarded text, with its headers and history, since the sender chose to pass it on."""
    return _joined(without_footers([unquote(line) for line in lines]))


def _joined(lines: list[str]) -> str:
    end = len(lines)
    while end and (not lines[end - 1].strip("- \t\xa0") or RULE.fullmatch(lines[end - 1].strip())):
        end -= 1
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in lines[:end])).strip("\n")
