"""What later releases must keep: the interface, and data in each released format."""

import tarfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from harness.office import DOCK, Office
from journeyman import clock
from journeyman.graph.configured import store_for
from journeyman.graph.records import all_kinds, all_link_types
from journeyman.graph.records.org import ORG
from journeyman.memory.upgrading import upgrade_sources
from journeyman.ops.backup.backup import read_backup
from journeyman.ops.backup.restore import restore
from journeyman.ops.client.text_files import settings_of
from journeyman.ops.server.home import Home
from journeyman.org.audit import audit_log
from journeyman.org.auth import credentials
from tests.compat import interface

HERE = Path(__file__).parent
RELEASED = sorted(int(folder.name.removeprefix("format-")) for folder in HERE.glob("format-*"))


def test_the_interface_has_only_grown(app):
    kept, now = set((HERE / "interface.txt").read_text("utf-8").splitlines()), interface.lines(app)
    assert interface.broken(kept, now) == []
    assert now == kept, "Record what was added: python -m tests.compat.record"


@pytest.mark.parametrize(
    ("lost", "added", "breaks"),
    [
        ([], ["run --new", "walk", "walk <1>", "needs walk <1>"], False),
        (["needs run <1>"], [], False),
        (["run --json"], [], True),
        ([], ["run --new", "needs run --new"], True),
        ([], ["needs run --json"], True),
    ],
)
def test_only_an_addition_is_allowed(lost, added, breaks):
    kept = {"run", "run <1>", "needs run <1>", "run --json"}
    assert bool(interface.broken(kept, kept - set(lost) | set(added))) == breaks


@pytest.mark.parametrize("format", RELEASED)
@pytest.mark.parametrize("kept_as", ["data folder", "backup"])
async def test_released_data_opens_whole(format, kept_as, tmp_path, monkeypatch):
    backup, home = HERE / f"format-{format}/backup.gz", Home(tmp_path / "home")
    heading, *rows = read_backup(backup)
    # As on the day that it was stored: in time a synced space's readers lapse, and retention takes the rest.
    age = datetime.now(UTC) - datetime.fromisoformat(heading["time"])
    monkeypatch.setattr(clock, "real_now", lambda: datetime.now(UTC) - age)
    if kept_as == "backup":
        restore(home, backup, [], lambda _: None)
    else:
        with tarfile.open(backup.with_name("home.tar.xz")) as archive:
            archive.extractall(home.folder, filter="data")
    [org] = heading["orgs"]
    with closing(store_for(settings_of(home))) as store, closing((office := Office(store, home.folder)).indexes):
        upgrade_sources(store, org)
        office.catalog, office.per_minute = store.catalog(org), 60
        ids = await office.catalog.read(lambda tx: {node.id for kind in all_kinds() for node in tx.find(kind)})
        links = await office.catalog.read(
            lambda tx: {each for type in all_link_types() for each in tx.neighbours(ids, type)}
        )
        assert {row["fields"]["id"] for row in rows if row["org"] == org and "kind" in row} <= ids
        assert {tuple(row["link"]) for row in rows if "link" in row} <= links
        office.token = await office.catalog.write(credentials.issue, "trial", ORG, None)
        await office.restart()
        await office.memory.do_upkeep()
        await office.extract()
        await office.do(audit_log.verify, None)
        for question, words, readers in (
            (DOCK, "NORTH1", ["bo"]),
            ("Who do we buy pallets from?", "approved by a lead", ["bo", "cy"]),
            ("Which port does the till listen on?", "54917", ["bo"]),
            ("What is the gate code?", "7731", ["cy"]),
        ):
            assert [name for name in ("bo", "cy") if words in (await office.ask(name, question)).text] == readers
