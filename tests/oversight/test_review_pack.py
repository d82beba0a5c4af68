import pytest

from harness.office import DOCK, NIA, ZED, at, refused
from harness.server import TRAIN
from journeyman.mailbox.conversations import ratings
from journeyman.ops.cli.oversight import _pack
from journeyman.org import places
from journeyman.oversight import review_pack, reviews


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
    assert (pack.requests, pack.askers, pack.answered, pack.found_nothing) == (5, 4, 3, 2)
    assert [(week.requests, week.calls) for week in pack.weeks] == [(5, 5)]
    assert (pack.outsiders, pack.unnamed_outsiders) == ({ZED: 1}, 1)
    assert (pack.refusals, pack.unused_places) == ({"automatic-mail": 1}, ["Summit"])
    assert ([sample.question for sample in pack.samples], pack.other_replies) == (["Do you hire?"], 4)
    assert not any(secret in pack.model_dump_json() for secret in ("NORTH1", "47B", NIA, "loading dock"))
    assert "5 requests from 4 people: 3 answered" in _pack(pack.model_dump(mode="json"))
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
