"""Bodies that a route must take, and some that Python's own JSON parser would let through to it."""

import json
from datetime import UTC, datetime

import pytest

from harness.office import at
from journeyman.graph.records.memory import Source


async def post(front, path, content):
    headers = {"Authorization": f"Bearer {front.office.token}", "Content-Type": "application/json"}
    return await front.http.post(f"/api/v1{path}", content=content, headers=headers)


@pytest.mark.parametrize("body", [r'{"query": "\ud800"}', '{"query": "a", "limit": NaN}', '{"query": "a",}'])
async def test_what_is_not_json_is_refused_with_its_place(front, body):
    response = await post(front, "/search", body)
    assert response.status_code == 400 and "at line 1 column" in response.json()["message"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
async def test_a_body_may_be_as_powershell_saved_it(front, encoding):
    assert (await post(front, "/search", '{"query": "café"}'.encode(encoding))).json()["outcome"] == "empty"


async def test_an_import_takes_a_text_full_of_commas_and_a_time_without_an_offset(firm, front):
    letters = [
        {"ref": "a", "sender": [at("bo"), ""], "time": "2026-03-04T09:00:00", "body": 'a,"b",' * 130_000},
        {"ref": "b", "sender": [at("bo"), ""], "time": "0001-01-01T00:00:00+14:00", "body": "The gate is shut."},
    ]
    response = await post(front, "/imports", json.dumps({"space": "a", "place": "Ops", "run": "a", "letters": letters}))
    assert response.json()["kept"] == 2
    found = {each.ref: each for each in await firm.records(Source)}
    assert found["a"].time == datetime(2026, 3, 4, 9, tzinfo=UTC) and not found["b"].dated


async def test_scim_answers_an_unknown_path_in_its_own_form(front):
    response = await front.send(None, "GET", "/scim/v2/Bulk")
    assert (response.headers["Content-Type"], response.json()["status"]) == ("application/scim+json", "404")
