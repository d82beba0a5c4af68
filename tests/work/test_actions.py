"""Actions: making them, changing them, chasing them and reporting on them, with no chat model."""

from datetime import UTC, date, datetime, timedelta

import pytest

from harness.agent_scripts import thinking
from harness.office import NIA, at, plain
from harness.services.chat import use
from journeyman import clock
from journeyman.graph.records import all_kinds
from journeyman.graph.records.conversations import Outgoing, Request
from journeyman.graph.records.jobs import Job
from journeyman.graph.records.memory import Source
from journeyman.graph.records.org import Person
from journeyman.graph.records.sessions import Memo
from journeyman.language.times.deadlines import deadline_in
from journeyman.memory.erasure import erasing
from journeyman.org import places
from journeyman.org.people import people
from journeyman.oversight import kill_switch, own_jobs

__all__ = ["thinking"]

WEDNESDAY = date(2027, 1, 6)
TWO = "Track these:\n- Bo: send the crane quote by 15 January\n- Cy: book the forklift course by 19 January"


def days_to(day, hour=12):
    """How far the clock must be ahead for that hour of that day, in January 2027."""
    return (datetime(2027, 1, day, hour, tzinfo=UTC) - clock.real_now()) / timedelta(days=1)


@pytest.fixture
async def office(office):
    clock.set_ahead(days_to(WEDNESDAY.day))
    return office


@pytest.fixture
async def firm(firm):
    await firm.on_day(days_to(WEDNESDAY.day, 13))  # the master's welcome
    firm.posted.clear()
    return firm


def to(sent, name):
    [message] = [each for each in sent if each["To"] == at(name)]
    return message


async def answer(firm, sender, text, message, **options):
    return await firm.exchange(sender, text, In_Reply_To=message["Message-ID"], Subject=message["Subject"], **options)


async def standing(firm):
    """Each action's title, with its owner's first name, its day of the month and its state."""
    names = {each.id: each.name.split()[0] for each in await firm.records(Person)}
    now = [memo.editions[-1] for memo in await firm.records(Memo)]
    return {each.title: (names[each.owner], each.due and each.due.day, each.state) for each in now}


@pytest.mark.parametrize(
    ("language", "words", "day"),
    [
        ("en", "send it by Friday", date(2027, 1, 8)),
        ("en", "slides for the Monday meeting, by 20th", date(2027, 1, 20)),
        ("en", "due 28 Dec", date(2026, 12, 28)),
        ("en", "next week", date(2027, 1, 15)),
        ("en", "move it from Tuesday to Thursday", date(2027, 1, 7)),
        ("en", "Monday instead of Friday", date(2027, 1, 11)),
        ("en", "by 03/04", "unclear"),
        ("en", "order the 3 pallets for the weekly count", None),
        ("en", "read Friday's report", None),
        ("de", "Angebot bis zum 12. Januar schicken", date(2027, 1, 12)),
        ("es", "antes del viernes", date(2027, 1, 8)),
        ("fr", "d'ici le 12 janvier", date(2027, 1, 12)),
    ],
)
def test_a_deadline_is_told_from_other_days(language, words, day):
    found = deadline_in(words, WEDNESDAY, language)
    assert (found and (found.day or "unclear")) == day


async def test_a_list_becomes_actions_and_the_reply_says_what_is_missing(firm):
    lines = [
        "Bo: send the quote to Cy by Friday",
        "Order gloves (Mia, 12 Jan)",
        "Repaint the dock",
        "I will pay by 03/04",
    ]
    sent = await firm.exchange("di", "Please track these:\n" + "\n".join(f"- {each}" for each in lines))
    assert await standing(firm) == {
        "Send the quote to Cy": ("Bo", 8, "open"),
        "Order gloves": ("Mia", 12, "open"),
        "Repaint the dock": ("Di", None, "open"),
        "Pay by 03/04": ("Di", None, "open"),
    }
    reply = plain(to(sent, "di"))
    assert "(Bo Tester, due Friday 8 January 2027)" in reply and "who owns it" in reply and "which day" in reply
    assert "the quote" in firm.told("bo") and "gloves" not in firm.told("bo") and not firm.told("cy")


async def test_notes_give_their_actions_and_nothing_else(firm):
    notes = (
        "# Weekly\n\nPresent: Bo, Cy\n\nBo presented the figures. We decided to keep the old van. "
        "Cy will renew the insurance by 21 January, and Mia will sign it by 22 January.\n\n"
        "| Action | Owner | Due | Status |\n|---|---|---|---|\n| Fix the gate | Bo | 13 Jan | open |\n"
        "| Buy grit | Cy | 4 Jan | done |\n\n| Name | Role |\n|---|---|\n| Lee | Driver |\n"
    )
    for _ in range(2):
        await firm.exchange("di", "Track the actions in the attached notes.", attached={"notes.md": notes.encode()})
    assert len(await firm.records(Memo)) == 3 and "tracking this already" in firm.told("di")
    assert await standing(firm) == {
        "Renew the insurance": ("Cy", 21, "open"),
        "Sign it": ("Mia", 22, "open"),
        "Fix the gate": ("Bo", 13, "open"),
    }


async def test_a_thread_is_tracked_only_once_that_is_asked_and_is_then_watched(firm):
    async def write(sender, text, **headers):
        others = [at(each) for each in ("bo", "cy", "di") if each != sender]
        ref = await firm.mail(sender, others[0], text, Cc=f"{others[1]}, {at('wren')}", Subject="Rota", **headers)
        return ref, await firm.settle()

    ref, sent = await write("bo", "I'll draft the rota by Friday. Cy, can you count the pallets by Monday?")
    assert sent == [] and await standing(firm) == {}
    await write("di", "Wren, please track this thread.", In_Reply_To=ref)
    await write("cy", "I will label the racks by 20 January.", In_Reply_To=ref)
    assert (await write("cy", "The canteen has soup today.", In_Reply_To=ref))[1] == []
    _, sent = await write("bo", "The rota is finished.", In_Reply_To=ref)
    assert {each["To"] for each in sent} == {at("bo"), at("di")} and not any(each["Cc"] for each in sent)
    assert await standing(firm) == {
        "Draft the rota": ("Bo", 8, "done"),
        "Count the pallets": ("Cy", 11, "open"),
        "Label the racks": ("Cy", 20, "open"),
    }
    assert "soup" not in str(await firm.records(Request))


@pytest.mark.parametrize(
    ("words", "then"),
    [
        ("Done, it left this morning.", ("Bo", 15, "done")),
        ("Sorry, I need until 20 January.", ("Bo", 20, "open")),
        ("Could I have another week?", ("Bo", 22, "open")),
        ("Mia has agreed to take this over.", ("Mia", 15, "open")),
        ("It isn't needed any more.", ("Bo", 15, "dropped")),
        ("Ist erledigt.", ("Bo", 15, "done")),
        ("It is not done yet.", ("Bo", 15, "open")),
        ("Is the quote done?", ("Bo", 15, "open")),
    ],
)
async def test_an_owner_answers_in_their_own_words_and_the_asker_hears_of_a_change(firm, words, then):
    sent = await answer(firm, "bo", words, to(await firm.exchange("di", TWO), "bo"))
    assert await standing(firm) == {"Send the crane quote": then, "Book the forklift course": ("Cy", 19, "open")}
    assert any(each["To"] == at("di") for each in sent) == (then != ("Bo", 15, "open"))
    assert ("crane quote" in firm.told("mia")) == (then[0] == "Mia")


async def test_an_action_is_changed_from_any_thread_but_only_by_its_owner_or_asker(firm):
    sent = await firm.exchange("di", TWO, Cc=at("mia"))
    before = await standing(firm)
    await firm.exchange("mia", "The crane quote is done.")
    await answer(firm, "cy", "Mark the crane quote as done.", to(sent, "cy"))
    await firm.exchange("bo", "The crane quote is done.", verified=False)
    await firm.exchange("bo", "I sent the invoice to Oakline yesterday.")
    assert await standing(firm) == before
    await firm.exchange("bo", "The crane quote has gone out.", to="lee", Cc=at("wren"))
    await firm.exchange("di", "Move the deadline for the forklift course to 26 January.")
    assert list((await standing(firm)).values()).count(("Bo", 15, "done")) == 1 and "26 January" in firm.told("cy")


async def test_what_is_missing_is_asked_for_and_a_few_words_give_it(firm):
    sent = await firm.exchange("di", TWO.replace("Cy:", "Bo:"))
    [which] = await answer(firm, "bo", "Done.", to(sent, "bo"))
    await answer(firm, "bo", "The quote", which)
    [when] = await firm.exchange("bo", "Could we push the forklift course back?")
    await answer(firm, "bo", "27 January", when)
    [who] = await firm.exchange("di", "Add an action: repaint the dock")
    await answer(firm, "di", "Cy, 29 January", who)
    assert sorted((await standing(firm)).values()) == [("Bo", 15, "done"), ("Bo", 27, "open"), ("Cy", 29, "open")]


async def test_a_late_owner_is_chased_three_times_and_then_the_asker_is_told(firm):
    asked = await firm.mail("di", "wren", "Add an action for Bo to oil the gate by Friday", Cc=at("cy"))
    await firm.settle()
    heard = []
    for day in range(7, 26):
        heard += [(day, each["To"]) for each in await firm.on_day(days_to(day))]
        if day == 11:
            await firm.exchange("cy", "Done!", In_Reply_To=asked)
    assert heard == [(11, at("bo")), (13, at("bo")), (15, at("bo")), (19, at("di"))]
    assert "after three reminders" in firm.told("di") and await firm.do(own_jobs.listing, by="di") == []
    await firm.exchange("bo", "I'll have the gate oiled by 26 January.")
    assert [each["To"] for each in await firm.on_day(days_to(27))] == [at("bo")]


async def test_a_pause_puts_a_chase_off_and_none_comes_for_what_was_done_meanwhile(firm):
    sent = await firm.exchange("di", TWO)
    await firm.do(kill_switch.pause, "wren", "")
    await answer(firm, "bo", "Done.", to(sent, "bo"))
    await firm.on_day(days_to(27))
    await firm.do(kill_switch.resume, "wren")
    assert [each["To"] for each in await firm.settle() if "date has passed" in plain(each)] == [at("cy")]


async def test_a_clients_action_stays_behind_its_wall(firm):
    notes = b"Kickoff with Northwind\n\nActions:\n- Bo: measure the quay by Friday\n- Cy: price the tugs by Friday"
    sent = await firm.exchange("di", "Track the actions in the attachment.", attached={"notes.txt": notes})
    assert "can't write to Cy Tester" in plain(to(sent, "di"))
    assert "can't write to Cy" in plain(to(await answer(firm, "bo", "Cy is taking this over.", to(sent, "bo")), "bo"))
    await firm.do(places.remove_member, "Harbour", at("bo"))
    firm.posted.clear()
    await firm.on_day(days_to(11))
    assert "no longer write to its owner" in firm.told("di") and not firm.told("bo")
    for name in ("bo", "cy", NIA):
        await firm.exchange(name, "What is open?")
        assert "quay" not in firm.told(name) and "tugs" not in firm.told(name)


async def test_an_offer_keeps_the_wall_of_the_attachment_that_it_was_made_for(thinking, scripted):
    item = {"title": "Price the tugs", "owner": "Cy", "due": "2027-01-15"}
    scripted.follow(use("open", item="attachment"), use("track", items=[item]), "")
    [offer] = await thinking.exchange("di", "Deal with this.", attached={"notes.txt": b"For Northwind: Cy, tugs."})
    assert await standing(thinking) == {}
    await answer(thinking, "di", "yes", offer)
    assert await standing(thinking) == {"Price the tugs": ("Di", 15, "open")} and not thinking.told("cy")


async def test_a_report_has_four_parts_and_holds_only_what_its_reader_may_see(firm):
    sent = await firm.exchange("di", f"{TWO}\n- Bo: oil the gate by Thursday")
    await firm.note("ops", "Ops", "We decided to paint the dock blue.", time=clock.now() - timedelta(hours=3))
    await firm.exchange("bo", "The crane quote is done.")
    await firm.on_day(days_to(8))
    [report] = await firm.exchange("cy", "Give me a status report on Ops")
    assert "forklift" in plain(report) and "quote" not in plain(report) and "gate" not in plain(report)
    await answer(firm, "di", "yes", to(sent, "di"))
    [report] = await firm.exchange("cy", "Give me a status report on Ops")
    order = ["Done:", "crane quote", "Late:", "Oil the gate", "Next:", "forklift", "Decided:", "dock blue"]
    assert sorted(order, key=plain(report).index) == order
    [late] = await firm.exchange("cy", "What is overdue on Ops?")
    assert "Oil the gate" in plain(late) and "forklift" not in plain(late) and "blue" not in plain(late)


async def test_a_report_is_scheduled_for_each_reader_and_its_time_can_be_changed(firm):
    [refusal] = await firm.exchange("di", "Send Cy and me a Harbour status report every Friday at 15:00")
    assert "can't write to Cy" in plain(refusal)
    [done] = await firm.exchange("di", "Send Bo and me a Harbour status report every Friday at 15:00")
    assert {each["To"] for each in await firm.on_day(days_to(8, 16))} == {at("bo"), at("di")}
    await answer(firm, "di", "Actually, make it Tuesdays at 9 instead.", done)
    [job] = await firm.do(own_jobs.listing, by="di")
    assert (job.due, job.repeats) == (datetime(2027, 1, 12, 9, tzinfo=UTC), "weekly")
    await firm.do(places.remove_member, "Harbour", at("bo"))
    assert [each["To"] for each in await firm.on_day(days_to(12))] == [at("di")]


async def test_a_helpdesk_makes_a_task_and_the_asker_hears_when_it_is_done(firm):
    await firm.spawn("pip", "Ops", role="helpdesk")
    await firm.on_day(days_to(6, 14))
    sent = await firm.exchange("bo", "My laptop has died. Please order me a new one.", to="pip")
    assert "a task for Mia Tester" in plain(to(sent, "bo")) and "laptop has died" in plain(to(sent, "mia"))
    [chase] = [each for each in await firm.on_day(days_to(11)) if "date has passed" in plain(each)]
    told = to(await answer(firm, "mia", "Ordered, and it comes on Thursday.", chase, to="pip"), "bo")
    assert "this is done" in plain(told) and "comes on Thursday" in plain(told)
    for sender, worker in ((NIA, "pip"), ("bo", "wren")):
        await firm.exchange(sender, "Please order me a desk lamp.", to=worker)
    assert len(await firm.records(Memo)) == 1


async def test_erasing_leaves_neither_an_actions_words_nor_its_owners_name(firm):
    sent = await firm.exchange("di", TWO)
    await answer(firm, "cy", "Sorry, my mother is ill, so I need until 28 January.", to(sent, "cy"))
    assert "mother" in firm.told("di")
    await firm.do(erasing.erase_person, at("cy"))
    assert not [word for word in ("Cy Tester", "mother") if word in await stored(firm, Source, Outgoing, Job)]
    [quote] = [each for each in await firm.records(Source) if "crane quote" in each.body]
    await firm.do(erasing.delete_source, quote.id)
    assert "crane quote" not in await stored(firm, Source, Memo, Outgoing, Job, Request)


async def test_erasing_an_action_leaves_its_words_in_no_record_of_its_change(firm):
    sent = await firm.exchange("di", TWO)
    await answer(firm, "bo", "Done.", to(sent, "bo"))
    [quote] = [each for each in await firm.records(Source) if "(done)" in each.body]
    await firm.do(erasing.delete_source, quote.id)
    assert [kind for kind in all_kinds() if "crane quote" in await stored(firm, kind)] == []


async def stored(firm, *kinds):
    return str([await firm.records(kind) for kind in kinds])


async def test_the_asker_hears_at_once_of_a_late_action_whose_owner_has_left(firm):
    await firm.exchange("di", "Add an action for Cy to oil the gate by Friday")
    await firm.do(people.leave, at("cy"))
    [told] = await firm.on_day(days_to(11))
    assert told["To"] == at("di") and "no longer write to its owner" in plain(told)
