"""What is particular to IMAP, against real Dovecot."""

import pytest

from harness.office import at
from journeyman.connectors.platforms import imap
from journeyman.graph.records.memory import Source
from journeyman.mailbox.transport import imap_syntax
from journeyman.memory.feeds import choosing
from tests.connectors.benches.imap import LOGIN


@pytest.fixture
def rig(rig_for):
    return rig_for("imap")


async def refusal(rig, secret=None, **options):
    body = {"platform": "imap", "options": rig.bench.options | options, "secret": secret or rig.bench.secret}
    return await rig.front.rule(rig.office.token, "POST", "/connectors", body)


async def test_a_moved_mail_stays_the_same_source_and_takes_its_folders_readers(rig):
    bench, narrow = rig.bench, '"Public/depot/F&APw-r \\"Bo\\""'
    bench.do(("create", narrow), ("deleteacl", narrow, at("cy")), ("create", "Public/depot/Trash"))
    moved = bench.add("The alpaca needs a crate.")
    bench.add("The bison was thrown away.", "Public/depot/Trash")
    bench.add("The camel is not written yet.", flags="\\Draft")
    await (await rig.add()).sync()
    [before] = await rig.office.records(Source)
    assert await rig.finds("cy", "alpaca") == 1
    bench.do(("select", bench.top), ("copy", "1", narrow))
    bench.delete(moved)
    await rig.sync()
    [after] = await rig.office.records(Source)
    assert (after.id, after.address) == (before.id, before.address)
    assert [await rig.finds(person, "alpaca") for person in ("bo", "cy")] == [1, 0]
    bench.do(("setacl", narrow, at("cy"), "lr"))
    await rig.sync()
    assert await rig.finds("cy", "alpaca") == 1
    bench.do(("setacl", narrow, LOGIN, "lr"))
    await rig.sync()
    assert await rig.finds("bo", "alpaca") == 0


async def test_readers_are_named_only_where_no_acl_can_be_read(rig):
    assert await refusal(rig, "wrong") == "mail-login"
    assert await refusal(rig, folder="Public/none") == "mail-folder"
    assert await refusal(rig, url="imap://127.0.0.1:99999") == "bad-input"
    assert await refusal(rig, readers=at("di")) == "bad-input"
    rig.bench.dovecot.restart()
    del rig.bench.options["folder"]
    assert await refusal(rig) == "platform-access"
    rig.bench.do(("create", "Sent"), login=LOGIN)
    rig.bench.add("The alpaca needs a crate.", "Sent", login=LOGIN)
    rig.bench.options |= {
        "readers": f"{at('di')}, {at('cy')}",
        "url": f"imap://127.0.0.1:{rig.bench.dovecot.imap_port}",
    }
    await (await rig.add()).sync()
    assert [await rig.finds(person, "alpaca") for person in ("bo", "cy", "di")] == [0, 1, 1]


async def test_a_person_shares_only_the_folders_that_they_choose(rig):
    rig.bench.do(("create", "Work"), login=at("bo"))
    rig.bench.add("The alpaca needs a crate.", "Work", login=at("bo"))
    rig.bench.add("The bison is private.", "INBOX", login=at("bo"))
    await rig.add()
    own = await rig.join("bo", rig.bench.secret)
    await own.sync()
    assert [space.name for space in await own.live.spaces()] == ["INBOX", "Work"]
    assert not await rig.office.records(Source)
    await rig.office.do(choosing.choose, "Work", choosing.SpaceChoice(use="mine"), by="bo")
    await own.sync()
    assert [await rig.finds("bo", "alpaca"), await rig.finds("cy", "alpaca"), await rig.holds("bison")] == [1, 0, 0]


async def test_a_mail_that_is_too_large_is_counted_and_not_read(rig, monkeypatch):
    monkeypatch.setattr(imap, "MAX_BYTES", 1000)
    rig.bench.add("The alpaca needs a crate.")
    rig.bench.add("The bison is large.\n" * 100)
    await (await rig.add()).sync()
    assert (await rig.holds("alpaca"), await rig.holds("bison"), (await rig.view()).unreadable) == (1, 0, 1)


@pytest.mark.parametrize(
    ("rights", "readers"),
    [
        ({"bo": "lr", "cy@x.example": "r", "$ops": "lr"}, {at("bo"), "cy@x.example", "$ops"}),
        ({"anyone": "lr", "bo": "lra"}, None),
        ({"anyone": "p", "$ops": "lr"}, {"$ops"}),
        ({"anyone": "lr", "bo": "lr", "cy": "l"}, {at("bo")}),
        ({"$ops": "lr", "bo": "lr", "cy": "lr", "-cy": "r"}, {at("bo")}),
        ({"bo": "lr", "-group:temps": "r"}, set()),
        ({"bo": "lr", "!$temps": ""}, set()),
    ],
)
def test_an_acl_is_never_read_as_wider_than_it_is(rights, readers):
    assert imap.readers_by(rights, "acme.example") == readers


def test_a_listing_may_give_names_as_literals():
    lines = [b'(\\Noselect) "/" {5}', bytearray(b"a (b)"), b"() NIL inbox", b'() "." "R&-D.&AOQ-"']
    assert [each[:2] for each in imap_syntax.listings_in(lines)] == [("a (b)", "/"), ("INBOX", ""), ("R&D.ä", ".")]
