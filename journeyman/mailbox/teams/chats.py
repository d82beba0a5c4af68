"""The chats that a bot is in."""

from journeyman.graph.ids import stable_id
from journeyman.graph.records.teams import Chat, TeamsBot
from journeyman.graph.store import Transaction
from journeyman.mailbox.teams.activities import Activity


def of_activity(bot: TeamsBot, activity: Activity) -> Chat:
    """Return the chat that an activity describes, without storing it."""
    if activity.chat_kind in (None, "personal"):
        return _one_to_one(bot.id, activity.sender, activity.service_url).but(ref=activity.chat)
    return Chat(
        id=stable_id("chat", bot.id, activity.chat),
        bot=bot.id,
        kind=activity.chat_kind,
        key=stable_id("tk", "teams", bot.tenant, activity.chat),
        service_url=activity.service_url,
        ref=activity.chat,
        open_ended=activity.open_ended,
    )


def note(tx: Transaction, seen: Chat) -> Chat:
    known = tx.get(Chat, seen.id) or seen
    chat = known.but(service_url=seen.service_url, ref=seen.ref, open_ended=known.open_ended or seen.open_ended)
    return chat if chat == known and chat.version else tx.put(chat)


def aside_from(tx: Transaction, chat: Chat, member: str) -> Chat:
    """Return the one-to-one chat for private words to a member. It is opened only when there are some."""
    blank = _one_to_one(chat.bot, member, chat.service_url)
    return tx.get(Chat, blank.id) or tx.put(blank)


def _one_to_one(bot: str, member: str, service_url: str) -> Chat:
    id = stable_id("chat", bot, "with", member)
    return Chat(id=id, bot=bot, kind="personal", key=f"tk_{id}", service_url=service_url, ref=None, member=member)
