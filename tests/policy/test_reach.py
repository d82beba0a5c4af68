"""Conditions on who is answered, who is asked and what is seen, that no story meets by itself."""

from datetime import UTC, datetime

from journeyman.graph.records.conversations import Request
from journeyman.org import spaces
from journeyman.policy import answering
from journeyman.work import approving, inquiries, terms
from tests.office import COL, NIA, at
from tests.services.chat import repeat, use
from tests.work.reasoning import TRAIN, thinking

__all__ = ["thinking"]


async def test_only_a_colleague_who_is_no_bot_gets_the_wider_daily_cap(firm, monkeypatch):
    monkeypatch.setattr(answering, "OUTSIDER_MESSAGES_A_DAY", 1)
    for _ in range(2):
        await firm.mail("bo", "wren", TRAIN)
        await firm.mail("cy", "wren", TRAIN, X_AI_Worker="x")
    assert [(each.sender, each.reason) for each in await firm.records(Request, state="ignored")] == [
        (at("cy"), "daily-messages")
    ]


async def test_a_company_space_shared_with_one_client_is_closed_to_another(firm):
    await firm.do(spaces.share, "ops", "Northwind", shared=True, by="di")
    for contact in (NIA, COL):
        await firm.exchange(contact, TRAIN)
    assert ["47B" in firm.told(each) for each in (NIA, COL)] == [True, False]
    assert (await firm.do(inquiries.explain, "wren", "sp_ops", COL)).rule == "space-audience"


async def test_a_lead_who_may_not_see_a_draft_is_not_asked(firm):
    await firm.do(terms.amend, "wren", terms.Change(autonomy="drafts-only"))
    await firm.apply(["eve"], projects=[{"name": "Pier", "client": "Northwind", "leads": [at("eve")]}])
    await firm.exchange("bo", "What is the door code for the loading dock?")
    assert [len(await firm.do(approving.listing, 10, by=lead)) for lead in ("di", "eve")] == [1, 0]


async def test_a_question_about_a_day_leaves_out_what_was_written_after_it(firm):
    for day, text in ((4, "The ferry costs 40 euros."), (5, "The ferry costs 55 euros.")):
        await firm.note("ferries", "Ops", text, time=datetime(2026, 3, day, 12, tzinfo=UTC))
    answer = (await firm.ask("bo", "What did the ferry cost as of 4 March 2026?")).text
    assert ("40" in answer, "55" in answer) == (True, False)


async def test_a_request_is_handed_on_twice_at_most(firm):
    for name in ("pip", "finch", "robin"):
        await firm.spawn(name, "Ops")
    await firm.exchange("bo", f"Ask Pip: ask Finch: {TRAIN}")
    await firm.exchange("cy", f"Ask Pip: ask Finch: ask Robin: {TRAIN}")
    assert "47B" in firm.told("bo")
    assert "47B" not in firm.told("cy") and "handed on as often as it may be" in firm.told("cy")


async def test_one_request_leads_to_four_exchanges_at_most(thinking, scripted):
    await thinking.spawn("pip", "Ops")
    scripted.follow(*(use("ask_worker", worker="pip", question=f"Is bay {n} free?") for n in range(5)), repeat)
    await thinking.exchange("bo", "Look into the bays for me.")
    assert len([each for each in await thinking.records(Request) if each.parent]) == 4
    assert "handed on as often as it may be" in scripted.talks[-1].results[4]
