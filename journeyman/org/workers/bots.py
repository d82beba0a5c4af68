"""Task bots. Each is launched for one task, and ends with it."""

from datetime import datetime, timedelta

from pydantic import Field

from journeyman import clock
from journeyman.graph.ids import new_id
from journeyman.graph.records.credentials import Credential
from journeyman.graph.records.delegates import Bot
from journeyman.graph.records.values import Name, Sentence, Value
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Transaction
from journeyman.org import places
from journeyman.org.access import delegation
from journeyman.org.audit import audit
from journeyman.org.auth import credentials
from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller, is_a
from journeyman.policy.verdict import enforce


class BotTask(Value):
    task: Sentence
    places: list[Name] | None = Field(default=None, min_length=1, description="Narrows it to these")
    minutes: int = Field(default=60, ge=1, le=24 * 60, description="It ends then, done or not")


class BotView(Value):
    id: str
    task: str | None = Field(description="Shown only to its own person or worker, since it may hold content")
    launcher: str
    places: list[str] | None
    deadline: datetime


class LaunchedBot(BotView):
    token: str


def launch(tx: Transaction, caller: Caller, bot_task: BotTask) -> LaunchedBot:
    enforce(is_a(caller, "person", "agent", "worker"))
    now = clock.real_now()
    deadline, launched_with = now + timedelta(minutes=bot_task.minutes), None
    if caller.kind != "worker":
        own = tx.need(Credential, caller.credential)
        deadline, launched_with = min(deadline, own.expires or deadline), own.id
    elif (state := tx.need(Worker, caller.id).state) != "active":
        raise Refused("kill-switch", f"The worker is {state}.", "Ask its master to resume it.")
    bot = Bot(
        id=new_id("bt"),
        task=bot_task.task,
        launcher=caller.id,
        launched_with=launched_with,
        places=places.within_reach(tx, caller, bot_task.places),
        started=now,
        deadline=deadline,
    )
    tx.put(bot)
    audit.record(tx, caller.id, "bot.launch", bot.id, places=list(bot.places or ()))
    token = credentials.issue(tx, "bot", bot.id, deadline - now)
    return LaunchedBot(**dict(_view(tx, caller, bot, own=True)), token=token)


def listing(tx: Transaction, caller: Caller) -> list[BotView]:
    """List the running bots that the caller may end."""
    enforce(is_a(caller, "person", "agent", "bot", "worker"))
    return [
        _view(tx, caller, bot, own=loan.lender.id in (caller.person, caller.worker))
        for bot in tx.find(Bot, ended=None)
        if (loan := delegation.loan_to(tx, bot.id)) and _answers_for(caller, bot, loan)
    ]


def finish(tx: Transaction, caller: Caller, id: str) -> None:
    """End a bot whose task is done, or is called off."""
    enforce(is_a(caller, "person", "agent", "bot", "worker"))
    bot = tx.get(Bot, id)
    if bot is None or not _answers_for(caller, bot, delegation.loan_to(tx, id)):
        raise Refused("unknown-bot", f"You have no bot {id}.", "See `journeyman bot list`.")
    if not bot.ended:
        _end(tx, caller.id, bot)


def end_launched_by(tx: Transaction, launcher_id: str) -> list[str]:
    """End the bots that one launcher started, and return their IDs."""
    running = tx.find(Bot, launcher=launcher_id, ended=None)
    for bot in running:
        _end(tx, audit.SYSTEM, bot)
    return [bot.id for bot in running]


def _answers_for(caller: Caller, bot: Bot, loan: delegation.Loan | None) -> bool:
    if caller.admin or caller.id in (bot.id, bot.launcher):
        return True
    if loan is None:
        return False
    lender = loan.lender
    return caller.id in ((lender.master, lender.backup) if isinstance(lender, Worker) else (lender.id,))


def _end(tx: Transaction, actor: str, bot: Bot) -> None:
    tx.put(bot.but(ended=clock.real_now()))
    credentials.revoke_all(tx, bot.id)
    audit.record(tx, actor, "bot.end", bot.id, launcher=bot.launcher)


def _view(tx: Transaction, caller: Caller, bot: Bot, *, own: bool) -> BotView:
    names = places.names_of(tx, caller, bot.places)
    task = bot.task if own else None
    return BotView(id=bot.id, task=task, launcher=bot.launcher, places=names, deadline=bot.deadline)
