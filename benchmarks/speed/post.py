"""People at a trial's post office, and the bare echo bot that a worker is measured against."""

import asyncio
import email
import logging
import re
import time
from contextlib import asynccontextmanager
from email.message import EmailMessage

import aioimaplib
import aiosmtplib

from harness.office import at, letter

HOST = "127.0.0.1"
logging.getLogger("aioimaplib").setLevel(logging.ERROR)


class Mailer:
    """Keeps its connections open. One of them stays in IDLE, so that no arrival falls between two commands."""

    def __init__(self, name, idling, imap, smtp, seen):
        self.name, self._idling, self._imap, self._smtp, self._seen = name, idling, imap, smtp, seen

    @classmethod
    @asynccontextmanager
    async def of(cls, server, name):
        office = server.status["post_office"]
        idling, imap = connections = [aioimaplib.IMAP4(HOST, office["imap_port"], timeout=120) for _ in range(2)]
        for each in connections:
            await each.wait_hello_from_server()
            await each.login(at(name), office["password"])
            seen = aioimaplib.extract_exists(await each.select())
        idle = await idling.idle_start(timeout=3600)
        async with aiosmtplib.SMTP(
            hostname=HOST, port=office["smtp_port"], local_hostname="localhost", start_tls=False
        ) as smtp:
            await smtp.login(at(name), office["password"])
            yield cls(name, idling, imap, smtp, seen)
        idling.idle_done()
        await idle
        for each in connections:
            await each.logout()

    async def write(self, to, text):
        await self._smtp.send_message(letter(self.name, to, text))

    async def arrivals(self, seconds=120):
        """Waits for at least one."""
        while True:
            counts = _counts(await self._idling.wait_server_push(seconds))
            if counts and max(counts) > self._seen:
                first, self._seen = self._seen + 1, max(counts)
                return range(first, self._seen + 1)

    async def round_trip(self, to, text):
        """Returns when it began and ended."""
        start = time.monotonic()
        await self.write(to, text)
        await self.arrivals()
        return start, time.monotonic()

    async def echo(self):
        while True:
            numbers = await self.arrivals()
            await self._imap.noop()
            for number in numbers:
                asked = email.message_from_bytes(bytes((await self._imap.fetch(str(number), "(BODY.PEEK[])")).lines[1]))
                reply = EmailMessage()
                reply["From"], reply["To"], reply["In-Reply-To"] = at(self.name), asked["From"], asked["Message-ID"]
                reply.set_content(asked.get_payload())
                await self._smtp.send_message(reply)


async def exchanges(server, name, to, questions, pause=0.3):
    """Returns when each began and ended."""
    async with Mailer.of(server, name) as person:
        spans = []
        for question in questions:
            spans.append(await person.round_trip(to, question))
            await asyncio.sleep(pause)
        return spans


async def round_trips(server, name, to, questions, pause=0.3):
    return [end - start for start, end in await exchanges(server, name, to, questions, pause)]


def _counts(lines):
    return [int(found[1]) for line in lines if (found := re.match(rb"(\d+) EXISTS", line))]
