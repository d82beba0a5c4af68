"""Who wrote a mail that a group or list sent on under its own address. It is the group's word, and verifies nobody."""

import re

from journeyman.mailbox.letter import GroupPost, Party
from journeyman.mailbox.reading.headers import Headers
from journeyman.mailbox.reading.participants import addresses_in
from journeyman.mailbox.reading.parties import parties

_NAMING_THE_AUTHOR = ("x-original-from", "x-original-sender", "x-mailfrom")
_VIA = re.compile(r"(.+?) \(?(?:via|über|vía|through) \S.*", re.I)


def post_of(headers: Headers, sender: Party) -> GroupPost | None:
    """Return the group and the real author, or None where From is the author's own address."""
    groups = list(addresses_in(f"{headers.first('list-post')} {headers.first('mailing-list').partition(';')[0]}"))
    if not groups or not sender.email:
        return None
    via = _VIA.fullmatch(sender.name)
    name = via[1].strip("'\" ") if via else ""
    # Some lists keep the address, and only make it undeliverable or fold it into one of their own.
    if (unfolded := next(addresses_in(sender.email), sender.email)) != sender.email and (
        sender.email.endswith(".invalid") or "=" in sender.email
    ):
        return GroupPost(groups[0], Party(unfolded, name or sender.name))
    if sender.email not in groups:
        return None
    named = [party for header in _NAMING_THE_AUTHOR for party in parties(headers.first(header))]
    # Mailman moves the author to Reply-To or Cc, where others may stand too.
    moved = [party for header in ("reply-to", "cc") for party in parties(headers.first(header)) if name]
    named += [party for party in moved if name in (party.name, party.email)]
    named += [party for party in parties(headers.first("reply-to")) if name and not party.name]
    author = next((party for party in named if party.email not in groups), Party("", name))
    return GroupPost(sender.email, Party(author.email, author.name or name)) if any(author) else None
