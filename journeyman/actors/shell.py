"""What all actors share."""

import logging
import os
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

from journeyman import clock, destinations, interpreter, logs
from journeyman.actors.gates import Gates
from journeyman.actors.news import Item, News
from journeyman.actors.remote import NotRunning
from journeyman.graph.store import Store
from journeyman.inference.chat import ChatClient
from journeyman.inference.named_models import NamedModel
from journeyman.memory.metering import Meter, MeteredChat, metered
from journeyman.org.auth import credentials
from journeyman.org.auth.actor_credential import ActorCredential
from journeyman.org.auth.credentials import Bearer
from journeyman.org.auth.session import Session
from journeyman.outcomes import Refused, Unavailable
from journeyman.tasks import first_to_end

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class StartOptions:
    token: str = field(repr=False)
    idle_seconds: float
    chat_models: tuple[NamedModel, ...] = ()
    """Its first model and any fallback, with their keys."""
    log_format: logs.Format = "text"
    days_ahead: float = 0
    private_networks: str = ""
    """Those that it may connect to."""


class Shell:
    serves: object = None
    """The object whose methods other processes may call."""
    store: Store | None = None

    def __init__(self, options: StartOptions) -> None:
        # The leader passes on only JSON lines, in its own format.
        logs.set_up("debug" if options.log_format == "debug" else "json", "%(levelname)s %(message)s")
        clock.set_ahead(options.days_ahead)
        destinations.allow(lambda: options.private_networks)
        self.options = options
        self.credential = ActorCredential(options.token)
        self.gates = Gates()
        self.gate = self.gates.gate
        self.news = News()

    def chat(self, meter: Meter) -> MeteredChat | None:
        return metered([ChatClient(each) for each in self.options.chat_models], meter, self.credential)

    def work(self) -> Awaitable[object]:
        raise NotImplementedError

    async def pid(self) -> int:
        return os.getpid()

    async def pulse(self) -> None:
        """Return once the actor has shown that it can work. One that holds a store shows it by reading."""
        if self.store:
            with suppress(Unavailable):  # a restart doesn't mend an outage
                await Session(self.store, self.credential.bearer).caller()

    async def set_clock(self, days_ahead: float) -> None:
        clock.set_ahead(days_ahead)

    async def renew(self, bearer: Bearer) -> str:
        """Give an actor its next credential. One that holds no store asks one that does."""
        if self.store is None:
            return await self.gates.renew(bearer)
        return await Session(self.store, bearer).write(credentials.renew, bearer)

    async def collect_news(self) -> Item:
        return await self.news.collect()

    def share_commits(self, store: Store) -> None:
        self.gates.pass_on_commits(store, self.news.tell)

    async def run(self) -> Refused | None:
        """Work until the actor is no longer needed, and return the refusal that ended it, if any."""
        interpreter.prepare_to_serve()
        if self.store:
            self.share_commits(self.store)
        try:
            await first_to_end(self.work(), self.credential.keep_fresh(self.renew))
        except Refused as refusal:
            return refusal
        except Exception:
            self._note_failure("run")
            raise
        return None

    async def call(self, method: str, args: tuple[Any, ...]) -> tuple[Any, Refused | Unavailable | None]:
        """Call a method of the object that it serves or, after `shell.`, one of its own."""
        callee = self if method.startswith("shell.") else self.serves
        try:
            return await attrgetter(method.removeprefix("shell."))(callee)(*args), None
        except NotRunning as outage:  # that is about another actor, and this one may have acted
            return None, Unavailable(str(outage))
        except (Refused, Unavailable) as outcome:
            return None, outcome
        except Exception:
            self._note_failure(method)
            raise

    def _note_failure(self, method: str) -> None:
        """Log a failure here, since a JSON log leaves out the frames that Ray gives the caller."""
        if self.options.log_format != "debug":
            log.exception("%s failed in %s", logs.Safe(method), logs.Safe(type(self).__name__))
