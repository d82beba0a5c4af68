"""A message's links to the console. They hold IDs and no content, and each page checks its reader."""

from typing import NamedTuple

from journeyman.graph.records.conversations import Outgoing
from journeyman.graph.records.org import ORG, Org
from journeyman.graph.store import Transaction
from journeyman.org.access.readers import readers_at


class Links(NamedTuple):
    page: str = ""
    sources: tuple[str, ...] = ()

    def to_source(self, number: int) -> str:
        return self.sources[number - 1] if self.sources else ""


def links_for(tx: Transaction, message: Outgoing, public_url: str) -> Links:
    """Return a message's links, or none unless every recipient is a colleague, since an outsider can't sign in."""
    if not (public_url and message.verified and all(each.is_colleague for each in readers_at(tx, message.recipients))):
        return Links()
    base, org = public_url.rstrip("/"), tx.need(Org, ORG).slug
    return Links(
        page=message.page and f"{base}{message.page}?org={org}",
        sources=tuple(
            f"{base}/sources/{citation.id}?reply={message.id}&n={number}&org={org}#quote"
            for number, citation in enumerate(message.citations, 1)
        ),
    )
