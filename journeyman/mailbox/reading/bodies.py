"""One plain text for a message, out of its alternatives, inline parts and attached messages."""

import re
from contextlib import suppress
from itertools import groupby

from journeyman.documents.html_text import html_to_text
from journeyman.documents.limits import MAX_BODY_CHARS, MAX_BODY_LINES, MAX_HTML_CHARS, MAX_HTML_TAGS, within
from journeyman.documents.text import as_text
from journeyman.mailbox.reading.charsets import decode
from journeyman.mailbox.reading.headers import words
from journeyman.mailbox.reading.mime import Part
from journeyman.mailbox.reading.quotes import ATTACHED_MARK, mark_forward
from journeyman.mailbox.reading.subjects import is_forward
from journeyman.outcomes import Refused

_HAS_CELLS = re.compile(rb"<t[dh]\b", re.I)
_ROW = re.compile(r"^\| ", re.M)
_SEE_THE_HTML = re.compile(r"\b(?:view|support|display|enable|capable|requires?)\b", re.I)


def body_of(message: Part, *, with_attached: bool) -> str:
    """Return a message's text. A bounce is read without `with_attached`, since its attachment is no forward."""
    body = _Reading(with_attached).message(message)
    _check(body)
    return body


def attachments_of(message: Part) -> tuple[str, ...]:
    return tuple(name for part in message.walk() if (name := part.filename))


def _check(text: str) -> None:
    within(len(text), MAX_BODY_CHARS, "characters of text")
    within(text.count("\n"), MAX_BODY_LINES, "lines of text")


class _Reading:
    """The reading of one message, which counts across parts so that each can't use up the limits anew."""

    def __init__(self, with_attached: bool) -> None:
        self._with_attached = with_attached
        self._html_chars = self._tags = self._chars = self._lines = 0

    def message(self, message: Part) -> str:
        forwarding = is_forward(words(message.headers.first("subject")))
        attached = [part.children[0] for part in message.walk() if part.is_message and self._with_attached]
        text = self._text(message, forwarding)
        if forwarding and not attached:
            text = mark_forward(text)
        return "\n\n".join(filter(None, [text, *map(self._forwarded, attached)]))

    def _forwarded(self, message: Part) -> str:
        shown = ((name, words(message.headers.first(name.lower()))) for name in ("From", "Date", "Subject", "To"))
        head = [f"{name}: {value}" for name, value in shown if value]
        return "\n".join([ATTACHED_MARK, *head, "", self.message(message)])

    def _text(self, part: Part, forwarding: bool, *, top: bool = True) -> str:
        is_attached = part.headers.keyword("content-disposition") == "attachment" and not part.is_unwrapped
        if part.is_message or (is_attached and not top):
            return ""
        if part.type == "multipart/alternative":
            return self._best(part, forwarding)
        if part.children:
            texts = (self._text(child, forwarding, top=False) for child in part.children)
            # A winmail.dat repeats the text that stands before it.
            return "\n\n".join({" ".join(text.split()): text for text in texts if text}.values())
        if part.type not in ("text/plain", "text/html") or part.filename:
            return ""
        return self._leaf(part, forwarding)

    def _best(self, part: Part, forwarding: bool) -> str:
        """Prefer the plain text, unless the HTML has a table of data, which plain text runs together."""
        fallback = ""
        for page in (each for each in part.walk() if each.type == "text/html" and _HAS_CELLS.search(each.content())):
            with suppress(Refused):  # the plain text serves where the HTML is over a limit
                if _ROW.search(text := self._text(page, forwarding, top=False)):
                    return text
        for child in sorted(part.children, key=lambda child: child.type != "text/plain"):
            text = self._text(child, forwarding, top=False)
            if text and not (len(text) < 200 and "HTML" in text and _SEE_THE_HTML.search(text)):
                return text
            fallback = fallback or text
        return fallback

    def _leaf(self, part: Part, forwarding: bool) -> str:
        data, label = part.content(), part.headers.parameter("content-type", "charset")
        if part.type == "text/html":
            # Pictures written into the page are most of its size, and none of its text.
            source = decode(re.sub(rb";base64,[A-Za-z0-9+/=\r\n]{200,}+", b"", data), label)
            self._html_chars += len(source) - source.count("\r\n")
            self._tags += source.count("<")
            within(self._html_chars, MAX_HTML_CHARS, "characters of HTML")
            within(self._tags, MAX_HTML_TAGS, "HTML tags")
            source = as_text(source)
            within(source.count("\n"), 4 * MAX_BODY_LINES, "lines of HTML")
            text = html_to_text(source, forwarding=forwarding)
        else:
            text = decode(data, label)
        self._chars += len(text)
        within(self._chars, MAX_BODY_CHARS, "characters of text")
        text = as_text(text)
        self._lines += text.count("\n")
        within(self._lines, MAX_BODY_LINES, "lines of text")
        if part.type == "text/plain" and part.headers.parameter("content-type", "format").lower() == "flowed":
            text = _unflow(text, delete_space=part.headers.parameter("content-type", "delsp").lower() == "yes")
        return text.rstrip().lstrip("\n")


def _unflow(text: str, *, delete_space: bool) -> str:
    """Join flowed lines: one that ends in a space goes on in the next of the same quote depth (RFC 3676)."""
    out: list[str] = []
    for depth, lines in groupby(text.split("\n"), key=lambda line: len(line) - len(line.lstrip(">"))):
        starts = True
        for line in (line[depth:].removeprefix(" ") for line in lines):
            if starts or line == "-- ":
                out.append("\n" + (">" * depth + " " if depth else ""))
            starts = not line.endswith(" ") or line == "-- " or not line.strip()
            out.append(line[:-1] if delete_space and not starts else line)
    return "".join(out)
