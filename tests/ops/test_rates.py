"""The limits on calls for each credential, and on failed sign-ins for each address."""

import asyncio

import httpx2
import pytest

from harness.visitor import Visitor
from journeyman.ops.client import client
from journeyman.outcomes import Unavailable
from journeyman.settings import Settings

ACCEPT = ("POST", "/sign-in/invitation")


@pytest.fixture(autouse=True)
def low_limits(front):
    front.service.settings = Settings(call_rate=3, failed_sign_in_rate=2)


async def statuses(front, token, times, method="GET", path="/people"):
    return [(await front.send(token, method, path)).status_code for _ in range(times)]


async def test_each_credential_has_its_own_calls(front):
    ada, other = await front.token("ada", "script"), await front.token("ada", "script")
    assert await statuses(front, ada, 4) == [200, 200, 200, 429]
    over = await front.http.post("/mcp", headers={"Authorization": f"Bearer {ada}"})
    assert (over.status_code, over.json()["outcome"]) == (429, "unavailable")
    assert 1 <= int(over.headers["Retry-After"]) <= 60
    await statuses(front, other[:-48] + "0" * 48, 4)
    assert await statuses(front, other, 1) == [200]


async def test_the_console_and_the_directory_are_limited_in_their_own_forms(front):
    ada = await front.token("ada")
    scim = (await front.ok(ada, "POST", "/scim-token", {}))["token"]
    assert await statuses(front, scim, 3, path="/scim/v2/Users") == [200] * 3
    over = await front.send(scim, "GET", "/scim/v2/Users")
    assert over.json()["status"] == "429" and "Retry-After" in over.headers
    front.http.cookies["__Host-journeyman-sign-in"] = ada
    assert [(await front.http.get("/people")).status_code for _ in range(3)] == [200, 200, 429]


async def test_failed_sign_ins_hold_up_their_address_alone_and_no_one_who_is_signed_in(front):
    invitation, visitor = await front.invitation("mia"), Visitor(front)
    assert await statuses(front, "wrong", 1, *ACCEPT) == [401]
    await visitor.open("/sign-in")
    await visitor.post("/enter", 400, token=invitation[:-48] + "0" * 48)
    over = await front.send(invitation, *ACCEPT)
    assert over.status_code == 429 and "Retry-After" in over.headers
    assert await statuses(front, await front.token("lee"), 1) == [200]
    async with httpx2.AsyncClient(transport=httpx2.ASGITransport(front.app, client=("192.0.2.7", 1))) as elsewhere:
        headers = {"Authorization": f"Bearer {invitation}"}
        assert (await elsewhere.post("http://test/api/v1/sign-in/invitation", headers=headers)).is_success


async def test_wrong_tokens_are_limited_and_stop_no_sign_in(front):
    assert [(await statuses(front, f"wrong{n}", 1))[0] for n in range(3)] == [401, 401, 429]
    await front.ok(await front.invitation("mia"), *ACCEPT)


async def test_the_client_waits_as_long_as_it_is_told_and_goes_on(front, monkeypatch):
    waits, counts = [], front.service.rates.storage

    def wait_out(seconds):
        waits.append(seconds)
        counts.expirations.clear()

    with front.listening() as url:
        api = client.Client(url, await front.token("ada"))
        monkeypatch.setattr(api._within_the_rate.retry, "sleep", wait_out)
        assert all([(await asyncio.to_thread(api.get, "/people"))["people"] for _ in range(6)])
        assert len(waits) == 1 and 1 <= waits[0] <= 60
        monkeypatch.setattr(api._within_the_rate.retry, "sleep", waits.append)
        with pytest.raises(Unavailable, match="too many calls"):
            api.get("/people")
