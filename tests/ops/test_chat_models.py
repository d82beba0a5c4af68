"""Setting chat models, choosing among them, and what the gate lets go to each."""

import json
import subprocess
import sys
from decimal import Decimal

import anyio
import pytest

from harness.office import DOCK, NIA, refused
from harness.server import TRAIN
from harness.services.provider_apis import Said
from harness.services.providers import KEY, Failing
from harness.statements import MARCH, say
from journeyman.graph.records.audit import AuditEntry
from journeyman.graph.records.conversations import Request
from journeyman.graph.records.limits import Reservation
from journeyman.graph.records.memory import Source
from journeyman.graph.records.org import Place
from journeyman.inference.chat import ChatClient, Prompt
from journeyman.inference.chat_failures import CutOff, ModelDown, SetupFault
from journeyman.inference.trial_call import Word
from journeyman.memory.metering import metered
from journeyman.ops.doctor import chat_model
from journeyman.org.chat_models.lineups import Lineups
from journeyman.org.chat_models.registration import ModelRegistration
from journeyman.org.server.founding import OrgSpec, found
from journeyman.org.workers import workers
from journeyman.outcomes import Refused
from journeyman.runtime.model_keys import with_key
from journeyman.settings import Settings
from tests.org.routes import everything

PROMPT = Prompt("Repeat the word.", '{"word": "ready"}', Word)
PRICES = {"input_price": 10, "output_price": 100, "cached_price": 1}


class Admin:
    def __init__(self, front, provider, token):
        self.front, self.office, self.provider, self.token = front, front.office, provider, token

    async def post(self, path, **body):
        return await self.front.ok(self.token, "POST", path, body)

    async def get(self, path, **query):
        return await self.front.ok(self.token, "GET", path, **query)

    async def set(self, label, **changes):
        """Set a model at a new stand-in, which then forgets the trial."""
        server = self.provider("compatible")
        await self.post("/models", **server.fields(label=label, name=label, **PRICES | changes))
        server.bodies.clear()
        return server

    async def chat(self, name="wren"):
        """As a worker or the extractor is given it."""
        holder = name if name == "extractor" else (await self.office.catalog.read(workers.named, name)).id
        credential = await self.office.credential(name if name == "extractor" else "worker", holder)
        return metered(await self.clients_of(holder), self.office.gate.workers, credential)

    async def clients_of(self, holder):
        lineup = (await self.office.catalog.read(Lineups, None)).of(holder)
        return [ChatClient(with_key(self.front.service.secrets, self.office.catalog.org, each)) for each in lineup]

    def keys(self):
        return [file.read_text() for file in self.front.service.home.folder.rglob("mk_*")]


@pytest.fixture
async def ada(firm, front, provider):
    return Admin(front, provider, await front.token("ada"))


@pytest.fixture
async def pair(ada):
    """A hosted model, and a local one as its fallback."""
    hosted, local = await ada.set("hosted"), await ada.set("own", local=True)
    await ada.post("/model/choice", model="hosted", fallback="own")
    return hosted, local


async def respond(chat, client=None, sources=()):
    return await chat.respond(*PROMPT.request(), client, sources)


async def test_a_model_that_is_set_is_used_at_once_and_its_key_is_only_in_the_secrets_store(firm, front, ada):
    assert await ada.chat() is None
    server = await ada.set("main")
    reply = await respond(await ada.chat())
    assert reply[1:] == ("main", 1000, 600, 100, Decimal("0.0146"))
    assert (await firm.do(workers.show, "wren")).spend_this_month == reply.cost
    await front.ok(await front.token("bo"), "POST", "/ask", {"question": TRAIN})
    assert "47B" in json.dumps(server.bodies[1:])
    shown = [await firm.catalog.read(everything), await firm.records(AuditEntry), await ada.get("/models")]
    assert (KEY in str(shown), ada.keys()) == (False, [KEY])
    await front.ok(ada.token, "DELETE", "/models/main")
    assert (await ada.chat(), ada.keys()) == (None, [])


async def test_only_an_admin_in_person_lets_content_go_anywhere(front, ada):
    server = await ada.set("main")
    script = (await ada.post("/tokens"))["token"]
    widening = [
        ("/models", server.fields(local=True)),
        ("/model/approval", {}),
        ("/model/choice", {"model": "main"}),
        ("/model/restriction", {"client": "Northwind", "local_only": False}),
    ]
    for token, rule in [(await front.token("di"), "admins-only"), (script, "in-person")]:
        assert [await front.rule(token, "POST", *each) for each in widening] == [rule] * 4
    assert server.bodies == []


async def test_a_model_that_fails_its_trial_is_not_stored_and_a_key_never_goes_to_a_new_address(front, ada, provider):
    server, other = await ada.set("main"), provider("compatible")

    async def refusal(at, **changes):
        return (await front.send(ada.token, "POST", "/models", at.fields(**PRICES | changes))).json()["message"]

    wrong = await refusal(server, key="WRONGKEY")
    assert "status 401" in wrong and "Incorrect API key" in wrong and "WRONGKEY" not in wrong
    server.next = [Said("I have no tools."), Said("It", cut=True), Failing(503)]
    assert "didn't call the tool" in await refusal(server)
    assert "cut off" in await refusal(server)
    assert "Nothing was set" in await refusal(server)
    assert "status 401" in await refusal(other, key=None)
    assert ((await ada.get("/model"))["name"], ada.keys()) == ("main", [KEY])
    await ada.post("/models", **server.fields(key=None, **PRICES))
    assert (await respond(await ada.chat())).model == "my-model"


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"provider": "openai", "local": True}, "isn't local"),
        ({"provider": "bedrock", "region": "eu-west-1", "local": True}, "isn't local"),
        ({"provider": "ollama", "name": "gpt-oss:120b-cloud", "local": True}, "isn't local"),
        ({"provider": "compatible", "url": "http://models.example/v1"}, "https"),
        ({"provider": "compatible", "url": "https://models.example/v1"}, "no spend limit would hold"),
        ({"provider": "bedrock"}, "needs a region"),
        ({"provider": "bedrock", "region": "eu-west-1", "url": "https://models.example"}, "address of AWS"),
        ({"provider": "ollama", "local": True, "machine_identity": True}, "only Bedrock"),
        ({"provider": "azure"}, "no usual address"),
    ],
)
def test_a_registration_that_cannot_be_right_is_refused(given, words):
    with pytest.raises(Refused, match=words):
        ModelRegistration(**{"name": "any"} | given).as_model()


def test_a_well_known_model_gets_its_address_prices_and_window():
    model = ModelRegistration(provider="anthropic", name="claude-sonnet-5").as_model().settings
    assert model.url == "https://api.anthropic.com" and model.context_window >= 200_000
    assert 0 < model.cached_price < model.input_price < model.cache_write_price < model.output_price


async def test_among_several_orgs_no_admin_gets_the_machines_identity(firm, front, ada, provider):
    await found(firm.store, OrgSpec(name="Globex", domain="globex.example", admin="gil@globex.example"))
    body = provider("bedrock").fields(key=None, machine_identity=True)
    assert await front.rule(ada.token, "POST", "/models", body) == "no-authority"


async def test_each_worker_and_extraction_use_their_own_choice_or_else_the_orgs(firm, ada):
    await firm.spawn("pip", "Ops")
    await ada.set("main", context_window=50_000)
    await ada.set("small", context_window=8000)
    before = await ada.chat()
    await ada.post("/model/choice", model="small", worker="wren")
    await ada.post("/model/choice", model="none", extraction=True)
    assert [(await respond(await ada.chat(name))).model for name in ("wren", "pip")] == ["small", "main"]
    assert await ada.chat("extractor") is None
    with refused("model-changed"):
        await respond(before)
    await ada.post("/model/choice", model="main", fallback="small")
    await ada.post("/model/choice", model="inherit", worker="wren")
    chat = await ada.chat()
    assert (chat.name, chat.context_window, chat.longest_prompt) == ("main", 8000, 6000)


async def test_the_fallback_takes_over_from_a_model_that_is_down_or_unapproved_and_not_from_a_fault(firm, ada, pair):
    (hosted, local), chat = pair, await ada.chat()
    hosted.next = [Failing(503), Said("It", cut=True), Failing(401)]
    assert (await respond(chat)).model == "own"
    for kind in (CutOff, SetupFault):
        with pytest.raises(kind):
            await respond(chat)
    assert "status 401" in (await ada.get("/model"))["failure"]
    assert (await firm.do(workers.show, "wren")).spend_this_month == 2 * Decimal("0.0146")
    assert ((await respond(chat)).model, (await ada.get("/model"))["failure"]) == ("hosted", None)
    await ada.post("/model/approval", approved=False)
    assert (await respond(chat)).model == "own"
    local.next = [Failing(503)]
    with pytest.raises(ModelDown):
        await respond(chat)
    assert (len(hosted.bodies), await firm.records(Reservation)) == (4, [])


async def test_a_short_retry_after_is_waited_out_and_a_long_one_keeps_calls_away(ada, monkeypatch):
    server, waits, sleep = await ada.set("main"), [], anyio.sleep

    async def noted(seconds):
        waits.append(seconds)
        await sleep(seconds)

    monkeypatch.setattr("journeyman.memory.metering.anyio.sleep", noted)
    chat = await ada.chat()
    server.next = [Failing(429, {"retry-after-ms": 50}), Said("{}"), Failing(429, {"Retry-After": 600})]
    assert (await respond(chat)).response.text == "{}" and 0.05 in waits
    for _ in range(2):
        with pytest.raises(ModelDown) as outage:
            await respond(chat)
        assert outage.value.retry_after > 500
    assert len(server.bodies) == 3


async def test_a_restricted_clients_material_reaches_only_local_models_by_every_way(firm, front, ada, pair):
    hosted, local = pair
    await ada.post("/model/restriction", client="Northwind")
    models, bo = await ada.clients_of("extractor"), await front.token("bo")
    firm.workers_chat, firm.chat = True, lambda credential: metered(models, firm.gate.workers, credential)
    long = f"After a long morning of comparing the three quotes, here is the outcome. {MARCH[0]}"
    ways = {
        "a worker's answer": lambda: firm.exchange("bo", DOCK),
        "a subject that names it": lambda: firm.exchange("bo", TRAIN, Subject="For Northwind"),
        "its contact's thread": lambda: say(firm, (long, MARCH[1]), author=NIA, thread="mixed"),
        "its project's space": lambda: say(firm, (long, MARCH[1]), "harbour", "Harbour", thread="own"),
        "a direct question": lambda: front.ok(bo, "POST", "/ask", {"question": DOCK}),
    }
    for way, go in ways.items():
        local.bodies.clear()
        await go()
        assert (bool(local.bodies), hosted.bodies) == (True, []), way
    await firm.exchange("cy", DOCK)
    assert "CONTO2" in json.dumps(hosted.bodies)


async def test_the_gate_finds_a_restricted_client_that_the_caller_leaves_out(firm, front, ada, pair):
    await ada.post("/model/restriction", client="Northwind")
    [source], chat = await firm.records(Source, space="sp_harbour"), await ada.chat()
    assert [(await respond(chat, None, ids)).model for ids in ([], [source.id])] == ["hosted", "own"]
    asking = await front.service.chat_for(firm.session("bo"), "Does Northwind take the train?")
    assert (await respond(asking)).model == "own"
    await firm.mail(NIA, "wren", TRAIN)
    await firm.gate.workers.claim_request((await firm.worker_loop("wren"))[1], 0)
    assert (await respond(chat)).model == "own"
    [whole] = await firm.records(Request)
    part = whole.but(id="rq_part", version=0, parent=whole.id, conversation=None)
    await firm.catalog.write(lambda tx: tx.put_many([whole.but(holder=None), part]))
    assert (await respond(chat)).model == "own"


async def test_with_no_local_model_a_restricted_client_gets_quotes_until_that_is_lifted(firm, front, ada):
    server = await ada.set("main")
    await ada.post("/model/restriction", client="Northwind")
    [client], chat = await firm.records(Place, key="northwind"), await ada.chat()
    with refused("local-only"):
        await respond(chat, client.id)
    assert "NORTH1" in (await front.ok(await front.token("bo"), "POST", "/ask", {"question": DOCK}))["text"]
    assert (server.bodies, len(await firm.records(AuditEntry, act="model.refuse"))) == ([], 2)
    await ada.post("/model/restriction", client="Northwind", local_only=False)
    assert (await respond(chat, client.id)).model == "main"


async def test_the_doctor_tries_a_tool_call_and_says_what_a_model_would_add(firm, front, ada, provider):
    async def examine():
        return {each.part: each for each in await chat_model.examine(front.service, firm.session())}

    assert "With a chat model they also" in (await examine())["chat model"].detail
    server = await ada.set("main")
    front.service.settings = Settings(chat_model=provider("compatible").settings())
    assert {part: each.state for part, each in (await examine()).items()} == {
        "chat model main": "ok",
        "chat model": "untested",
    }
    server.key = "ROTATED"
    assert "status 401" in (finding := (await examine())["chat model main"]).detail and KEY not in finding.detail


def test_a_worker_without_a_model_imports_no_model_library():
    code = "import sys, journeyman.work.worker.loop, journeyman.inference.chat; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pydantic_ai", "openai", "anthropic", "botocore", "google.genai", "genai_prices"} & set(loaded)
