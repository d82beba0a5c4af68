"""What every connector must do, whatever its platform."""

import asyncio

import pytest

from harness.office import at, refused
from journeyman import clock
from journeyman.connectors import platforms
from journeyman.connectors.feeds import syncing
from journeyman.connectors.feeds.platform import Hook
from journeyman.graph.records.feeds import Feed
from journeyman.graph.records.memory import Source
from journeyman.graph.records.spaces import Space
from tests.connectors.benches import all_benches
from tests.memory.test_forgetting import backed_up, sources_and_requests_restored

WORDS = ["alpaca", "bison", "camel", "dingo", "egret"]


def on_each(*needs):
    able = [name for name, bench in all_benches().items() if not bench.lacks.keys() & set(needs)]
    return pytest.mark.parametrize("platform", able)


@pytest.fixture
def rig(rig_for, platform):
    return rig_for(platform)


async def filled(rig):
    items = [rig.bench.add(f"The {word} needs a larger crate.") for word in WORDS]
    await rig.add()
    return items


async def held(rig):
    return [await rig.holds(word) for word in WORDS]


def test_every_platform_has_a_bench():
    assert {name.partition("_")[0] for name in all_benches()} == set(platforms.names())


@on_each()
async def test_a_first_sync_takes_all_and_a_second_fetches_nothing(rig):
    await filled(rig)
    await rig.sync()
    assert [await rig.finds("cy", word) for word in WORDS] == [1] * 5
    assert await rig.finds("eve", "alpaca") == 0
    assert {hit.author for hit in (await rig.office.search("cy", "alpaca")).hits} == {"Bo Tester"}
    before, served = await rig.office.records(Source), rig.bench.served
    await rig.restart()
    rig.fetched.clear()
    await rig.sync()
    assert rig.fetched == []
    assert rig.bench.served == served or "quiet_listing" in rig.bench.lacks
    await rig.sync(compare=True)
    assert rig.fetched == []
    assert await rig.office.records(Source) == before
    rig.bench.add("The ferret has come.")
    await rig.sync()
    assert await rig.finds("cy", "ferret") == 1


@on_each("edit")
async def test_an_edit_replaces_the_old_words(rig):
    items = await filled(rig)
    await rig.sync()
    rig.bench.edit(items[-1], "The ferret needs a smaller crate.")
    await rig.sync(compare="edit_in_feed" in rig.bench.lacks)
    assert (await held(rig), await rig.finds("cy", "ferret")) == ([1, 1, 1, 1, 0], 1)


@on_each()
async def test_a_deletion_flows_down(rig):
    items = await filled(rig)
    await rig.sync()
    rig.bench.delete(items[1])
    await rig.sync(compare="delete_in_feed" in rig.bench.lacks)
    assert (await held(rig), await rig.finds("cy", "bison")) == ([1, 0, 1, 1, 1], 0)


@pytest.mark.parametrize("platform", ["slack"])
async def test_a_restore_brings_back_nothing_that_was_deleted_at_the_platform(rig, tmp_path):
    items = await filled(rig)
    await rig.sync()
    file = await backed_up(tmp_path)
    rig.bench.delete(items[1])
    await rig.sync(compare=True)
    restored = await sources_and_requests_restored(rig.office, file)
    assert [word for word in WORDS if word not in restored] == ["bison"]


@on_each("rename")
async def test_a_renamed_space_keeps_its_id(rig):
    await filled(rig)
    await rig.sync()
    [before], options = await rig.office.records(Space, key=rig.bench.name), rig.bench.options
    rig.bench.rename("yard")
    if rig.bench.options != options:
        await rig.add(replaces=rig.id)
    await rig.sync(compare=True)
    [after] = [space for space in await rig.office.records(Space) if "yard" in space.key]
    assert (after.id, after.address) == (before.id, before.address)
    assert (await held(rig), await rig.finds("cy", "alpaca")) == ([1] * 5, 1)


@on_each("dismiss")
async def test_a_link_never_widens_what_the_platform_allows(rig):
    await filled(rig)
    await rig.sync()
    assert [await rig.finds(person, "alpaca") for person in ("bo", "cy", "di")] == [1, 1, 0]
    rig.bench.dismiss(at("cy"))
    await rig.sync()
    assert [await rig.finds(person, "alpaca") for person in ("bo", "cy", "di")] == [1, 0, 0]


@on_each()
async def test_lost_access_hides_at_once_and_erases_later(rig):
    await filled(rig)
    await rig.sync()
    rig.bench.shut()
    await rig.sync(faultless=False)
    assert (await rig.finds("bo", "alpaca"), await held(rig)) == (0, [1] * 5)
    assert (await rig.view()).state == "failing"
    rig.bench.shut(False)
    await rig.sync()
    assert await rig.finds("bo", "alpaca") == 1
    rig.bench.shut()
    await rig.sync(faultless=False)
    clock.set_ahead(15)
    await rig.office.memory.do_upkeep()
    assert await held(rig) == [0] * 5
    rig.bench.shut(False)
    await rig.sync()
    assert await rig.finds("bo", "alpaca") == 1


@on_each("empty_page")
async def test_an_empty_page_is_not_the_end(rig):
    await filled(rig)
    rig.bench.add_empty_page()
    await rig.sync()
    await rig.sync(compare=True)
    assert await held(rig) == [1] * 5


@on_each("break_listing")
async def test_a_failed_listing_deletes_nothing(rig):
    await filled(rig)
    await rig.sync()
    rig.bench.break_listing()
    await rig.sync(compare=True, faultless=False)
    assert (await rig.view()).state == "failing"
    assert [await rig.finds("cy", word) for word in WORDS] == [1] * 5
    rig.bench.break_listing(False)
    await rig.sync()


@on_each("expire_cursor")
async def test_an_expired_cursor_leads_to_a_whole_sync(rig):
    items = await filled(rig)
    await rig.sync()
    rig.bench.expire_cursor()
    rig.bench.delete(items[0])
    rig.bench.add("The ferret has come.")
    await rig.sync()
    assert (await held(rig), await rig.holds("ferret")) == ([0, 1, 1, 1, 1], 1)


@on_each("throttle")
async def test_a_429_is_waited_out(rig):
    await filled(rig)
    waits = rig.bench.throttle()
    await rig.sync()
    assert await held(rig) == [1] * 5
    assert waits[0] >= 0.2


@on_each()
async def test_a_forged_webhook_is_refused_and_a_true_one_brings_the_change(rig):
    await filled(rig)
    await rig.sync()
    rig.bench.add("The ferret has come.")
    signs = "hook" not in rig.bench.lacks
    for forged in [
        Hook({}, {}, b"{}"),
        Hook({}, {}, b"\xff"),
        *(rig.bench.hook(each) for each in ("wrong", "") if signs),
    ]:
        with refused("credential"):
            await rig.connector.hear(forged)
    await rig.connector.follow_hints()
    assert await rig.holds("ferret") == 0
    if signs:
        await rig.connector.hear(rig.bench.hook(rig.hook_secret))
        await rig.connector.follow_hints()
        assert await rig.holds("ferret") == 1


@on_each()
@pytest.mark.parametrize("stored", [False, True])
async def test_a_kill_in_mid_page_loses_and_doubles_nothing(rig, monkeypatch, stored):
    await filled(rig)
    monkeypatch.setattr(syncing, "AT_ONCE", 1)
    take, batches = rig.office.gate.feeds.take_changes, []

    async def killed(bearer, feed, batch):
        batches.extend(batch.fetched)
        if len(batches) < 3 or stored:
            await take(bearer, feed, batch)
        if len(batches) == 3:
            raise asyncio.CancelledError

    with monkeypatch.context() as dying, pytest.raises(asyncio.CancelledError):
        dying.setattr(rig.office.gate.feeds, "take_changes", killed)
        await rig.connector.round()
    assert await held(rig) != [1] * 5
    await rig.restart()
    await rig.sync()
    assert await held(rig) == [1] * 5
    assert all(feed.cursor for feed in await rig.office.records(Feed))


@on_each()
async def test_one_broken_item_stops_no_other(rig):
    await filled(rig)
    fetch = rig.live.fetch

    async def broken(space, item):
        parts = await fetch(space, item)
        if any("camel" in part.letter.body for part in parts):
            raise KeyError("body")
        return parts

    rig.live.fetch = broken
    await rig.sync()
    assert (await held(rig), (await rig.view()).unreadable) == ([1, 1, 0, 1, 1], 1)
    await rig.restart()
    await rig.sync(compare=True)
    assert (await held(rig), (await rig.view()).unreadable) == ([1] * 5, 0)
