"""What admins do with chat models: set, approve, choose and remove them."""

from datetime import datetime
from decimal import Decimal

from journeyman import clock
from journeyman.graph.records.chat_models import ModelChoice, ModelSetback, OrgModel
from journeyman.graph.records.knowledge import ModelApproval
from journeyman.graph.records.org import Place
from journeyman.graph.records.values import Name, Value
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Transaction
from journeyman.inference.named_models import NamedModel
from journeyman.org.audit import audit
from journeyman.org.budget.costs import EXTRACTOR
from journeyman.org.chat_models import lineups, local_only
from journeyman.org.chat_models.lineups import WHOLE_ORG, Lineups
from journeyman.org.workers import workers
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller, is_admin, is_admin_in_person
from journeyman.policy.verdict import enforce
from journeyman.settings import ChatModel, Provider, Tuning

USUAL_LABEL, NO_MODEL, INHERIT = "main", "none", "inherit"
MOST_MODELS = 20
WHAT_ONE_ADDS = (
    "Workers quote their sources and use their fixed abilities. With a chat model they also write answers in their "
    "own words, draft, summarise and translate, follow standing instructions and use outside tools, and records are "
    "extracted more fully."
)


class ModelView(Tuning):
    label: str
    provider: Provider
    name: str
    url: str
    local: bool
    allowed: bool
    has_key: bool
    input_price: Decimal
    output_price: Decimal
    failure: str | None
    """Why its latest call failed, if it did."""
    failed_at: datetime | None


class ChoiceView(Value):
    worker: str | None
    extraction: bool
    models: list[str]
    """The first and any fallback. Where it is empty, only the built-in models are used."""


class Overview(Value):
    models: list[ModelView]
    choices: list[ChoiceView]
    """The first is the whole org's."""
    local_only: list[str]


class Choosing(Value):
    """For one worker, for extraction, or else for the whole org."""

    model: Name
    """A label, `none` for no chat model, or `inherit` to drop the choice."""
    fallback: Name | None = None
    worker: Name | None = None
    extraction: bool = False


def overview(tx: Transaction, caller: Caller, server: ChatModel | None) -> Overview:
    enforce(is_admin(caller))
    known = Lineups(tx, server)
    names = {id: each.name for id, each in tx.get_many(Worker, known.choices).items() if each.state != "retired"}
    users = [WHOLE_ORG, *({EXTRACTOR} & set(known.choices)), *sorted(names, key=names.__getitem__)]
    return Overview(
        models=[_view(tx, known.models[label]) for label in sorted(known.models)],
        choices=[
            ChoiceView(worker=names.get(user), extraction=user == EXTRACTOR, models=[m.label for m in known.of(user)])
            for user in users
        ],
        local_only=sorted(each.name for each in tx.get_many(Place, local_only.restricted_clients(tx)).values()),
    )


def named(tx: Transaction, caller: Caller, server: ChatModel | None, label: str | None) -> NamedModel:
    """Find a model by its label. With none, it is the one that the whole org uses first."""
    enforce(is_admin(caller))
    known = Lineups(tx, server)
    if label is None and (models := [*known.of(WHOLE_ORG), *known.models.values()]):
        return models[0]
    if label is None:
        raise Refused("no-model", "No chat model is set.", "Set one with `journeyman model set`.")
    if label not in known.models:
        raise Refused("unknown-model", f"There is no chat model labelled {label!r}.", "See `journeyman model list`.")
    return known.models[label]


def show(tx: Transaction, caller: Caller, server: ChatModel | None, label: str | None = None) -> ModelView:
    return _view(tx, named(tx, caller, server, label))


def approve(
    tx: Transaction, caller: Caller, server: ChatModel | None, approved: bool, label: str | None = None
) -> ModelView:
    """Give or withdraw approval for this model at this address. It holds for no other that is set later."""
    enforce(is_admin_in_person(caller))
    model = named(tx, caller, server, label)
    id = lineups.approval_id(model.settings)
    tx.delete([id])
    if approved:
        tx.put(ModelApproval(id=id, by=caller.id, time=clock.now()))
    audit.record(tx, caller.id, "model.approve" if approved else "model.withdraw", id)
    return _view(tx, model)


def may_set(tx: Transaction, caller: Caller, label: str) -> NamedModel | None:
    """Check that the caller may set a model, and return the one that it would replace."""
    enforce(is_admin_in_person(caller))
    models = Lineups(tx, None).models
    if label not in models and len(models) >= MOST_MODELS:
        raise Refused("too-many-models", f"The org has {MOST_MODELS} chat models.", "Remove one first.")
    return models.get(label)


def save(tx: Transaction, caller: Caller, server: ChatModel | None, model: NamedModel) -> ModelView:
    """Store a model without its key, and approve it. An org that has no model yet starts to use this one."""
    before, known = may_set(tx, caller, model.label), Lineups(tx, server)
    id, settings = f"om_{model.label}", model.settings.model_copy(update={"key": None})
    fields = {"label": model.label, "settings": settings, "has_key": model.has_key}
    stored = tx.get(OrgModel, id)
    tx.put(stored.but(**fields) if stored else OrgModel.model_validate({"id": id, **fields}))
    tx.delete([lineups.setback_id(model)])
    if before:
        _forget(tx, server, before)
    where = {"provider": settings.provider, "url": settings.url, "name": settings.name, "local": str(settings.local)}
    audit.record(tx, caller.id, "model.set", id, **where)
    if not settings.local:
        approve(tx, caller, server, True, model.label)
    if WHOLE_ORG not in known.choices and (model.label == USUAL_LABEL or not known.models):
        choose(tx, caller, server, Choosing(model=model.label))
    return show(tx, caller, server, model.label)


def remove(tx: Transaction, caller: Caller, server: ChatModel | None, label: str) -> NamedModel:
    """Remove a model. Those who used it are left with their other model or with none, and never get a new one."""
    model = named(tx, caller, server, label)
    if not model.by_admin:
        raise Refused("server-model", "That model is in the server's settings.", "Ask its operator to take it out.")
    tx.delete([f"om_{label}"])
    _forget(tx, server, model)
    for choice in tx.find(ModelChoice):
        left = tuple(each for each in choice.labels if each != label)
        if choice.labels == (label,) and choice.user == WHOLE_ORG and server is None:
            tx.delete([choice.id])  # the org is as it was before it had a model
        elif left != choice.labels:
            tx.put(choice.but(labels=left))
    audit.record(tx, caller.id, "model.remove", f"om_{label}")
    return model


def choose(tx: Transaction, caller: Caller, server: ChatModel | None, choosing: Choosing) -> None:
    enforce(is_admin_in_person(caller))
    if choosing.worker and choosing.extraction:
        raise Refused("bad-input", "A choice is for one worker, or for extraction.", "Make the two apart.")
    labels = [] if choosing.model in (NO_MODEL, INHERIT) else [choosing.model]
    if choosing.fallback and labels in ([], [choosing.fallback]):
        raise Refused("bad-input", "A fallback needs another model before it.", "Name two models, or no fallback.")
    labels = [named(tx, caller, server, label).label for label in (*labels, choosing.fallback) if label]
    user = workers.named(tx, choosing.worker).id if choosing.worker else EXTRACTOR if choosing.extraction else WHOLE_ORG
    tx.delete([_choice_id(user)])
    if choosing.model != INHERIT:
        tx.put(ModelChoice(id=_choice_id(user), user=user, labels=tuple(labels)))
    audit.record(tx, caller.id, "model.use", user, models=labels or [choosing.model])


def _forget(tx: Transaction, server: ChatModel | None, old: NamedModel) -> None:
    """Remove a model's latest failure, and its approval unless another model has the same name and address."""
    approval, in_use = lineups.approval_id(old.settings), Lineups(tx, server).models.values()
    tx.delete([lineups.setback_id(old), *({approval} - {lineups.approval_id(each.settings) for each in in_use})])


def _choice_id(user: str) -> str:
    return f"mu_{user}"


def _view(tx: Transaction, model: NamedModel) -> ModelView:
    setback = tx.get(ModelSetback, lineups.setback_id(model))
    return ModelView(
        **model.settings.model_dump(include=set(ModelView.model_fields)),
        label=model.label,
        has_key=model.has_key,
        allowed=lineups.is_allowed(tx, model.settings),
        failure=setback.cause if setback else None,
        failed_at=setback.time if setback else None,
    )
