"""Who takes part in a mail without being in its From, To or Cc."""

import re
from collections.abc import Iterator

from journeyman.mailbox.letter import Letter
from journeyman.mailbox.reading.mime import Part
from journeyman.mailbox.reading.quotes import field_of, may_attribute

_HEADERS = re.compile(
    r"(?:x-)?(?:google-|ms-exchange-organization-)?(?:original-?|resent-|envelope-|apparently-|forwarded-|mail-?)?"
    r"(?:from|sender|author|to|cc|bcc|for|reply-to|followup-to)|return-path"
)
# Lists that rewrite From fold the author into their own address: nia=northwind.example@lists.acme.example.
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]{1,128}(?:@|=40|=(?=[\w.-]{1,255}@))[\w-]++(?:\.[\w-]++)++")
_LONGEST_LINE = 2_000
_BLOCK = 12
"""Lines from a quoted To or Cc within which the rest of its header block stands."""


def in_headers(message: Part) -> tuple[str, ...]:
    """List the addresses in all headers that name a sender or a recipient, those of attached messages too."""
    return tuple(dict.fromkeys(_in_headers(message)))


def of(letter: Letter) -> set[str]:
    """Return the other addresses that put a message behind a client's wall. They give nobody access."""
    texts = (letter.body, *(each.text for each in letter.enclosures))
    quoted = {address for text in texts for address in in_quotes(text)}
    return {*letter.other_addresses, *addresses_in(f"{letter.sender.name} {letter.sender.email}"), *quoted}


def in_quotes(text: str) -> Iterator[str]:
    """Yield the authors and recipients of quoted and forwarded mail. An address in a sentence is neither."""
    lines = [line[:_LONGEST_LINE].lstrip("> \t|").strip() for line in text.split("\n")] if "@" in text else []
    for at, line in enumerate(lines):
        if "@" in line and (_in_header_block(lines, at) or _in_attribution(lines, at)):
            yield from addresses_in(line)


def addresses_in(text: str) -> Iterator[str]:
    for found in _ADDRESS.findall(text.lower()) if "@" in text else ():
        yield re.sub("=40|=", "@", found).removesuffix(".invalid")


def _in_headers(message: Part) -> Iterator[str]:
    for name, value in message.headers.fields:
        if _HEADERS.fullmatch(name):
            yield from addresses_in(value)
    for part in message.walk():
        if part.is_message:
            yield from _in_headers(part.children[0])


def _in_header_block(lines: list[str], at: int) -> bool:
    start = at
    while start > max(0, at - _BLOCK) and not field_of(lines[start]) and _runs_on(lines[start - 1]):
        start -= 1
    if (field := field_of(lines[start])) in (None, "subject", "date"):
        return False
    around = {field_of(line) for line in lines[max(0, start - _BLOCK) : at + _BLOCK]}
    return field == "from" or bool(around & {"from", "subject"})


def _runs_on(line: str) -> bool:
    """Tell whether a line may be a header that goes on in the next."""
    return "@" in line or field_of(line) is not None


def _in_attribution(lines: list[str], at: int) -> bool:
    """Tell whether a line is part of "On Monday, Nia <nia@northwind.example> wrote:", however that is wrapped."""
    spans = ((at, at + 1), (at, at + 2), (max(0, at - 1), at + 1))
    return any(may_attribute(" ".join(lines[start:end])) for start, end in spans)
