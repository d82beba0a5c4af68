"""A chat model under the label by which an org knows it."""

from typing import NamedTuple

from journeyman.graph.ids import stable_id
from journeyman.settings import ChatModel

SERVER_MODEL = "server"
"""The label of the model in the server's settings."""


class NamedModel(NamedTuple):
    settings: ChatModel
    label: str = SERVER_MODEL
    edition: int = 0
    """It goes up each time an admin sets the model."""
    has_key: bool = False
    """An admin gave it a key. Only those who call the model find that in `settings`."""

    @property
    def by_admin(self) -> bool:
        """Whether an org's admin chose its address, and not the server's operator."""
        return self.label != SERVER_MODEL

    @property
    def id(self) -> str:
        """Names this model at this address, so that the gate judges the very one that a caller holds."""
        return stable_id("cm", self.label, self.settings.provider, self.settings.url, self.settings.name)
