"""What can be tried while no server answers, since a bad setting or a store that is down keeps one from starting."""

from contextlib import closing
from pathlib import Path

from journeyman.graph.configured import store_for
from journeyman.graph.records.server import SERVER, Tenancy
from journeyman.mailbox.teams.cloud import Cloud
from journeyman.ops.client.text_files import settings_of
from journeyman.ops.doctor.findings import DoctorReport, Finding, failed, ok, report
from journeyman.ops.server.home import Home
from journeyman.outcomes import Refused, Unavailable
from journeyman.settings import Settings

MEND_CATALOG = "Start its server or free its disk, and check `store` and its login in journeyman.toml."


def examine(home: Home, outage: Unavailable) -> DoctorReport:
    checks = [failed("server", outage, "Once it runs, repeat this for the other parts.")]
    if home.settings.exists():
        try:
            settings = settings_of(home)
            Cloud.of(settings)
        except Refused as refusal:
            checks.append(failed("settings", refusal))
        else:
            checks += [ok("settings", f"{home.settings} is valid."), _catalog(settings)]
    return report(checks)


def _catalog(settings: Settings) -> Finding:
    missing = failed("catalog", "It holds no org.", "Check `store` in journeyman.toml, or restore a backup.")
    if settings.store_is_embedded and not Path(settings.store).exists():  # opening it would make an empty one
        return missing
    try:
        with closing(store_for(settings)) as store:
            orgs = store.transact(SERVER, lambda tx: tx.count(Tenancy), write=False)
    except (Refused, Unavailable) as fault:
        return failed("catalog", fault, MEND_CATALOG)
    return ok("catalog", "It can be read.") if orgs else missing
