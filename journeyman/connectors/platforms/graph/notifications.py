"""Subscriptions, and the notifications that they bring."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from urllib.parse import urlencode

from journeyman import clock
from journeyman.connectors.feeds import hooks
from journeyman.connectors.feeds.connector import RENEW_BEFORE
from journeyman.connectors.feeds.platform import Denied, Hint, Hook, forged
from journeyman.connectors.platforms.graph.api import PREFER, GraphApi
from journeyman.graph.ids import stable_id
from journeyman.graph.records.feeds import Subscription
from journeyman.memory.feeds.changes import FoundSpace

LIFETIME = RENEW_BEFORE + timedelta(hours=1)
"""So each is renewed hourly. That also authorises it again, and replaces one that Graph has dropped."""
_POST = re.compile(r"channels\('[^']+'\)/messages\('(\d+)'\)")


async def subscribe(
    api: GraphApi, space: FoundSpace, url: str, secret: str, before: Subscription | None
) -> Subscription:
    # A notification names its resource in a spelling of its own, so the URL says which space it is.
    url, drive = f"{url}?{urlencode({'space': space.key})}", space.kind == "drive"
    body, terms = {"expirationDateTime": (clock.real_now() + LIFETIME).isoformat()}, stable_id("sb", url, secret)
    made = None
    if before:
        id, _, terms_before = before.state.partition(" ")
        with suppress(Denied):  # Graph has dropped it
            if terms == terms_before:
                made = await api.send("PATCH", f"/subscriptions/{id}", body=body)
            else:
                await api.send("DELETE", f"/subscriptions/{id}")
    if made is None:
        body |= {"resource": space.about["watch"], "notificationUrl": url, "clientState": secret}
        body |= {"changeType": "updated" if drive else "created,updated,deleted"}
        body |= {} if drive else {"lifecycleNotificationUrl": url}
        prefer = f"{PREFER}, includesecuritywebhooks" if drive and api.options.sharing_changes else PREFER
        made = await api.send("POST", "/subscriptions", body=body, headers={"Prefer": prefer})
    kept = made.json()
    return Subscription(state=f"{kept['id']} {terms}", expires=datetime.fromisoformat(kept["expirationDateTime"]))


def hear(hook: Hook, secret: str) -> Hint:
    if "validationToken" in hook.query:  # Graph asks before it shows any secret, so this sets nothing in motion
        return Hint({}, hook.query["validationToken"])
    if not (notices := hooks.event_in(hook.body)["value"]):
        raise forged()
    for notice in notices:
        hooks.check_token(notice.get("clientState"), secret)
    posts = [found[1] for notice in notices if (found := _POST.search(notice.get("resource") or ""))]
    return Hint({hook.query["space"]: posts} if "space" in hook.query else None)
