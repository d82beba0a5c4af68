"""The server and all that stands around it, and the few acts that faults are made of."""

import asyncio
import json
import secrets
import shutil
import tempfile
import threading
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import psutil

from harness.office import at, letter
from harness.server import Server
from harness.services.dovecot import Dovecot
from harness.services.neo4j import PASSWORD as NEO4J_PASSWORD
from harness.services.neo4j import Neo4jServer
from journeyman.graph.engines import open_store
from journeyman.graph.records import all_kinds
from journeyman.graph.records.conversations import Request
from journeyman.graph.records.hand_overs import HandOver
from journeyman.graph.records.jobs import OPEN, Job
from journeyman.graph.records.server import SERVER, Tenancy
from journeyman.graph.store import OneOf
from journeyman.ops.client.client import Client
from journeyman.ops.server.home import Home
from journeyman.outcomes import Unavailable
from tests.chaos import company, questions
from tests.chaos.checks import Outcome
from tests.chaos.disk import SizeLimit, SmallDisk
from tests.chaos.witnesses import WatchedMail, WatchedModel

TIMEOUT = 120


class NeverError(Exception):
    pass


def wait_for(what, look, seconds=TIMEOUT):
    """Waits through outages too."""
    deadline, last = time.monotonic() + seconds, ""
    while time.monotonic() < deadline:
        try:
            if found := look():
                return found
        except Unavailable as outage:
            last = f" ({outage})"
        time.sleep(0.1)
    raise NeverError(f"waited {seconds} s for {what}{last}")


class Stage:
    def __init__(self, server, mail, model, neo4j, disk, with_models):
        self.server, self.mail, self.model, self.neo4j, self.disk = server, mail, model, neo4j, disk
        self.home = Home(server.home)
        self.outcome, self.limit_is_raised = Outcome(with_models=with_models), False

    @property
    def api(self):
        return Client.of(self.home)

    def found(self, spend_limit):
        server = self.server
        server.init(org=f"Acme {secrets.token_hex(3)}").start()
        server.run("apply", server.write("org.json", json.dumps(company.roster())))
        for note in company.NOTES:
            space, place, text, outsiders = note
            server.note(space, place, text, wait=note is company.NOTES[-1])
            if outsiders:
                server.run("space", "share", space, "--with", outsiders)
        self.raise_rate()
        for name, clients in company.WORKERS.items():
            limit = spend_limit if name == company.THRIFTY else 10_000
            places = [word for each in clients for word in ("--place", each)]
            server.spawn(
                name, "--role", company.ROLES[name], "--spend-limit", limit, "--autonomy", "unattended", *places
            )
            account = self.mail.account(at(name), "tls")
            binding = {"account": account.model_dump(mode="json"), "trust": self.mail.trust.model_dump(mode="json")}
            self.api.send("PUT", f"/workers/{name}/mailbox", json=binding | {"secret": self.mail.password})
        wait_for("the mailboxes", lambda: all(each["reachable"] for each in self.api.get("/workers")["workers"]))
        self.outcome.spend_limit = spend_limit

    def post(self, question):
        """As a mail server would: again and again, until it is taken."""
        domain = at(question.asker).partition("@")[2]
        proof = (
            f"dmarc=pass header.from={domain}" if question.is_outsiders else f"auth=pass smtp.auth={at(question.asker)}"
        )
        report = f"mx.test; {proof if question.is_verified else f'dmarc=fail header.from={domain}'}"
        headers = {"Message_ID": question.id, "Subject": question.subject, "Authentication_Results": report}
        self.outcome.rates_when_asked[question.id] = self.outcome.rate
        message = letter(question.asker, question.worker, question.text, **headers)

        def taken():
            with suppress(OSError):
                self.mail.deliver(at(question.worker), message)
                return True

        wait_for("Dovecot to take a message", taken)
        self.outcome.questions.append(question)

    def import_note(self):
        """Work for the extractor and the index. False where the server was unavailable."""
        name = f"crate{secrets.token_hex(4)}"
        row = {"id": name, "thread": name, "author": at("mia"), "text": f"We keep the spare hinges in {name}."}
        file = self.server.write("note.jsonl", json.dumps(row | {"time": "2026-03-04T09:00:00Z"}))
        done = self.server.invoke("import", file, "--space", "crates", "--place", "Build", "--json")
        assert done.exit_code in (0, 75), done.output
        if done.exit_code == 0:
            self.outcome.notes[name] = False
        return done.exit_code == 0

    def raise_rate(self):
        """Replace the helpdesk's verified answer."""
        answer = {"question": questions.MILEAGE, "text": f"It is {self.outcome.rate + 1}p a mile.", "place": "Build"}
        wait_for("a verified answer", lambda: self.api.post("/answers", **answer))
        self.outcome.rate += 1

    def raise_limit(self):
        """The spend is read while the limit stands. The requests that it held must then be answered."""
        if not self.limit_is_raised:
            self.outcome.spent, path = self.model.thrifty_spend, f"/workers/{company.THRIFTY}"
            wait_for("a higher limit", lambda: self.api.send("PATCH", path, json={"spend_limit": 10_000}))
            self.limit_is_raised = True

    def hand_overs(self):
        """The ID of the mail behind each, and why it was handed over. No one person may list them all."""
        return self._read(lambda tx: [(f"<{tx.need(Request, h.request).ref}>", h.matter) for h in tx.find(HandOver)])

    def reminders_to_come(self):
        return self._read(
            lambda tx: [each for each in tx.find(Job, state=OneOf(OPEN)) if each.call.ability == "remind"]
        )

    def _read(self, look):
        async def read(store):
            [org] = await store.catalog(SERVER).read(lambda tx: tx.find(Tenancy))
            return await store.catalog(org.id).read(look)

        where = (
            (self.neo4j.url, all_kinds(), "neo4j", NEO4J_PASSWORD)
            if self.neo4j
            else (str(self.server.home / "catalog.db"), all_kinds())
        )
        with closing(open_store(*where)) as store:
            return asyncio.run(read(store))

    def logged(self, words):
        return (self.server.folder / "serve.log").read_text(errors="replace").count(words)

    def finds(self, words):
        return any(words in hit["text"] for hit in self.api.post("/search", query=words)["hits"])

    def processes(self, kind):
        """Only ever this server's own."""
        family = {each.pid: each for each in psutil.Process(self.server.process.pid).children(recursive=True)}
        actors = sorted(self.api.get("/status")["actors"], key=lambda actor: actor["name"])
        return [family[each["pid"]] for each in actors if each["kind"] == kind and each["pid"] in family]

    def victim(self, kind, dice):
        return dice.choice(wait_for(f"a {kind} actor", lambda: self.processes(kind)))


@contextmanager
def staged(engine, silence, mounts, with_models, keep_log=None):
    with ExitStack() as stack:
        # Short, since Ray's sockets go below it. So do the folders that a killed Ray leaves behind.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="chaos", dir="/tmp")))
        (folder / "home").mkdir(mode=0o700)
        disk = stack.enter_context(SmallDisk(folder / "home") if mounts else SizeLimit())
        dovecot = Dovecot(
            shutil.which("dovecot") or "/usr/sbin/dovecot",
            Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="dovecot"))),
        )
        stack.callback(dovecot.stop)
        dovecot.start()
        mail, model = stack.enter_context(WatchedMail(dovecot)), stack.enter_context(WatchedModel())
        threading.Thread(target=model.serve_forever, daemon=True).start()
        stack.callback(model.shutdown)
        stack.callback(model.flowing.set)
        chat_model = model.settings(output_price=company.OUTPUT_PRICE, max_tokens=company.TOKEN_CAP).model_dump_json()
        models = {"readers_per_node": 2} if with_models else {"embedder": ""}
        server = Server(folder, chat_model=chat_model, sender_rate=6000, silence_seconds=silence, **models)
        server.env["TMPDIR"] = str(folder)
        neo4j = None
        if engine == "neo4j":
            (folder / "neo4j").mkdir()
            neo4j = Neo4jServer(folder / "neo4j")
            stack.callback(neo4j.stop)
            neo4j.start()
            server.env |= {"JOURNEYMAN_STORE": neo4j.url, "JOURNEYMAN_STORE_PASSWORD": NEO4J_PASSWORD}
        if keep_log:
            keep_log.write_text("")
            (folder / "serve.log").symlink_to(keep_log.absolute())
        stack.callback(lambda: server.process and server.process.poll() is None and server.crash())
        yield Stage(server, mail, model, neo4j, disk, with_models)
