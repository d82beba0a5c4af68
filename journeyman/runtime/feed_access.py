"""What a syncing connector is given: its settings, its secrets and a folder."""

from pathlib import Path

from journeyman.connectors.feeds.connector import WebhookTarget
from journeyman.connectors.feeds.platform import Setup
from journeyman.graph.records.feeds import Connector
from journeyman.outcomes import Unavailable
from journeyman.runtime.secrets import Secrets, variable_for
from journeyman.settings import Settings


def feed_access(
    settings: Settings, secrets: Secrets, org: str, connector: Connector, person: str | None
) -> tuple[Setup, WebhookTarget]:
    holder = connector.id if connector.has_secret else connector.parent
    secret = secrets.get(org, holder, holder) if holder else ""
    if secret is None and connector.has_secret:
        raise Unavailable(f"Its secret is missing. Set {variable_for(org, connector.id)}, or add the connector again.")
    url = f"{settings.public_url.rstrip('/')}{hook_path(org, connector.id)}"
    hook = hook_holder(connector.id)
    webhook = WebhookTarget(url if url.startswith("https:") else None, secrets.get(org, hook, hook) or "")
    return Setup(
        connector.id, connector.options, folder_for(settings, org, connector.id), secret or "", person
    ), webhook


def folder_for(settings: Settings, org: str, connector: str) -> Path:
    return Path(settings.mirrors) / org / connector


def hook_path(org: str, connector: str) -> str:
    return f"/hooks/{org}/{connector}"


def hook_holder(connector: str) -> str:
    return f"{connector}_hook"
