"""What an approver is shown, and the digest that binds their decision to it."""

import hashlib
import json

from pydantic import Field

from journeyman.graph.records.approvals import Approval
from journeyman.graph.records.conversations import Citation, Outgoing, Request
from journeyman.graph.records.teams import UNLISTED
from journeyman.graph.records.values import Value
from journeyman.graph.store import Transaction
from journeyman.org.people import directory


class Proposal(Value):
    digest: str = Field(default="", description="A decision can carry it, to bind what was read")
    asker: str = ""
    verified: bool = True
    question: str = ""
    recipients: list[str] = []
    subject: str = ""
    text: str = Field(default="", description="The draft, or the tool's arguments")
    citations: list[Citation] = []
    tool: str = ""
    may_edit: bool = False


def of(tx: Transaction, approval: Approval) -> Proposal:
    request = tx.need(Request, approval.request)
    asked = Proposal(asker=request.sender, verified=request.verified, question=request.text)
    if approval.message is None:
        return asked.model_copy(update={"digest": approval.digest, "tool": approval.tool, "text": approval.arguments})
    message = tx.need(Outgoing, approval.message)
    draft = {
        "digest": digest_of_message(tx, message),
        "recipients": [
            "others whom Teams doesn't list" if each == UNLISTED else each for each in _readers(tx, message)
        ],
        "subject": message.subject,
        "text": message.text,
        "citations": list(message.citations),
        "may_edit": not message.reached_anyone,
    }
    return asked.model_copy(update=draft)


def digest_of_message(tx: Transaction, message: Outgoing) -> str:
    cited = [each.model_dump(mode="json") for each in message.citations]
    return digest_of(message.id, message.subject, message.text, cited, sorted(_readers(tx, message)))


def digest_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def _readers(tx: Transaction, message: Outgoing) -> list[str]:
    """List a message's recipients with their groups' members, so that one who joins is a new recipient."""
    return list(dict.fromkeys([*message.recipients, *directory.expand(tx, message.recipients)]))
