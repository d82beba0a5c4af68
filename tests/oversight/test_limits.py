import asyncio
from decimal import Decimal

import pytest

from harness.office import DOCK, ZED, at, plain, refused, text_of
from harness.server import TRAIN
from journeyman.graph.records.conversations import Request
from journeyman.graph.records.limits import Reservation
from journeyman.graph.records.mail import POST_OFFICE
from journeyman.inference.tokens import Tokens
from journeyman.org.budget import costs, ledger
from journeyman.org.workers import workers
from journeyman.outcomes import Refused, Unavailable
from journeyman.oversight import kill_switch, retirement, terms
from journeyman.settings import ChatModel

SEVEN_CENTS = Tokens(read=10_000, written=5_000)


@pytest.fixture
async def paid(firm):
    """Wren may spend a dollar."""
    firm.chat_model = ChatModel(url="http://127.0.0.1:1/v1", name="m", local=True, input_price=2, output_price=10)
    await firm.restart()
    await firm.do(terms.amend, "wren", terms.Change(spend_limit=1))
    await firm.on_day(0)
    return firm


async def spent(office):
    return (await office.do(workers.show, "wren")).spend_this_month


def subjects(messages, person):
    return [str(each["Subject"]) for each in messages if each["To"] == at(person)]


async def test_fifty_calls_at_once_do_not_overshoot_by_a_cent(paid):
    _, bearer = await paid.worker_loop("wren")

    async def call(number):
        while True:
            try:
                await paid.gate.workers.reserve_call(bearer, str(number), None, SEVEN_CENTS)
            except Unavailable:
                await asyncio.sleep(0.02)
            except Refused as refusal:
                return refusal.rule
            else:
                return await paid.gate.workers.settle_call(bearer, str(number), SEVEN_CENTS)

    outcomes = await asyncio.gather(*map(call, range(50)))
    assert (outcomes.count(70_000), outcomes.count("spend-limit")) == (14, 36)
    assert await spent(paid) == Decimal("0.98")


async def test_spend_comes_from_the_tokens_used_and_settling_twice_charges_once(paid):
    _, bearer = await paid.worker_loop("wren")
    for call, used in (("a", Tokens(1000, 100)), ("never reached the model", None)):
        await paid.gate.workers.reserve_call(bearer, call, None, SEVEN_CENTS)
        await paid.gate.workers.settle_call(bearer, call, used)
        await paid.gate.workers.settle_call(bearer, call, used)
    assert await spent(paid) == Decimal("0.003")


async def test_a_call_that_a_crash_cut_off_is_charged_at_its_most_and_holds_nothing_back(paid):
    await paid.gate.workers.reserve_call((await paid.worker_loop("wren"))[1], "a", None, SEVEN_CENTS)
    await paid.worker_loop("wren", fresh=True)
    assert (await spent(paid), await paid.records(Reservation)) == (Decimal("0.07"), [])


async def test_crashes_use_up_no_calls_on_half_done_work(firm):
    await firm.do(terms.amend, "wren", terms.Change(call_limit=3))
    for _ in range(50):
        await firm.mail("bo", "wren", TRAIN)
    for _ in range(5):
        assert await firm.gate.workers.claim_request((await firm.worker_loop("wren", fresh=True))[1], 0)
    sent = await firm.settle()
    assert sum("47B" in text_of(each) for each in sent) == 3
    assert subjects(sent, "bo").count("Wren can't answer now") == 1
    assert await firm.records(Reservation) == []


async def test_what_waited_for_the_limit_is_answered_the_next_day_or_when_it_is_raised(firm):
    await firm.do(terms.amend, "wren", terms.Change(call_limit=1))
    for _ in range(4):
        await firm.mail("bo", "wren", TRAIN)
    answers = [sum("47B" in text_of(each) for each in await firm.on_day(day)) for day in (0, 0, 1, 1)]
    assert answers == [1, 0, 1, 0]
    await firm.do(terms.amend, "wren", terms.Change(call_limit=9))
    assert len(await firm.settle()) == 2


async def test_the_master_is_warned_once_at_80_percent(paid):
    await paid.do(terms.amend, "wren", terms.Change(call_limit=20))
    (_, bearer), warnings = await paid.worker_loop("wren"), {}
    for number in range(1, 20):
        await paid.gate.workers.reserve_call(bearer, str(number), None, Tokens(25_000, 0))
        await paid.gate.workers.settle_call(bearer, str(number), Tokens(25_000, 0))
        if said := subjects(await paid.on_day(0), "mia"):
            warnings[number] = sorted(said)
    assert warnings == {16: ["Wren is near its call limit", "Wren is near its spend limit"]}


async def test_a_spent_worker_waits_for_the_next_month(paid):
    _, bearer = await paid.worker_loop("wren")
    await paid.gate.workers.reserve_call(bearer, "big", None, Tokens(490_000, 0))
    await paid.gate.workers.settle_call(bearer, "big", Tokens(490_000, 0))
    with refused("spend-limit"):
        await paid.gate.workers.reserve_call(bearer, "next", None, SEVEN_CENTS)
    [notice] = await paid.exchange("bo", TRAIN)
    assert "has reached its limit for this month" in plain(notice)
    await paid.on_day(0)
    assert any("47B" in text_of(each) for each in await paid.on_day(32))


@pytest.mark.parametrize(
    "service", [lambda tx, caller: kill_switch.pause(tx, caller, "wren", "Secret reason"), "retire"]
)
async def test_whoever_writes_to_a_stopped_worker_gets_one_notice_with_a_person_to_turn_to(firm, service):
    await (firm.do(retirement.retire, "wren") if service == "retire" else firm.do(service))
    for _ in range(2):
        await firm.mail("bo", "wren", TRAIN)
        await firm.mail(ZED, "wren", TRAIN, verified=False)
        await firm.mail("cy", "wren", TRAIN, Auto_Submitted="auto-replied")
    [notice] = await firm.settle()
    assert (notice["From"].addresses[0].addr_spec, notice["To"]) == (at("journeyman"), at("bo"))
    assert "turn to Mia Tester (mia@acme.example)" in plain(notice)
    assert "Secret" not in text_of(notice)


async def test_connectors_and_the_extractor_have_limits_too(paid):
    await paid.do(costs.set_limit, "extractor", Decimal("0.05"), None)
    with refused("spend-limit"):
        await paid.gate.workers.reserve_call(
            (await paid.credential("extractor", "extractor")).bearer, "a", None, SEVEN_CENTS
        )
    used = (await paid.catalog.read(ledger.budget_of, POST_OFFICE)).calls
    await paid.do(costs.set_limit, POST_OFFICE, None, used + 1)
    await paid.mail("cy", "wren", TRAIN)
    assert len(await paid.exchange("bo", TRAIN)) == 1
    assert not await paid.gate.mail.has_outgoing((await paid.credential("connector", POST_OFFICE)).bearer, 0)
    assert len(await paid.on_day(1)) == 1
    assert await paid.records(Request, state="waiting") == []


async def test_cost_is_reported_by_worker_and_by_client(paid):
    await paid.exchange("bo", DOCK)
    _, bearer = await paid.worker_loop("wren")
    northwind = (await paid.ask("bo", DOCK)).clients[0].id
    await paid.gate.workers.reserve_call(bearer, "a", northwind, SEVEN_CENTS)
    await paid.gate.workers.settle_call(bearer, "a", SEVEN_CENTS)
    report, masters = await paid.do(costs.report, None), await paid.do(costs.report, None, by="mia")
    assert costs.CostLine(name="wren", calls=2, spend=Decimal("0.07")) in report.by_worker
    assert {line.name: line.spend for line in report.by_client} == {"(no client)": 0, "Northwind": Decimal("0.07")}
    assert "Northwind" not in str(masters) and masters.by_client[0].spend == Decimal("0.07")
    assert (await paid.do(costs.report, None, by="bo")).by_worker == []
