import json
import logging
import subprocess
import sys

import httpx2
import pytest
from prometheus_client import generate_latest

from harness.server import TRAIN
from journeyman.logs import JsonLines, Safe, is_json_line
from journeyman.ops.server.monitoring import Monitored
from journeyman.outcomes import Unavailable


@pytest.fixture
async def watched(front):
    app = Monitored(front.app, front.service)
    async with httpx2.AsyncClient(transport=httpx2.ASGITransport(app), base_url="http://test") as app.http:
        yield app


async def test_it_is_ready_once_the_actors_have_run_and_while_the_catalog_answers(front, watched, monkeypatch):
    async def codes():
        return [(await watched.http.get(path)).status_code for path in ("/healthz", "/readyz")]

    def down(*_, **__):
        raise Unavailable("It is down.")

    for ready, expected in ((False, 503), (True, 200), (False, 200)):
        front.service.supervisor.ready = ready
        assert await codes() == [200, expected]
    monkeypatch.setattr(front.service.store, "transact", down)
    assert await codes() == [200, 503]
    assert b"journeyman_catalog_up 0.0" in generate_latest(watched.registry)


async def test_metrics_count_what_waits_and_name_nobody(firm, watched):
    await firm.mail("bo", "wren", TRAIN)
    for path in ("/api/v1/workers/wren", "/wren"):
        await watched.http.get(path)
    metrics = generate_latest(watched.registry).decode()
    assert 'journeyman_queue_length{queue="requests_waiting"} 1.0' in metrics
    assert 'journeyman_http_request_seconds_count{status="4xx",surface="api"} 1.0' in metrics
    assert not [word for word in ("wren", "acme", "train") if word in metrics.lower()]
    assert "journeyman_" not in (await watched.http.get("/metrics")).text


def test_a_json_line_keeps_ids_types_and_frames_and_no_content(caplog):
    request, words = "rq_0123456789abcdef", "the code is NORTH1"
    try:
        try:
            int(words)
        except ValueError as cause:
            raise Unavailable(words) from cause
    except Unavailable as error:
        logging.getLogger("journeyman.x").exception("%s %s %d %s %s", request, Safe("worker"), 3, words, error)
        logging.getLogger("library").warning(words, exc_info=error)
    lines = [JsonLines().format(record) for record in caplog.records]
    assert len(lines) == 2 and all(map(is_json_line, lines)) and "NORTH1" not in str(lines)
    ours = json.loads(lines[0])
    assert ours["message"] == f"{request} worker 3 [withheld] Unavailable"
    assert [each["type"] for each in ours["errors"]] == ["Unavailable", "ValueError"]
    assert __file__ in ours["errors"][1]["frames"][0]


LOGGING = """
import logging, sys
from journeyman.ops.server.process import start_logging
from journeyman.outcomes import Refused
from journeyman.settings import Settings

start_logging(Settings(log_format=sys.argv[2]) if sys.argv[2:] else Settings())
logging.getLogger("journeyman.x").warning("Mail failed: %s", Refused("too-large", sys.argv[1], ""))
logging.getLogger("library").warning(sys.argv[1])
int(sys.argv[1])
"""


def test_the_default_log_gives_rules_types_and_frames_and_only_debug_gives_content():
    default, debug = (
        subprocess.run([sys.executable, "-c", LOGGING, "NORTH1", *style], capture_output=True, text=True).stderr
        for style in ([], ["debug"])
    )
    assert ("NORTH1" in default, debug.count("NORTH1")) == (False, 3)
    assert "WARNING Mail failed: Refused (too-large)\n" in default
    assert "WARNING [withheld] (library:" in default and "  ValueError\n    <string>:" in default
