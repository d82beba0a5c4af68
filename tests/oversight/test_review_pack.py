import pytest

from harness.office import DOCK, NIA, ZED, at, plain, refused
from harness.server import TRAIN
from journeyman.mailbox.conversations import ratings
from journeyman.ops.cli.oversight import _pack
from journeyman.org import places
from journeyman.oversight import kill_switch, review_pack, reviews, terms


@pytest.fixture
async def busy(firm):
    await firm.do(places.add_member, "Ops", at("mia"), "member")
    for sender, text in (("bo", DOCK), ("bo", TRAIN), ("cy", TRAIN), (NIA, "Are you open?"), (ZED, "Do you hire?")):
        await firm.mail(sender, "wren", text)
    await firm.mail("bo", "wren", "Away", Auto_Submitted="auto-replied")
    firm.replies = await firm.settle()
    return firm


async def test_the_pack_counts_all_the_work_and_shows_only_what_the_reviewer_may_see(busy):
    pack = await busy.do(review_pack.pack, "wren", by="mia")
    assert (pack.requests, pack.askers, pack.answered, pack.handed_over) == (5, 4, 3, 2)
    assert [(week.requests, week.calls) for week in pack.weeks] == [(5, 5)]
    assert (pack.outsiders, pack.unnamed_outsiders) == ({ZED: 1}, 1)
    assert (pack.refusals, pack.unused_places) == ({"automatic-mail": 1}, ["Summit"])
    assert ([sample.question for sample in pack.samples], pack.other_replies) == (["Do you hire?"], 4)
    assert not any(secret in pack.model_dump_json() for secret in ("NORTH1", "47B", NIA, "loading dock"))
    assert "5 requests from 4 people: 3 resolved without a person, 2 handed over" in _pack(pack.model_dump(mode="json"))
    with refused("not-yours"):
        await busy.do(review_pack.pack, "wren", by="di")


async def test_a_rating_shares_an_answer_for_review_but_opens_no_wall(busy):
    to_bo, [to_cy] = ([each for each in busy.replies if at(name) in each["To"]] for name in ("bo", "cy"))
    for reply in to_bo:
        await busy.do(ratings.rate, reply["Message-ID"], False, "Out of date", by="bo")
    with refused("unknown-reply"):
        await busy.do(ratings.rate, to_cy["Message-ID"], True, "", by="bo")
    pack = await busy.do(review_pack.pack, "wren", by="mia")
    [rated] = [sample for sample in pack.samples if sample.rating]
    assert (pack.bad_ratings, rated.question, rated.sources[0].space, rated.rating.comment) == (
        2,
        TRAIN,
        "sp_ops",
        "Out of date",
    )
    assert "NORTH1" not in pack.model_dump_json()
    assert "Out of date" in _pack(pack.model_dump(mode="json"))


async def test_the_next_pack_starts_at_the_last_review(busy):
    await busy.do(reviews.decide, "wren", reviews.Decision(decision="renew"), by="mia")
    assert (await busy.do(review_pack.pack, "wren", by="mia")).requests == 0


async def test_each_request_has_one_outcome_whether_or_not_its_draft_went_out(firm):
    await firm.do(places.add_member, "Ops", at("mia"), "member")
    [wrong] = await firm.exchange("cy", TRAIN)
    await firm.do(ratings.rate, wrong["Message-ID"], False, "", by="cy")
    [answer] = [each for each in await firm.exchange("bo", TRAIN) if each["To"] == at("bo")]
    await firm.exchange("bo", "Thanks!", In_Reply_To=answer["Message-ID"], Subject="Re: Question")
    for text in ("Who waters the plants?", "Remind me tomorrow at 9:00 to call the haulier.", "Get me a person."):
        await firm.exchange("bo", text)
    await firm.do(terms.amend, "wren", terms.Change(autonomy="drafts-only"), by="mia")
    for text in ("The plants in the hall look rather dry today.", TRAIN):
        await firm.exchange("bo", text)
    await firm.do(kill_switch.pause, "wren", "", by="mia")
    await firm.exchange("cy", TRAIN)
    await firm.do(kill_switch.resume, "wren", drop_held=True, by="mia")
    await firm.mail("cy", "wren", DOCK)

    pack = await firm.do(review_pack.pack, "wren", by="mia")
    endings = ["answered", "done", "handed over", "called wrong", "found nothing", "not understood", "not sent"]
    assert pack.outcomes == dict.fromkeys([*endings, "dropped", "needed no reply", "waiting"], 1)
    assert (pack.requests, pack.resolved, pack.handed_over, pack.unanswered, pack.other) == (10, 2, 1, 5, 2)
    assert [(week.resolved, week.unanswered) for week in pack.weeks] == [
        (2, 5)
    ] and pack.first_reply_seconds is not None
    assert [sample.rating.good for sample in pack.samples] == [False]
    [notice] = [each for each in await firm.on_day(80) if "review is due" in each["Subject"]]
    assert "Resolved without a person: " in plain(notice) and "Complaints: 1" in plain(notice)


async def test_a_complaint_counts_by_its_own_date_and_comes_first(busy):
    await busy.on_day(5)
    await busy.do(reviews.decide, "wren", reviews.Decision(decision="renew"), by="mia")
    await busy.on_day(11)
    for text in (TRAIN, "Remind me tomorrow at 9:00 to call the haulier."):
        await busy.exchange("mia", text)
    [old] = [each for each in busy.replies if each["To"] == at("cy")]
    await busy.do(ratings.rate, old["Message-ID"], False, "It has moved", by="cy")
    pack = await busy.do(review_pack.pack, "wren", by="mia")
    assert [(each.asker, each.question) for each in pack.samples] == [(at("cy"), TRAIN), (at("mia"), TRAIN)]
    assert (pack.bad_ratings, pack.requests, pack.before.requests, pack.before.resolved) == (1, 2, 5, 2)


async def test_a_task_and_a_question_that_was_passed_on_are_not_resolved_without_a_person(firm):
    await firm.spawn("pip", "Ops", role="helpdesk")
    await firm.exchange("bo", "Please order me a new laptop.", to="pip")
    [offer] = await firm.exchange("bo", "Who waters the plants?", to="pip")
    await firm.exchange("bo", "yes", to="pip", In_Reply_To=offer["Message-ID"], Subject=offer["Subject"])
    pack = await firm.do(review_pack.pack, "pip", by="mia")
    assert (pack.outcomes, pack.resolved) == ({"handed over": 2, "feedback": 1}, 0)
