import json
import os
import subprocess
import sys

from harness.imported_folder import ImportedFolder
from harness.office import refused
from journeyman.graph.records.memory import Source
from journeyman.memory.erasure import erasing
from journeyman.ops.backup.backup import back_up
from journeyman.ops.backup.restore import restore
from journeyman.ops.server.home import Home
from journeyman.ops.server.setup import make_home
from journeyman.org.server.founding import OrgSpec, found
from tests.memory.test_forgetting import backed_up, sources_and_requests_restored


async def test_a_restore_takes_receipts_or_the_word_that_there_are_none(office, tmp_path):
    file, new = await backed_up(tmp_path), tmp_path / "new"

    def run(*options):
        command = [sys.executable, "-m", "journeyman", "restore", str(file), "--json", *options]
        return subprocess.run(command, env=os.environ | {"JOURNEYMAN_HOME": str(new)}, capture_output=True, check=False)

    plain = run()
    assert (plain.returncode, json.loads(plain.stdout)["rule"], new.exists()) == (3, "receipts-needed", False)
    assert run("--no-receipts").returncode == 0


async def test_each_org_of_a_backup_needs_its_receipts(office, tmp_path):
    await found(office.store, OrgSpec(name="Globex", domain="globex.example", admin="gil@globex.example"))
    file, receipts = await backed_up(tmp_path), tmp_path / "receipts.json"
    receipts.write_text((await office.do(erasing.since_the_start)).model_dump_json())
    with refused("receipts-needed"):
        restore(Home(tmp_path / "new"), file, [receipts], lambda _: None, needs_receipts=True)


def test_a_backup_of_a_server_with_no_org_is_refused_before_anything_is_written(tmp_path):
    make_home(home := Home(tmp_path / "old"))
    assert back_up(home, tmp_path / "backup", lambda _: None)["orgs"] == []
    with refused("bad-input"):
        restore(Home(tmp_path / "new"), tmp_path / "backup", [], lambda _: None)
    assert not (tmp_path / "new").exists()


async def test_a_restore_keeps_a_forgotten_note_out_and_undoes_an_import_of_an_emptied_folder(firm, front, tmp_path):
    imported = ImportedFolder(firm, front, tmp_path / "imported")
    gone = imported.put("a/canteen.md", "Bluebell runs our canteen.")
    await imported.take("a")
    await firm.exchange("bo", "Remember that the wombat is in shed four.")
    await firm.extract()
    file = await backed_up(tmp_path)
    gone.unlink()
    await imported.take("a")
    await firm.exchange("bo", "Forget that the wombat is in shed four.", Subject="Another")
    assert "wombat" not in str(await firm.records(Source)) and await imported.texts() == []
    held = await sources_and_requests_restored(firm, file)
    assert ("wombat" in held, "Bluebell" in held) == (False, True)
