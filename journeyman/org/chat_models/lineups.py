"""Works out which chat models a worker, the extractor or a person's question uses."""

from journeyman.graph.ids import stable_id
from journeyman.graph.records.chat_models import ModelChoice, OrgModel
from journeyman.graph.records.knowledge import ModelApproval
from journeyman.graph.store import Transaction
from journeyman.inference.named_models import SERVER_MODEL, NamedModel
from journeyman.settings import ChatModel

WHOLE_ORG = "org"
"""The user whose choice holds for all who have none of their own."""


class Lineups:
    """An org's models and choices. `server` is the model in the server's settings."""

    def __init__(self, tx: Transaction, server: ChatModel | None) -> None:
        self.models = {SERVER_MODEL: NamedModel(server)} if server else {}
        for each in tx.find(OrgModel):
            self.models[each.label] = NamedModel(each.settings, each.label, each.version, each.has_key)
        self.choices = {each.user: each.labels for each in tx.find(ModelChoice)}

    def of(self, user: str) -> tuple[NamedModel, ...]:
        """Return the first model and any fallback of a worker's ID, the extractor, or anyone else."""
        labels = self.choices.get(user, self.choices.get(WHOLE_ORG, (SERVER_MODEL,)))
        return tuple(self.models[label] for label in labels if label in self.models)


def approval_id(model: ChatModel) -> str:
    return stable_id("ma", model.url, model.name)


def setback_id(model: NamedModel) -> str:
    return stable_id("ms", model.id)


def is_approved(tx: Transaction, model: ChatModel) -> bool:
    return tx.get(ModelApproval, approval_id(model)) is not None


def is_allowed(tx: Transaction, model: ChatModel) -> bool:
    return model.local or is_approved(tx, model)
