"""Every file below a folder, with the rule that leaves it out of an import if there is one."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from journeyman.documents.formats import is_document
from journeyman.mailbox.reading import unwanted
from journeyman.mailbox.reading.headers import FIELD

_MAILDIR_INDEX = re.compile(r"dovecot[-.].*|courier.*|maildirfolder|maildirsize|subscriptions|tmp")


class File(NamedTuple):
    path: Path
    where: str
    """Its path within the folder."""
    size: int = 0
    fault: str = ""
    """Why it can't be opened."""
    skipped: str | None = None
    """The rule by which it isn't opened."""
    unwanted: str | None = None
    """What its place in a Maildir says that it is: a draft, spam or trash."""


def files_in(root: Path) -> Iterator[File]:
    return _walk(root, root, None, None)


def printable(name: str) -> str:
    return "".join(char if char.isprintable() else "?" for char in name)


def why(error: Exception) -> str:
    return (error.strerror if isinstance(error, OSError) else None) or str(error)


def _walk(folder: Path, root: Path, skipped: str | None, kind: str | None) -> Iterator[File]:
    maildir = _is_maildir(folder)
    if maildir and folder != root:
        kind = kind or unwanted.by_mailbox(folder.name)
    for path in sorted(folder.iterdir()):
        where, rule = printable(path.relative_to(root).as_posix()), skipped
        try:
            # A Maildir's subfolders have names that start with a dot, and its tmp holds half-written mail.
            if path.name.startswith(".") and not _is_maildir(path):
                rule = "hidden-file"
            elif maildir and _MAILDIR_INDEX.fullmatch(path.name) and not _is_maildir(path):
                rule = rule or "maildir-housekeeping"
            if path.is_dir() and not path.is_symlink():
                yield from _walk(path, root, rule, kind)
            elif rule == "hidden-file" or (rule and not _is_saved(path)):
                yield File(path, where, skipped=rule)
            elif path.is_dir():
                yield File(path, where, fault="It is a link to a folder, and those aren't followed.")
            else:
                yield File(path, where, path.stat().st_size, unwanted=kind or unwanted.by_flags(path.name))
        except OSError as error:
            yield File(path, where, fault=f"It can't be opened: {why(error)}.")


def _is_maildir(folder: Path) -> bool:
    """Tell whether a folder is a Maildir, by its files, since any folder may have a subfolder named `new`."""
    boxes = [box for box in (folder / "cur", folder / "new") if box.is_dir()]
    files = (path for box in boxes for path in box.iterdir() if path.is_file() and not path.name.startswith("."))
    first = list(islice(files, 10))
    return any(map(_is_mail, first)) if first else len(boxes) == 2


def _is_mail(path: Path) -> bool:
    if is_document(path.name, b""):
        return False
    try:
        with path.open("rb") as file:
            head = file.read(256)
    except OSError:  # it is reported when its turn comes
        return False
    return bool(FIELD.match(head)) or head.startswith(b"From ")


def _is_saved(path: Path) -> bool:
    """Tell whether a file was named by a person or an export, and not by a mail server."""
    return is_document(path.name, b"") or path.name.lower().endswith((".eml", ".mbox", ".jsonl", ".gz"))
