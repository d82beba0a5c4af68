"""An org in one process: the real store, index, gate and workers, run step by step, without Ray or a mail server."""

import asyncio
import email
import email.policy
from datetime import datetime
from email.message import EmailMessage
from pathlib import Path
from typing import Any, TypeVar

from journeyman import clock
from journeyman.graph.engines import open_indexes
from journeyman.graph.records.conversations import Request
from journeyman.graph.records.credentials import CredentialKind
from journeyman.graph.records.limits import Stop
from journeyman.graph.records.mail import POST_OFFICE, Cursor
from journeyman.graph.records.memory import Chore
from journeyman.graph.records.server import SERVER
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Between, Node, Store
from journeyman.inference.chat import ChatClient
from journeyman.inference.models import Models
from journeyman.inference.named_models import NamedModel
from journeyman.mailbox.inbound.inbox import Incoming
from journeyman.mailbox.outbound.composing import compose
from journeyman.mailbox.outbound.outbox import Attempt
from journeyman.mailbox.outbound.permits import Permit
from journeyman.mailbox.reading.cleaning import clean
from journeyman.mailbox.reading.parsing import parse
from journeyman.memory.metering import MeteredChat
from journeyman.memory.pipeline.extractor import Extractor
from journeyman.memory.queues import to_extract
from journeyman.memory.service import MemoryService
from journeyman.org.auth import credentials
from journeyman.org.auth.actor_credential import RENEW_EVERY, ActorCredential
from journeyman.org.auth.credentials import Bearer
from journeyman.org.auth.session import Session
from journeyman.org.chat_models import managing
from journeyman.org.server.founding import OrgSpec, found
from journeyman.org.workers import workers
from journeyman.outcomes import Refused
from journeyman.settings import ChatModel
from journeyman.work.gate.gate import Gate
from journeyman.work.worker.loop import WorkerLoop

N = TypeVar("N", bound=Node)


class LocalOrg:
    """After a change to `chat_model` or `public_url`, call `restart`."""

    def __init__(self, store: Store, folder: Path, models: Models) -> None:
        self.store = store
        self.indexes = open_indexes(str(folder / "indexes"))
        self.models = models
        self.chat_model: ChatModel | None = None
        """The one in the server's settings."""
        self._own_model: NamedModel | None = None
        self.workers_chat = False
        """Its workers use the chat model, as its extractor does."""
        self.public_url = ""
        self._credentials: dict[str, ActorCredential] = {}

    async def found(self, spec: OrgSpec, per_minute: int) -> None:
        self.token, self.name = await found(self.store, spec), spec.name
        self.catalog = self.store.catalog(spec.slug)
        self.per_minute = per_minute
        await self.restart()

    async def restart(self) -> None:
        server = self.store.catalog(SERVER)
        policy = ActorCredential(await self.catalog.write(credentials.issue_to_actor, "policy", "policy"))
        memory = ActorCredential(await server.write(credentials.issue_to_actor, "memory", "memory"))
        self.memory = MemoryService(memory, self.store, self.indexes, self.models)
        self.gate = Gate(policy, self.store, self.memory, self.per_minute, self.chat_model, self.public_url)
        self._credentials = {"policy": policy, "memory": memory}

    async def keep_fresh(self) -> None:
        """Keep renewing the credentials, as actors do, since a slow model outlasts them."""
        while True:
            await asyncio.sleep(RENEW_EVERY)
            for each in list(self._credentials.values()):
                each.bearer = Bearer(await Session(self.store, each.bearer).write(credentials.renew, each.bearer))

    def session(self, person: str | None = None) -> Session:
        """Act as the admin or, in a trial, as the person at this address."""
        return Session(self.store, Bearer(self.token, person))

    async def records(self, kind: type[N], /, **where: Any) -> list[N]:
        return await self.catalog.read(lambda tx: tx.find(kind, **where))

    async def credential(self, kind: CredentialKind, holder: str, fresh: bool = False) -> ActorCredential:
        """Give an actor's credential. A fresh one is what its successor would get."""
        if fresh or not await self._still_holds(holder):
            issued = await self.catalog.write(credentials.issue_to_actor, kind, holder)
            self._credentials[holder] = ActorCredential(issued)
        return self._credentials[holder]

    def chat(self, credential: ActorCredential) -> MeteredChat | None:
        model = self._own_model or self.chat_model
        return MeteredChat(ChatClient(model), self.gate.workers, credential) if model else None

    async def set_model(self, model: ChatModel) -> None:
        """Set a chat model for the whole org, as its admin would."""
        self._own_model, self.workers_chat = NamedModel(model, managing.USUAL_LABEL), True
        await self.session().write(managing.save, None, self._own_model)

    async def extract(self) -> None:
        while await self.catalog.read(lambda tx: tx.count(Chore) + to_extract.waiting(tx)):
            credential = await self.credential("extractor", "extractor")
            await Extractor(credential, self.gate.extractors, self.memory, self.models, self.chat(credential)).run(0)

    async def receive(self, message: EmailMessage, doubt: str | None = None, received: datetime | None = None) -> None:
        """Hand a message in as the connector would. `doubt` is why its sender could not be verified."""
        parsed = parse(message.as_bytes(), open_enclosures=doubt is None)
        incoming = Incoming(parsed, clean(parsed.body, parsed.sender).own, received or clock.real_now(), doubt)
        await self.gate.mail.receive(await self._connector(), Cursor(), incoming)

    async def worker_loop(self, name: str, fresh: bool = False) -> tuple[WorkerLoop, Bearer]:
        worker = await self.catalog.read(workers.named, name)
        credential = await self.credential("worker", worker.id, fresh)
        chat = self.chat(credential) if self.workers_chat else None
        return WorkerLoop(credential, self.gate.workers, self.memory, chat), credential.bearer

    async def work(self) -> None:
        """Run the workers until none that may run has a request that is due. One may hand work to another."""
        asked = {each.worker for each in await self.records(Request, holder=Between())}
        while not await self.records(Stop, id="stop_everything"):
            asked |= {each.worker for each in await self.records(Request, due=Between(until=clock.real_now()))}
            if not (busy := [each for each in await self.records(Worker, state="active") if each.id in asked]):
                break
            asked = set()
            for worker in busy:
                await (await self.worker_loop(worker.id))[0].run(0)

    async def permit(self) -> Permit | None:
        return await self.gate.mail.next_permit(await self._connector())

    async def deliver(self, permit: Permit) -> EmailMessage:
        """Write a permit's message out, and report it as sent. It goes nowhere."""
        message = email.message_from_bytes(compose(permit), policy=email.policy.default)
        attempts = dict.fromkeys(permit.recipients, Attempt("sent", ""))
        await self.gate.mail.report(await self._connector(), permit.lease, attempts)
        return message

    async def send(self) -> list[EmailMessage]:
        sent = []
        while permit := await self.permit():
            sent.append(await self.deliver(permit))
        return sent

    async def settle(self) -> list[EmailMessage]:
        """Do all the work that is due, and return what was sent."""
        await self.work()
        sent = await self.send()
        await self.work()  # a reply that was withheld is drafted again
        return sent + await self.send()

    async def _connector(self) -> Bearer:
        return (await self.credential("connector", POST_OFFICE)).bearer

    async def _still_holds(self, holder: str) -> bool:
        if holder not in self._credentials:
            return False
        try:
            await Session(self.store, self._credentials[holder].bearer).caller()
        except Refused:
            return False
        return True
