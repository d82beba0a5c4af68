import threading
from decimal import Decimal

import openai
import pytest

from harness.office import DOCK, refused
from harness.server import TRAIN
from harness.statements import MARCH, say
from journeyman.graph.records.audit import AuditEntry
from journeyman.graph.records.knowledge import Record
from journeyman.graph.records.limits import Reservation
from journeyman.memory.knowledge import organizational
from journeyman.memory.queues import to_extract
from journeyman.org.budget import costs
from journeyman.org.chat_models import managing

TEXT = f"After a long morning of comparing the three quotes, here is the outcome. {MARCH[0]}"
NOTE = {"kind": "decision", "quote": MARCH[0], "about": "pallets", "statement": "Our pallets come from Oakline."}


async def use(office, scripted, **settings):
    office.chat_model, office.workers_chat = scripted.settings(**settings), True
    await office.restart()


async def test_a_models_record_whose_quote_is_not_in_the_source_is_thrown_away(firm, scripted):
    invented = NOTE | {"kind": "fact", "quote": "Oakline gives us a discount."}
    embroidered = {
        "kind": "fact",
        "quote": "comparing the three quotes",
        "about": "quotes",
        "statement": "Fenwick quoted 12.",
    }
    scripted.script = lambda _: {"notes": [NOTE, invented, embroidered]}
    await use(firm, scripted)
    records = sorted(await say(firm, (TEXT, MARCH[1])), key=lambda each: each.kind)
    assert [(each.statement, each.extractor) for each in records] == [
        (NOTE["statement"], "model/1/scripted"),
        ("comparing the three quotes", "model/1/scripted"),
    ]


async def test_the_models_client_is_made_off_the_event_loop_so_the_actor_keeps_its_pulse(firm, scripted, monkeypatch):
    threads, client = [], openai.AsyncOpenAI

    def recording(**options):
        threads.append(threading.current_thread())
        return client(**options)

    monkeypatch.setattr(openai, "AsyncOpenAI", recording)
    await use(firm, scripted)
    await say(firm, (TEXT, MARCH[1]))
    assert threads
    assert threading.current_thread() not in threads


async def test_a_one_line_reply_never_goes_to_a_model(firm, scripted):
    await use(firm, scripted)
    await say(firm, ("Fine by me.", MARCH[1]))
    assert scripted.prompts == []
    assert (await firm.search("bo", "fine")).outcome == "found"


@pytest.mark.parametrize("reply", [503, "not JSON at all"])
async def test_when_the_model_fails_the_rules_extract(firm, scripted, reply):
    scripted.script = lambda _: reply
    await use(firm, scripted)
    records = await say(firm, (TEXT, MARCH[1]))
    assert [(each.quote, each.extractor) for each in records if each.kind == "decision"] == [(MARCH[0], "built-in/1")]
    assert (len(scripted.prompts), await firm.records(Reservation)) == (1, [])


async def test_a_model_that_is_not_local_gets_nothing_until_an_admin_approves_it(firm, scripted):
    scripted.script = lambda _: {"notes": [NOTE]}
    await use(firm, scripted, local=False)
    [by_rules] = [each for each in await say(firm, (TEXT, MARCH[1])) if each.kind == "decision"]
    await firm.exchange("bo", TRAIN)
    assert scripted.prompts == []
    with refused("admins-only"):
        await firm.do(managing.approve, firm.chat_model, True, by="di")
    await firm.do(managing.approve, firm.chat_model, True)
    assert len(await firm.records(AuditEntry, act="model.approve")) == 1
    assert not (await firm.do(managing.show, scripted.settings(local=False, name="another"))).allowed
    await firm.do(to_extract.reextract, "model/1/scripted", "buying", None)
    await firm.extract()
    [upgraded] = await firm.records(Record, space="sp_buying")
    assert (upgraded.id, upgraded.statement) == (by_rules.id, NOTE["statement"])


async def test_reextracting_keeps_what_a_lead_approved_word_for_word(firm, scripted):
    [record] = [each for each in await say(firm, (TEXT, MARCH[1])) if each.kind == "decision"]
    await firm.do(organizational.approve, record.id, by="di")
    scripted.script = lambda _: {"notes": []}
    await use(firm, scripted)
    assert (await firm.do(to_extract.reextract, "model/1/scripted", "buying", None))[0] == 1
    await firm.extract()
    after = await firm.do(organizational.show, record.id, by="bo")
    assert (after.approved, after.statement, after.extractor) == (True, record.statement, "model/1/scripted")


async def test_extraction_stays_within_its_budget(firm, scripted):
    scripted.script = lambda _: {"notes": [NOTE]}
    await use(firm, scripted, input_price=10)
    await firm.do(costs.set_limit, "extractor", Decimal("0.06"), None)
    made = [(await say(firm, (f"{TEXT} Round {n}.", MARCH[1]), thread=str(n)))[0].extractor for n in range(8)]
    [spent] = [each.spend_this_month for each in await firm.do(costs.limits) if each.id == "extractor"]
    assert (made[0], made[-1]) == ("model/1/scripted", "built-in/1")
    assert spent == Decimal("0.01") * len(scripted.prompts) <= Decimal("0.06")


async def test_no_prompt_holds_two_clients(firm, scripted):
    await use(firm, scripted)
    await firm.exchange("di", DOCK)
    assert "several clients" in scripted.talks[0].whole
    assert not [talk for talk in scripted.talks if "CONTO2" in talk.whole or "NORTH1" in talk.whole]
    await firm.exchange("di", "What is Contoso's door code for the loading dock?")
    assert ("CONTO2" in scripted.talks[-1].whole, "NORTH1" in scripted.talks[-1].whole) == (True, False)
