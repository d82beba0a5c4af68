"""Each provider's requests, through its real SDK, against a stand-in on loopback."""

import json
import ssl
import threading
from decimal import Decimal

import pytest
import trustme
from pydantic_ai.messages import ModelRequest, ToolReturnPart
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

from harness.services.provider_apis import APIS, CACHED, READ, WRITTEN, Said
from harness.services.providers import KEY, Failing
from journeyman import destinations
from journeyman.inference import chat_providers
from journeyman.inference.chat import ChatClient, Prompt
from journeyman.inference.chat_failures import CutOff, ModelDown, SetupFault
from journeyman.inference.named_models import NamedModel
from journeyman.inference.tokens import Tokens, cost_of, highest_cost
from journeyman.inference.trial_call import Word, try_out
from journeyman.settings import ChatModel

PROMPT = Prompt("Repeat the word.", '{"word": "PRIVATE"}', Word)
every_provider = pytest.mark.parametrize("name", APIS)


async def send(model):
    return await ChatClient(model).send(*PROMPT.request())


async def failure(kind, chat):
    with pytest.raises(kind) as raised:
        await chat.send(*PROMPT.request())
    return raised.value


@every_provider
async def test_it_calls_a_tool_uses_the_result_and_answers_in_json(provider, name):
    server = provider(name)
    await try_out(chat := ChatClient(server.settings()))
    assert [(len(turn.tools), len(turn.results)) for turn in server.turns] == [(1, 0), (1, 1), (0, 0)]
    assert {(turn.cap, turn.temperature) for turn in server.turns} == {(chat.longest_reply, None)}
    assert chat.longest_reply == {"ollama": 1024, "compatible": 4096, "azure": 8192}.get(name, 16_000)


@every_provider
async def test_cached_and_reasoning_tokens_are_counted(provider, name):
    _, used = await send(provider(name).settings())
    assert used == Tokens(READ, WRITTEN, CACHED, 300 if name in ("anthropic", "bedrock") else 0)


@every_provider
async def test_each_failure_is_told_apart_after_one_request_and_quotes_nothing(provider, name):
    server = provider(name)
    chat, echo = ChatClient(server.settings()), f"PRIVATE {KEY}"
    for status in (400, 401, 403, 404):
        server.next = [Failing(status, message=echo)]
        fault = await failure(SetupFault, chat)
        assert (fault.status, fault.used, f"status {status}" in str(fault)) == (status, None, True)
        assert "PRIVATE" not in str(fault) and KEY not in str(fault)
    server.next = [Said('{"word": "rea', cut=True), Failing(503), Failing(429, {"Retry-After": 20})]
    assert (await failure(CutOff, chat)).used.written == WRITTEN
    assert ((await failure(ModelDown, chat)).used, chat.pause) == (None, 0)
    assert (await failure(ModelDown, chat)).retry_after == 20
    assert (chat.pause > 0, len(server.bodies)) == (True, 7)


@pytest.mark.parametrize(
    ("name", "sent"),
    [
        ("openai", '"effort": "low"'),
        ("azure", '"effort": "low"'),
        ("anthropic", '"effort": "low"'),
        ("google", '"thinking_level": "LOW"'),
        ("bedrock", '"effort": "low"'),
        ("ollama", '"reasoning_effort": "low"'),
        ("compatible", '"reasoning_effort": "low"'),
    ],
)
async def test_a_cap_and_an_effort_that_are_set_are_sent(provider, name, sent):
    server = provider(name)
    await try_out(ChatClient(server.settings(max_tokens=2000, reasoning="low")))
    assert sent in json.dumps(server.bodies[0])
    assert server.turns[0].cap == 2000


@pytest.mark.parametrize(
    ("name", "mark"), [("anthropic", "cache_control"), ("bedrock", "cachePoint"), ("openai", "prompt_cache")]
)
async def test_a_tool_loop_asks_for_caching(provider, name, mark):
    server = provider(name)
    await try_out(ChatClient(server.settings()))
    assert mark in json.dumps(server.bodies[1])


@pytest.mark.parametrize("name", ["openai", "azure"])
async def test_the_provider_is_told_to_keep_no_exchange(provider, name):
    server = provider(name)
    await send(server.settings())
    assert server.bodies[0]["store"] is False


async def test_only_a_local_model_gets_a_temperature_unasked(provider):
    server = provider("compatible")
    for changes in ({}, {"local": True}, {"temperature": 0.7}):
        await send(server.settings(**changes))
    assert [turn.temperature for turn in server.turns] == [None, 0, 0.7]


async def test_openais_newer_models_behind_a_gateway_work_with_reasoning_off_and_else_say_so(provider):
    server = provider("compatible")
    with pytest.raises(SetupFault, match="provider `openai`, or reasoning off"):
        await try_out(ChatClient(server.settings(name="gpt-5.6-terra")))
    await try_out(ChatClient(server.settings(name="gpt-5.6-terra", reasoning="off")))
    assert len(server.turns) == 3


@pytest.mark.parametrize(
    ("url", "implied"),
    [
        ("https://api.openai.com/v1", "openai"),
        ("https://acme.openai.azure.com/openai/v1/", "azure"),
        ("http://gpu:11434/v1", "ollama"),
        ("https://api.anthropic.com/v1/", "compatible"),
        ("https://api.openai.com.acme.example/v1", "compatible"),
    ],
)
def test_a_setting_without_a_provider_gets_the_one_that_its_address_implies(url, implied):
    assert ChatModel(url=url, name="any").provider == implied
    assert ChatModel(url=url, name="any", provider="compatible").provider == "compatible"


@pytest.mark.parametrize("name", ["openai", "bedrock", "ollama"])
async def test_a_loop_that_one_provider_began_goes_on_at_another(provider, name):
    tool = ToolDefinition(name="look", parameters_json_schema={"type": "object", "properties": {}})
    messages, parameters = PROMPT.request()[0], ModelRequestParameters(function_tools=[tool])
    begun, _ = await ChatClient(provider("anthropic").settings()).send(messages, parameters)
    messages += [begun, ModelRequest([ToolReturnPart("look", "walnut", begun.tool_calls[0].tool_call_id)])]
    assert "walnut" in (await ChatClient(provider(name).settings()).send(messages, parameters))[0].text


async def test_json_in_a_code_fence_is_read(provider):
    server = provider("compatible")
    server.next = [Said('Here it is:\n```json\n{"word": "ready"}\n```')]
    assert PROMPT.read((await send(server.settings()))[0]) == Word(word="ready")


async def test_a_model_without_schemas_is_asked_for_json_in_words(provider):
    server = provider("bedrock")
    response, _ = await send(server.settings(name="meta.llama3-3-70b-instruct-v1:0"))
    assert (PROMPT.read(response).word, "outputConfig" in server.bodies[0]) == ("ready", False)


async def test_a_prompt_that_ollama_would_shorten_is_not_sent(provider):
    server, request = provider("ollama"), Prompt("Repeat the word.", "word " * 5000, Word).request()
    with pytest.raises(SetupFault, match="OLLAMA_CONTEXT_LENGTH"):
        await ChatClient(server.settings()).send(*request)
    await ChatClient(server.settings(context_window=16_384)).send(*request)
    assert len(server.bodies) == 1


@pytest.mark.parametrize("name", ["openai", "anthropic", "google", "bedrock"])
async def test_a_call_past_its_time_limit_is_paid_for_and_one_that_never_connects_is_not(provider, name):
    server, released = provider(name), threading.Event()
    server.next = [lambda: released.wait(30) and Said("late")]
    assert (await failure(ModelDown, ChatClient(server.settings(time_limit=0.2)))).used.written == 16_000
    released.set()
    server.shutdown()
    server.server_close()
    assert (await failure(ModelDown, ChatClient(server.settings()))).used is None


@pytest.mark.parametrize("name", ["openai", "anthropic", "google", "bedrock"])
async def test_no_redirect_is_followed(provider, name):
    server, other = provider(name), provider(name)
    server.next = [Failing(307, {"Location": other.url})]
    with pytest.raises((SetupFault, ModelDown)):
        await send(server.settings())
    assert (len(server.bodies), other.bodies) == (1, [])


@pytest.mark.parametrize("name", ["compatible", "anthropic", "google", "bedrock"])
async def test_an_admins_private_address_is_refused_among_several_orgs_and_the_operators_is_not(
    provider, name, monkeypatch
):
    server = provider(name)
    monkeypatch.setattr(destinations, "_allowed", lambda: "")
    assert "private address" in str(await failure(SetupFault, ChatClient(NamedModel(server.settings(), "main"))))
    assert server.bodies == []
    await send(server.settings())


@pytest.mark.parametrize("name", ["anthropic", "google", "bedrock"])
async def test_without_its_key_no_other_credential_is_looked_for(provider, name, monkeypatch):
    server = provider(name)
    for variable in ("ANTHROPIC_API_KEY", "GOOGLE_API_KEY", "AWS_BEARER_TOKEN_BEDROCK"):
        monkeypatch.setenv(variable, KEY)
    assert "no key" in str(await failure(SetupFault, ChatClient(server.settings(key=None))))
    assert server.bodies == []


@pytest.mark.parametrize("key", [KEY, f"{KEY}:secret", None])
async def test_bedrock_asks_for_the_machines_role_only_when_told_to(provider, monkeypatch, tmp_path, key):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    server, metadata = provider("bedrock", tls), provider("bedrock")
    outer = {"SSL_CERT_FILE": str(tmp_path / "authority.pem"), "AWS_EC2_METADATA_SERVICE_ENDPOINT": metadata.origin}
    outer |= {"AWS_EC2_METADATA_DISABLED": "false", "AWS_DEFAULTS_MODE": "auto", "AWS_PROFILE": "other"}
    outer |= dict.fromkeys(("AWS_BEARER_TOKEN_BEDROCK", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"), "OTHER")
    for variable, value in outer.items():
        monkeypatch.setenv(variable, value)
    await send(server.settings(key=key, machine_identity=key is None))
    assert bool(metadata.role_requests) == (key is None)


async def test_a_missing_extra_names_the_command_that_installs_it(provider, monkeypatch):
    monkeypatch.setitem(chat_providers._EXTRAS, "google", "no_such_package.genai")
    assert 'pip install ".[google]"' in str(await failure(SetupFault, ChatClient(provider("google").settings())))


def test_the_cache_has_its_own_prices_and_a_reservation_covers_the_dearest():
    prices = {"input_price": 2, "output_price": 10, "cached_price": Decimal("0.2"), "cache_write_price": Decimal("2.5")}
    model = ChatModel(url="http://127.0.0.1", name="any", **prices)
    assert cost_of(model, Tokens(1000, 100, 600, 300)) == 100 * 2 + 120 + 750 + 1000
    assert highest_cost(model, Tokens(1000, 100)) == 2500 + 1000
