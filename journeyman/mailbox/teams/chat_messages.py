"""What passes between the connector and the adapter, in no SDK's terms."""

from typing import Any, NamedTuple


class ChatMember(NamedTuple):
    """One line of a roster, as Teams gave it."""

    id: str
    object_id: str = ""
    email: str = ""
    login: str = ""
    tenant: str = ""
    role: str = ""


class ChatMessage(NamedTuple):
    """One message to show in a chat."""

    markup: str = ""
    label: dict[str, Any] | None = None
    """The entity that marks it as an AI's, with its citations."""
    card: dict[str, Any] | None = None


class Press(NamedTuple):
    """A button on a notice, pressed by a member whom Teams vouches for."""

    notice: str
    verb: str
    member: ChatMember
    digest: str = ""
    """Of the draft that the card showed."""
    text: str = ""
    """What they typed in its place."""
