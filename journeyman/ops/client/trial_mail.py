"""Someone at a trial's post office, who writes to workers and reads their replies."""

import email
import email.policy
import imaplib
import smtplib
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from email.message import EmailMessage
from email.utils import formatdate, make_msgid, parsedate_to_datetime
from typing import Any, NamedTuple

from journeyman.graph.records.values import domain_of
from journeyman.outcomes import Refused, Unavailable

HOST = "127.0.0.1"
SENT = "Sent"


class Filed(NamedTuple):
    message: EmailMessage
    time: datetime
    """By the post office's clock, since a trial's calendar can move."""


class TrialMailClient:
    def __init__(self, post_office: Mapping[str, Any] | None, address: str) -> None:
        if post_office is None:
            raise Refused("trial-only", "Only a trial has a post office.", "Use your own mail program.")
        self._office = post_office
        self.address = address

    def write(
        self, to: str, subject: str, text: str, cc: Sequence[str] = (), answering: str | None = None, keep: bool = False
    ) -> str:
        """Send a mail, and return its Message-ID with brackets. `keep` files a copy, for `latest` to find."""
        written = datetime.now(UTC)
        message, id = EmailMessage(), make_msgid(domain=domain_of(self.address))
        headers = {"From": self.address, "To": to, "Cc": ", ".join(cc), "Subject": subject, "Date": formatdate()}
        try:
            for name, value in (headers | {"Message-ID": id, "In-Reply-To": answering or ""}).items():
                if value:
                    message[name] = value
            message.set_content(text)
            with smtplib.SMTP(HOST, self._office["smtp_port"], local_hostname="localhost", timeout=30) as smtp:
                smtp.login(self.address, self._office["password"])
                smtp.send_message(message)
        except (ValueError, smtplib.SMTPRecipientsRefused, smtplib.SMTPAuthenticationError) as error:
            raise Refused("bad-input", f"The message was not taken: {error}.", "Check its addresses.") from error
        except OSError as error:
            raise Unavailable(f"The post office doesn't answer ({error}).") from error
        if keep:
            with self._logged_in() as imap:
                imap.create(SENT)  # declined once it exists
                copy = message.as_bytes(policy=email.policy.SMTPUTF8)
                if imap.append(SENT, "", imaplib.Time2Internaldate(written), copy)[0] != "OK":
                    raise Unavailable("The message was sent, but the post office kept no copy.")
        return id

    def mail(self) -> list[EmailMessage]:
        with self._logged_in() as imap:
            return [each.message for each in _filed_in(imap, "INBOX")]

    def latest(self, most: int) -> list[Filed]:
        """List up to `most` of the latest messages that came in, and as many that were kept."""
        with self._logged_in() as imap:
            return [*_filed_in(imap, "INBOX", most), *_filed_in(imap, SENT, most)]

    @contextmanager
    def _logged_in(self) -> Iterator[imaplib.IMAP4]:
        if not self.address.isascii():
            raise Refused("bad-input", f"The mailbox of {self.address} can't be opened.", "Use an address in ASCII.")
        try:
            with imaplib.IMAP4(HOST, self._office["imap_port"], timeout=30) as imap:
                imap.login(f'"{self.address}"', self._office["password"])
                yield imap
        except (OSError, imaplib.IMAP4.error) as error:
            raise Unavailable(f"The post office doesn't answer ({error}).") from error

    def replies_to(self, id: str, wait: float = 0, beyond: int = 0) -> list[EmailMessage]:
        """List the replies to a message, waiting up to `wait` seconds for there to be more than `beyond`."""
        deadline = time.monotonic() + wait
        while True:
            replies = [message for message in self.mail() if id in str(message["In-Reply-To"])]
            if len(replies) > beyond or time.monotonic() >= deadline:
                return replies
            time.sleep(0.1)


def _filed_in(imap: imaplib.IMAP4, folder: str, most: int | None = None) -> list[Filed]:
    outcome, (count, *_) = imap.select(folder, readonly=True)
    if (folder == SENT and outcome == "NO") or count == b"0":
        return []
    first = max(int(count or 0) - most + 1, 1) if most else 1
    parts = imap.fetch(f"{first}:*", "(INTERNALDATE BODY.PEEK[])")[1]
    return [
        Filed(email.message_from_bytes(part[1], policy=email.policy.default), _arrival(part[0]))
        for part in parts
        if isinstance(part, tuple)
    ]


def _arrival(heading: bytes) -> datetime:
    return parsedate_to_datetime(heading.split(b'"')[1].decode().replace("-", " ", 2))


def as_fields(message: EmailMessage) -> dict[str, str]:
    body = message.get_body(("plain", "html"))
    headers = {
        name.lower().replace("-", "_"): str(message[name] or "") for name in ("From", "To", "Subject", "Message-ID")
    }
    return headers | {"text": body.get_content().replace("\r\n", "\n") if body else ""}
