"""Writing a permitted message as mail. The badge is added here, by code, to all that goes out."""

import email.policy
import re
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import format_datetime
from html import escape

from journeyman.graph.records.conversations import Citation
from journeyman.language.messages import day, say, speaking
from journeyman.mailbox.outbound.permits import Permit

OPEN = "Open in Journeyman"
_MESSAGE_ID = re.compile(r"[!-;=?-~]{1,900}")


def compose(permit: Permit) -> bytes:
    message, sender = permit.message, permit.sender
    mail = EmailMessage()
    with speaking(message.language):
        mail.set_content(_plain(permit), cte="quoted-printable")
        mail.add_alternative(_html(permit), subtype="html", cte="quoted-printable")
    mail["From"] = _address(sender.email, sender.name)
    mail["To"] = _address(message.recipients[0])
    if copied := message.recipients[1:]:
        mail["Cc"] = tuple(map(_address, copied))
    mail["Subject"] = " ".join(message.subject.replace("=?", "= ?").split())  # or it would be decoded a second time
    if permit.reply_to:
        mail["Reply-To"] = _address(permit.reply_to)
    mail["Date"] = format_datetime(message.made)
    mail["Message-ID"] = f"<{message.ref}>"
    if parents := [f"<{ref}>" for ref in message.parents if _MESSAGE_ID.fullmatch(ref) and "=?" not in ref]:
        mail["In-Reply-To"], mail["References"] = parents[-1], " ".join(parents)
    mail["Auto-Submitted"] = "auto-replied" if message.parents else "auto-generated"
    mail["X-Auto-Response-Suppress"] = "All"
    if message.worker:
        mail["X-AI-Worker"] = message.worker
    if message.outcome:
        mail["Journeyman-Outcome"] = message.outcome
    # At the usual width, a long Message-ID would be encoded, and the reply would fall out of its thread.
    utf8 = not all(address.isascii() for address in (sender.email, *message.recipients))
    return mail.as_bytes(policy=email.policy.SMTP.clone(max_line_length=998, utf8=utf8))


def describe(citation: Citation) -> str:
    when = day(citation.time) if citation.time else say("undated")
    title = f"{citation.subject} ({citation.location})".lstrip() if citation.location else citation.subject
    line = say("source_line", author=citation.author or title, day=when, space=citation.space_name)
    return f"{line}: {title}" if title and citation.author else line


def _address(email: str, name: str = "") -> Address:
    user, _, domain = email.rpartition("@")
    return Address(name, user, domain)


def _plain(permit: Permit) -> str:
    links, sources = permit.links, []
    for number, citation in enumerate(permit.message.citations, 1):
        sources.append(f"[{number}] {describe(citation)}")
        if link := links.to_source(number):
            sources.append(f"    {link}")
    parts = [
        permit.message.text,
        links.page and f"{OPEN}: {links.page}",
        "\n".join([say("sources"), *sources]) if sources else "",
        f"-- \n{permit.badge}",
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _linked(words: str, link: str) -> str:
    return f'<a href="{escape(link)}">{escape(words)}</a>' if link else escape(words)


def _html(permit: Permit) -> str:
    paragraphs = [escape(each).replace("\n", "<br>") for each in permit.message.text.split("\n\n")]
    if permit.links.page:
        paragraphs.append(_linked(OPEN, permit.links.page))
    sources = "".join(
        f"<li>{_linked(describe(each), permit.links.to_source(number))}</li>"
        for number, each in enumerate(permit.message.citations, 1)
    )
    small = "font-size:13px;color:#57606a"
    return (
        '<div style="font-family:system-ui,sans-serif;font-size:15px;line-height:1.5;max-width:42em">\n'
        + "".join(f"<p>{paragraph}</p>\n" for paragraph in paragraphs)
        + (f'<p style="{small};margin-bottom:0"><b>{escape(say("sources"))}</b></p>\n' if sources else "")
        + (f'<ol style="{small};margin-top:4px">{sources}</ol>\n' if sources else "")
        + f'<p style="{small};border-top:1px solid #d0d7de;padding-top:8px">{escape(permit.badge)}</p>\n</div>\n'
    )
