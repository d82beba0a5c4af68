"""Spaces, and the threads in them."""

from typing import Literal

from journeyman.graph.store import Node

LINKED_TO = "LINKED_TO"
"""From a space to a place."""
READS = "READS"
"""From a person or worker to a private space."""
SHARED_WITH = "SHARED_WITH"
"""From a space to a client whose contacts may see it."""

OwnerSide = Literal["company", "client", "person"]
SharedKind = Literal["archive", "folder", "repo", "channel", "mailbox", "drive", "tracker"]
OwnKind = Literal["own", "pool", "journal"]
"""A person's own memory, their work pool, and the copies of what their apps posted."""
SignKind = Literal["remote", "first-commit", "host-id", "jira", "drive", "chat-project"]
Answer = Literal["unasked", "asked", "later", "private"]


class Space(Node):
    indexed = ("key", "kind", "public", "person", "side")

    kind: Literal["thread", SharedKind, OwnKind]
    address: str
    name: str
    key: str
    side: OwnerSide = "company"
    client: str | None = None
    """The client that owns it or, for a conversation, that it is bound to."""
    person: str | None = None
    """Whose own it is, on the person's side."""
    private: bool = False
    public: bool = False
    link_history: tuple[tuple[str, ...], ...] = ()
    """The places that it was linked to, at each version of its links."""
    answer: Answer | None = None
    """For a repository that its person's helper met, and nobody has linked."""
    circle: str | None = None
    """Whom its platform lets in. No link widens that."""
    merged_into: str | None = None
    """The space that its person said it is."""

    @property
    def is_listed(self) -> bool:
        """Whether admins and leads look after it, and may know its name."""
        return self.kind != "thread" and self.person is None


class Sign(Node):
    """Something by which a space is known outside."""

    indexed = ("space", "value")

    space: str
    kind: SignKind
    value: str
    person: str | None = None
    """It holds for this person alone."""
    registered: bool = False
    """An admin stated it as a fact."""


class Tenant(Node):
    """An account at a platform. It gives its spaces their owner side."""

    indexed = ("key",)

    platform: str
    key: str
    """Its ID there. At a Git host, the host and the owner: `github.com/acme`."""
    client: str | None


class Thread(Node):
    indexed = ("space", "outside")

    space: str
    subject: str = ""
    domains: tuple[str, ...] = ()
    """Of everyone who took part. Clients are matched on each read, so a client added later is walled at once."""
    outside: bool = False
    """A domain besides the org's own took part."""
    assigned: str | None = None
    """The client that a lead gave it to."""
    assigned_among: tuple[str, ...] = ()
    """The clients that the lead chose between. Another one holds the thread again."""


class ThreadKey(Node):
    """Leads from a message's ID to its thread, also for a message that was only referred to."""

    indexed = ("thread",)

    thread: str
