"""Gives a chat model its key from the secrets store."""

from pydantic import SecretStr

from journeyman.graph.ids import stable_id
from journeyman.inference.named_models import NamedModel
from journeyman.runtime.secrets import Secrets


def holder_of(model: NamedModel) -> str:
    """Name a key's place in the store. The address is part of it, so the key never goes to another address."""
    return stable_id("mk", model.label, model.settings.provider, model.settings.url)


def with_key(secrets: Secrets, org: str, model: NamedModel) -> NamedModel:
    key = secrets.get(org, holder_of(model), holder_of(model)) if model.has_key else None
    return model._replace(settings=model.settings.model_copy(update={"key": SecretStr(key)})) if key else model
