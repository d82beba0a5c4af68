"""What becomes of the spaces, permissions and statuses that a connector hands in."""

from datetime import date, timedelta

import pytest

from harness.office import at, plain, refused
from journeyman import clock
from journeyman.graph.records.feeds import Connector, Feed
from journeyman.graph.records.memory import Source
from journeyman.graph.records.org import Person
from journeyman.graph.records.spaces import Space
from journeyman.mailbox.letter import Letter, Party
from journeyman.memory.erasure import erasing
from journeyman.memory.feeds import choosing, lost_access, managing, overview, registering
from journeyman.memory.feeds.changes import ChangeBatch, Fetched, FoundSpace, ItemPart, ItemStatus
from journeyman.memory.knowledge import cards
from journeyman.memory.queues import to_redraw
from journeyman.memory.sessions import briefing, checkpoints, linking, runs
from journeyman.ops.server import connecting
from journeyman.org import places
from journeyman.org.auth.credentials import Bearer
from journeyman.org.people import people
from journeyman.org.spaces import spaces, tenants
from journeyman.org.workers import agents

CODE = "The gate code is 7731."
ASKED = "What is the gate code?"


class Platform:
    """Speaks to the gate as a connector does."""

    def __init__(self, office, id):
        self.office, self.id, self.feeds = office, id, {}

    @classmethod
    async def added(cls, office, key="t1", client=None):
        new = Connector(id=f"cn_{key}", platform="slack", name=key, tenant=None, options={}, has_secret=False)
        await office.do(managing.add, new, tenants.TenantRegistration(platform="slack", key=key, client=client))
        return cls(office, new.id)

    async def call(self, method, *args):
        return await getattr(self.office.gate.feeds, method)(
            (await self.office.credential("connector", self.id)).bearer, *args
        )

    async def lists(self, *found):
        self.feeds = {feed.key: feed for feed in await self.call("discover", found)}
        return [(await self.office.records(Space, id=feed.space))[0] for feed in self.feeds.values()]

    async def opens(self, readers, key="c1"):
        await self.call("open_feed", self.feeds[key].id, None if readers is None else frozenset(readers))

    async def says(self, text, ref="m1", key="c1", members=None, **more):
        letter = Letter(ref=ref, thread=ref, sender=Party(at("di")), subject="OPS-1 Gate", body=text, is_mail=False)
        batch = ChangeBatch([Fetched(ref, text, [ItemPart(letter, **more)])], [], None, members or {})
        await self.call("take_changes", self.feeds[key].id, batch)
        await self.office.extract()


@pytest.fixture
async def slack(firm):
    return await Platform.added(firm)


async def seen_by(firm, word="7731"):
    """Bare digits would now and then match an ID or a time."""
    return [name for name in ("bo", "cy", "di") if f"is {word}" in str(await firm.search(name, "gate code"))]


async def link(firm, space, place):
    await firm.do(to_redraw.relink, space.id, place, linked=True)


async def test_a_shared_space_needs_a_link_and_a_private_one_only_its_members(firm, slack):
    shared, _ = await slack.lists(
        FoundSpace("channel", "c1", "ops-chat"), FoundSpace("channel", "c2", "secret", private=True)
    )
    await slack.opens(["@acme.example"])
    await slack.opens([at("cy")], "c2")
    await slack.says(CODE)
    await slack.says("The other gate code is 9000.", key="c2")
    assert (await seen_by(firm), await seen_by(firm, "9000")) == ([], ["cy"])
    listed = await firm.do(overview.spaces_of, None, True, slice(9))
    assert [each.suggestions for each in listed if each.id == shared.id] == [["Ops"]]
    await link(firm, shared, "Ops")
    assert await seen_by(firm) == ["bo", "cy", "di"]


async def test_nobody_sees_a_space_whose_permissions_were_never_read(firm, slack):
    [space] = await slack.lists(FoundSpace("channel", "c1", "gates"))
    await link(firm, space, "Ops")
    await slack.says(CODE)
    assert await seen_by(firm) == []


async def test_a_worker_tells_only_those_whom_the_platform_lets_in(firm, slack):
    [space] = await slack.lists(FoundSpace("channel", "c1", "gates"))
    await link(firm, space, "Ops")
    await slack.opens([at("bo"), at("di")])
    await slack.says(CODE)
    assert ["is 7731" in plain((await firm.exchange(name, ASKED))[0]) for name in ("bo", "cy")] == [True, False]
    with refused("platform-permissions"):
        await firm.do(spaces.share, space.id, "public", shared=True, by="di")
    for person, finds in (("bo", "answered"), ("cy", "empty")):
        narrowed = await firm.do(agents.attach, agents.Attachment(app="App", places=["Ops"]), by=person)
        assert (await firm.gate.people.ask(Bearer(narrowed.token), ASKED)).outcome == finds


async def test_an_items_own_limits_follow_their_group_and_shut_workers_out(firm, slack):
    [space] = await slack.lists(FoundSpace("tracker", "c1", "gates"))
    await link(firm, space, "Ops")
    await slack.opens(None)
    await slack.says(CODE, circles=("level",), members={"level": frozenset([at("bo"), "acct:7"])})
    assert await seen_by(firm) == ["bo"]
    assert "is 7731" not in plain((await firm.exchange("bo", ASKED))[0])
    await firm.do(managing.identify, slack.id, "acct:7", at("cy"))
    await slack.call("take_changes", slack.feeds["c1"].id, ChangeBatch([], [], None, {"level": frozenset(["acct:7"])}))
    assert await seen_by(firm) == ["cy"]
    await slack.says(CODE, readers=frozenset([at("di")]))
    assert await seen_by(firm) == ["di"]
    await slack.says(CODE, circles=("never read",))
    assert await seen_by(firm) == []


async def test_a_clients_tenant_walls_its_spaces(firm):
    theirs = await Platform.added(firm, "t2", "Northwind")
    [space] = await theirs.lists(FoundSpace("channel", "c1", "gates"))
    await theirs.opens(None)
    await theirs.says(CODE)
    await link(firm, space, "Ops")
    assert await seen_by(firm) == ["bo", "di"]
    with refused("client-wall"):
        await link(firm, space, "Summit")
    with refused("other-side"):
        await firm.do(tenants.register, tenants.TenantRegistration(platform="slack", key="T2", client="Contoso"))


async def test_the_ladder_links_by_fact_then_structure_then_first_commit(firm, slack):
    fact = registering.RegisteredSpace(
        name="Gates", kind="tracker", places=["Harbour", "Ops"], known_by=[{"kind": "jira", "value": "gt"}]
    )
    registered = await firm.do(registering.register, fact)
    root = (("first-commit", "a" * 40),)
    found = [
        FoundSpace("tracker", "j1", "Gate works", signs=(("jira", "GT"),)),
        FoundSpace("channel", "c2", "Design", follows="c1"),
        FoundSpace("channel", "c1", "General"),
        FoundSpace("repo", "r1", "one", signs=root),
        FoundSpace("repo", "r2", "two", signs=root),
    ]
    tracker, design, general, one, two = await slack.lists(*found)
    assert (tracker.id, tracker.name) == (registered.id, "Gate works")
    assert not design.link_history and not two.link_history
    await link(firm, general, "Summit")
    await link(firm, one, "Ops")
    _, design, general, one, two = await slack.lists(*found)
    assert (design.link_history, two.link_history) == (general.link_history, one.link_history)
    [fork] = await (await Platform.added(firm, "t3")).lists(FoundSpace("repo", "r1", "fork", signs=root))
    assert not fork.link_history


async def test_a_status_feeds_the_projects_status_with_no_extractor(firm, slack):
    [space] = await slack.lists(FoundSpace("tracker", "c1", "gates"))
    await link(firm, space, "Ops")
    await slack.opens(None)

    async def status_after(*status):
        await slack.says("It sticks.", status=ItemStatus(*status))
        await firm.memory.do_upkeep()
        return [
            (line.section, line.text)
            for page in await firm.do(cards.read, "Ops", "status", by="bo")
            for line in page.lines
        ]

    words = "OPS-1 Gate: the status is In Progress, assigned to Bo, due 4 March 2031."
    assert await status_after("In Progress", False, clock.now(), "Bo", date(2031, 3, 4)) == [
        ("Open in trackers and repositories", words)
    ]
    assert words in plain((await firm.exchange("bo", "What is open on Ops?"))[0])
    assert await status_after("Done", True, clock.now()) == [
        ("Done in the last 7 days", "OPS-1 Gate: the status is Done.")
    ]
    assert "Done" in (await firm.ask("bo", "What is the status of OPS-1?")).text


async def test_what_a_platform_restores_comes_back_and_what_was_erased_here_does_not(firm, slack):
    [space] = await slack.lists(FoundSpace("channel", "c1", "gates"))
    await link(firm, space, "Ops")
    await slack.opens(None)
    await slack.says(CODE)
    await slack.call("take_changes", slack.feeds["c1"].id, ChangeBatch([], ["m1"], None, {}))
    await slack.says(CODE)
    await firm.memory.do_upkeep()
    assert await seen_by(firm) == ["bo", "cy", "di"]
    await firm.do(erasing.delete_source, (await firm.records(Source, space=space.id))[0].id)
    await slack.says(CODE)
    assert not await firm.records(Source, space=space.id)


async def test_a_persons_own_account_is_off_until_they_choose(firm, slack):
    [bo] = await firm.records(Person, email=at("bo"))
    [parent] = await firm.records(Connector)
    await firm.do(managing.join, parent.but(id="cn_bo", version=0, parent=parent.id), by="bo")
    own, found = Platform(firm, "cn_bo"), FoundSpace("channel", "c1", "With my doctor")
    assert await own.lists(found) == []
    assert "doctor" not in str(
        [await firm.do(overview.spaces_of, None, False, slice(9)), await firm.do(spaces.listing)]
    )
    with refused("unknown-space"):
        await firm.do(choosing.choose, found.name, choosing.SpaceChoice(use="mine"))
    await firm.do(choosing.choose, found.name, choosing.SpaceChoice(use="mine"), by="bo")
    await own.lists(found)
    await own.opens([at("bo")])
    await own.says(CODE)
    assert await seen_by(firm) == ["bo"]
    assert "is 7731" not in plain((await firm.exchange("bo", ASKED))[0])
    await firm.do(choosing.choose, found.name, choosing.SpaceChoice(use="shared", place="Ops"), by="bo")
    assert await seen_by(firm) == ["bo", "cy", "di"]
    assert [each.address.owner for each in await firm.records(Source, space=own.feeds["c1"].space)] == [bo.id]
    await firm.do(choosing.choose, found.name, choosing.SpaceChoice(use="off"), by="bo")
    assert await seen_by(firm) == []
    await firm.memory.do_upkeep()
    assert not await firm.records(Source, space=own.feeds["c1"].space)


async def test_a_connector_writes_only_to_its_own_spaces(firm, slack):
    await slack.lists(FoundSpace("channel", "c1", "gates"))
    other = await Platform.added(firm, "t2")
    other.feeds = slack.feeds
    with refused("not-its-feed"):
        await other.says(CODE)


async def test_a_mail_in_two_folders_has_the_limits_of_the_copy_that_is_left(firm, slack):
    [space] = await slack.lists(FoundSpace("mailbox", "c1", "gates"))
    await link(firm, space, "Ops")
    await slack.opens(None)
    mail, feed = Letter(ref="m1", sender=Party(at("di")), body=CODE), slack.feeds["c1"].id
    copies = [
        Fetched("closed/1", "", [ItemPart(mail, frozenset([at("bo")]))]),
        Fetched("inbox/1", "", [ItemPart(mail)]),
    ]
    await slack.call("take_changes", feed, ChangeBatch(copies, [], None, {}))
    await firm.extract()
    assert await seen_by(firm) == ["bo", "cy", "di"]
    await slack.call("take_changes", feed, ChangeBatch([], ["inbox/1"], None, {}))
    assert await seen_by(firm) == ["bo"]


async def test_a_changed_item_that_cannot_be_fetched_is_closed_and_kept(firm, slack):
    [space] = await slack.lists(FoundSpace("drive", "c1", "gates"))
    await link(firm, space, "Ops")
    await slack.opens(None)
    await slack.says(CODE)
    await slack.call("take_changes", slack.feeds["c1"].id, ChangeBatch([Fetched("m1", "2", None, "500")], [], None, {}))
    assert (await seen_by(firm), len(await firm.records(Source, space=space.id))) == ([], 1)
    await slack.says(CODE)
    assert await seen_by(firm) == ["bo", "cy", "di"]


async def test_a_private_space_whose_readers_are_not_given_is_seen_by_nobody(firm, slack):
    [space] = await slack.lists(FoundSpace("channel", "c1", "gates", private=True))
    await slack.opens(None)
    await slack.says(CODE)
    await firm.do(spaces.set_reader, space.id, at("cy"), reads=True)
    assert await seen_by(firm) == []


async def test_a_note_in_two_spaces_is_for_those_whom_one_of_them_lets_in(firm, slack):
    await firm.apply(["eve", "flo"], teams=[{"name": "Gates", "members": [at("bo"), at("eve"), at("flo")]}])
    [space] = await slack.lists(FoundSpace("repo", "c1", "gates"))
    await link(firm, space, "Gates")
    await slack.opens([at("bo"), at("eve")])
    for text, stretch in ((CODE, ["sp_ops", space.id]), ("The old gate code is 9000.", [space.id, "sp_ops"])):
        run = (await firm.do(briefing.start, runs.Start(agent="App"), by="bo")).session
        await firm.do(
            checkpoints.post, run, checkpoints.Checkpoint(notes=[{"text": text, "stretch": stretch}]), by="bo"
        )
    await firm.extract()
    found = [len((await firm.search(name, "gate code 7731 9000")).hits) for name in ("eve", "flo")]
    assert (found, await seen_by(firm, "9000")) == ([2, 0], ["bo", "cy", "di"])


async def test_a_clients_tenant_owns_a_space_that_was_registered_before_it(firm):
    fact = registering.RegisteredSpace(
        name="Gates", kind="tracker", places=["Harbour"], known_by=[{"kind": "jira", "value": "GT"}]
    )
    await firm.do(registering.register, fact)
    theirs = await Platform.added(firm, "t2", "Northwind")
    [space] = await theirs.lists(FoundSpace("tracker", "c1", "gates", signs=(("jira", "GT"),)))
    await theirs.opens(None)
    await theirs.says(CODE)
    await link(firm, space, "Ops")
    await firm.do(to_redraw.relink, space.id, "Harbour", linked=False)
    assert await seen_by(firm) == ["bo", "di"]


async def test_knowing_its_remote_does_not_open_a_repository_that_has_no_readers(firm, slack):
    def repo(key, remote):
        return FoundSpace("repo", key, key, signs=(("remote", remote),), has_readers=False)

    seen = {"path": "/w/pay", "remote": "git.example/acme/pay"}
    own = (await firm.do(briefing.start, runs.Start(agent="App", seen=seen), by="cy")).space
    await firm.do(linking.answer, own, linking.LinkChoice(answer="link", to="Ops"), by="cy")
    known_by = [{"kind": "remote", "value": "git.example/acme/shop"}]
    shop = await firm.do(
        registering.register, registering.RegisteredSpace(name="S", kind="repo", places=["Ops"], known_by=known_by)
    )
    pay, registered = await slack.lists(repo("pay", seen["remote"]), repo("shop", "git.example/acme/shop"))
    assert (pay.link_history, registered.id) == ((), shop.id)


async def test_permissions_that_have_not_been_read_for_days_lapse_and_nothing_is_erased(firm, slack, monkeypatch):
    [space] = await slack.lists(FoundSpace("channel", "c1", "gates"))
    await link(firm, space, "Ops")
    await slack.opens([at("bo")])
    await slack.says(CODE)
    await firm.memory.do_upkeep()
    assert await seen_by(firm) == ["bo"]
    monkeypatch.setattr(lost_access, "PERMISSIONS_LAST", timedelta())
    await firm.memory.do_upkeep()
    assert await seen_by(firm) == []
    assert not (await firm.records(Feed))[0].lost_at
    await slack.opens([at("bo")])
    assert await seen_by(firm) == ["bo"]


async def test_a_space_that_the_platform_has_dropped_fails_no_later_sync(firm, slack):
    await slack.lists(FoundSpace("channel", "c1", "gates"), FoundSpace("channel", "c2", "empty"))
    await slack.opens(None)
    await slack.says(CODE)
    await slack.lists()
    [view] = await firm.do(overview.listing, {})
    assert (view.failed, view.faults) == (False, ["gates: The platform no longer lists it."])


async def own_account(firm, parent, person="bo", **choice):
    [record] = await firm.records(Connector, id=parent.id)
    await firm.do(managing.join, record.but(id="cn_own", version=0, parent=parent.id), by=person)
    own, found = Platform(firm, "cn_own"), FoundSpace("channel", "c1", "With my doctor")
    await own.lists(found)
    await firm.do(choosing.choose, found.name, choosing.SpaceChoice(**{"use": "mine"} | choice), by=person)
    [space] = await own.lists(found)
    await own.opens(None)
    await own.says(CODE)
    return space


async def test_only_its_person_widens_what_they_share_of_their_own_account(firm, slack):
    space = await own_account(firm, slack, use="shared", place="Ops")
    with refused("persons-own"):
        await firm.do(spaces.share, space.id, "public", shared=True, by="di")
    with refused("persons-own"):
        await link(firm, space, "Summit")


async def test_a_clients_connector_is_unknown_to_those_outside_its_wall(firm):
    with refused("unknown-connector"):
        await own_account(firm, await Platform.added(firm, "t2", "Northwind"), "cy")


@pytest.mark.parametrize("how", ["leaves", "loses the client", "is erased"])
async def test_a_persons_account_is_no_longer_read_once_they_have_gone(firm, front, how):
    space = await own_account(firm, await Platform.added(firm, "t2", "Northwind"))
    front.service.secrets.save(firm.catalog.org, "cn_own", "their token")
    await connecting.close_stranded(front.service)
    assert await firm.records(Connector, id="cn_own")
    if how == "loses the client":
        await firm.do(places.remove_member, "Harbour", at("bo"))
    else:
        await firm.do(people.leave if how == "leaves" else erasing.erase_person, at("bo"))
    assert bool(await firm.records(Source, space=space.id)) == (how != "is erased")
    await connecting.close_stranded(front.service)
    await firm.memory.do_upkeep()
    assert not await firm.records(Connector, id="cn_own")
    assert not await firm.records(Source, space=space.id)
    assert front.service.secrets.get(firm.catalog.org, "cn_own", "cn_own") is None
