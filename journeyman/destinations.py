"""Which addresses this process may connect to, where an org's admin chose the host."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

from journeyman.outcomes import Refused

ANY = "0.0.0.0/0 ::/0"
"""The private networks that a server with one org may reach."""

_NEVER = [
    ip_network(each)
    for each in (
        "169.254.0.0/16",  # link-local, with most clouds' metadata
        "fe80::/10",
        "100.100.100.200",  # Alibaba
        "168.63.129.16",  # Azure
        "192.0.0.192",  # Oracle
        "fd00:c1::a9fe:a9fe",
        "fd00:ec2::/32",  # AWS
        "fd20:ce::254",  # Google
        "fd00:42::42",  # Scaleway
        "fd00:a9fe:a9fe::1",  # Akamai
    )
]
_KNOWN_NAMES = {  # judged without a look-up, which a proxy might make in our place
    "localhost": "127.0.0.1",
    "metadata": "169.254.169.254",
    "metadata.goog": "169.254.169.254",
    "metadata.google.internal": "169.254.169.254",
}
_ENDING_IN_IPV4 = [ip_network(each) for each in ("::ffff:0:0/96", "64:ff9b::/96", "64:ff9b:1::/48")]

_allowed: Callable[[], str] = str


def allow(private_networks: Callable[[], str]) -> None:
    """Set the function, which may block, that gives the allowed private networks. Until then, none is allowed."""
    global _allowed
    _allowed = private_networks


def verdict(host: str, address: str, private_networks: str) -> Refused | None:
    """Judge one of a host's addresses. A refusal names only the host, so it doesn't tell what a name resolves to."""
    target = _unwrapped(ip_address(address))
    if any(target in network for network in _NEVER):
        message = f"{host} is a link-local or cloud metadata address, which the server never connects to."
        return Refused("forbidden-address", message, "Give the service's own address.")
    public = target.is_global and not (target.is_multicast or target.is_reserved or _is_site_local(target))
    if public or any(target in ip_network(each) for each in private_networks.split()):
        return None
    message = f"{host} is a private address, and this server has several orgs."
    return Refused("private-address", message, "Ask the server's operator to add it to `private_networks`.")


async def check_as_written(host: str) -> None:
    """Refuse a forbidden address or well-known name. Nothing is looked up, so other names pass."""
    try:
        address = ip_address(_KNOWN_NAMES.get(host.lower().rstrip("."), host))
    except ValueError:
        return
    await _check(host, [str(address)])


async def resolve(host: str) -> list[str]:
    """Return a host's addresses if all are allowed. Connect to these, since the name may later lead elsewhere."""
    await check_as_written(host)
    with suppress(ValueError):
        return [str(ip_address(host))]
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except UnicodeError as error:
        raise socket.gaierror(socket.EAI_NONAME, "It is no host name") from error
    addresses = list(dict.fromkeys(str(each[4][0]) for each in found))
    await _check(host, addresses)
    return addresses


async def connect(host: str, port: int) -> socket.socket:
    *others, last = await resolve(host)
    for address in others:
        with suppress(OSError):
            return await _dial(address, port)
    return await _dial(last, port)


async def guard(request: Any) -> None:
    """Refuse a request to a forbidden address. This is a request hook for httpx2, which runs it on redirects too."""
    host, dialled = request.url.raw_host.decode(), None
    with suppress(socket.gaierror):  # only a proxy may know the name. Without one, the request fails next
        await resolve(host)

    async def check_peer(event: str, info: dict[str, Any]) -> None:
        """Judge the connection itself before anything is written, since the client looks the name up again."""
        nonlocal dialled
        if event.endswith("connect_tcp.started"):
            dialled = info["host"]
        elif event.endswith("connect_tcp.complete") and dialled == host:  # any other is the operator's proxy
            try:
                await _check(host, [info["return_value"].get_extra_info("server_addr")[0]])
            except BaseException:
                await info["return_value"].aclose()
                raise

    request.extensions["trace"] = check_peer


async def _check(host: str, addresses: list[str]) -> None:
    private_networks = await asyncio.to_thread(_allowed)
    for address in addresses:
        if refusal := verdict(host, address, private_networks):
            raise refusal


async def _dial(address: str, port: int) -> socket.socket:
    sock = socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        sock.setblocking(False)
        await asyncio.get_running_loop().sock_connect(sock, (address, port))
    except BaseException:
        sock.close()
        raise
    return sock


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """Return the IPv4 address that an IPv6 one stands for, or else the address itself."""
    if isinstance(address, IPv4Address):
        return address
    if any(address in network for network in _ENDING_IN_IPV4) or 1 < int(address) < 2**32:
        return IPv4Address(address.packed[-4:])
    return address.sixtofour or address


def _is_site_local(address: IPv4Address | IPv6Address) -> bool:
    return isinstance(address, IPv6Address) and address.is_site_local
