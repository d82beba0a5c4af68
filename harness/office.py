"""An org in one process: the real store, index, gate and workers, stepped by hand, without Ray or a mail server."""

import email
import email.policy
import secrets
import shutil
from datetime import timedelta
from email.message import EmailMessage
from email.utils import format_datetime, make_msgid
from functools import cache, lru_cache

import pytest

from harness.services.missing import missing
from journeyman import clock
from journeyman.graph.engines import open_indexes, open_store
from journeyman.graph.records import all_kinds
from journeyman.graph.records.conversations import Request
from journeyman.graph.records.limits import Stop
from journeyman.graph.records.mail import POST_OFFICE, Cursor
from journeyman.graph.records.memory import Chore
from journeyman.graph.records.server import SERVER
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Between
from journeyman.inference.chat import ChatClient
from journeyman.inference.model_files import locate
from journeyman.inference.models import Models
from journeyman.mailbox.approvals import deciding
from journeyman.mailbox.hand_overs import hand_overs
from journeyman.mailbox.inbound.inbox import Incoming
from journeyman.mailbox.jobs import jobs
from journeyman.mailbox.letter import Letter, Party
from journeyman.mailbox.outbound.composing import compose
from journeyman.mailbox.outbound.outbox import Attempt
from journeyman.mailbox.reading.cleaning import clean
from journeyman.mailbox.reading.parsing import parse
from journeyman.memory.metering import MeteredChat
from journeyman.memory.pipeline import importing
from journeyman.memory.pipeline.extractor import Extractor
from journeyman.memory.queues import to_extract
from journeyman.memory.service import MemoryService
from journeyman.org.auth import credentials
from journeyman.org.auth.actor_credential import ActorCredential
from journeyman.org.auth.credentials import Bearer
from journeyman.org.auth.session import Session
from journeyman.org.people import applying
from journeyman.org.people.org_file import OrgFile
from journeyman.org.server.founding import OrgSpec, found
from journeyman.org.workers import spawning, workers
from journeyman.outcomes import Refused
from journeyman.oversight import lifecycle_timers
from journeyman.settings import Settings
from journeyman.work.gate.gate import Gate
from journeyman.work.worker.loop import WorkerLoop

DOCK = "What is the door code for the loading dock?"
NIA, COL, ZED = "nia@northwind.example", "col@contoso.example", "zed@elsewhere.example"


def at(name):
    return name if "@" in name else f"{name}@acme.example"


def text_of(message):
    parts = [part.get_content() for part in message.walk() if part.get_content_maintype() == "text"]
    return "\n".join([str(message["Subject"]), *parts])


def plain(message):
    return message.get_body(("plain",)).get_content().replace("\r\n", "\n")


def refused(rule):
    return pytest.raises(Refused, check=lambda refusal: refusal.rule == rule)


def letter(sender, to, text, **headers):
    message = EmailMessage()
    fields = {"From": at(sender), "To": at(to), "Subject": "Question", "Date": format_datetime(clock.real_now())}
    fields["Message-ID"] = make_msgid(domain="acme.example")
    for name, value in (fields | {name.replace("_", "-"): value for name, value in headers.items()}).items():
        if value is not None:
            message[name] = value
    message.set_content(text)
    return message


class Office:
    """Ada is the admin. Mia and Lee are there to be masters."""

    def __init__(self, store, folder, models=None):
        self.store = store
        self.indexes = open_indexes(str(folder / "indexes"))
        self.models = models or shared_models()
        self.chat_model = None
        self.workers_chat = False
        self.public_url = ""
        self.posted = []
        self._credentials = {}

    async def open(self, trial=True, per_minute=60):
        spec = OrgSpec(name=f"Acme{secrets.token_hex(3)}", domain="acme.example", admin=at("ada"), trial=trial)
        self.token, self.name = await found(self.store, spec), spec.name
        self.catalog = self.store.catalog(spec.slug)
        self.per_minute = per_minute
        await self.restart()
        await self.apply(people=["mia", "lee"])
        return self

    async def restart(self):
        server = self.store.catalog(SERVER)
        policy, memory = [await server.write(credentials.issue_to_actor, kind, kind) for kind in ("policy", "memory")]
        self.memory = MemoryService(ActorCredential(memory), self.store, self.indexes, self.models)
        self.gate = Gate(
            ActorCredential(policy), self.store, self.memory, self.per_minute, self.chat_model, self.public_url
        )
        self._credentials.clear()

    def session(self, person=None):
        return Session(self.store, Bearer(self.token, person and at(person)))

    async def do(self, service, *args, by=None, **options):
        return await self.session(by).write(service, *args, **options)

    async def records(self, kind, /, **where):
        return await self.catalog.read(lambda tx: tx.find(kind, **where))

    async def credential(self, kind, holder, fresh=False):
        """An actor's credential. A fresh one is what its successor would get."""
        if not fresh and holder in self._credentials:
            try:
                await Session(self.store, self._credentials[holder].bearer).caller()
                return self._credentials[holder]
            except Refused:
                pass
        self._credentials[holder] = ActorCredential(await self.catalog.write(credentials.issue_to_actor, kind, holder))
        return self._credentials[holder]

    async def apply(self, people=(), by=None, **listed):
        named = [
            {"email": at(each), "name": f"{each.title()} Tester"} if isinstance(each, str) else each for each in people
        ]
        return await self.do(applying.apply, OrgFile.model_validate({"people": named, **listed}), by=by)

    async def spawn(self, name, *places, by=None, **changes):
        return await self.do(spawning.spawn, worker_spec(name, *places, **changes), by=by)

    async def take_in(self, space, place, letters, only=(), by=None):
        batch = importing.Batch(space=space, place=place, only=list(map(at, only)), run="run", letters=letters)
        tally = await self.do(importing.import_batch, batch, by=by)
        await self.extract()
        return tally

    async def note(self, space, place, text, author="mia", to=(), only=(), by=None, **fields):
        fields = {"ref": secrets.token_hex(4), "time": clock.now() - timedelta(days=3), "is_mail": False} | fields
        note = Letter(sender=Party(at(author)), to=[Party(at(each)) for each in to], body=text, **fields)
        return await self.take_in(space, place, [note], only, by)

    async def extract(self):
        while await self.records(Chore, limit=1) or await self.catalog.read(to_extract.waiting):
            credential = await self.credential("extractor", "extractor")
            await Extractor(credential, self.gate.extractors, self.memory, self.models, self.chat(credential)).run(0)

    def chat(self, credential):
        return MeteredChat(ChatClient(self.chat_model), self.gate.workers, credential) if self.chat_model else None

    async def ask(self, person, question, client=None):
        return await self.gate.people.ask(self.session(person).bearer, question, client)

    async def search(self, person, query, limit=10, index="sources"):
        return await self.gate.people.search(self.session(person).bearer, query, limit, None, index)

    async def mail(self, sender, to, text, verified=True, received=None, attached=(), **headers):
        """Hands a message in as the connector would, and returns its Message-ID."""
        message = letter(sender, to, text, **headers)
        for name, content in dict(attached).items():
            message.add_attachment(content, "application", "octet-stream", filename=name)
        parsed, doubt = parse(message.as_bytes(), open_enclosures=verified), None if verified else "it had no signature"
        incoming = Incoming(parsed, clean(parsed.body, parsed.sender).own, received or clock.real_now(), doubt)
        await self.gate.mail.receive((await self.credential("connector", POST_OFFICE)).bearer, Cursor(), incoming)
        return str(message["Message-ID"])

    async def worker_loop(self, name, fresh=False):
        worker = await self.catalog.read(workers.named, name)
        credential = await self.credential("worker", worker.id, fresh)
        return WorkerLoop(
            credential, self.gate.workers, self.memory, self.chat(credential) if self.workers_chat else None
        ), credential.bearer

    async def work(self):
        """Until no worker that may run has a request that is due. One may hand part of its work to another."""
        first = True
        while not await self.records(Stop, id="stop_everything"):
            asked = {request.worker for request in await self.records(Request, due=Between(until=clock.real_now()))}
            asked |= {each.worker for each in await self.records(Request, holder=Between()) if first}
            first = False
            if not (busy := [each for each in await self.records(Worker, state="active") if each.id in asked]):
                break
            for worker in busy:
                await (await self.worker_loop(worker.id))[0].run(0)

    async def permit(self):
        return await self.gate.mail.next_permit((await self.credential("connector", POST_OFFICE)).bearer)

    async def report(self, permit, state="sent", **others):
        attempts = {each: Attempt(others.get(each.partition("@")[0], state), "") for each in permit.recipients}
        await self.gate.mail.report((await self.credential("connector", POST_OFFICE)).bearer, permit.lease, attempts)

    async def send(self):
        """Sends all that gets a permit, and returns it."""
        sent = []
        while permit := await self.permit():
            if permit.message.kind == "notice":  # its reader may have only the console
                assert "journeyman " not in permit.message.text, permit.message.text
            sent.append(email.message_from_bytes(compose(permit), policy=email.policy.default))
            self.posted += [(recipient, sent[-1]) for recipient in permit.recipients]
            await self.report(permit)
        return sent

    async def settle(self):
        await self.work()
        sent = await self.send()
        await self.work()  # a reply that was withheld is drafted again
        return sent + await self.send()

    async def exchange(self, sender, text, to="wren", **options):
        await self.mail(sender, to, text, **options)
        return await self.settle()

    async def on_day(self, day):
        """Moves the calendar, runs the timers, and returns what they sent."""
        clock.set_ahead(day)
        while await self.catalog.read(lifecycle_timers.any_due):
            await self.catalog.write(lifecycle_timers.run_due)
        await self.catalog.write(jobs.run_due)
        await self.catalog.write(deciding.run_due)
        await self.catalog.write(hand_overs.run_due)
        return await self.settle()

    def told(self, person):
        return "\n".join(text_of(message) for recipient, message in self.posted if recipient == at(person))


def worker_spec(name, *places, **changes):
    fields = {"email": at(name), "purpose": "Answer questions", "master": at("mia"), "backup": at("lee")}
    limits = {"until": clock.now().date() + timedelta(days=365), "spend_limit": 50, "call_limit": 5000}
    return spawning.WorkerSpec(name=name, places=list(places), **fields | limits | {"autonomy": "unattended"} | changes)


@cache
def shared_models():
    """The real models, loaded once. They remember their results, since tests ask the same things again and again."""
    located, why = locate(Settings())
    if why:
        missing("The built-in models", f"`journeyman model fetch` downloads them. {why}")
    models = Models(located)
    for encoder in (models.embedder._encoder, models.reader._encoder):
        encoder.run = lru_cache(4000)(encoder.run)
    return models


@pytest.fixture(scope="session")
def models():
    return shared_models()


@pytest.fixture(scope="session")
def empty_catalog(tmp_path_factory):
    """A new store's file. Copying it is much quicker than making its tables."""
    path = tmp_path_factory.mktemp("empty") / "catalog.db"
    open_store(str(path), all_kinds()).close()
    return path


@pytest.fixture
def store(empty_catalog, tmp_path):
    store = open_store(str(shutil.copy(empty_catalog, tmp_path)), all_kinds())
    yield store
    store.close()


@pytest.fixture
async def office(store, tmp_path):
    office = await Office(store, tmp_path).open()
    yield office
    office.indexes.close()
    clock.set_ahead(0)


@pytest.fixture
async def firm(office):
    return await populate(office)


async def populate(office):
    """Bo works for Northwind, Cy for Contoso, and Di leads both. Wren serves both, and the team Ops."""
    await office.apply(
        ["bo", "cy", "di"],
        clients=[{"name": name, "domains": [f"{name.lower()}.example"]} for name in ("Northwind", "Contoso")],
        teams=[{"name": "Ops", "leads": [at("di")], "members": [at("bo"), at("cy")]}],
        projects=[
            {"name": "Harbour", "client": "Northwind", "teams": ["Ops"], "leads": [at("di")], "members": [at("bo")]},
            {"name": "Summit", "client": "Contoso", "leads": [at("di")], "members": [at("cy")]},
        ],
    )
    await office.note("harbour", "Harbour", "The door code for the loading dock is NORTH1.", author="di")
    await office.note("summit", "Summit", "The door code for the loading dock is CONTO2.", author="di")
    await office.note("ops", "Ops", "The release train leaves from platform 47B.", author="di")
    await office.spawn("wren", "Harbour", "Summit", "Ops")
    return office
