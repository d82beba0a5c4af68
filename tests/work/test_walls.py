import pytest

from harness.office import COL, DOCK, NIA, ZED, at, plain, refused, text_of
from harness.server import TRAIN
from journeyman.graph.records.conversations import Outgoing
from journeyman.graph.records.jobs import Job
from journeyman.mailbox.conversations import transcripts
from journeyman.org import places
from journeyman.org.spaces import spaces
from journeyman.oversight import held_threads
from journeyman.work.messages import Draft


def in_thread(*ids):
    return {"In_Reply_To": ids[-1], "References": " ".join(ids)}


async def test_each_colleague_gets_their_own_clients_answer(firm):
    await firm.exchange("bo", DOCK)
    await firm.exchange("cy", DOCK)
    assert [code in firm.told(name) for name in ("bo", "cy") for code in ("NORTH1", "CONTO2")] == [
        True,
        False,
        False,
        True,
    ]


@pytest.mark.parametrize("copied", [at("cy"), ZED, NIA, at("all-staff")])
async def test_what_a_copied_reader_may_not_see_goes_to_the_asker_alone(firm, copied):
    room, private = await firm.exchange("bo", DOCK, Cc=copied)
    assert (room["Cc"], private["To"], private["Cc"]) == (copied, at("bo"), None)
    assert "NORTH1" in text_of(private)
    assert "NORTH1" not in firm.told(copied)


async def test_the_room_cannot_tell_whether_there_was_a_private_answer(firm):
    known, _ = await firm.exchange("bo", DOCK, Cc=at("cy"))
    [unknown] = await firm.exchange("bo", "Who waters the office plants?", Cc=at("cy"))
    assert plain(known) == plain(unknown)


async def test_a_group_address_counts_as_its_members(firm):
    groups = [
        {"email": at("north"), "members": [at("bo"), at("di")]},
        {"email": at("all"), "members": [at("north"), at("cy")]},
    ]
    await firm.apply(groups=groups)
    await firm.exchange("bo", DOCK, Cc=at("north"))
    await firm.exchange("bo", DOCK, Cc=at("all"))
    assert "NORTH1" in firm.told("north")
    assert "NORTH1" not in firm.told("all")


async def test_groups_that_hold_only_each_other_are_strangers(firm):
    await firm.apply(groups=[{"email": at("a"), "members": [at("b")]}, {"email": at("b"), "members": [at("a")]}])
    await firm.exchange("bo", DOCK, Cc=at("a"))
    assert "NORTH1" not in firm.told("a")


async def test_a_worker_tells_nothing_from_a_place_that_it_is_not_in(firm):
    await firm.spawn("finch", "Ops")
    [reply] = await firm.exchange("bo", DOCK, to="finch")
    assert "NORTH1" not in text_of(reply)


async def test_a_reader_removed_after_drafting_gets_nothing(firm):
    await firm.mail("bo", "wren", DOCK)
    await firm.work()
    await firm.do(places.remove_member, "Harbour", at("bo"))
    [reply] = await firm.settle()
    assert "I found nothing" in text_of(reply)
    assert [each.reason for each in await firm.records(Outgoing, state="withheld")] == ["everyone-may-see"]


async def test_a_draft_with_two_clients_material_is_refused(firm):
    citations = [(await firm.ask("di", DOCK, client)).sources[0] for client in ("Northwind", "Contoso")]
    await firm.mail("di", "wren", DOCK)
    _, bearer = await firm.worker_loop("wren")
    job = await firm.gate.workers.claim_request(bearer, 0)
    assert (
        await firm.gate.workers.submit(bearer, job.lease, [Draft("everyone", "Both", citations)])
    ).rule == "client-wall"
    assert await firm.send() == []


async def test_with_two_clients_the_worker_asks_which_and_the_thread_is_then_bound(firm):
    asked = await firm.mail("di", "wren", DOCK)
    [which] = await firm.settle()
    assert "Do you mean Contoso or Northwind?" in plain(which)
    [answer] = await firm.exchange("di", "Northwind, please", **in_thread(asked, which["Message-ID"]))
    assert "NORTH1" in text_of(answer)
    [other] = await firm.exchange("di", "What is Contoso's door code for the loading dock?", **in_thread(asked))
    assert "CONTO2" not in firm.told("di")
    assert "NORTH1" not in text_of(other)
    assert "This thread is about Northwind" in plain(other)


async def test_naming_the_client_or_its_project_settles_the_question(firm):
    assert (await firm.ask("di", DOCK)).outcome == "ambiguous"
    assert "CONTO2" in (await firm.ask("di", "What is the door code for Contoso's loading dock?")).text
    assert "NORTH1" in (await firm.ask("di", "What is the loading dock door code at Harbour?")).text


async def test_a_walled_client_is_refused_like_one_that_does_not_exist(firm):
    said = []
    for name in ("Contoso", "Fabrikam"):
        with refused("unknown-place") as refusal:
            await firm.ask("bo", DOCK, name)
        said.append(str(refusal.value).replace(name, ""))
    assert said[0] == said[1]
    assert {place.name for place in await firm.do(places.listing, by="bo")} == {
        firm.name,
        "Ops",
        "Northwind",
        "Harbour",
    }
    assert [space.name for space in await firm.do(spaces.listing, by="bo")] == ["harbour", "ops"]


async def test_admins_and_masters_get_no_content_by_their_office(firm):
    for person in ("ada", "mia"):
        assert (await firm.search(person, DOCK)).outcome == (await firm.ask(person, DOCK)).outcome == "empty"


async def test_a_teams_members_are_in_its_internal_projects_and_not_its_clients(firm):
    await firm.apply(projects=[{"name": "Tools", "teams": ["Ops"]}])
    await firm.note("tools", "Tools", "The spare drill is in locker 19.")
    assert "19" in (await firm.ask("cy", "Where is the spare drill?")).text
    assert "NORTH1" not in str(await firm.search("cy", DOCK))


async def test_a_private_spaces_list_does_not_beat_the_wall(firm):
    await firm.note("vault", "Harbour", "The safe opens with PIN7.", only=["di", "cy"])
    assert [(await firm.search(name, "safe")).outcome for name in ("di", "cy", "bo")] == ["found", "empty", "empty"]


async def test_a_contact_sees_what_they_were_party_to_and_what_is_shared(firm):
    await firm.note("support", "Ops", "Your crates ship on Monday.", author="bo", to=[NIA], thread="t")
    await firm.note("support", "Ops", "Our margin on the crates is MARGIN40.", author="bo", to=["di"], thread="t")
    await firm.exchange(NIA, "When do the crates ship? What is the margin on the crates?")
    await firm.exchange(NIA, DOCK)
    assert [word in firm.told(NIA) for word in ("Monday", "MARGIN40", "NORTH1")] == [True, False, False]
    await firm.exchange("ned@northwind.example", "When do the crates ship?")
    assert "Monday" not in firm.told("ned@northwind.example")
    await firm.do(spaces.share, "harbour", "Northwind", shared=True, by="di")
    await firm.exchange(NIA, DOCK)
    await firm.exchange(COL, DOCK)
    assert "NORTH1" in firm.told(NIA)
    assert "NORTH1" not in firm.told(COL)


async def test_a_contact_walls_a_whole_thread_of_a_mixed_space_even_for_a_client_added_later(firm):
    await firm.note("support", "Ops", "The gearbox is cracked.", author="bo", ref="a")
    await firm.note("support", "Ops", "Noted.", author="fay@mail.fabrikam.example", ref="b", parents=["a"])
    assert (await firm.search("cy", "gearbox")).outcome == "found"
    await firm.apply(clients=[{"name": "Fabrikam", "domains": ["fabrikam.example"], "members": [at("bo")]}])
    assert [(await firm.search(name, "gearbox")).outcome for name in ("bo", "cy")] == ["found", "empty"]


async def test_two_threads_that_turn_out_to_be_one_share_their_wall(firm):
    await firm.note("support", "Ops", "The gearbox is cracked.", author="bo", ref="c", parents=["b"])
    await firm.note("support", "Ops", "Please look.", author=NIA, ref="a")
    await firm.note("support", "Ops", "On it.", author="bo", ref="b", parents=["a"])
    assert (await firm.search("cy", "gearbox")).outcome == "empty"


async def test_an_imported_thread_with_two_clients_is_held_until_a_lead_assigns_it(firm):
    await firm.note("support", "Ops", "The shared lorry comes at noon.", author=NIA, to=[COL])
    assert (await firm.search("di", "lorry")).outcome == "empty"
    assert await firm.do(held_threads.listing, by="bo") == []
    [thread] = await firm.do(held_threads.listing, by="di")
    await firm.do(held_threads.release, thread.id, "Northwind", by="di")
    assert [(await firm.search(name, "lorry")).outcome for name in ("bo", "cy")] == ["found", "empty"]


async def test_mail_that_brings_a_second_client_into_a_thread_is_held_for_a_lead(firm):
    asked = await firm.mail("bo", "wren", DOCK)
    await firm.settle()
    [notice] = await firm.exchange("bo", TRAIN, Cc=COL, **in_thread(asked))
    assert notice["To"] == at("di")
    [message] = await firm.do(held_threads.listing, by="di")
    with refused("unknown-held"):
        await firm.do(held_threads.release, message.id, None, by="bo")
    await firm.do(held_threads.release, message.id, None, by="di")
    [reply] = await firm.settle()
    assert (reply["To"], reply["Cc"], "47B" in text_of(reply)) == (at("bo"), None, True)


@pytest.mark.parametrize(("sender", "jobs"), [("bo", 1), (NIA, 0)])
async def test_a_released_message_may_set_a_task_just_if_its_sender_may(firm, sender, jobs):
    await firm.exchange(sender, "Remind me tomorrow to call Oakline.", Cc=f"{NIA}, {COL}")
    [message] = await firm.do(held_threads.listing, by="di")
    assert await firm.records(Job) == []
    await firm.do(held_threads.release, message.id, None, by="di")
    await firm.settle()
    assert len(await firm.records(Job)) == jobs


async def test_a_stranger_sees_public_spaces_alone(firm):
    await firm.exchange(ZED, TRAIN)
    assert "47B" not in firm.told(ZED)
    await firm.do(spaces.share, "ops", "public", shared=True, by="di")
    await firm.exchange(ZED, TRAIN, Cc="victim@elsewhere.example")
    assert "47B" in firm.told(ZED)
    assert firm.told("victim@elsewhere.example") == ""


async def test_an_unverified_contact_is_a_stranger_and_binds_no_thread(firm):
    await firm.do(spaces.share, "harbour", "Northwind", shared=True, by="di")
    asked = await firm.mail("cy", "wren", TRAIN)
    await firm.exchange(NIA, DOCK, verified=False, **in_thread(asked))
    assert "NORTH1" not in firm.told(NIA)
    [reply] = await firm.exchange("cy", DOCK, **in_thread(asked))
    assert "CONTO2" in text_of(reply)


async def test_an_outsider_cannot_join_a_thread_by_its_id(firm):
    asked = await firm.mail("cy", "wren", TRAIN)
    await firm.exchange(NIA, TRAIN, **in_thread(asked))
    [reply] = await firm.exchange("cy", DOCK, **in_thread(asked))
    assert "CONTO2" in text_of(reply)


async def test_a_colleague_whose_mail_is_unverified_is_told_why_once(firm):
    await firm.mail("bo", "wren", DOCK, verified=False, Reply_To=ZED, Subject="Click here")
    [notice] = await firm.exchange("bo", DOCK, verified=False)
    assert (notice["From"].addresses[0].addr_spec, notice["To"]) == (at("journeyman"), at("bo"))
    assert "because it had no signature" in plain(notice)
    assert "NORTH1" not in text_of(notice)
    assert "Click here" not in text_of(notice)


async def test_a_forgery_cannot_take_a_real_messages_place(firm):
    await firm.mail("bo", "wren", DOCK, verified=False, **{"Message-ID": "<1@acme.example>"})
    await firm.exchange("bo", DOCK, **{"Message-ID": "<1@acme.example>"})
    assert "NORTH1" in firm.told("bo")


async def test_a_space_cannot_be_two_clients_or_a_clients_and_public(firm):
    with refused("client-wall"):
        await firm.do(spaces.relink, "harbour", "Summit", linked=True)
    for audience in ("Contoso", "public"):
        with refused("client-wall"):
            await firm.do(spaces.share, "harbour", audience, shared=True, by="di")
    await firm.apply(projects=[{"name": "Later"}])
    await firm.do(spaces.relink, "harbour", "Later", linked=True)
    with refused("client-wall"):
        await firm.apply(projects=[{"name": "Later", "client": "Contoso"}])


async def test_only_a_lead_shares_a_space(firm):
    for person in ("bo", "ada"):
        with refused("not-yours"):
            await firm.do(spaces.share, "ops", "public", shared=True, by=person)


async def test_conversations_are_seen_by_participants_and_by_who_answers_for_an_outsider(firm):
    await firm.exchange("bo", DOCK)
    await firm.exchange(NIA, "Are you open on Sunday?")
    await firm.exchange(ZED, "Do you hire?")
    seen = {}
    for person in ("bo", "di", "mia", "ada", "cy"):
        seen[person] = [each.turns[0].author for each in await firm.do(transcripts.listing, 10, by=person)]
    assert seen == {"bo": [at("bo")], "di": [NIA], "mia": [ZED], "ada": [], "cy": []}


async def test_a_stored_reply_closes_when_its_source_does(firm):
    await firm.exchange("bo", TRAIN)
    await firm.do(places.remove_member, "Ops", at("bo"))
    [conversation] = await firm.do(transcripts.listing, 10, by="bo")
    assert [turn.text for turn in conversation.turns] == [TRAIN, None]


async def test_a_shared_space_names_its_client_only_inside_that_wall(firm):
    await firm.do(spaces.share, "ops", "Northwind", shared=True, by="di")
    for reader, named in {"bo": ["Northwind"], "cy": []}.items():
        assert [each.shared_with for each in await firm.do(spaces.listing, by=reader) if each.name == "ops"] == [named]
