"""No outsider's message ends in silence, and a thread that a person has stays theirs."""

import pytest

from harness.agent_scripts import thinking
from harness.office import COL, NIA, ZED, at, plain, refused, text_of
from harness.services.chat import use
from journeyman.graph.records.conversations import Outgoing, Request
from journeyman.graph.records.hand_overs import HandOver
from journeyman.graph.records.workers import Worker
from journeyman.mailbox.approvals import deciding
from journeyman.mailbox.conversations import transcripts
from journeyman.mailbox.hand_overs import hand_overs, tending
from journeyman.memory.erasure import erasing
from journeyman.org import places
from journeyman.org.people import people
from journeyman.org.spaces import spaces
from journeyman.oversight import kill_switch, terms

__all__ = ["thinking"]

OUTAGE = "The production system is down. This is urgent!"
BOOKING, UNKNOWN = "By when must collections be booked?", "Do you have a depot in Tromsø?"
PASSED = "It has been passed to Di Tester"


@pytest.fixture
async def desk(firm):
    """Wren is supervised, and can tell Northwind one thing."""
    await firm.note("desk", "Harbour", "Collections must be booked before 14:00 on the day before.", author="di")
    await firm.do(spaces.share, "desk", "Northwind", shared=True, by="di")
    await firm.do(terms.amend, "wren", terms.Change(autonomy="supervised"))
    await firm.on_day(0)
    firm.posted.clear()
    return firm


def to(sent, name):
    return [each for each in sent if each["To"] == at(name)]


async def answer(firm, sender, message, text, **headers):
    """Replies as a mail program would."""
    references = f"{message['References'] or ''} {message['Message-ID']}".strip()
    thread = {"In_Reply_To": message["Message-ID"], "References": references, "Subject": f"Re: {message['Subject']}"}
    return await firm.exchange(sender, text, **{"To": message["Reply-To"] or message["From"]} | thread | headers)


async def threads(firm, name="di", ended=False):
    return await firm.do(tending.listing, ended, by=name)


async def tend(firm, act, by="di", to=None):
    [found] = await firm.records(HandOver)
    return await firm.do(tending.tend, found.code, tending.Tending(act=act, to=to and at(to)), by=by)


async def outage(firm):
    sent = await firm.exchange(NIA, OUTAGE, Subject="Scanners")
    return *to(sent, NIA), *to(sent, "di")


async def test_an_outage_goes_at_once_to_the_clients_lead_and_is_acknowledged_without_approval(desk):
    acknowledgement, notice = await outage(desk)
    assert PASSED in plain(acknowledgement) and "AI worker" in plain(acknowledgement)
    assert notice["Subject"].startswith("Urgent [") and notice["Subject"].endswith(": Scanners")
    assert f"> {OUTAGE}" in plain(notice) and f"{NIA}, of Northwind" in plain(notice)
    assert {recipient for recipient, _ in desk.posted} == {NIA, at("di")}
    [thread] = await threads(desk)
    assert (thread.owner, thread.state, thread.matter, thread.subject) == ("Di Tester", "waiting", "urgent", "Scanners")
    assert (thread.due - thread.made).total_seconds() == 3600


async def test_what_is_pressing_or_unanswered_goes_to_a_person_and_the_rest_is_answered(desk):
    await desk.do(terms.amend, "wren", terms.Change(autonomy="unattended"))
    cases = {
        f"None of our warehouses can print labels and lorries are queueing. {BOOKING}": "urgent",
        "Unser Lager steht seit heute Morgen komplett still.": "urgent",
        "We have chosen to end our agreement in March.": "cancelling",
        "Nous voulons arrêter notre abonnement.": "cancelling",
        "I'm fed up with being ignored by you.": "complaint",
        "Su servicio es pésimo y nadie responde.": "complaint",
        "Could I talk to a real person?": "person",
        UNKNOWN: "unanswered",
        "Please send us a new rate card.": "unanswered",
        "Remind me tomorrow to pay.": "unanswered",
        "We repainted our gate.": "unanswered",
        BOOKING: None,
        f"There's no hurry, and we aren't cancelling. {BOOKING}": None,
    }
    found = {}
    for text in cases:
        [reply] = to(await desk.exchange(NIA, text), NIA)
        [request] = await desk.records(Request, order="-stored", limit=1)
        found[text] = next((each.matter for each in await desk.records(HandOver) if each.request == request.id), None)
        assert ("14:00" in plain(reply), at("di") in plain(reply)) == (not found[text], bool(found[text])), text
    assert found == cases


async def test_half_an_answer_is_drafted_and_the_rest_goes_to_a_person(desk):
    sent = await desk.exchange(NIA, f"{BOOKING} {UNKNOWN}")
    assert [PASSED in plain(each) for each in to(sent, NIA)] == [True] and UNKNOWN in desk.told("di")
    [draft] = await desk.do(deciding.listing, 5, by="di")
    await desk.do(deciding.approve, draft.id, deciding.Consent(), by="di")
    assert "14:00" in plain(*await desk.settle())


async def test_the_notice_says_that_there_are_attachments(desk):
    await desk.exchange(NIA, OUTAGE, attached={"log.txt": b"Scanner 4 timed out."})
    assert "Attachments: 1" in desk.told("di")


async def test_a_stranger_goes_to_the_master_and_only_a_verified_one_is_acknowledged(desk):
    [notice] = await desk.exchange(NIA, OUTAGE, verified=False)
    assert notice["To"] == at("mia") and "could not be verified" in plain(notice) and not notice["References"]
    assert "is closed" in plain(*await answer(desk, "mia", notice, "That is junk, you can close it."))
    sent = await desk.exchange(ZED, UNKNOWN, Cc=at("bo"))
    assert sorted(each["To"] for each in sent) == [at("mia"), ZED] and not desk.told("bo")


async def test_drafts_only_holds_even_the_acknowledgement(desk):
    await desk.do(terms.amend, "wren", terms.Change(autonomy="drafts-only"))
    await desk.exchange(NIA, OUTAGE)
    assert OUTAGE in desk.told("di") and not desk.told(NIA)
    [draft] = await desk.do(deciding.listing, 5, by="di")
    await desk.do(deciding.approve, draft.id, deciding.Consent(), by="di")
    assert PASSED in plain(*await desk.settle())


async def test_the_worker_keeps_out_until_the_thread_is_handed_back(desk):
    await desk.do(terms.amend, "wren", terms.Change(autonomy="unattended"))
    acknowledgement, notice = await outage(desk)
    [relayed] = await answer(desk, NIA, acknowledgement, BOOKING)
    assert relayed["To"] == at("di") and BOOKING in plain(relayed) and OUTAGE in plain(relayed)
    assert await answer(desk, NIA, acknowledgement, "Many thanks, that is kind.") == []
    [aside] = await answer(desk, "bo", acknowledgement, f"Wren, {BOOKING.lower()}", Cc=NIA)
    assert aside["To"] == at("bo") and not aside["Cc"] and "A person has this thread" in plain(aside)

    assert "is yours" in plain(*await answer(desk, "di", notice, "I'll see to this one."))
    assert await answer(desk, "di", notice, "It is fixed. Does it work for you?", To=f"{at('wren')}, {NIA}") == []
    assert [(each.state, each.due) for each in await threads(desk)] == [("answered", None)]
    assert "handed back" in plain(*await answer(desk, "di", notice, "All sorted. Back to you, Wren."))
    assert "14:00" in plain(*await answer(desk, NIA, acknowledgement, BOOKING))

    [again] = await answer(desk, NIA, acknowledgement, UNKNOWN)  # a thread is acknowledged once
    assert again["To"] == at("di") and len(await threads(desk)) == 1


async def test_a_closed_thread_returns_to_its_owner_and_a_pressing_message_brings_the_time_forward(desk):
    [acknowledgement] = to(await desk.exchange(NIA, UNKNOWN), NIA)
    await tend(desk, "pass-on", to="bo")
    await tend(desk, "close", by="bo")
    assert await threads(desk) == [] and UNKNOWN in plain(*await desk.settle())
    assert [each["To"] for each in await answer(desk, NIA, acknowledgement, "And in Bodø?")] == [at("bo")]
    [before] = await threads(desk)
    assert {each["To"] for each in await answer(desk, NIA, acknowledgement, OUTAGE)} == {at("bo"), at("di")}
    [after] = await threads(desk)
    assert (after.owner, after.matter) == ("Bo Tester", "urgent") and after.due < before.due


async def test_a_thread_is_passed_on_in_words_but_not_through_a_wall(desk):
    _, notice = await outage(desk)
    assert "may not read" in plain(*await answer(desk, "di", notice, "Please hand this to Cy."))
    assert "can't tell whom" in plain(*await answer(desk, "di", notice, "Please hand this to Quentin."))
    assert not await desk.do(transcripts.listing, 5, by="bo")
    sent = await answer(desk, "di", notice, "Bo had better take this one.")
    assert OUTAGE in plain(*to(sent, "bo")) and "now with Bo Tester" in plain(*to(sent, "di"))
    assert len(await desk.do(transcripts.listing, 5, by="bo")) == 1 and not desk.told("cy")


async def test_a_colleague_in_the_thread_steps_in_and_its_owner_is_told(desk):
    acknowledgement, _ = await outage(desk)
    await answer(desk, "cy", acknowledgement, "I'll take it.")  # Cy doesn't work for Northwind
    [unchanged] = await answer(desk, "bo", acknowledgement, "Don't mark this as resolved, they are still offline.")
    assert "changed nothing" in plain(unchanged) and (await threads(desk))[0].state == "waiting"
    sent = await answer(desk, "bo", acknowledgement, "I'll handle this, as I know their set-up.")
    assert "Bo Tester has taken" in plain(*to(sent, "di")) and (await threads(desk))[0].owner == "Bo Tester"


async def test_only_those_responsible_act_on_a_thread_or_read_it(desk):
    await outage(desk)
    [outline] = await threads(desk, "mia")
    assert (outline.subject, outline.sender, outline.client, outline.yours) == (None, None, None, False)
    assert await threads(desk, "bo") == await threads(desk, "ada") == []
    for name, rule in (("mia", "not-yours"), ("bo", "unknown-hand-over"), ("cy", "unknown-hand-over")):
        with refused(rule):
            await tend(desk, "take", by=name)
    assert "know of no" in plain(*await desk.exchange("cy", f"close {outline.code}"))
    assert outline.code in plain(*await desk.exchange("di", "Which escalated threads are still open?"))
    assert "handed back" in plain(*await desk.exchange("di", f"Hand back {outline.code}"))


@pytest.mark.parametrize("backup_is_inside", [True, False])
async def test_the_backup_is_called_once_when_a_thread_is_late(desk, backup_is_inside):
    if backup_is_inside:
        await desk.do(places.add_member, "Harbour", at("lee"), "member")
    await outage(desk)
    await tend(desk, "take")
    assert await desk.on_day(0.03) == []
    sent = await desk.on_day(0.05)
    assert sorted(each["To"] for each in sent) == [at("di"), at("lee")] and await desk.on_day(2) == []
    told = text_of(*to(sent, "lee"))
    assert "is late" in told and {word in told for word in (OUTAGE, "Scanners", NIA, "Northwind")} == {backup_is_inside}
    assert [each.late for each in await threads(desk, "lee")] == [True]


async def test_a_draft_that_is_about_to_expire_calls_the_backup_and_then_goes_to_a_person(desk):
    await desk.exchange(NIA, BOOKING)
    assert not to(await desk.on_day(2), "lee")
    assert "about to expire" in text_of(*to(await desk.on_day(2.6), "lee"))
    assert await desk.on_day(2.8) == [] and not desk.told(NIA)
    sent = await desk.on_day(3.1)
    assert PASSED in plain(*to(sent, NIA)) and BOOKING in plain(*to(sent, "di"))


async def test_a_notice_shows_what_its_reader_may_see_as_it_leaves_and_stores_none_of_it(desk):
    await desk.mail(NIA, "wren", OUTAGE, Subject="Scanners")
    await desk.work()
    await desk.do(places.remove_member, "Harbour", at("di"))
    [notice] = to(await desk.send(), "di")
    assert "You may not read it" in plain(notice) and "Scanners" not in text_of(notice)
    await desk.exchange(COL, OUTAGE, Subject="Scanners")
    stored = str(
        [each for each in await desk.records(Outgoing) if each.kind == "notice"] + await desk.records(HandOver)
    )
    assert OUTAGE in desk.told("di") and not any(words in stored for words in (OUTAGE, "Scanners", COL))
    await desk.do(erasing.erase_person, COL)
    assert not any(words in text_of(each) for each in await desk.on_day(1) for words in (OUTAGE, "Scanners", COL))


async def test_a_client_without_a_lead_or_with_one_who_left_still_reaches_someone(desk):
    acknowledgement, _ = await outage(desk)
    await desk.do(people.leave, at("di"))
    [notice] = await answer(desk, NIA, acknowledgement, "Is anyone there?")
    assert notice["To"] == at("mia") and "Northwind" not in text_of(notice) and OUTAGE not in plain(notice)
    await tend(desk, "pass-on", by="mia", to="bo")
    assert OUTAGE in plain(*to(await desk.settle(), "bo"))


async def test_a_paused_support_desk_hands_over_at_once_and_takes_the_message_back(desk):
    await desk.do(terms.amend, "wren", terms.Change(role="support-desk", autonomy="unattended"))
    await desk.do(kill_switch.pause, "wren", "")
    sent = await desk.exchange(NIA, BOOKING)
    assert BOOKING in plain(*to(sent, "di")) and PASSED in plain(*to(sent, NIA))
    assert not [each for each in sent if each["X-AI-Worker"]]
    with refused("kill-switch"):
        await tend(desk, "hand-back")
    await desk.do(kill_switch.resume, "wren", False)
    assert await desk.settle() == []
    await tend(desk, "hand-back")
    assert "14:00" in plain(*await desk.settle())


async def test_a_support_desk_takes_mail_to_a_shared_address_but_not_mail_to_a_person(desk):
    assert await desk.exchange(NIA, OUTAGE, to="support", Delivered_To=at("wren")) == []
    await desk.do(terms.amend, "wren", terms.Change(role="support-desk"))
    assert await desk.exchange(NIA, OUTAGE, To=f"{at('support')}, {at('bo')}", Cc=at("wren")) == []
    assert await desk.exchange("bo", OUTAGE, to="support", Cc=at("wren")) == []
    assert PASSED in plain(*to(await desk.exchange(NIA, OUTAGE, to="support", Delivered_To=at("wren")), NIA))


async def test_a_stop_on_a_client_keeps_its_words_out_of_notices(desk):
    await desk.do(terms.amend, "wren", terms.Change(role="support-desk"))
    await desk.do(kill_switch.stop, "Northwind", "")
    [notice] = to(await desk.exchange(NIA, OUTAGE), "di")
    assert "only in the console" in plain(notice) and OUTAGE not in plain(notice)


async def test_a_flood_of_strangers_makes_one_notice_and_hides_no_clients_outage(desk, monkeypatch):
    monkeypatch.setattr(hand_overs, "MOST_AN_HOUR", 2)
    for number in range(5):
        await desk.exchange(f"x{number}@elsewhere.example", OUTAGE, verified=False)
    assert len(desk.posted) in (3, 4) and len(await threads(desk, "mia")) == 5  # the hour may turn meanwhile
    assert len(await outage(desk)) == 2


async def test_a_colleague_gets_a_person_and_keeps_both_their_privacy_and_the_worker(desk):
    sent = await desk.exchange("bo", "I'd like to talk to a real person.", Subject="My sick leave")
    [notice], [reply] = to(sent, "mia"), to(sent, "bo")
    assert at("bo") in plain(notice) and "sick" not in text_of(notice) and "Mia Tester" in plain(reply)
    assert [(each.sender, each.subject) for each in await threads(desk, "mia")] == [(at("bo"), None)]
    assert "47B" in plain(*await answer(desk, "bo", reply, "Where does the release train leave from?"))
    assert "is closed" in plain(*await answer(desk, "mia", notice, "I have spoken to him, it's resolved."))


async def test_a_chat_model_is_passed_by_for_an_outage_and_can_fetch_a_person_after_reading(thinking, scripted):
    assert PASSED in plain(*to(await thinking.exchange(NIA, OUTAGE), NIA)) and scripted.talks == []
    scripted.follow(use("get_a_person"), "I promise you a refund.")
    assert PASSED in plain(*to(await thinking.exchange(NIA, UNKNOWN), NIA)) and "refund" not in thinking.told(NIA)
    assert sorted(each.matter for each in await thinking.records(HandOver)) == ["person", "urgent"]


async def test_a_retired_workers_threads_stay_with_their_owners(desk):
    await outage(desk)
    await desk.catalog.write(lambda tx: tx.put(tx.find(Worker)[0].but(state="retired")))
    assert "is late" in plain(*to(await desk.on_day(1), "di")) and (await tend(desk, "close")).state == "done"
