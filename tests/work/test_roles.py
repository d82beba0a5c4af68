"""A role gives a worker its purpose and abilities, says whom it calls, and sends what is scheduled."""

from datetime import timedelta

import pytest

from harness.agent_scripts import TRAIN, instruct, thinking
from harness.office import NIA, at, plain, refused, text_of
from journeyman import clock
from journeyman.graph.records.conversations import Call
from journeyman.graph.records.jobs import Job
from journeyman.ops.client import role_files
from journeyman.org import places
from journeyman.org.roles import roles
from journeyman.outcomes import Refused
from journeyman.oversight import kill_switch, own_roles, terms
from journeyman.work.messages import AbilityUse
from tests.ops.console.conftest import visit

__all__ = ["thinking", "visit"]

REMIND = "Remind me tomorrow at 10 to call the haulier."


async def give(firm, file, worker="wren"):
    await firm.do(own_roles.save, role_files.parse(f"name: porter\npurpose: Mind the door.\n{file}"))
    await firm.do(terms.amend, worker, terms.Change(role="porter"))
    await firm.on_day(0)
    firm.posted.clear()


async def test_each_shipped_role_is_valid_reads_back_and_spawns_a_worker(firm):
    assert list(roles.shipped()) == ["helpdesk", "project-assistant", "support-desk"]
    for name, spec in roles.shipped().items():
        assert role_files.parse(role_files.written(dict(spec))) == spec
        assert (await firm.do(own_roles.save, spec)).origin == "changed"
        worker = await firm.spawn(name, "Ops", role=name, purpose=None)
        assert (worker.role, worker.purpose) == (name, spec.purpose)
        await firm.do(own_roles.remove, name)
    with pytest.raises(Refused, match=r"no role named 'butler'\. The roles are helpdesk"):
        await firm.spawn("pip", "Ops", role="butler")


async def test_a_role_limits_abilities_and_a_worker_without_one_has_all(firm):
    [offer] = await firm.exchange("bo", "Remind me to jog my memory")
    await give(firm, "abilities: [summarise]")
    assert "isn't part of my job" in plain(*await firm.exchange("bo", "Yes", In_Reply_To=offer["Message-ID"]))
    assert "I haven't done this" in plain(*await firm.exchange("bo", REMIND))
    listed = plain(*await firm.exchange("bo", "help"))
    assert ["Summarise" in listed, "Get me a person" in listed, "Remind me" in listed] == [True, True, False]
    assert "47B" in plain(*await firm.exchange("bo", TRAIN)) and await firm.records(Job) == []

    await firm.mail("bo", "wren", REMIND)
    _, bearer = await firm.worker_loop("wren")
    brief = await firm.gate.workers.claim_request(bearer, 0)
    with refused("not-its-role"):  # the gate doesn't rely on the worker
        await firm.gate.workers.use(bearer, brief.lease, AbilityUse(Call(ability="remind", arguments={"when": "9"})))
    with refused("admins-widen"):
        await firm.do(terms.amend, "wren", terms.Change(role="none"), by="mia")
    with refused("role-in-use"):
        await firm.do(own_roles.remove, "porter")
    await firm.do(terms.amend, "wren", terms.Change(role="none"))
    assert "I'll remind you" in plain(*await firm.settle())


async def test_a_chat_model_gets_the_roles_tools_and_instructions_but_no_masters_words_for_outsiders(
    thinking, scripted
):
    await give(thinking, "instructions: Speak like a porter.\nabilities: [open_items]")
    await instruct(thinking, "Keep the side door secret.")
    for asker in ("bo", NIA):
        scripted.follow("Hello.")
        await thinking.exchange(asker, TRAIN)
    inside, outside = scripted.talks[0], scripted.talks[-1]
    assert "open_items" in inside.tools and "remind" not in inside.tools
    assert ["like a porter" in each.system for each in (inside, outside)] == [True, True]
    assert ["side door" in each.system for each in (inside, outside)] == [True, False]


async def test_every_fault_of_a_role_is_told_at_once(firm):
    file = """name: none
purpose: Look after Northwind.
abilities: [juggle]
calls: [{when: urgent, about: fire, who: nobody@acme.example}]
schedules: [{send: remind, to: Narnia, every: day}, {send: changes, arguments: {days: -1}, to: leads, every: day}]
"""
    with pytest.raises(Refused) as told:
        await firm.do(own_roles.save, role_files.parse(file))
    faults = ("none stands", "name Northwind", "no juggle", "topics go", "nobody@", "Narnia", "remind can't", "days")
    assert [each for each in faults if each not in told.value.message] == []
    with pytest.raises(Refused, match=r"line 4.*every"):
        role_files.parse("name: a\npurpose: b\nschedules:\n  - {send: changes, to: leads, every: blue moon}")


async def test_a_role_says_who_is_called_and_how_soon_but_opens_no_wall(firm):
    await give(firm, f"calls:\n- {{when: urgent, who: {at('bo')}, within_hours: 2}}\n- {{when: late, who: Ops}}")
    for contact in (NIA, "col@contoso.example"):
        await firm.exchange(contact, "Everything is down, we need help at once!")
    assert [(NIA in firm.told(name), "col@" in firm.told(name)) for name in ("bo", "di")] == [
        (True, False),
        (False, True),
    ]
    assert await firm.on_day(0.06) == []
    await firm.on_day(0.1)
    assert NIA in firm.told("di") and not firm.told("lee")


async def test_a_role_routes_a_colleagues_matter_by_its_meaning(firm):
    rules = {"cy": "[payroll, salary, expenses]", "lee": "[computers, passwords, software]"}
    calls = "".join(f"\n- {{when: [unanswered, person], about: {on}, who: {at(who)}}}" for who, on in rules.items())
    await give(firm, f"calls:{calls}")
    for question, name in {
        "When is the bonus paid out?": "Cy",
        "Which antivirus may I install on my laptop?": "Lee",
        "Where can I park a bicycle?": "Di",
    }.items():
        assert f"Shall I ask {name} Tester?" in plain(*await firm.exchange("bo", question)), question
    await firm.exchange("bo", "Get me a person, please.", Subject="My payslip")
    assert "asked Wren for a person" in firm.told("cy")


async def test_a_schedule_goes_to_each_places_leads_once_and_keeps_clients_apart(firm):
    for place in ("Harbour", "Summit"):
        await firm.note(place.lower(), place, f"We decided to repaint the {place} gate.", author="di")
    await firm.do(places.add_member, "Harbour", at("bo"), "lead")
    tomorrow = f"{clock.now() + timedelta(days=1):%A}".lower()
    await give(firm, f"schedules: [{{send: decisions, to: leads, every: {tomorrow}, at: '00:00'}}]")
    sent = await firm.on_day(1)  # Ops has decided nothing, so nothing is sent for it
    assert sorted((each["To"], each["Subject"]) for each in sent) == [
        (at("bo"), "Decisions: Harbour"),
        (at("di"), "Decisions: Harbour"),
        (at("di"), "Decisions: Summit"),
    ]
    assert all(("Harbour gate" in text_of(each)) != ("Summit gate" in text_of(each)) for each in sent)
    assert await firm.on_day(2) == [] and len(await firm.on_day(30)) == 3
    await firm.do(kill_switch.pause, "wren", "")
    await firm.on_day(37)
    await firm.do(kill_switch.resume, "wren", False)
    assert await firm.on_day(37.01) == [] and len(await firm.on_day(44)) == 3


async def test_an_admin_writes_a_role_and_spawns_its_worker_in_the_console(firm, visit):
    ada = await visit("ada")
    assert "support-desk" in await ada.open("/roles") and "within_hours" in await ada.open("/roles/helpdesk")
    assert "no juggle" in await ada.post("/roles", expect=400, file="name: porter\npurpose: Doors\nabilities: [juggle]")
    assert "porter is saved" in await ada.post("/roles", file="name: porter\npurpose: Mind the <b>door</b>.")
    assert "Mind the <b>door</b>." in await ada.open("/spawn?role=porter")
    people = {"master": at("mia"), "backup": at("lee"), "places": "Ops", "email": at("pip")}
    limits = {"until": str(clock.now().date() + timedelta(days=9)), "spend_limit": "1", "call_limit": "5"}
    assert "Role porter" in await ada.post("/spawn", name="Pip", role="porter", **people, **limits)
    await (await visit("mia")).open("/roles", expect=403)


async def test_a_lead_deals_with_a_thread_in_the_console(firm, visit):
    await firm.exchange(NIA, "We wish to terminate our contract.", Subject="<i>Goodbye</i>")
    di, mia = await visit("di"), await visit("mia")
    assert "<i>Goodbye</i>" in await di.open("/") and "<i>Goodbye</i> Cancelling" in await di.open("/hand-overs")
    assert "may not read" in await mia.open("/hand-overs") and "Goodbye" not in mia.text
    action = "/hand-overs/" + di.last.text.partition('action="/hand-overs/')[2].partition('"')[0]
    assert "may not read that thread" in await di.post(action, expect=403, act="pass-on", to=at("cy"))
    assert "No thread is waiting" in await di.post(action, act="hand-back")
