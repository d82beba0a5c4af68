from journeyman.ops.backup import back_up
from journeyman.ops.home import Home
from journeyman.ops.restore import restore
from journeyman.ops.setup import make_home
from tests.office import refused


def test_a_backup_of_a_server_with_no_org_is_refused_before_anything_is_written(tmp_path):
    make_home(home := Home(tmp_path / "old"))
    assert back_up(home, tmp_path / "backup", lambda _: None)["orgs"] == []
    with refused("bad-input"):
        restore(Home(tmp_path / "new"), tmp_path / "backup", [], lambda _: None)
    assert not (tmp_path / "new").exists()
