"""Workers' bots in Microsoft Teams, the chats that they are in, and what they have heard there."""

from datetime import datetime
from typing import Literal

from journeyman.graph.store import Node

NO_MAIL = "teams.invalid"
"""The domain of the addresses that stand for strangers in Teams."""

ChatKind = Literal["personal", "groupChat", "channel"]

UNLISTED = f"unlisted@{NO_MAIL}"
"""Stands for readers whom a roster may leave out. It narrows an audience, and is no outsider to answer for."""


class TeamsBot(Node):
    """A worker's single-tenant app. Its secret is never stored with it."""

    indexed = ("worker",)

    worker: str
    app_id: str
    tenant: str
    edition: int = 0
    """Goes up when its settings or secret change, which restarts its connector."""


class Chat(Node):
    """A one-to-one chat, a group chat or a channel thread, as one bot reaches it."""

    indexed = ("bot", "person", "introduced", "resume_at")

    bot: str
    kind: ChatKind
    key: str
    """Leads to its conversation. All the bots in a chat share it."""
    service_url: str
    ref: str | None
    """Teams' ID for it. None for a one-to-one chat that the bot has yet to open."""
    member: str | None = None
    """In a one-to-one chat, the other's ID in Teams."""
    person: str | None = None
    """In a one-to-one chat, the person who has the app, and so can get notices here."""
    introduced: bool = True
    """False while the app has just been installed, and its person isn't known yet."""
    open_ended: bool = False
    """Its roster may not list everyone who reads it: a shared channel, or a meeting's chat."""
    resume_at: datetime | None = None
    """After a failure, Teams is left alone about this chat until then."""
    setbacks: int = 0
    """How many failures there have been in a row."""
    fault: str | None = None


class Heard(Node):
    """A message in a chat. It keeps its words until the roster is known, and then only guards against repeats."""

    indexed = ("bot", "chat", "state")

    bot: str
    chat: str
    state: Literal["waiting", "placed", "deleted"]
    ref: str
    sender: str
    """Their ID in Teams."""
    sender_name: str = ""
    from_bot: bool = False
    addressed: bool = False
    text: str = ""
    received: datetime
    written: datetime
    """By Teams' clock, of its latest wording."""
    request: str | None = None
