"""The headers with which the post office says who sent a message, and for whom it came."""

import re
from email.utils import getaddresses

from journeyman.graph.records.account import Trust

SERVER_NAME = "post-office.localhost"
TRUST = Trust(preset="postfix", server_name=SERVER_NAME)

# Narrow enough that an address can't add a clause or a comment to the header that quotes it.
_PLAIN_ADDRESS = re.compile(r'[^\s<>()\[\]\\,;:@"]+@[^\s<>()\[\]\\,;:@"]+')
_LONGEST_FROM = 2000


def author_of(raw: bytes) -> str | None:
    """Return the From address in lower case, if there is exactly one."""
    fields = [field for field in _split(raw)[0] if _name(field) == b"from"]
    if len(fields) != 1 or len(fields[0]) > _LONGEST_FROM:
        return None
    unfolded = b"".join(fields[0].partition(b":")[2].splitlines())
    try:
        addresses = [address for _, address in getaddresses([unfolded.decode(errors="replace")]) if address]
    except RecursionError:  # Comments nest.
        return None
    if len(addresses) == 1 and addresses[0].isprintable() and _PLAIN_ADDRESS.fullmatch(addresses[0]):
        return addresses[0].lower()
    return None


def without_verdicts(raw: bytes) -> bytes:
    """Drop what the sender says of its own authenticity, and leave every other field as it is."""
    fields, rest = _split(raw)
    # An indented first line would continue the header that goes above it.
    kept = (field for field in fields if _name(field) != b"authentication-results" and field[:1] not in b" \t")
    return b"".join(kept) + rest


def headers_for(verified: str | None, recipient: str, *, bounce: bool) -> bytes:
    verdict = f"auth=pass smtp.auth={verified}" if verified else "auth=none"
    lines = [f"Authentication-Results: {SERVER_NAME}; {verdict}", f"Delivered-To: {recipient}"]
    if bounce:
        lines.append("Return-Path: <>")
    return "".join(f"{line}\r\n" for line in lines).encode()


def head_length(raw: bytes) -> int:
    """Return where the empty line after the header begins."""
    end = re.search(rb"(?:\A|\n)(\r?\n)", raw)
    return end.start(1) if end else len(raw)


def _split(raw: bytes) -> tuple[list[bytes], bytes]:
    length = head_length(raw)
    # A bare CR starts a field too, because some parsers read it so.
    fields = re.split(rb"(?:(?<=\n)|(?<=\r)(?!\n))(?![ \t])", raw[:length])
    return [field for field in fields if field], raw[length:]


def _name(field: bytes) -> bytes:
    return field.partition(b":")[0].rstrip().lower()
