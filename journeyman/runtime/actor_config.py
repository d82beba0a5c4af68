"""What each kind of actor is given to start with: its own credential, and no more than it needs."""

from dataclasses import dataclass
from typing import Any

from journeyman import destinations
from journeyman.actors.connector import ConnectorActor
from journeyman.actors.extractor import ExtractorActor
from journeyman.actors.feed import FeedActor
from journeyman.actors.memory import MemoryActor
from journeyman.actors.policy import PolicyActor
from journeyman.actors.reader import ReaderActor
from journeyman.actors.shell import Shell, StartOptions
from journeyman.actors.teams import TeamsActor
from journeyman.actors.tools import ToolsActor
from journeyman.actors.worker import WorkerActor
from journeyman.graph.records.account import Account, Trust
from journeyman.graph.records.feeds import Connector
from journeyman.graph.records.mail import Mailbox
from journeyman.graph.records.org import Person
from journeyman.graph.records.teams import TeamsBot
from journeyman.graph.records.tools import ToolServer
from journeyman.graph.store import Transaction
from journeyman.inference.model_files import LocatedModels
from journeyman.mailbox.teams.cloud import Cloud
from journeyman.org.chat_models.lineups import Lineups
from journeyman.outcomes import Unavailable
from journeyman.runtime.feed_access import feed_access
from journeyman.runtime.model_keys import with_key
from journeyman.runtime.secrets import Secrets, variable_for
from journeyman.runtime.wanted_actors import WantedActor, token_for
from journeyman.settings import Settings

SHELLS: dict[str, type[Shell]] = {
    "policy": PolicyActor,
    "memory": MemoryActor,
    "reader": ReaderActor,
    "extractor": ExtractorActor,
    "connector": ConnectorActor,
    "teams": TeamsActor,
    "tools": ToolsActor,
    "feed": FeedActor,
    "worker": WorkerActor,
}


@dataclass(frozen=True)
class ActorConfig:
    settings: Settings
    secrets: Secrets
    model: LocatedModels | None
    post_office: tuple[Account, Trust, str] | None

    def arguments(self, tx: Transaction, actor: WantedActor) -> tuple[Any, ...] | None:
        token = token_for(tx, actor)
        if token is None:
            return None
        lineup = Lineups(tx, self.settings.chat_model).of(actor.holder) if actor.calls_models else ()
        chat_models = tuple(with_key(self.secrets, actor.org, each) for each in lineup)
        networks = self.settings.private_networks if actor.among_orgs else destinations.ANY
        options = StartOptions(
            token, self.settings.idle_seconds, chat_models, self.settings.log_format, private_networks=networks
        )
        match actor.shell:
            case "policy":
                return options, self._keyless_settings
            case "memory":
                return options, self._keyless_settings, self.model
            case "reader":
                return options, self._keyless_settings, self.model, actor.name
            case "extractor":
                return options, self.model
            case "connector":
                login = self._mail_access(actor.org, tx.need(Mailbox, actor.holder))
                return options, *login, self.settings.poll_seconds
            case "teams" if bot := tx.get(TeamsBot, actor.holder):
                return options, Cloud.of(self.settings), bot, self._secret(actor.org, bot.id, bot.app_id, "bot")
            case "tools" if server := tx.get(ToolServer, actor.holder):
                secret = self._secret(actor.org, server.id, server.url, "tool server") if server.has_secret else None
                return options, server.url, secret
            case "feed" if connector := tx.get(Connector, actor.holder):
                person = tx.need(Person, connector.person).email if connector.person else None
                access = feed_access(self.settings, self.secrets, actor.org, connector, person)
                return options, connector.platform, *access, 60 * self.settings.sync_minutes
            case "teams" | "tools" | "feed":  # removed since it was found to be wanted
                return None
        return (options,)

    @property
    def _keyless_settings(self) -> Settings:
        """The settings without the chat model's key, for actors that call no chat model."""
        chat_model = self.settings.chat_model
        return self.settings.model_copy(
            update={"chat_model": chat_model and chat_model.model_copy(update={"key": None})}
        )

    def _mail_access(self, org: str, mailbox: Mailbox) -> tuple[Account, Trust, str]:
        if mailbox.account is None or mailbox.trust is None:
            if self.post_office is None:
                raise Unavailable("This server runs no post office.")
            return self.post_office
        return mailbox.account, mailbox.trust, self._secret(org, mailbox.id, mailbox.account.login, "mailbox")

    def _secret(self, org: str, holder: str, login: str, what: str) -> str:
        if secret := self.secrets.get(org, holder, login):
            return secret
        raise Unavailable(f"There is no secret for {login}. Set {variable_for(org, login)}, or set the {what} again.")
