"""Every route, with a credential that has no business there. A route that is added is covered by being in the app."""

import socket
from collections import defaultdict

import pytest

from harness.office import DOCK, at
from journeyman.graph.records.org import Person, Place
from journeyman.org.auth import credentials
from journeyman.org.auth.credentials import Bearer
from journeyman.org.auth.session import Session
from journeyman.org.server.founding import OrgSpec, found
from journeyman.org.workers import agents, bots
from journeyman.outcomes import Refused
from journeyman.settings import Settings
from tests.org.routes import calls, everything, is_malformed

NAMED_IN_ROUTES = {"Person", "Place", "Space", "Source", "Worker", "Request", "Outgoing", "Conversation", "Credential"}
READING = {"POST /api/v1/search", "POST /api/v1/ask", "POST /api/v1/who"}
IN_A_RUN = {"POST /api/v1/runs", "POST /api/v1/manifest", "POST /mcp"}


@pytest.fixture
async def sweep(firm, front, monkeypatch):
    """Something of each kind in the first org, and the calls that name them."""
    front.service.settings = Settings(failed_sign_in_rate=10**6)
    await firm.exchange("bo", DOCK)
    agent = await firm.do(agents.attach, agents.Attachment(app="Secret editor"), by="bo")
    bot = await firm.do(bots.launch, bots.BotTask(task="Secret errand"), by="bo")
    ids = defaultdict(list)
    for record in (await firm.catalog.read(everything))[0].values():
        ids[type(record).__name__].append(record.id)
    ids["Place"] = [(await firm.records(Place, key="ops"))[0].id]
    named = [ids[kind][0] for kind in sorted(NAMED_IN_ROUTES)] + [agent.id, bot.id]

    def no_network(*_, **__):
        pytest.fail("A generated request made the server open a connection.")

    async def no_tool_server(*_):
        raise Refused("tool-server", "There is none here.", "")

    # Any org's admin may register a tool server of their own, and that asks it for its tools.
    monkeypatch.setattr("journeyman.ops.api.tools.list_tools", no_tool_server)
    monkeypatch.setattr("journeyman.ops.server.chat_models.try_out", no_tool_server)  # and so is a chat model tried
    monkeypatch.setattr(socket, "getaddrinfo", no_network)
    monkeypatch.setattr(socket.socket, "connect", no_network)
    return list(calls(front.app, named, {"org": [firm.catalog.org]}))


async def test_another_orgs_admin_reads_and_changes_nothing(firm, front, sweep):
    charter = OrgSpec(name="Globex", domain="globex.example", admin="gil@globex.example")
    gil = await Session(firm.store, Bearer(await found(firm.store, charter))).caller()
    before = await firm.catalog.read(everything)
    sent = str([made for _, made in sweep]).lower()
    ids = [id for id in before[0] if len(id) > 12]
    emails = [person.email for person in await firm.records(Person)]
    telling = [*ids, *emails, "north1", "conto2", "train", "tester", "summit", "contoso", "secret e"]
    telling = [each for each in telling if each not in sent]  # what was sent may be echoed

    for _, made in sweep:
        kind, holder = ("scim", "scim") if made[0].url.startswith("/scim/") else ("sign-in", gil.id)
        token = await firm.store.catalog("globex").write(credentials.issue, kind, holder, None)
        responses = [await call.send(front.http, token) for call in made]
        assert not all(map(is_malformed, responses)), f"Add to WORDS for {made[0].route}: {responses[0].text}"
        for call, response in zip(made, responses, strict=True):
            assert response.status_code < 500, (call, response.text)
            assert not [each for each in telling if each in response.text.lower()], (call, response.text)
            if call.method == "GET" and "/api/" in call.url and call.route.endswith("{id}"):
                assert not response.is_success, (call, response.text)
    assert await firm.catalog.read(everything) == before


async def test_a_token_renamed_to_another_org_and_the_operators_open_nothing(firm, front, sweep):
    token = await found(firm.store, OrgSpec(name="Globex", domain="globex.example", admin=at("ada")))
    renamed, operator = token.replace(".globex.", f".{firm.catalog.org}."), await front.operator()
    for operation, made in sweep:
        if operation.get("security"):
            for shown in [renamed] if operation["tags"] == ["operator"] else [renamed, operator]:
                assert (await first_well_formed(front, made, shown)).status_code == 401, made[0].route


async def test_rule_2_it_has_no_authority_on_any_route(firm, front, sweep):
    token = (await firm.worker_loop("wren"))[1].token
    await check_changes_nothing(firm, front, sweep, token, set())


@pytest.mark.parametrize("kind", ["agent", "bot"])
async def test_an_admins_agent_or_bot_has_no_authority_on_any_route(firm, front, sweep, kind):
    order = (
        (agents.attach, agents.Attachment(app="App")) if kind == "agent" else (bots.launch, bots.BotTask(task="Job"))
    )
    allowed = READING | IN_A_RUN | ({"POST /api/v1/bots"} if kind == "agent" else set())
    await check_changes_nothing(firm, front, sweep, (await firm.do(*order)).token, allowed)


async def check_changes_nothing(firm, front, sweep, token, allowed):
    before = await firm.catalog.read(everything)
    for call in (call for _, made in sweep for call in made if call.method != "GET" and call.route not in allowed):
        response = await call.send(front.http, token)
        assert response.is_client_error, (call, response.text)
    assert await firm.catalog.read(everything) == before


async def first_well_formed(front, made, token):
    for call in made:
        if not is_malformed(response := await call.send(front.http, token)):
            break
    return response
