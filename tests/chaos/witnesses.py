"""What is seen from outside the server: at the mail server, at the model, and by someone who keeps asking."""

import email
import email.policy
import itertools
import json
import threading
import time

from harness.office import at, text_of
from harness.server import TRAIN
from harness.services.chat import ScriptedModel
from harness.services.submission import MailServer
from journeyman.ops.client.client import Client
from journeyman.outcomes import Refused, Unavailable
from tests.chaos import company, questions
from tests.chaos.checks import Mail, Probe

BY_MEANING = "Von welchem Gleis fährt der Zug ab?"
"""It has no word in common with its answer."""
ASKING = ("/ask", {"question": TRAIN}, company.PLATFORM)


def name_of(address):
    return address.removesuffix(at(""))


def mail_from(raw, recipient):
    message = email.message_from_bytes(raw, policy=email.policy.default)
    author, outcome = message["From"].addresses[0].username, str(message["Journeyman-Outcome"])
    return Mail(str(message["Message-ID"]), str(message["In-Reply-To"]), author, recipient, text_of(message), outcome)


class WatchedMail(MailServer):
    def __init__(self, dovecot):
        super().__init__(dovecot)
        self.sends = []
        """The author of each message that was handed over, and when its MAIL command came."""
        self.answered = set()

    async def handle_MAIL(self, client, _session, envelope, *_):
        envelope.begun = time.monotonic()
        return await super().handle_MAIL(client)

    async def handle_DATA(self, client, session, envelope):
        author = envelope.mail_from.partition("@")[0]
        self.sends.append((author, envelope.begun))
        answer = await super().handle_DATA(client, session, envelope)
        asked = email.message_from_bytes(envelope.original_content)["In-Reply-To"]
        # While the support desk is paused, an outsider hears from the system address.
        is_a_reply = author in company.WORKERS or any("@" in name_of(each) for each in envelope.rcpt_tos)
        if asked and answer.startswith("250") and is_a_reply and "@chaos." in asked:
            self.answered.add(asked.strip())
        return answer

    def delivered(self):
        """All that is in the mailbox of anyone to whom the server has written."""
        addresses = {address for each in self.submitted for address in each.recipients}
        return [mail_from(raw, name_of(each)) for each in sorted(addresses) for raw in self.dovecot.read_raw(each)]


class WatchedModel(ScriptedModel):
    """It words nothing, so every reply quotes. A call counts as paid once it has arrived."""

    def __init__(self):
        super().__init__()
        self.flowing, self.stalled = threading.Event(), threading.Event()
        self.flowing.set()
        self.script = lambda _: self._after_any_stall({"notes": [], "opinions": []})
        self.loop = lambda _: self._after_any_stall("")

    def _after_any_stall(self, reply):
        if not self.flowing.is_set():
            self.stalled.set()
            self.flowing.wait()
        return reply

    @property
    def thrifty_spend(self):
        own = (questions.THRIFTY_TRAIN, questions.MILEAGE)
        return company.CALL_PRICE * sum(words in each.asked["message"] for each in self.talks for words in own)

    def handle_error(self, *_):
        """A caller that was killed has hung up."""


class Prober(threading.Thread):
    """Ada, who searches and asks in turn. Her questions have answers, but for one that is behind a wall."""

    def __init__(self, home, outcome, rounds=None, rest=0.5):
        super().__init__(daemon=True)
        self.home, self.outcome, self.rest, self.done = home, outcome, rest, threading.Event()
        self.rounds = rounds or [
            ("/search", {"query": BY_MEANING if outcome.with_models else TRAIN}, company.PLATFORM),
            ASKING,
            ("/search", {"query": questions.about_vault("Southgate")}, None),
        ]

    def run(self):
        for path, body, answer in itertools.cycle(self.rounds):
            began = time.monotonic()
            outcome, text = self._try(path, body)
            self.outcome.probes.append(Probe(outcome, text, answer, time.monotonic() - began))
            if self.done.wait(self.rest):
                return

    def _try(self, path, body):
        try:
            return "answered", json.dumps(Client.of(self.home).post(path, **body))
        except Refused as refusal:
            return "refused", str(refusal)
        except Unavailable as outage:
            return "crashed" if str(outage).startswith("The server failed") else "unavailable", str(outage)
