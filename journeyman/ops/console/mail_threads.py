"""A trial mailbox's messages, as threads to show."""

import re
from collections.abc import Iterable
from datetime import datetime
from email.utils import getaddresses
from typing import NamedTuple

from journeyman.graph.ids import stable_id
from journeyman.ops.client.trial_mail import Filed, as_fields


class ShownMail(NamedTuple):
    id: str
    parents: list[str]
    sender: str
    sender_name: str
    to: list[str]
    subject: str
    text: str
    time: datetime

    @property
    def key(self) -> str:
        return key_of(self.id)


def key_of(message_id: str) -> str:
    return stable_id("mail", message_id)


def threaded(filed: Iterable[Filed]) -> list[list[ShownMail]]:
    """Group messages into threads, with the latest thread first, and in each the earliest message."""
    known = {mail.id: mail for mail in map(_read, filed)}
    lines = {id: _line_of(mail, known) for id, mail in known.items()}
    threads: dict[str, list[ShownMail]] = {}
    # Times are whole seconds, and an answer often comes within the same one.
    for mail in sorted(known.values(), key=lambda mail: (mail.time, len(lines[mail.id]))):
        root = lines[mail.id][-1]
        threads[root] = [*threads.pop(root, []), mail]
    return list(reversed(threads.values()))


def pieces(text: str, own_url: str) -> list[str]:
    """Split a text into plain parts and links in turn. Only this server's own pages become links."""
    return re.split(rf"(?<![^\s(<])({re.escape(own_url)}/(?:[^\s<>\"]*[^\s<>\".,;:!?)])?)", text)


def _line_of(mail: ShownMail, known: dict[str, ShownMail]) -> list[str]:
    """List a mail's ID, and those of what it answers, back to the first."""
    line = [mail.id]
    while line[-1] in known and (parents := [id for id in known[line[-1]].parents if id not in line]):
        line.append(next((id for id in reversed(parents) if id in known), parents[0]))
    return line


def _read(filed: Filed) -> ShownMail:
    message, fields = filed.message, as_fields(filed.message)
    name, sender = next(iter(getaddresses([fields["from"]])), ("", ""))
    recipients = getaddresses([str(message[header]) for header in ("To", "Cc") if message[header]])
    return ShownMail(
        id=fields["message_id"].strip() or stable_id("mail", fields),
        parents=re.findall(r"<[^<>]+>", f"{message['References']} {message['In-Reply-To']}"),
        sender=sender.lower(),
        sender_name=name,
        to=[address.lower() for _, address in recipients if address],
        subject=fields["subject"],
        text=fields["text"].strip(),
        time=filed.time,
    )
