"""The two headers in which a mail server reports on a message: Authentication-Results (RFC 8601) and Received.

Servers copy a sender's text into both, so anything but the plain grammar reads as nothing.
"""

import re
from typing import NamedTuple

from journeyman.mailbox.reading.headers import pieces
from journeyman.mailbox.reading.parties import lower

_PAIR = re.compile(r"\s*+([\w./-]++)\s*+=([^\s]*+)", re.A)
_MARK = "\0"


class AuthenticationResult(NamedTuple):
    method: str
    outcome: str
    properties: dict[str, str]


class AuthenticationReport(NamedTuple):
    server: str
    """Empty where it gives no name, as Microsoft's doesn't."""
    results: list[AuthenticationResult]

    def of(self, method: str) -> list[AuthenticationResult]:
        return [result for result in self.results if result.method == method]


class Hop(NamedTuple):
    origin: str = ""
    server: str = ""
    protocol: str = ""
    login: str = ""


def read_report(value: str) -> AuthenticationReport | None:
    plain: list[str] = []
    quoted: list[str] = []
    for kind, text in pieces(value):
        # A quoted address inside a comment can hold a bracket that ends the comment early.
        if (
            kind == "unclosed"
            or _MARK in text
            or (kind == "comment" and '"' in text)
            or (kind == "text" and ")" in text)
        ):
            return None
        if kind == "quoted":
            plain.append(f"{_MARK}{len(quoted)}{_MARK}")
            quoted.append(text)
        else:
            plain.append(text if kind == "text" else " ")

    def spelled(text: str) -> str:
        return lower(re.sub(f"{_MARK}(\\d+){_MARK}", lambda found: quoted[int(found[1])], text))

    clauses = "".join(plain).split(";")
    named = re.fullmatch(r"\s*+([^\s=]++)(?:\s++1)?\s*+", clauses[0])
    results = []
    for clause in clauses[bool(named) :]:
        pairs = [(key.lower(), spelled(text)) for key, text in _pairs(clause.rstrip())]
        if pairs and len(dict(pairs)) == len(pairs):
            results.append(AuthenticationResult(pairs[0][0].partition("/")[0], pairs[0][1], dict(pairs[1:])))
        elif "=" in clause:
            results.append(AuthenticationResult(clause.partition("=")[0].strip().lower(), "unreadable", {}))
    return AuthenticationReport(spelled(named[1]) if named else "", results)


def _pairs(clause: str) -> list[tuple[str, str]]:
    pairs, at = [], 0
    while found := _PAIR.match(clause, at):
        pairs.append((found[1], found[2]))
        at = found.end()
    return pairs if at == len(clause) else []


def read_hop(value: str) -> Hop:
    """Parse a Received header by the places of its words, since the sender chooses the name after `from`."""
    words: list[str] = []
    last_comment = ""
    for kind, text in pieces(value):
        if kind == "text":
            words += text.lower().split()
        elif kind != "comment":
            break
        elif len(words) == 2:
            last_comment = text
    origin = words[1] if words[:1] == ["from"] and len(words) > 1 else ""
    words = words[2:] if origin else words
    if len(words) < 2 or words[0] != "by":
        return Hop(origin)
    login = re.fullmatch(r"Authenticated sender: (\S+)", last_comment) if origin else None
    protocol = words[3].rstrip(";") if words[2:3] == ["with"] and len(words) > 3 else ""
    return Hop(origin, words[1].rstrip(";"), protocol, lower(login[1]) if login else "")
