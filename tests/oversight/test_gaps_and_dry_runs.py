import pytest

from harness.office import DOCK, ZED, at, plain, refused, text_of
from harness.server import TRAIN
from journeyman.graph.records.answers import Unanswered
from journeyman.graph.records.conversations import Outgoing
from journeyman.graph.records.jobs import Job
from journeyman.mailbox.conversations import transcripts
from journeyman.mailbox.feedback import gaps
from journeyman.memory.erasure import erasing
from journeyman.memory.verifying import listing
from journeyman.org import places
from journeyman.oversight import dry_runs, instructions, kill_switch, own_tests, review_pack
from journeyman.settings import ChatModel
from journeyman.work.gate import telling
from tests.work.test_verified_answers import reply, set_answer, to, told

PARKING = "Where can visitors park their cars?"


@pytest.fixture
async def firm(firm):
    await firm.do(places.add_member, "Ops", at("mia"), "member")
    return firm


async def gaps_of(firm, name):
    await firm.gate.people.compare(firm.session(name).bearer)
    return await firm.do(gaps.listing, by=name)


async def passed_on(firm, name, question):
    return await reply(firm, name, "yes", await told(firm, name, question))


async def test_questions_are_grouped_and_only_those_that_were_passed_on_show_their_words(firm):
    await told(firm, "cy", "Where do visitors park?")
    await told(firm, "cy", "How do I report my manager for bullying?")
    await told(firm, "cy", TRAIN)
    assert (await gaps_of(firm, "mia")).model_dump() == {"gaps": [], "private": [1, 1]}
    await passed_on(firm, "bo", PARKING)
    await told(firm, ZED, "Do you take apprentices?")
    found = await gaps_of(firm, "mia")
    assert [(each.question, each.wordings, each.count, each.askers) for each in found.gaps] == [
        (PARKING, [], 2, 2),
        ("Do you take apprentices?", [], 1, 1),
    ]
    assert found.private == [1] and [each.question for each in (await gaps_of(firm, "di")).gaps] == [PARKING]
    assert (await gaps_of(firm, "ada")).gaps == [] and (await gaps_of(firm, "cy")).private == []

    [mail] = [each for each in await firm.on_day(8) if "could not answer" in each["Subject"]]
    assert mail["To"] == at("mia") and f"“{PARKING}” (2 times)" in plain(mail) and "bullying" not in text_of(mail)
    assert not [each for each in await firm.on_day(16) if "could not answer" in each["Subject"]]
    await firm.on_day(91)
    assert await firm.records(Unanswered) == []


async def test_a_gap_that_names_a_client_is_only_a_count_outside_its_wall(firm):
    await passed_on(firm, "bo", "Who insures Northwind's forklifts?")
    assert (await gaps_of(firm, "mia")).model_dump() == {"gaps": [], "private": [1]}
    [gap] = (await gaps_of(firm, "di")).gaps
    assert gap.client == "Northwind"
    with refused("unknown-gap"):
        await firm.do(gaps.dismiss, gap.id, by="mia")
    with refused("client-wall"):
        await set_answer(firm, "Who insures the forklifts?", "Aldgate does.", gap=gap.id)
    await firm.do(erasing.erase_person, at("bo"))
    assert await firm.records(Unanswered) == []


async def test_a_gap_is_answered_once_for_everyone(firm):
    await passed_on(firm, "bo", PARKING)
    await told(firm, "cy", "Where do visitors park?")
    [gap] = (await gaps_of(firm, "di")).gaps
    answer = await set_answer(firm, gap.question, "Behind building C.", gap=gap.id)
    assert answer.untold == 2 and (await gaps_of(firm, "di")).model_dump() == {"gaps": [], "private": []}
    await firm.do(telling.tell, answer.id, by="di")
    assert all("building C" in plain(each) for each in await firm.settle()) and "building C" in firm.told("cy")
    assert "building C" in plain(await told(firm, "mia", "Where should a visitor park?"))


async def test_an_experts_shared_answer_closes_the_gap(firm):
    asked = to("di", await passed_on(firm, "bo", PARKING))
    offer = to("di", await reply(firm, "di", "Behind building C.", asked))
    assert len((await gaps_of(firm, "mia")).gaps) == 1
    await reply(firm, "di", "yes", offer)
    assert (await gaps_of(firm, "mia")).gaps == []


async def tried(firm, text, by="mia"):
    run = await firm.do(dry_runs.start, "wren", dry_runs.Trial(text=text), by=by)
    assert await firm.settle() == []
    return await firm.do(dry_runs.show, run.id, by=by)


async def test_a_dry_run_shows_the_reply_and_its_trace_within_the_masters_access_and_changes_nothing(firm):
    run = await tried(firm, TRAIN)
    assert run.outcome == "answered" and "47B" in run.text and run.trace[0].sources == (run.sources[0].id,)
    assert "NORTH1" not in (await tried(firm, DOCK)).model_dump_json()
    assert "only a dry run" in (await tried(firm, "Remind me tomorrow at 9:00 to call the haulier.")).text
    assert "only a dry run" in (await tried(firm, "Remember this for everyone: the safe's code is 1234.")).text
    assert [await firm.records(kind) for kind in (Job, Outgoing, Unanswered)] == [[], [], []]
    assert await firm.do(transcripts.listing, 10, by="mia") == []
    assert (await firm.do(review_pack.pack, "wren", by="mia")).requests == 0
    with refused("not-yours"):
        await tried(firm, TRAIN, by="di")
    with refused("unknown-dry-run"):
        await firm.do(dry_runs.show, run.id, by="lee")
    await firm.do(places.remove_member, "Ops", at("mia"))
    assert "47B" not in (await firm.do(dry_runs.show, run.id, by="mia")).model_dump_json()
    await firm.do(kill_switch.pause, "wren", "", by="mia")
    with refused("kill-switch"):
        await tried(firm, TRAIN)


async def test_corrected_questions_are_asked_again_when_the_instructions_or_the_model_change(firm):
    async def results(model=None):
        for _ in range(2):
            await firm.catalog.write(own_tests.run_due, model)
            await firm.settle()
        found = await firm.do(own_tests.listing, "wren", by="mia")
        return [(each.question, each.result) for each in found.tests], found.others

    await told(firm, "bo", TRAIN)
    await told(firm, "bo", DOCK)
    await set_answer(firm, TRAIN, "From platform 12.")
    await set_answer(firm, DOCK, "It is NORTH7.", "Harbour")
    await set_answer(firm, "Who waters the plants?", "Quillon does.")
    assert await results() == ([(TRAIN, "not run")], {"not run": 1})
    await firm.do(instructions.give, "wren", instructions.Instructions(text="Be brief."), by="mia")
    assert await results() == ([(TRAIN, "passed")], {"passed": 1})
    assert not await firm.catalog.read(own_tests.any_due, None) and "own tests" not in firm.told("mia")

    order = "Remind me tomorrow at 9:00 to water the plants."  # the worker takes this as a request, and not a question
    await set_answer(firm, order, "Quillon does that.", reply=(await told(firm, "di", PARKING))["Message-ID"])
    tests, _ = await results(ChatModel(name="other", url="http://127.0.0.1:9/v1"))
    assert tests == [(order, "failed"), (TRAIN, "passed")] and "fails 1 of its own tests" in firm.told("mia")
    assert len(await firm.do(listing.listing, by="mia")) == 3


@pytest.mark.parametrize("question", ["What reminders do I have?", "Send me a status report."])
async def test_an_own_test_shows_its_master_nothing_that_was_for_the_lead_alone(firm, question):
    await told(firm, "di", "Remind me in 3 days to see the oncologist.")
    await set_answer(firm, question, "Ask at the desk.", reply=(await told(firm, "di", PARKING))["Message-ID"])
    await firm.do(own_tests.run_now, "wren", by="mia")
    await firm.settle()
    [test] = (await firm.do(own_tests.listing, "wren", by="mia")).tests
    assert test.run.state == "done"
    assert [each for each in ("oncologist", "Harbour", "Summit") if each in test.model_dump_json()] == []
