"""Who the members of a roster are, as addresses that the rules can judge."""

from collections.abc import Sequence

from journeyman.graph.ids import stable_id
from journeyman.graph.records.org import Person
from journeyman.graph.records.teams import NO_MAIL, UNLISTED, Chat, TeamsBot
from journeyman.graph.records.values import domain_of
from journeyman.graph.store import Transaction
from journeyman.mailbox.teams.chat_messages import ChatMember
from journeyman.org.access.readers import ClientDomains
from journeyman.org.people import directory

_STAFF_ROLES = ("user", "member", "owner", "admin")


def person_for(tx: Transaction, bot: TeamsBot, member: ChatMember) -> Person | None:
    """Find the person who a chat member is. Only the org's own tenant vouches for an address, and not for a guest's."""
    if member.tenant != bot.tenant or member.role not in _STAFF_ROLES or "#ext#" in member.login:
        return None
    holders = (directory.holder_of(tx, address) for address in (member.login, member.email) if address)
    found = list({holder.id: holder for holder in holders if holder}.values())
    return found[0] if len(found) == 1 and isinstance(found[0], Person) and not found[0].left else None


def address_for(tx: Transaction, bot: TeamsBot, member: ChatMember) -> str:
    """Return a member's address. A stranger's is made up, so that what they claim can open nothing."""
    person = person_for(tx, bot, member)
    return person.email if person else f"{stable_id('stranger', member.object_id or member.id)}@{NO_MAIL}"


def addresses(tx: Transaction, bot: TeamsBot, chat: Chat, roster: Sequence[ChatMember]) -> dict[str, str]:
    """Return the address of everyone who can read a chat, by their IDs in Teams."""
    found = {member.id: address_for(tx, bot, member) for member in roster if member.id != f"28:{bot.app_id}"}
    return found | {UNLISTED: UNLISTED} if chat.open_ended or not found or "" in found else found


def clients_among(tx: Transaction, roster: Sequence[ChatMember]) -> frozenset[str]:
    """Return the clients whose guests are in a chat. That gives a guest no access, but makes the chat the client's."""
    outside = (member.email for member in roster if member.email and not directory.holder_of(tx, member.email))
    return ClientDomains(tx).clients_at(map(domain_of, outside))
