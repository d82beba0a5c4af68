"""Whether a message is from its From address, on the word of the org's own mail server alone.

Servers add their headers on top, and everything lower down is the sender's to write. So only the topmost report
counts, and only where it stands in the place in which that kind of server puts its own.
"""

import re
from typing import NamedTuple

from journeyman.graph.records.account import Trust
from journeyman.mailbox.reading.headers import Headers, pieces
from journeyman.mailbox.reading.mime import open_message
from journeyman.mailbox.reading.parties import parties
from journeyman.mailbox.reading.server_headers import AuthenticationReport, Hop, read_hop, read_report
from journeyman.outcomes import Refused

_RESULTS = "authentication-results"
_EXCHANGE = "x-ms-exchange-organization-"


class Verification(NamedTuple):
    verified: bool
    reason: str
    """Completes "I couldn't verify it because …". Empty when it is verified."""


_VERIFIED = Verification(True, "")
_NO_REPORT = Verification(False, "our mail server recorded no check of who sent it")
_MISPLACED = Verification(False, "the check of its sender is recorded where the sender could have written it")


def verify(raw: bytes, trust: Trust) -> Verification:
    """Verify that a message is from the address that `parse` gives as its sender."""
    try:
        headers, _ = open_message(raw)
    except Refused:
        return Verification(False, "its headers couldn't be read")
    if not headers.regular:
        return Verification(False, "its headers are malformed")
    written = headers.all("from")
    senders = parties(written[0]) if len(written) == 1 else []
    if len(senders) != 1 or not _is_plain(written[0], senders[0].email):
        return Verification(False, "it doesn't name exactly one sender")
    address = senders[0].email
    match trust.preset:
        case "postfix":
            return _by_postfix(headers, address, (trust.server_name or "").strip().lower())
        case "google":
            return _by_google(headers, address)
        case "microsoft":
            return _by_microsoft(headers, address)


def _is_plain(value: str, address: str) -> bool:
    """Tell whether From holds no second address, however broken, that the server could have checked instead."""
    parts = list(pieces(value))
    outside = "".join(text for kind, text in parts if kind == "text").lower()
    return all(kind != "unclosed" for kind, _ in parts) and "@" not in outside.replace(address, "")


def _top_report(headers: Headers) -> tuple[AuthenticationReport | None, list[Hop]]:
    """Return the topmost report, and the hops that stand above it."""
    hops: list[Hop] = []
    for name, value in headers.fields:
        if name == _RESULTS:
            return read_report(value), hops
        if name == "received":
            hops.append(read_hop(value))
    return None, hops


def _is_final_delivery(hop: Hop) -> bool:
    return hop.protocol in ("lmtp", "lmtps", "lmtpa", "lmtpsa")


def _by_postfix(headers: Headers, address: str, server: str) -> Verification:
    if not server:
        return Verification(False, "the name of our own mail server hasn't been set")
    report, above = _top_report(headers)
    verdict = _MISPLACED if report and report.server == server else _NO_REPORT
    if headers.has(_RESULTS) and all(map(_is_final_delivery, above)):
        if report is None or report.server != server:
            return _NO_REPORT
        verdict = _judge(report, address)
        if verdict.verified or report.of("auth"):
            return verdict
    entry = next((hop for hop in map(read_hop, headers.all("received")) if not _is_final_delivery(hop)), Hop())
    if entry.server == server and entry.login and re.fullmatch(r"(?:e|utf8)smtps?a", entry.protocol):
        return _login(entry.login, address)
    return verdict


def _by_google(headers: Headers, address: str) -> Verification:
    """Verify by Google's report, which stands below its own Received line. Its inner hops name no origin."""
    report, above = _top_report(headers)
    entries = [hop.server for hop in above if hop.origin]
    if report is None or report.server != "mx.google.com" or entries != ["mx.google.com"]:
        return _NO_REPORT
    return _judge(report, address) if above[-1].origin else _NO_REPORT


def _by_microsoft(headers: Headers, address: str) -> Verification:
    if _is_from_inside_exchange(headers):
        delegates = [party.email for value in headers.all("sender") for party in parties(value)]
        return _login(next((each for each in delegates if each != address), address), address)
    report, above = _top_report(headers)
    if report is None or report.server not in ("", "mx.microsoft.com"):
        return _NO_REPORT
    # The report stands between Microsoft's inner hops and the line for the hop that brought the message in.
    below = [read_hop(value) for value in headers.all("received")[len(above) :]]
    inner = all(hop.server.endswith((".outlook.com", ".office365.com")) for hop in above)
    entered = any(_is_microsofts_gateway(hop) for hop in above)
    if not inner or entered or not below or not _is_microsofts_gateway(below[0]):
        return _NO_REPORT
    return _judge(report, address)


def _is_microsofts_gateway(hop: Hop) -> bool:
    return hop.server.endswith(".mail.protection.outlook.com")


def _is_from_inside_exchange(headers: Headers) -> bool:
    """Tell whether Exchange marks a message as internal. It strips such marks from outside mail, and checks senders."""

    def marks(name: str) -> list[str]:
        return [value.lower() for value in headers.all(_EXCHANGE + name)]

    # A connector can be set to call all its mail internal, without any login. That mail comes in by the gateway.
    relayed = any(_is_microsofts_gateway(read_hop(value)) for value in headers.all("received"))
    return (
        marks("authas") == ["internal"]
        and marks("messagedirectionality") == ["originating"]
        and marks("authmechanism") != ["10"]
        and not relayed
    )


def _login(login: str, address: str) -> Verification:
    return (
        _VERIFIED if login == address else Verification(False, "it was sent from a login other than its From address")
    )


def _judge(report: AuthenticationReport, address: str) -> Verification:
    domain = address.rpartition("@")[2]
    logins, dmarc = report.of("auth"), report.of("dmarc")
    if len(logins) > 1 or len(dmarc) > 1:
        return Verification(False, "our mail server's report on it contradicts itself")
    # A colleague's login gets the domain's signature too, so a login as someone else outweighs that.
    if logins and logins[0].outcome == "pass":
        return _login(logins[0].properties.get("smtp.auth", ""), address)
    if logins:
        # A message that opens with an indented line lengthens the header put on top of it. The login ends our part.
        report = AuthenticationReport(report.server, report.results[: report.results.index(logins[0])])
        dmarc = report.of("dmarc")
    if dmarc and dmarc[0].outcome in ("fail", "unreadable"):
        return Verification(False, "it failed the DMARC check for its From address")
    if dmarc and dmarc[0].outcome == "pass" and dmarc[0].properties.get("header.from") == domain:
        return _VERIFIED
    for signature in report.of("dkim"):
        signer = signature.properties.get("header.d") or signature.properties.get("header.i", "").rpartition("@")[2]
        # A domain speaks for those under it. The reverse needs the public suffix list, and is left to DMARC.
        if signature.outcome == "pass" and (signer == domain or ("." in signer and domain.endswith(f".{signer}"))):
            return _VERIFIED
    if logins and not dmarc and not report.of("dkim"):
        return Verification(False, "it was sent without logging in as its From address")
    return Verification(False, "it has no DMARC or DKIM pass for the domain of its From address")
