"""`journeyman demo`: a company's past, and then a cited answer, a wall, a pause and a hand-over, all by real mail."""

import os
import shlex
import shutil
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from journeyman.ops.cli import display
from journeyman.ops.cli.command import Cli
from journeyman.ops.client.trial_mail import TrialMailClient, as_fields
from journeyman.ops.demo import script
from journeyman.ops.demo.company import at
from journeyman.ops.demo.history import History
from journeyman.ops.demo.server import DemoServer, demo_server
from journeyman.ops.server.home import Home


def run_demo(home: Home, cli: Cli, *, once: bool) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print("Starting Harbourline, an invented company.", file=sys.stderr)
    days = script.days()
    with demo_server(home.demo, days_ago=max(days)) as server:
        print(f"Living through its last {max(days)} days, by real mail. Days to go:", end="", file=sys.stderr)
        try:
            History(server).live(days, lambda ago: print(f" {ago}", end="", file=sys.stderr, flush=True))
        finally:
            print(file=sys.stderr)
        tour = _Tour(server, (lambda text: print(text, file=sys.stderr)) if cli.as_json else print)
        tour.run()
        link = server.api.post("/console-link")
        invitation = "" if once else _invitation(home, server.post_office, link["url"])
        cli.show({"exchanges": tour.exchanges, "console": link}, invitation)
        sys.stdout.flush()
        if not once:
            with suppress(KeyboardInterrupt):
                server.process.wait()


class _Tour:
    def __init__(self, server: DemoServer, say: Callable[[str], None]) -> None:
        self._server, self._api = server, server.api
        self._say = say
        self.exchanges: list[dict[str, Any]] = []

    def run(self) -> None:
        self._say("\n1. A cited answer. Wren is a worker, and Bo mails it a question.")
        self._await_reply(*self._ask("bo", "Pallets", "Who do we buy our pallets from?"))

        self._say("\n2. A wall. Bo works for the client Northwind. Cy doesn't, and asks the same.")
        for asker in ("bo", "cy"):
            self._await_reply(*self._ask(asker, "Rates", "What storage rate did we agree with Northwind?"))

        self._say("\n3. The kill switch. Wren is paused, and Eli writes to it.")
        self._api.post("/workers/Wren/pause")
        eli, question = self._ask("eli", "Printer", "How do I reset the label printer?")
        self._server.until(lambda: eli.replies_to(question))  # the notice that Wren is paused
        time.sleep(2)
        self._say(
            f"\n   Replies from Wren while it is paused: {len(self._from_wren(eli, question))}. Now it is resumed."
        )
        self._api.post("/workers/Wren/resume")
        self._await_reply(eli, question)
        self._hand_over()
        self._correct()
        self._chase()

    def _hand_over(self) -> None:
        self._say("\n4. A hand-over. A client reports an outage, and Wren fetches a person at once.")
        outage = "The cold room at your dock has failed, and our vaccines are warming up. Please act now!"
        self._await_reply(*self._ask("nia@northwind.example", "Cold room", outage))
        di = TrialMailClient(self._server.post_office, at("di"))
        notice = self._server.until(lambda: _with_words(di, outage))[0]
        self._say(f"\n   Di leads Northwind's project, and gets this: {notice['subject']}")
        self._show(notice["text"])

    def _correct(self) -> None:
        self._say("\n5. A correction. Mia leads Operations and puts an answer right once. Bo then asks in other words.")
        self._await_reply(*self._ask("mia", "Overtime", "When must overtime claims reach payroll?"))
        for words in ("That's out of date. Payroll now needs them by the 15th of the month.", "Yes"):
            self._await_reply(*self._ask("mia", "Re: Overtime", words, self.exchanges[-1]["reply"]["message_id"]))
        self._await_reply(*self._ask("bo", "Claims", "What is the deadline for overtime claims?"))

    def _chase(self) -> None:
        self._say(
            "\n6. A chase. A week ago, Di had Wren track an action of Cy's. It is late, so Wren has written to Cy."
        )
        cy, di = (TrialMailClient(self._server.post_office, at(name)) for name in ("cy", "di"))
        chase = self._server.until(lambda: _with_words(cy, "its date has passed"))[-1]
        self._show(chase["text"])
        self._await_reply(*self._ask("cy", f"Re: {chase['subject']}", "Done, there are 212.", chase["message_id"]))
        self._say("\n   Di hears of it:")
        self._show(self._server.until(lambda: _with_words(di, "there are 212"))[0]["text"])

    def _ask(self, name: str, subject: str, text: str, answering: str | None = None) -> tuple[TrialMailClient, str]:
        self._say(f"\n   {at(name)} → {at('wren')}: {text}")
        self.exchanges.append({"from": at(name), "question": text})
        writer = TrialMailClient(self._server.post_office, at(name))
        return writer, writer.write(at("wren"), subject, text, [], answering, keep=True)

    def _await_reply(self, writer: TrialMailClient, question: str) -> None:
        reply = self.exchanges[-1]["reply"] = self._server.until(lambda: self._from_wren(writer, question))[0]
        self._show(reply["text"])

    def _show(self, text: str) -> None:
        self._say("\n" + "\n".join(f"   │ {line}".rstrip() for line in display.wrapped(text).splitlines()))

    def _from_wren(self, writer: TrialMailClient, question: str) -> list[dict[str, str]]:
        return [reply for reply in map(as_fields, writer.replies_to(question)) if at("wren") in reply["from"]]


def _with_words(reader: TrialMailClient, words: str) -> list[dict[str, str]]:
    return [each for each in map(as_fields, reader.mail()) if words in each["text"]]


def _invitation(home: Home, office: dict[str, Any], link: str) -> str:
    program = "journeyman" if shutil.which("journeyman") else os.path.relpath(sys.argv[0])
    elsewhere = f"    export JOURNEYMAN_HOME={shlex.quote(str(home.demo.folder))}\n" if home.sign_in.exists() else ""
    return f"""
Harbourline stays up until you press Ctrl-C. In another terminal, write to Wren:

{elsewhere}    {program} mail send wren "Can we take deliveries at night?" --as {at("bo")}

Or use any mail program, as any of these people: 127.0.0.1, SMTP port {office["smtp_port"]}, IMAP port \
{office["imap_port"]},
no TLS, password {office["password"]}. To have Wren answer from your own mbox, Maildir or .eml files:

    {program} import ~/archive.mbox --space mine --place Operations --wait

The next demo starts afresh, so nothing that you import here is kept.

Open the console. This link signs you in as Ada, the admin, and `{program} console` prints a fresh one:

    {link}

View it as Mia for Wren's review, a client's reply and a decision to approve, and as Di for an urgent thread and a
message held between two clients."""
