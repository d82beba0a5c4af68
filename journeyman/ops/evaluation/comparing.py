"""Runs the everyday benchmark through an org's chat model, and through the built-in models alone."""

import asyncio
import os
from pathlib import Path

from rich.progress import Progress

from journeyman import destinations
from journeyman.inference.models import Models
from journeyman.inference.named_models import SERVER_MODEL, NamedModel
from journeyman.ops.client.client import Client
from journeyman.ops.evaluation.company import COMPANIES, Company
from journeyman.ops.evaluation.running import BUILT_IN, Score, score
from journeyman.ops.server.process import find_models
from journeyman.org.auth.credentials import Bearer
from journeyman.outcomes import Refused, Unavailable
from journeyman.runtime.model_keys import with_key
from journeyman.runtime.secrets import Secrets
from journeyman.settings import ChatModel, Settings


def model_of(api: Client, settings: Settings, label: str | None) -> ChatModel:
    """Ask the server for one of the org's models. Its key never leaves the server, so it is read from the home."""
    view = api.send("GET", "/model", params={"label": label} if label else {})
    if view["label"] == SERVER_MODEL:
        model = settings.chat_model
    else:
        given = ChatModel.model_validate({name: view[name] for name in ChatModel.model_fields if name in view})
        named = NamedModel(given, view["label"], has_key=view["has_key"])
        model = with_key(Secrets(Path(settings.secrets)), Bearer(api.token).org, named).settings
    if model is None or (view["has_key"] and not model.key):
        raise Refused(
            "no-model", "That model's settings or key aren't in this home.", "Run this on the server's machine."
        )
    return model


def compare(settings: Settings, chat: ChatModel, companies: int, progress: Progress, *, extracts: bool) -> list[Score]:
    """Return the built-in models' score, and the chat model's."""
    located, why = find_models(settings)
    if why:
        raise Unavailable(f"{why} The comparison needs the built-in models.")
    destinations.allow(lambda: destinations.ANY)
    models, paths = Models(located, threads=min(os.cpu_count() or 1, 4)), sorted(COMPANIES.glob("*.json"))[:companies]
    total = sum(len(Company.read(path).requests) for path in paths)

    async def run(model: ChatModel | None) -> Score:
        task = progress.add_task(model.name if model else BUILT_IN, total=total)
        return await score(paths, models, model, lambda _: progress.advance(task), extracts=extracts)

    # The chat model goes first, so that a fault in its set-up shows soon.
    return [asyncio.run(run(each)) for each in (chat, None)][::-1]
