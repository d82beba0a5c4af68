"""A message as the rest of the product sees it, whatever it was read from."""

from datetime import UTC, datetime
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, field_validator

from journeyman.redacting import without_secrets

Kind = Literal["person", "automatic", "bounce", "bulk"]


class Party(NamedTuple):
    email: str
    """In lower case. Empty where only a name is known."""
    name: str = ""


class GroupPost(NamedTuple):
    """A mail that a group sent on under another address than its author's."""

    group: str
    author: Party
    """As the group gives it. It has not been verified."""


class Enclosure(NamedTuple):
    """An attached document."""

    name: str
    text: str
    fault: str | None = None
    """Why it has no text, or lacks some."""
    hidden: int = 0
    """How many hidden sheets, rows and columns were left out."""


class Letter(BaseModel):
    model_config = ConfigDict(frozen=True)

    ref: str
    """The platform's ID, such as a Message-ID without brackets. Where there is none, one made from the content."""
    sender: Party
    post: GroupPost | None = None
    to: tuple[Party, ...] = ()
    cc: tuple[Party, ...] = ()
    delivered_to: tuple[str, ...] = ()
    """Envelope recipients, from the headers that delivery adds."""
    other_addresses: tuple[str, ...] = ()
    """All that its headers and those of attached messages name, such as Bcc and a list's real author."""
    subject: str = ""
    time: datetime | None = None
    """With the sender's own offset."""
    parents: tuple[str, ...] = ()
    """The refs of earlier messages in its thread, oldest first; the one that it answers is last."""
    thread: str | None = None
    """The platform's own ID for the thread, where it has one."""
    thread_index: str | None = None
    """The part of Outlook's Thread-Index that all of a thread's messages share."""
    answers_something: bool = False
    """Its subject or its Thread-Index says that it is a reply."""
    body: str = ""
    """Plain text, with quotes (marked `>`) and signatures still in."""
    is_mail: bool = True
    """Only mail has quotes and signatures to clean off."""
    kind: Kind = "person"
    via_list: bool = False
    """It came through a discussion list, so it was written to the list and not to any one reader."""
    from_bot: bool = False
    """An AI worker, ours or another's, wrote it as a message of its own."""
    attachments: tuple[str, ...] = ()
    """File names."""
    enclosures: tuple[Enclosure, ...] = ()
    hidden: int = 0
    """For a workbook: how many hidden sheets, rows and columns were left out."""
    unread: str = ""
    """For a document: which pages could not be read, and the remedy."""

    @property
    def author(self) -> Party:
        """Whom it is credited to. Only `sender` can be verified."""
        return self.post.author if self.post else self.sender

    def redacted(self) -> "Letter":
        """Return a copy without secrets. Its `ref` stays, since IDs and threads follow from it."""
        words = {
            "subject": without_secrets(self.subject),
            "body": without_secrets(self.body),
            "attachments": tuple(map(without_secrets, self.attachments)),
            "enclosures": tuple(
                each._replace(name=without_secrets(each.name), text=without_secrets(each.text))
                for each in self.enclosures
            ),
        }
        return self.model_copy(update=words)

    @field_validator("time")
    @classmethod
    def _comparable(cls, time: datetime | None) -> datetime | None:
        """Take a time without an offset as UTC. Drop the placeholder years 1 and 9999, which can overflow."""
        return time.replace(tzinfo=time.tzinfo or UTC) if time and 1 < time.year < 9999 else None
