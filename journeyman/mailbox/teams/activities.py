"""What Teams posts to a bot, read into the few things that matter here."""

import html
import re
from typing import Any, Literal

from pydantic import AliasPath, AwareDatetime, BaseModel, ConfigDict, Field, ValidationError

from journeyman.documents.html_text import html_to_text
from journeyman.graph.records.teams import ChatKind
from journeyman.outcomes import Refused

LARGEST_ACTIVITY = 512 * 1024
_QUOTE_TAG = re.compile(r"<(/?)blockquote\b[^<>]*>", re.IGNORECASE)
_MENTION = re.compile(r"<(at|span)\b([^<>]*)>([^<>]*)</\1>", re.IGNORECASE)


def _at(*path: str, default: Any = ...) -> Any:
    return Field(default, validation_alias=AliasPath(*path))


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True)


class _Entity(_Part):
    type: str = ""
    text: str | None = None
    mentioned: str | None = _at("mentioned", "id", default=None)


class _Attachment(_Part):
    content_type: str = _at("contentType", default="")
    content: Any = None


class Activity(_Part):
    """What Teams posted to a bot. None of it is to be believed until the adapter has verified the request."""

    type: str
    id: str = ""
    name: str | None = None
    action: str | None = None
    timestamp: AwareDatetime | None = None
    local_time: AwareDatetime | None = _at("localTimestamp", default=None)
    channel: str = _at("channelId")
    service_url: str = _at("serviceUrl")
    recipient: str = _at("recipient", "id")
    sender: str = _at("from", "id")
    sender_name: str | None = _at("from", "name", default=None)
    chat: str = _at("conversation", "id")
    chat_kind: ChatKind | None = _at("conversation", "conversationType", default=None)
    chat_tenant: str | None = _at("conversation", "tenantId", default=None)
    tenant: str | None = _at("channelData", "tenant", "id", default=None)
    event: str | None = _at("channelData", "eventType", default=None)
    channel_type: str | None = _at("channelData", "channel", "type", default=None)
    meeting: str | None = _at("channelData", "meeting", "id", default=None)
    verb: str | None = _at("value", "action", "verb", default=None)
    notice: str | None = _at("value", "action", "data", "notice", default=None)
    digest: str | None = _at("value", "action", "data", "digest", default=None)
    typed: str | None = _at("value", "action", "data", "text", default=None)
    text: str | None = None
    entities: list[_Entity] | None = None
    attachments: list[_Attachment] | None = None

    @property
    def app_id(self) -> str:
        return self.recipient.removeprefix("28:").lower()

    @property
    def meaning(self) -> Literal["said", "edited", "deleted", "installed", "removed", "pressed"] | None:
        """What happened, or None for what is only acknowledged, such as a reaction."""
        match self.type:
            case _ if self.chat_kind is None:
                return None
            case "message" if self.id:
                return "said"
            case "messageUpdate" if self.id and self.event == "editMessage":
                return "edited"
            case "messageDelete" if self.id:
                return "deleted"
            case "installationUpdate" if self.chat_kind == "personal" and self.action in ("add", "remove"):
                return "installed" if self.action == "add" else "removed"
            case "invoke" if self.name == "adaptiveCard/action":
                return "pressed"
        return None

    @property
    def open_ended(self) -> bool:
        return bool(self.meeting) or (self.channel_type or "").lower() == "shared"

    @property
    def addresses_bot(self) -> bool:
        return self.chat_kind == "personal" or bool(self._own_mentions())

    def own_words(self) -> str:
        """Return the text without the bot's name, quotes or forwards, which only the HTML copy marks."""
        copies = [each.content for each in self.attachments or () if each.content_type == "text/html"]
        markup = next((each for each in copies if isinstance(each, str)), None)
        names = {_MENTION.sub(r"\3", each.text or "") for each in self._own_mentions()}

        def named(match: re.Match[str]) -> str:
            is_mention = match[1].lower() == "at" or "Mention" in match[2]
            return match[0] if not is_mention else "" if match[3] in names else match[3]

        words = _MENTION.sub(named, _unquoted(markup or self.text or ""))
        words = html_to_text(words) if markup else html.unescape(words)
        lines = (line for line in words.replace("\xa0", " ").splitlines() if not line.lstrip().startswith(">"))
        return "\n".join(lines).strip().lstrip(",: ")

    def _own_mentions(self) -> list[_Entity]:
        return [each for each in self.entities or () if each.type == "mention" and each.mentioned == self.recipient]


def read(body: bytes) -> Activity:
    try:
        if len(body) <= LARGEST_ACTIVITY:
            return Activity.model_validate_json(body)
    except ValidationError as error:
        raise not_from_teams() from error
    raise not_from_teams()


def not_from_teams() -> Refused:
    """Return the one refusal for every failed check, so that it tells nothing of which bots exist."""
    return Refused("teams-token", "This request could not be verified as Teams'.", "Write to the worker in Teams.")


def _unquoted(markup: str) -> str:
    kept, depth, start = [], 0, 0
    for tag in _QUOTE_TAG.finditer(markup):
        if depth == 0:
            kept.append(markup[start : tag.start()])
        depth, start = max(depth - 1, 0) if tag[1] else depth + 1, tag.end()
    return "\n".join([*kept, "" if depth else markup[start:]])
