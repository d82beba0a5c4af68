"""Who takes part in a mail without being in its From, To or Cc."""

import html
import re
from collections.abc import Iterator

from journeyman.documents.limits import MAX_BODY_LINES
from journeyman.mailbox.letter import Letter
from journeyman.mailbox.reading.charsets import decode
from journeyman.mailbox.reading.mime import Part
from journeyman.mailbox.reading.quotes import field_of, may_attribute

_HEADERS = re.compile(
    r"(?:x-)?(?:google-|ms-exchange-organization-)?(?:original-?|resent-|envelope-|apparently-|forwarded-|mail-?)?"
    r"(?:from|sender|author|to|cc|bcc|for|reply-to|followup-to)|return-path"
)
# Lists that rewrite From fold the author into their own address: nia=northwind.example@lists.acme.example.
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]{1,128}(?:@|=40|=(?=[\w.-]{1,255}@))[\w-]++(?:\.[\w-]++)++")
# A header in any language, as in "Feladó: Nia <nia@northwind.example>". Some programs put a tab for the colon.
_LABELLED = re.compile(r"\*{0,2}[^\W\d]+(?:[ -][^\W\d]+)?\s?\*{0,2}[:：\t]")
_BRACKETED = re.compile(r"<[\w.+-]+@[\w.-]+>")
# Phones run a header block into the mark above it.
_RUN_ON = re.compile(r"(?<=---)(?=[^\W\d]+ ?:)")
_DIRECTION_MARKS = re.compile("[\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
_MAILTO = re.compile(r"""<a\s[^<>]{0,500}?mailto:([^<>\s"'?]++)[^<>]*+>""", re.I)
_BLOCK_TAG = re.compile(r"</?(?:br|p|div|tr|blockquote)\b[^<>]*+>", re.I)
_LONGEST_LINE = 2_000
_BLOCK = 12
"""Lines from a quoted To or Cc within which the rest of its header block stands."""


def in_headers(message: Part) -> tuple[str, ...]:
    """List the addresses in all headers that name a sender or a recipient, those of attached messages too."""
    messages = list(_with_attached(message))
    values = [value for each in messages for name, value in each.headers.fields if _HEADERS.fullmatch(name)]
    linked = in_quotes(_with_links(part for each in messages for part in each.walk()))
    return tuple(dict.fromkeys([*addresses_in("\n".join(values)), *linked]))


def of(letter: Letter) -> set[str]:
    """Return the other addresses that put a message behind a client's wall. They give nobody access."""
    texts = (letter.body, *(each.text for each in letter.enclosures))
    quoted = {address for text in texts for address in in_quotes(text)}
    return {*letter.other_addresses, *addresses_in(f"{letter.sender.name} {letter.sender.email}"), *quoted}


def in_quotes(text: str) -> Iterator[str]:
    """Yield the authors and recipients of quoted and forwarded mail. An address in a sentence is neither."""
    text = _RUN_ON.sub("\n", _DIRECTION_MARKS.sub("", text)) if "@" in text else ""
    lines = [line[:_LONGEST_LINE].lstrip("> \t|").strip() for line in text.split("\n")]
    for at, line in enumerate(lines):
        if "@" in line and (_in_header_block(lines, at) or _is_labelled(lines, at) or _in_attribution(lines, at)):
            yield from addresses_in(line)


def addresses_in(text: str) -> Iterator[str]:
    for found in _ADDRESS.findall(text.lower()) if "@" in text else ():
        yield re.sub("=40|=", "@", found).removesuffix(".invalid")


def _with_attached(message: Part) -> Iterator[Part]:
    yield message
    for part in message.walk():
        if part.is_message:
            yield from _with_attached(part.children[0])


def _with_links(parts: Iterator[Part]) -> str:
    """The lines of the HTML parts, with the addresses that they show only as linked names."""
    linking = (part for part in parts if part.type == "text/html" and b"mailto:" in part.content())
    page = "<p>".join(decode(part.content(), part.headers.parameter("content-type", "charset")) for part in linking)
    lines = _BLOCK_TAG.split(_MAILTO.sub(r" \1 ", " ".join(page.split())), MAX_BODY_LINES)
    return "\n".join(html.unescape(re.sub(r"<[^<>]*+>", "", line)).replace("\n", " ") for line in lines)


def _is_labelled(lines: list[str], at: int) -> bool:
    beside = (*lines[max(0, at - 1) : at], *lines[at + 1 : at + 2])
    return bool(_LABELLED.match(lines[at]) and _BRACKETED.search(lines[at]) and any(map(_LABELLED.match, beside)))


def _in_header_block(lines: list[str], at: int) -> bool:
    start = at
    while start > max(0, at - _BLOCK) and not field_of(lines[start]) and _runs_on(lines[start - 1], lines[start]):
        start -= 1
    if (field := field_of(lines[start])) in (None, "subject", "date"):
        return False
    around = {field_of(line) for line in lines[max(0, start - _BLOCK) : at + _BLOCK]}
    return field == "from" or bool(around & {"from", "subject"})


def _runs_on(line: str, following: str) -> bool:
    """Tell whether a line may be a header that goes on in the next."""
    return "@" in line or field_of(line) is not None or bool(line and following.startswith("<"))


def _in_attribution(lines: list[str], at: int) -> bool:
    """Tell whether a line is part of "On Monday, Nia <nia@northwind.example> wrote:", however that is wrapped."""
    spans = ((at, at + 1), (at, at + 2), (max(0, at - 1), at + 1))
    opening = lines[at][: lines[at].find(": ", lines[at].find("@")) + 1]  # the quote may follow on the same line
    return may_attribute(opening) or any(may_attribute(" ".join(lines[start:end])) for start, end in spans)
