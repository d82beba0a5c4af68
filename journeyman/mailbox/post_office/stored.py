"""One message as a file, whose name holds its UID, its time of arrival and its flags."""

from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from pymap.bytes import Writeable
from pymap.message import BaseLoadedMessage, BaseMessage
from pymap.mime import MessageContent
from pymap.parsing.specials import FetchRequirement
from pymap.parsing.specials.flag import Answered, Deleted, Draft, Flag, Flagged, Seen

from journeyman.mailbox.post_office.delivery_headers import head_length

_LETTERS = {"D": Draft, "F": Flagged, "R": Answered, "S": Seen, "T": Deleted}


class StoredMessage(BaseMessage):
    def __init__(
        self, directory: Path, uid: int, arrived: datetime, flags: Iterable[Flag], *, expunged: bool = False
    ) -> None:
        super().__init__(uid, arrived, frozenset(flags) & frozenset(_LETTERS.values()), expunged=expunged)
        self._directory = directory

    @classmethod
    def at(cls, path: Path) -> "StoredMessage":
        uid, seconds, letters = path.stem.split("_")
        arrived = datetime.fromtimestamp(int(seconds), UTC)
        return cls(path.parent, int(uid), arrived, (_LETTERS[letter] for letter in letters))

    @property
    def path(self) -> Path:
        letters = "".join(letter for letter, flag in _LETTERS.items() if flag in self.permanent_flags)
        return self._directory / f"{self.uid}_{int(self.internal_date.timestamp())}_{letters}.eml"

    async def load_content(self, requirement: FetchRequirement) -> "_Opened":
        return _Opened(self, requirement)


class _Opened(BaseLoadedMessage):
    """A loaded message, parsed only if a client asks about its structure, so that any can be fetched whole."""

    def __init__(self, message: StoredMessage, requirement: FetchRequirement) -> None:
        super().__init__(message, requirement, None)
        self._stored = message

    @cached_property
    def _raw(self) -> bytes:
        try:
            return self._stored.path.read_bytes()
        except FileNotFoundError:  # Another client has expunged it, and this one is yet to be told.
            return b""

    @property
    def content(self) -> MessageContent:
        if self._content is None:
            try:
                self._content = MessageContent.parse(self._raw)
                bytes(self._get_envelope_structure(self._content))
                bytes(self._get_body_structure(self._content))
            except Exception:  # noqa: BLE001 - too deep or too odd for the library, so it is shown as its own source
                self._content = MessageContent.parse(b"Content-Type: text/plain\r\n\r\n" + self._raw)
        return self._content

    def __bytes__(self) -> bytes:
        return self._raw

    def get_size(self, section: Sequence[int] | None = None) -> int:
        return super().get_size(section) if section else len(self._raw)

    def get_body(self, section: Sequence[int] | None = None, binary: bool = False) -> Writeable:
        return super().get_body(section, binary) if section or binary else Writeable.wrap(self._raw)

    def get_message_headers(
        self, section: Sequence[int] | None = None, subset: Collection[bytes] | None = None, inverse: bool = False
    ) -> Writeable:
        if section or subset is not None:
            return super().get_message_headers(section, subset, inverse)
        return Writeable.wrap(self._raw[: head_length(self._raw)] + b"\r\n")
