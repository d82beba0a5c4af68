"""Open and close the post office."""

import asyncio
import socket
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout
from pydantic import BaseModel

from journeyman.graph.records.account import Account, Server
from journeyman.mailbox.post_office import disk
from journeyman.mailbox.post_office.boxes import Boxes
from journeyman.mailbox.post_office.imap_server import ImapServer
from journeyman.mailbox.post_office.smtp_server import SIZE_LIMIT, Route, SmtpServer
from journeyman.outcomes import Unavailable

HOST = "127.0.0.1"


class _Ports(BaseModel):
    smtp: int = 0
    imap: int = 0


class PostOffice:
    """A mail server that runs in the caller's event loop while entered. Any address logs in with the one password."""

    smtp_port: int
    imap_port: int

    def __init__(self, folder: Path, password: str, route: Route) -> None:
        self._folder = folder
        self._password = password
        self._route = route
        self._closing = AsyncExitStack()

    def account(self, login: str) -> Account:
        return Account(
            imap=Server(host=HOST, port=self.imap_port, security="none"),
            smtp=Server(host=HOST, port=self.smtp_port, security="none"),
            login=login,
        )

    async def __aenter__(self) -> Self:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        async with AsyncExitStack() as stack:
            try:
                # Two on one folder would give out the same UIDs.
                stack.enter_context(FileLock(self._folder / "lock", timeout=0, thread_local=False))
            except Timeout:
                raise Unavailable(f"Another post office is using {self._folder}.") from None
            smtp_socket, imap_socket = self._listen(stack)
            boxes = Boxes(self._folder)
            smtp, imap = SmtpServer(boxes, self._password, self._route), ImapServer(boxes, self._password, SIZE_LIMIT)
            stack.push_async_callback(smtp.close)
            stack.push_async_callback(imap.close)
            stack.callback((await asyncio.get_running_loop().create_server(smtp.admit, sock=smtp_socket)).close)
            stack.callback((await asyncio.start_server(imap.admit, sock=imap_socket)).close)
            self._closing = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._closing.aclose()

    def _listen(self, stack: AsyncExitStack) -> tuple[socket.socket, socket.socket]:
        """Listen on the last run's ports where they are free, so that a mail program's settings keep working."""
        file = self._folder / "ports.json"
        last = _Ports.model_validate_json(file.read_bytes()) if file.exists() else _Ports()
        smtp, imap = stack.enter_context(_bind(last.smtp)), stack.enter_context(_bind(last.imap))
        self.smtp_port, self.imap_port = smtp.getsockname()[1], imap.getsockname()[1]
        disk.replace(file, _Ports(smtp=self.smtp_port, imap=self.imap_port).model_dump_json())
        return smtp, imap


def _bind(port: int) -> socket.socket:
    try:
        listener = socket.create_server((HOST, port))
    except OSError:
        listener = socket.create_server((HOST, 0))
    # Clients inherit this. Without it, each answer of several lines waits on a delayed acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
