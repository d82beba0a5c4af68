"""Every login's mailbox on disk, each with its folders."""

import hashlib
import shutil
import time
from pathlib import Path

from pydantic import BaseModel
from pymap.backend.mailbox import MailboxSetInterface
from pymap.listtree import ListTree
from pymap.parsing.specials import ObjectId

from journeyman.mailbox.post_office import disk
from journeyman.mailbox.post_office.imap_folder import ImapFolder

INBOX = "INBOX"


class _Listing(BaseModel):
    """A mailbox's folders. Each directory is named by its UIDVALIDITY, so no name that a client chose is a path."""

    folders: dict[str, int] = {}
    subscribed: set[str] = set()
    last_validity: int = 0


class Box(MailboxSetInterface[ImapFolder]):
    """One login's mailbox. As pymap expects, a missing folder is a `KeyError`, and a taken name a `ValueError`."""

    def __init__(self, directory: Path, spool: Path) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        self._directory = directory
        self._spool = spool
        self._file = directory / "folders.json"
        self._open_folders: dict[int, ImapFolder] = {}
        self._listing = _Listing.model_validate_json(self._file.read_bytes()) if self._file.exists() else _Listing()
        if INBOX not in self._listing.folders:
            self._create(INBOX)

    @property
    def inbox(self) -> ImapFolder:
        return self._folder_named(INBOX)

    @property
    def delimiter(self) -> str:
        return "/"

    async def get_mailbox(self, name: str) -> ImapFolder:
        return self._folder_named(INBOX if name.upper() == INBOX else name)

    async def list_mailboxes(self) -> ListTree:
        return self._tree()

    async def list_subscribed(self) -> ListTree:
        return ListTree(self.delimiter).update(INBOX, *sorted(self._listing.subscribed & set(self._listing.folders)))

    async def set_subscribed(self, name: str, subscribed: bool) -> None:
        (self._listing.subscribed.add if subscribed else self._listing.subscribed.discard)(name)
        self._save()

    async def add_mailbox(self, name: str) -> ObjectId:
        if name in self._listing.folders:
            raise ValueError(name)
        self._create(name)
        return self._folder_named(name).mailbox_id

    async def delete_mailbox(self, name: str) -> None:
        inbox = self._folder_named(name)
        del self._open_folders[self._listing.folders.pop(name)]
        self._save()
        shutil.rmtree(inbox.directory)

    async def rename_mailbox(self, before: str, after: str) -> None:
        tree, folders = self._tree(), self._listing.folders
        if tree.get(before) is None:
            raise KeyError(before)
        if tree.get(after) is not None:
            raise ValueError(after)
        folders.update({new: folders.pop(old) for old, new in tree.get_renames(before, after) if old in folders})
        if INBOX not in folders:
            self._create(INBOX)
        self._save()

    def _tree(self) -> ListTree:
        return ListTree(self.delimiter).update(*self._listing.folders)

    def _folder_named(self, name: str) -> ImapFolder:
        validity = self._listing.folders[name]
        if validity not in self._open_folders:
            self._open_folders[validity] = ImapFolder(self._directory / str(validity), validity, self._spool)
        return self._open_folders[validity]

    def _create(self, name: str) -> None:
        self._listing.last_validity = max(int(time.time()), self._listing.last_validity + 1)
        self._listing.folders[name] = self._listing.last_validity
        self._save()

    def _save(self) -> None:
        disk.replace(self._file, self._listing.model_dump_json())


class Boxes:
    """All mailboxes, each of which is made when it is first named."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._open: dict[str, Box] = {}
        self.spool = folder / "spool"
        self.spool.mkdir(exist_ok=True)
        for unfinished in self.spool.iterdir():
            unfinished.unlink()

    def of(self, login: str) -> Box:
        name = hashlib.sha256(login.lower().encode(errors="surrogateescape")).hexdigest()[:32]
        if name not in self._open:
            self._open[name] = Box(self._folder / "boxes" / name, self.spool)
        return self._open[name]
