"""What connections to other servers have in common: who may be trusted, and how a fault is told."""

import asyncio
import ipaddress
import ssl
from functools import lru_cache

import httpx2

from journeyman.graph.records.account import Server
from journeyman.outcomes import Refused, Unavailable

TIME_LIMIT = 60.0
"""Seconds that a server has for one step."""

TRANSFER_STEPS = 5
"""A whole message may take as long as this many steps."""


def is_loopback(host: str) -> bool:
    """Tell whether a host is loopback by its spelling alone, since a name may resolve elsewhere tomorrow."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def safe_origin(text: str) -> tuple[str, str, int | None] | None:
    """Return a URL's origin, or None if it is malformed, has a login, or would cross the network unencrypted."""
    try:
        url = httpx2.URL(text)
        private = url.scheme == "https" or (url.scheme == "http" and is_loopback(url.host))
        named = url.host and not url.host.startswith("xn--")  # such a name is left as it is only if it is malformed
        sound = named and not url.userinfo and (url.port or 0) <= 65535
    except (httpx2.InvalidURL, UnicodeError):
        return None
    return (url.scheme, url.host, url.port) if private and sound else None


def new_tls_context(ca: str | None) -> ssl.SSLContext:
    """Make a TLS context that trusts the system's authorities, and the account's private one."""
    context = ssl.create_default_context()
    if ca is not None:
        context.load_verify_locations(cadata=ca)
    return context


_shared_tls_context = lru_cache(maxsize=32)(new_tls_context)
https_context = lru_cache(maxsize=32)(new_tls_context)
"""Kept apart from mail's, since an HTTP client sets its own protocols on it."""


async def tls_context(server: Server, ca: str | None) -> ssl.SSLContext | None:
    if server.security == "none":
        return None
    return await asyncio.to_thread(_shared_tls_context, ca)


def check_private(server: Server, transport: asyncio.BaseTransport) -> None:
    """Refuse a connection that is neither encrypted nor on loopback. This is the last check before a secret goes."""
    peer = transport.get_extra_info("peername")
    if transport.get_extra_info("ssl_object") is None and not (peer and is_loopback(peer[0])):
        raise in_the_clear(server)


def name_of(server: Server) -> str:
    return f"{server.host}:{server.port}"


def in_the_clear(server: Server) -> Refused:
    return Refused(
        "no-clear-password",
        f"{name_of(server)} is not on loopback, so the secret would cross the network unencrypted.",
        "Set its security to tls or starttls.",
    )


def no_starttls(server: Server) -> Refused:
    return Refused(
        "starttls-required",
        f"{name_of(server)} does not offer STARTTLS.",
        "Turn it on at the server, or use its TLS port with security tls.",
    )


def no_mechanism(server: Server, mechanism: str) -> Refused:
    return Refused(
        "login-method",
        f"{name_of(server)} does not offer a login by {mechanism}.",
        "Check the account's port and kind of login against the server's settings.",
    )


def explain(server: Server, error: BaseException) -> Refused | Unavailable:
    """Name a network fault without its text, which may quote what was on the wire."""
    causes = [error]
    while causes[-1].__cause__ is not None:
        causes.append(causes[-1].__cause__)
    for cause in causes:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return Refused(
                "trusted-certificate",
                f"The certificate of {name_of(server)} is not trusted: {cause.verify_message.rstrip('.')}.",
                "Use the host name on the certificate. If its authority is a private one, give that with `--ca-file`.",
            )
        if isinstance(cause, ssl.SSLError) and cause.reason == "WRONG_VERSION_NUMBER":
            return Refused(
                "tls-required",
                f"{name_of(server)} does not speak TLS.",
                "Use its TLS port, or set the security to starttls.",
            )
        if isinstance(cause, TimeoutError):
            return Unavailable(f"{name_of(server)} did not answer in time.")
    return Unavailable(f"The connection to {name_of(server)} failed ({type(causes[-1]).__name__}).")
