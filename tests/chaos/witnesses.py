"""What is seen from outside the server: at the mail server, at the model, and by someone who keeps asking."""

import email
import email.policy
import itertools
import json
import threading
import time

from harness.office import text_of
from harness.server import TRAIN
from harness.services.chat import ScriptedModel
from harness.services.submission import MailServer
from journeyman.ops.client.client import Client
from journeyman.outcomes import Refused, Unavailable
from tests.chaos import company
from tests.chaos.checks import Mail, Probe


def mail_from(raw, recipient):
    message = email.message_from_bytes(raw, policy=email.policy.default)
    author = message["From"].addresses[0].username
    return Mail(str(message["Message-ID"]), str(message["In-Reply-To"]), author, recipient, text_of(message))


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
        if asked and answer.startswith("250") and author in company.WORKERS:
            self.answered.add(asked.strip())
        return answer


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
        return company.CALL_PRICE * sum(company.THRIFTY_QUESTION in each.asked["message"] for each in self.talks)

    def handle_error(self, *_):
        """A caller that was killed has hung up."""


class Prober(threading.Thread):
    """Ada, who searches and asks in turn. Her questions have answers, but for one that is behind a wall."""

    def __init__(self, home):
        super().__init__(daemon=True)
        self.home, self.probes, self.done = home, [], threading.Event()

    def run(self):
        walled = company.about_vault("Southgate")
        rounds = [
            ("/search", {"query": TRAIN}, company.PLATFORM),
            ("/ask", {"question": TRAIN}, company.PLATFORM),
            ("/search", {"query": walled}, None),
        ]
        for path, body, answer in itertools.cycle(rounds):
            began = time.monotonic()
            outcome, text = self._try(path, body)
            self.probes.append(Probe(outcome, text, answer, time.monotonic() - began))
            if self.done.wait(0.25):
                return

    def _try(self, path, body):
        try:
            return "answered", json.dumps(Client.of(self.home).post(path, **body))
        except Refused as refusal:
            return "refused", str(refusal)
        except Unavailable as outage:
            return "crashed" if str(outage).startswith("The server failed") else "unavailable", str(outage)
