"""The chat models that an org's admins have set, and what they chose about them."""

from datetime import datetime

from journeyman.graph.store import Node
from journeyman.settings import ChatModel


class OrgModel(Node):
    """A chat model that an admin has set. Its key is in the secrets store."""

    label: str
    settings: ChatModel
    has_key: bool


class ModelChoice(Node):
    """The labels of the models that a worker, the extractor or the whole org uses: the first, then its fallback."""

    user: str
    labels: tuple[str, ...]


class LocalOnly(Node):
    """A client whose material goes only to local models."""

    client: str


class ModelSetback(Node):
    """Why a model's latest call failed. A call that succeeds removes it."""

    time: datetime
    cause: str
