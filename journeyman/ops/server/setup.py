"""What is done in a server's own home, with or without the server running. It opens the store itself."""

import asyncio
import threading
from contextlib import closing
from datetime import timedelta

from journeyman import settings
from journeyman.files import write_private
from journeyman.graph.configured import store_for
from journeyman.graph.ids import slug
from journeyman.graph.records.server import SERVER
from journeyman.graph.store import Store
from journeyman.ops.client.text_files import settings_of
from journeyman.ops.server.home import Home
from journeyman.org.auth.credentials import Bearer
from journeyman.org.auth.invitations import Invitation
from journeyman.org.server import operating
from journeyman.org.server.founding import OrgSpec, found, sign_in_founder
from journeyman.outcomes import Refused

_FOUNDING = threading.Lock()


def initialise(home: Home, spec: OrgSpec) -> None:
    make_home(home)
    with closing(store_for(settings_of(home))) as store:
        if spec.trial:
            store.transact(SERVER, operating.check_no_trial, write=False)
        _found(home, store, spec)


def setup_token(home: Home, store: Store) -> str | None:
    """Make a set-up token if the server has no org yet. Each start makes a new one, and ends the last."""
    token = store.transact(SERVER, operating.offer_setup, write=True)
    if token and (home.sign_in.exists() or home.operator.exists()):
        raise Refused("no-org", "This home had an org, but its store has none.", "Check the `store` setting.")
    return token


def found_by_link(home: Home, store: Store, token: str, spec: OrgSpec) -> str:
    """Make the org from a set-up link, sign the home in as `init` does, and return a sign-in for the browser."""
    with _FOUNDING:
        store.transact(SERVER, lambda tx: operating.check_setup(tx, Bearer(token)), write=False)
        _found(home, store, spec)
    return store.transact(spec.slug, sign_in_founder, write=True)


def _found(home: Home, store: Store, spec: OrgSpec) -> None:
    home.save_sign_in(asyncio.run(found(store, spec)))
    write_private(home.operator, store.transact(SERVER, operating.appoint, write=True))


def make_home(home: Home) -> None:
    if home.sign_in.exists() or home.operator.exists():
        raise Refused("home-taken", f"{home.folder} already has an org.", "Set JOURNEYMAN_HOME to another folder.")
    try:
        if not home.settings.exists():
            write_private(home.settings, settings.template())
    except OSError as error:
        message = f"Can't write in {home.folder}: {error.strerror}."
        raise Refused("bad-input", message, "Set JOURNEYMAN_HOME to a folder of your own.") from error


def recover_admin(home: Home, org: str, email: str | None) -> Invitation:
    """Invite an admin back in. This has no route, so that the operator's token alone never leads into an org."""
    with closing(store_in(home)) as store:
        return store.transact(slug(org, ""), lambda tx: operating.let_admin_in(tx, email), write=True)


def print_invitation(home: Home, org: str, email: str, hours: int) -> Invitation:
    """Make an invitation for the operator to print. Like `recover_admin`, this has no route."""
    with closing(store_in(home)) as store:
        lifetime = timedelta(hours=hours)
        return store.transact(slug(org, ""), lambda tx: operating.let_person_in(tx, email, lifetime), write=True)


def renew_operator(home: Home) -> None:
    with closing(store_in(home)) as store:
        write_private(home.operator, store.transact(SERVER, lambda tx: operating.appoint(tx, alone=True), write=True))


def store_in(home: Home) -> Store:
    if not home.settings.exists():
        raise Refused("no-org", f"{home.folder} is not a server's home.", "Run this where the server runs.")
    return store_for(settings_of(home))
