"""Writing a permitted message for Teams. The AI label and the badge are added here, by code, to every part."""

import json
import re
from collections.abc import Iterator
from html import escape
from typing import Any

from journeyman.graph.records.conversations import Citation, Outgoing
from journeyman.language.messages import speaking
from journeyman.mailbox.approvals.proposals import Proposal
from journeyman.mailbox.outbound.composing import OPEN, describe
from journeyman.mailbox.outbound.permits import Permit
from journeyman.mailbox.teams.chat_messages import ChatMessage

LONGEST_PART = 20_000
"""UTF-16 units of markup. With twenty citations and the badge, a part stays under 80 kB."""
MOST_CITATIONS = 20
LONGEST_PROPOSAL = 20_000
"""Characters of a card's JSON."""
BUTTONS = {
    "pause": "Pause it",
    "renew": "Renew it",
    "approve": "Approve",
    "edit": "Send my version",
    "reject": "Reject",
    "take": "I'll take it",
    "close": "It is dealt with",
    "hand-back": "Hand it back",
}
_MARK = re.compile(r"\[(\d{1,4})\]")


def compose(permit: Permit) -> list[ChatMessage]:
    """Split a message into parts, always the same, so that a successor can carry on where another stopped."""
    message = permit.message
    if message.kind == "notice":
        return [ChatMessage(card=_card(permit))]
    numbered = dict(enumerate(message.citations, 1))
    unmarked = [f"[{number}]" for number in numbered if number not in _marks(message.text)]
    parts = _parts("\n\n".join(filter(None, [message.text, " ".join(unmarked)])), set(numbered))
    claim = speaking(message.language)(_claim)
    return [
        ChatMessage(
            f"{_markup(part.strip())}<br><br><i>{_markup(permit.badge)}</i>",
            _label([claim(n, numbered[n], permit.links.to_source(n)) for n in sorted(_marks(part) & set(numbered))]),
        )
        for part in parts
    ]


def _markup(text: str) -> str:
    """Write text as markup, since Markdown can't keep every character as it is."""
    return escape(text, quote=False).replace("\n", "<br>")


def _marks(text: str) -> set[int]:
    return set(map(int, _MARK.findall(text)))


def _fits(text: str, cited: set[int]) -> bool:
    size = len(_markup(text).encode("utf-16-le", "replace")) // 2 + text.count('"') + text.count("\\")
    return size <= LONGEST_PART and len(_marks(text) & cited) <= MOST_CITATIONS


def _parts(text: str, cited: set[int]) -> list[str]:
    parts = [""]
    for piece in _pieces(text, cited):
        if _fits(parts[-1] + piece, cited):
            parts[-1] += piece
        else:
            parts.append(piece)
    return [part for part in parts if part.strip()] or [""]


def _pieces(text: str, cited: set[int]) -> Iterator[str]:
    """Yield whole lines where they fit. A longer one is halved, at a space if it has one."""
    for line in text.splitlines(keepends=True):
        if _fits(line, cited):
            yield line
        else:
            middle = line.rfind(" ", len(line) // 4, len(line) // 2) + 1 or len(line) // 2
            yield from _pieces(line[:middle], cited)
            yield from _pieces(line[middle:], cited)


def _label(claims: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        "type": "https://schema.org/Message",
        "@type": "Message",
        "@context": "https://schema.org",
        "additionalType": ["AIGeneratedContent"],
        "citation": claims or None,
    }


def _claim(number: int, citation: Citation, link: str) -> dict[str, Any]:
    source = {"@type": "DigitalDocument", "name": _cut(describe(citation), 80), "abstract": _cut(citation.quote, 160)}
    return {"@type": "Claim", "position": number, "appearance": source | ({"url": link} if link else {})}


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def _card(permit: Permit) -> dict[str, Any]:
    notice, proposal, link = permit.message, permit.proposal, permit.links.page
    body = [_block(notice.subject, weight="Bolder"), *(_block(line) for line in notice.text.splitlines() if line)]
    actions = [] if notice.approval else [_button(verb, notice=notice.id) for verb in notice.buttons]
    # Nobody is offered a button for what they can't read in full.
    if proposal and len(json.dumps(asking := _asking(notice, proposal))) <= LONGEST_PROPOSAL:
        body, actions = body + asking[0], asking[1]
    elif notice.approval:
        body.append(_block("Read it in the console, under Approvals."))
    return {
        "type": "AdaptiveCard",
        "version": "1.4",
        "body": [*body, _block(permit.badge, size="Small", isSubtle=True)],
        "actions": actions + [{"type": "Action.OpenUrl", "title": OPEN, "url": link}] * bool(link),
    }


def _asking(notice: Outgoing, proposal: Proposal) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """Return the blocks that show a proposal, and the actions that decide it."""
    asker = proposal.asker + ("" if proposal.verified else " (unverified)")
    heading = f"Tool: {proposal.tool}" if proposal.tool else f"To: {', '.join(proposal.recipients)}"
    blocks = [
        _block(f"{asker} wrote:", weight="Bolder"),
        _block(_cut(" ".join(proposal.question.split()), 1000) or "This is a run of a job that they set."),
        _block(heading, weight="Bolder"),
        *[_block(f"Subject: {proposal.subject}", weight="Bolder")] * bool(proposal.subject),
        *(_block(line) for line in proposal.text.splitlines() if line),
        *(_block(f"[{n}] {describe(each)}", size="Small") for n, each in enumerate(proposal.citations, 1)),
    ]
    data = {"notice": notice.id, "digest": proposal.digest}
    field = {"type": "Input.Text", "id": "text", "label": "The reply", "isMultiline": True, "value": proposal.text}
    form = {"type": "AdaptiveCard", "body": [field], "actions": [_button("edit", **data)]}
    editing = [{"type": "Action.ShowCard", "title": "Edit", "card": form}] * proposal.may_edit
    return blocks, [_button("approve", **data), *editing, _button("reject", **data)]


def _block(text: str, **style: object) -> dict[str, Any]:
    """Build a block of plain text. Unlike a TextBlock, a TextRun is never read as Markdown."""
    return {"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": text, **style}]}


def _button(verb: str, **data: str) -> dict[str, Any]:
    return {"type": "Action.Execute", "title": BUTTONS[verb], "verb": verb, "data": data}
