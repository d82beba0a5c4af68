import json
import zipfile

import httpx2
import psutil

from harness.server import TRAIN, Server, until
from harness.services.bot_connector import APP, SECRET, TENANT


def test_a_served_worker_answers_in_teams_and_the_doctor_finds_all_well(tmp_path, models, microsoft):
    server = Server(tmp_path, **microsoft.settings).init("--trial")
    unserved = {each["part"]: each["state"] for each in server.run("doctor", expect=75)["checks"]}
    assert unserved == {"server": "failed", "settings": "ok", "catalog": "ok"}
    chat = microsoft.chat("channel", "bo", "cy")

    def post(token):
        url, activity = f"{server.status['url']}/teams/messages", microsoft.activity(chat, "bo", TRAIN)
        return httpx2.post(
            url, json=activity, headers={"Authorization": token}, trust_env=False, timeout=60
        ).status_code

    try:
        server.start().staff().spawn("wren")
        assert post(microsoft.token()) == 401
        server.run(
            "worker", "teams", "set", "wren", "--app-id", APP, "--tenant", TENANT, "--secret-file", "-", input=SECRET
        )
        package = server.run("worker", "teams-app", "wren", "--output", tmp_path / "wren.zip")["file"]
        assert json.loads(zipfile.ZipFile(package).read("manifest.json"))["id"] == APP
        (connector,) = until(lambda: [each for each in server.actors("connector") if "Teams" in each["name"]])
        assert (post(microsoft.token(aud=TENANT)), post(microsoft.token())) == (401, 200)
        assert "47B" in until(lambda: microsoft.told(chat))

        states = {each["part"]: each["state"] for each in server.run("doctor")["checks"]}
        tried = ["catalog", "index", "embedder", "mail through the post office", "verified senders at the post office"]
        assert {states[part] for part in [*tried, "Teams token of wren", "Teams chats of wren"]} == {"ok"}
        assert server.run("doctor", by="bo", expect=3)["rule"] == "admins-only"

        psutil.Process(connector["pid"]).kill()
        until(lambda: post(microsoft.token()) == 200)
        until(lambda: len(microsoft.messages(chat)) >= 2)
    finally:
        server.stop()
    assert SECRET not in server.log()
    assert not any(SECRET.encode() in file.read_bytes() for file in server.home.glob("catalog.db*"))
