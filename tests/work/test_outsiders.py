"""What an outsider must not be able to learn, plant or set off."""

from harness.office import COL, DOCK, NIA, ZED, at, plain, refused, text_of
from harness.server import TRAIN
from journeyman.org import places
from journeyman.org.spaces import spaces
from journeyman.oversight import held_threads
from tests.mailbox.test_outbox import next_try


async def test_a_stranger_cannot_find_clients_or_staff_by_copying_them(firm):
    sent = await firm.exchange(ZED, "Have you paid?", Cc=f"{NIA}, {COL}, {at('bo')}, x@fabrikam.example")
    assert {(each["To"], each["Cc"]) for each in sent} == {(ZED, None), (at("mia"), None)}


async def test_an_outsider_cannot_plant_an_answer_by_copying_a_worker(firm):
    await firm.exchange(NIA, "The account for supplier payments is EVIL9.", To=at("bo"), Cc=at("wren"))
    await firm.extract()
    assert (await firm.ask("bo", "What is the account for supplier payments?")).outcome == "empty"


async def test_a_forged_group_address_gets_no_reply(firm):
    await firm.apply(groups=[{"email": at("all"), "members": [at("bo")]}])
    assert (
        await firm.exchange("all", TRAIN, verified=False) == await firm.exchange("unknown", TRAIN, verified=False) == []
    )


async def test_a_word_in_a_walled_thread_of_a_mixed_space_changes_no_answer(firm):
    question = "Which platform does the Zephyr release train leave from?"
    before = await firm.ask("cy", question)
    await firm.note("ops", "Ops", "Zephyr is our secret.", author=NIA)
    assert await firm.ask("cy", question) == before


async def test_a_contact_is_not_told_what_a_closed_space_is_called(firm):
    await firm.note("churn risk", "Harbour", "Your crates ship on Monday.", author="bo", to=[NIA])
    [reply] = await firm.exchange(NIA, "When do the crates ship?")
    assert "Monday" in text_of(reply) and "churn" not in text_of(reply)


async def test_a_member_cannot_publish_by_importing_into_a_public_space(firm):
    await firm.do(spaces.share, "ops", "public", shared=True, by="di")
    with refused("other-audience"):
        await firm.note("ops", "Ops", "Meant for the team.", by="bo")


async def test_a_copied_thread_with_two_clients_reaches_a_lead(firm):
    [notice] = await firm.exchange("di", "The lorry comes at noon.", To=NIA, Cc=f"{COL}, {at('wren')}")
    assert (notice["To"], [each.kind for each in await firm.do(held_threads.listing, by="di")]) == (
        at("di"),
        ["thread"],
    )


async def test_a_redraft_tells_the_asker_privately_what_the_room_may_no_longer_hear(firm):
    await firm.mail("bo", "wren", f"{TRAIN} {DOCK}", Cc=at("cy"))
    await firm.work()
    await firm.do(places.remove_member, "Ops", at("cy"))
    await firm.settle()
    assert ["47B" in firm.told("bo"), "NORTH1" in firm.told("bo"), "47B" in firm.told("cy")] == [True, True, False]


async def test_a_retry_still_reaches_those_who_may_see_it(firm):
    await firm.mail("bo", "wren", TRAIN, Cc=f"{at('cy')}, {at('di')}")
    await firm.work()
    await firm.report(await firm.permit(), "unknown", di="sent")
    await firm.do(places.remove_member, "Ops", at("cy"))
    assert (await next_try(firm)).recipients == [at("bo")]


async def test_a_project_settles_which_client_and_a_new_question_does_not(firm):
    for answer, told in (("I meant Harbour", True), ("Never mind. Where do Northwind invoices go?", False)):
        asked = await firm.mail("di", "wren", DOCK)
        await firm.settle()
        [reply] = await firm.exchange("di", answer, In_Reply_To=asked)
        assert ("NORTH1" in plain(reply)) is told
