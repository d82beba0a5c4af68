"""Records this release's interface, and data in its format.

python -m tests.compat.record [--data]
"""

import asyncio
import sys
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

from harness.office import DOCK, NIA, Office, at, populate
from journeyman.graph.engines import open_store
from journeyman.graph.migrations import FORMAT
from journeyman.graph.records import all_kinds
from journeyman.memory.feeds.changes import FoundSpace
from journeyman.memory.knowledge import organizational
from journeyman.memory.sessions import briefing, checkpoints, runs, work_items
from journeyman.ops.backup.backup import back_up
from journeyman.ops.server.home import Home
from journeyman.ops.server.setup import make_home
from journeyman.org import legal_holds
from tests.compat import interface
from tests.connectors.test_spaces import CODE, Platform, link

HERE = Path(__file__).parent


async def fill(office):
    await populate(office)
    await office.note("ops", "Ops", "We decided to buy our pallets from Oakline.", author="di")
    [decision] = await office.do(organizational.listing, "Ops", "collective", "decision", 9, by="di")
    await office.do(organizational.approve, decision.id, by="di")
    await office.do(legal_holds.place, "harbour", "A dispute")
    for asker, text in (("bo", DOCK), (NIA, DOCK), ("cy", "Remind me in 300 days to order pallets.")):
        await office.exchange(asker, text)
    start = runs.Start(agent="Editor", declare={"kind": "project", "path": "/srv/shop"})
    run = (await office.do(briefing.start, start, by="bo")).session
    await office.do(checkpoints.remember, run, "The till listens on port 54917. I prefer tabs.", False, by="bo")
    await office.do(work_items.create, run, work_items.NewWork(kind="task", title="Oil the till"), by="bo")
    platform = await Platform.added(office)
    [space] = await platform.lists(FoundSpace("channel", "c1", "gates"))
    await link(office, space, "Ops")
    await platform.opens([at("cy")])
    await platform.says(CODE)
    await office.memory.do_upkeep()


async def record_data():
    target = HERE / f"format-{FORMAT}"
    target.mkdir()  # a format's data is recorded once
    with tempfile.TemporaryDirectory() as folder:
        make_home(home := Home(Path(folder)))
        with closing(open_store(f"{folder}/catalog.db", all_kinds())) as store:
            await fill(office := await Office(store, home.folder).open())
            office.indexes.close()
        back_up(home, target / "backup.gz", lambda _: None)
        with tarfile.open(target / "home.tar.xz", "w:xz") as archive:
            for name in ("journeyman.toml", "catalog.db", "indexes"):
                archive.add(
                    home.folder / name,
                    name,
                    filter=lambda each: each.replace(uid=0, gid=0, uname="", gname="", deep=False),
                )


if __name__ == "__main__":
    snapshot, now = HERE / "interface.txt", interface.lines()
    if snapshot.exists() and (broken := interface.broken(set(snapshot.read_text("utf-8").splitlines()), now)):
        sys.exit("\n".join(["These would break a released program:", *broken]))
    snapshot.write_text("\n".join(sorted(now)) + "\n", "utf-8")
    if "--data" in sys.argv:
        asyncio.run(record_data())
