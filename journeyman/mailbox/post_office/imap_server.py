"""IMAP: pymap's protocol handling over the post office's own mailboxes, with none of its other services."""

import asyncio
import logging
from argparse import Namespace
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import cast

from proxyprotocol.sock import SocketInfoLocal
from pymap.backend.session import BaseSession
from pymap.concurrent import Subsystem
from pymap.config import BackendCapability, IMAPConfig
from pymap.context import current_command
from pymap.exceptions import AuthorizationFailure, InvalidAuth
from pymap.imap import IMAPServer
from pymap.interfaces.login import LoginInterface
from pymap.parsing.command import auth
from pymap.parsing.command.select import CloseCommand
from pymap.parsing.specials import SequenceSet, mailbox
from pymap.selected import SelectedMailbox
from pysasl.creds.server import ServerCredentials
from pysasl.hashing import Cleartext
from pysasl.identity import ClearIdentity

from journeyman.logs import Safe
from journeyman.mailbox.post_office.boxes import Box, Boxes
from journeyman.mailbox.post_office.delivery_headers import SERVER_NAME
from journeyman.mailbox.post_office.stored import StoredMessage
from journeyman.mailbox.transport.imap_syntax import plain_name
from journeyman.mailbox.transport.muting import mute

log = logging.getLogger(__name__)


class ImapServer:
    def __init__(self, boxes: Boxes, password: str, size_limit: int) -> None:
        mute("pymap.imap")
        # pymap's own never returns from a name such as R&D, and so would stop the whole server, even before a login.
        for module in (auth, mailbox):
            vars(module)["modutf7_decode"] = lambda name: plain_name(name.decode("latin_1"))
        config = _Config(size_limit)
        # The rest of that interface serves pymap's admin service and its tokens, which don't run here.
        self._serve = IMAPServer(cast(LoginInterface, _Logins(boxes, password, config)), config)
        self._clients: dict[asyncio.Task[None], asyncio.StreamWriter] = {}

    def admit(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(self._serve(reader, writer, SocketInfoLocal(writer)))
        self._clients[task] = writer
        task.add_done_callback(self._see_off)

    async def close(self) -> None:
        for task, writer in self._clients.items():
            writer.transport.abort()
            task.cancel()
        if self._clients:
            await asyncio.wait(self._clients)

    def _see_off(self, task: asyncio.Task[None]) -> None:
        self._clients.pop(task).close()
        if not task.cancelled() and (error := task.exception()):
            # Its text may quote the command, with a password or a message in it.
            log.error("The post office dropped an IMAP client after a %s.", Safe(type(error).__name__))


class _Config(IMAPConfig):
    def __init__(self, size_limit: int) -> None:
        super().__init__(
            Namespace(proxy_protocol=None),
            host=None,
            port=0,
            tls_enabled=False,
            hash_context=Cleartext(),
            cpu_subsystem=Subsystem.for_asyncio(),
            max_append_len=size_limit,
        )

    @property
    def backend_capability(self) -> BackendCapability:
        return BackendCapability(idle=True, object_id=False, multi_append=True)

    @property
    def greeting(self) -> bytes:
        return f"{SERVER_NAME} ready".encode()  # pymap's own looks up this machine's name.


class _Session(BaseSession[StoredMessage]):
    def __init__(self, owner: str, box: Box, config: _Config) -> None:
        super().__init__(owner)
        self._box = box
        self._config = config

    @property
    def config(self) -> _Config:
        return self._config

    @property
    def mailbox_set(self) -> Box:
        return self._box

    async def expunge_mailbox(self, selected: SelectedMailbox, uid_set: SequenceSet | None = None) -> SelectedMailbox:
        # pymap would refuse to CLOSE a folder that was opened read-only, which mail programs do all the time.
        if selected.readonly and isinstance(current_command.get(), CloseCommand):
            return selected
        return await super().expunge_mailbox(selected, uid_set)

    @asynccontextmanager
    async def new_session(self) -> AsyncIterator["_Session"]:
        """Yield this object. Each login gets its own, so it serves as pymap's identity too."""
        yield self


class _Logins:
    def __init__(self, boxes: Boxes, password: str, config: _Config) -> None:
        self._boxes = boxes
        self._password = password
        self._config = config

    async def authenticate(self, credentials: ServerCredentials) -> _Session:
        login = credentials.authcid
        if not login or not credentials.verify(ClearIdentity(login, self._password, prepare=_as_given)):
            raise InvalidAuth
        return _Session(login.lower(), self._boxes.of(login), self._config)

    async def authorize(self, authenticated: _Session, authzid: str) -> _Session:
        if authzid.lower() != authenticated.owner:
            raise AuthorizationFailure
        return authenticated


def _as_given(source: str) -> str:
    return source
