from datetime import date, datetime, timedelta, timezone

import pytest

from harness.office import NIA, ZED, at, plain, refused
from harness.statements import JANUARY, MARCH, WHO, say
from journeyman import clock
from journeyman.graph.records.knowledge import Record
from journeyman.graph.records.memory import Source
from journeyman.mailbox.letter import Enclosure, Letter, Party
from journeyman.memory.knowledge import cards, lessons, organizational, pages
from journeyman.memory.queues import to_extract, to_redraw
from journeyman.memory.retrieval.categories import CATEGORIES
from journeyman.memory.sessions import briefing, checkpoints, runs
from journeyman.org import places
from journeyman.org.auth.session import Session
from journeyman.org.spaces import spaces


async def test_a_record_has_its_exact_quote_its_lines_and_its_extractor(firm):
    [record] = await say(firm, (f"Hello all,\n\n{MARCH[0]}\n", MARCH[1]))
    assert (record.kind, record.quote, record.lines, record.extractor) == ("decision", MARCH[0], (3, 3), "built-in/1")
    assert record.address.origin.sources == (record.source,)


async def test_a_due_date_is_resolved_in_the_messages_own_zone(firm):
    late_on_monday = datetime(2026, 3, 2, 23, 30, tzinfo=timezone(timedelta(hours=-8)))
    [record] = await say(firm, ("I will send the signed contract tomorrow.", late_on_monday))
    assert (record.kind, record.owner, record.due) == ("commitment", "Bo Tester", date(2026, 3, 3))


async def test_a_card_waits_a_minute_for_threads_that_are_still_to_be_read(firm):
    await firm.memory.do_upkeep()
    [record] = await say(firm, MARCH)
    assert await firm.catalog.read(pages.any_due)
    await firm.catalog.write(to_extract.queue, [record.thread])
    assert not await firm.catalog.read(pages.any_due)
    clock.set_ahead(pages.WHILE_READING / timedelta(days=1))
    assert await firm.catalog.read(pages.any_due)


async def test_a_thread_is_read_after_two_hours_of_silence_and_searchable_at_once(firm):
    assert await say(firm, (MARCH[0], clock.now() - timedelta(minutes=90)), thread="t") == []
    await say(firm, ("Any objections?", clock.now()), thread="t")
    assert (await firm.search("bo", "Oakline")).outcome == "found"
    for hours, expected in ((1.9, 0), (2.1, 1)):
        clock.set_ahead(hours / 24)
        await firm.extract()
        assert len(await firm.records(Record, space="sp_buying")) == expected


async def test_the_same_words_are_a_duplicate_only_within_one_thread_and_author(firm):
    rows = [("1", "t", "bo"), ("2", "t", "bo"), ("3", "t", "cy"), ("4", "u", "bo")]
    letters = [Letter(ref=ref, thread=thread, sender=Party(at(who)), body="Same  words.") for ref, thread, who in rows]
    tally = await firm.take_in("list", "Ops", letters)
    assert (tally.kept, tally.duplicates) == (3, 1)


async def test_an_attachment_is_a_source_behind_its_messages_wall(firm):
    mail = Letter(
        ref="1", sender=Party(NIA), body="See attached.", enclosures=[Enclosure("rates.pdf", "Crates cost 9.")]
    )
    assert (await firm.take_in("support", "Ops", [mail])).attachments == 1
    assert [(await firm.search(name, "crates")).outcome for name in ("bo", "cy")] == ["found", "empty"]


@pytest.mark.parametrize("order", [(JANUARY, MARCH), (MARCH, JANUARY)])
async def test_a_newer_decision_replaces_the_older_in_whatever_order_they_arrive(firm, order):
    for saying in order:
        await say(firm, saying)
    answer = await firm.ask("bo", WHO)
    note = "Decided 4 March 2026 in buying (Bo Tester).\nThis replaced what was written on 12 January 2026"
    assert answer.text == f"Oakline.\n\n“{MARCH[0]}” [1]\n{note}: “{JANUARY[0]}” [2]"
    assert [each.quote for each in answer.sources] == [MARCH[0], JANUARY[0]]
    then = await firm.ask("bo", f"As of February 2026, {WHO.lower()}")
    assert "Birchmoor" in then.text and "Oakline" not in then.model_dump_json()


@pytest.mark.parametrize(
    "where",
    [
        {"space": "harbour", "place": "Harbour"},
        {"space": "closed", "only": ["di"]},
        {"author": ZED},
        {"space": "far", "place": "Far"},
    ],
    ids=["a wall", "a private space", "an outsider", "another place"],
)
async def test_such_a_record_retires_nothing_for_this_reader(firm, where):
    await firm.apply(teams=[{"name": "Far", "members": [at("cy")]}])
    [older] = await say(firm, JANUARY)
    await say(firm, MARCH, **where)
    assert (await firm.do(organizational.show, older.id, by="cy")).replaced_by is None
    assert "Birchmoor" in (await firm.ask("cy", WHO)).text


async def test_a_reply_is_withheld_when_a_reader_loses_a_source_that_only_confirmed_it(firm):
    await say(firm, MARCH)
    await firm.apply(teams=[{"name": "Side", "members": [at("bo"), at("wren")]}])
    await say(firm, (MARCH[0], MARCH[1] + timedelta(days=1)), space="side", author="cy", only=["bo", "wren"])
    await firm.mail("bo", "wren", WHO)
    await firm.work()
    assert "confirmed by 1 person" in (await firm.ask("bo", WHO)).text
    await firm.do(spaces.set_reader, "side", at("bo"), reads=False)
    assert "confirmed" not in plain((await firm.settle())[0])


async def test_three_peoples_confirmations_propose_a_record_and_a_lead_approves_it(firm):
    await firm.do(places.add_member, "Ops", at("mia"), "member")
    [record] = await say(firm, MARCH, thread="t")

    async def part(name):
        return [each.id for each in await firm.do(organizational.listing, "Ops", name, "decision", 10, by="di")]

    for number, author in enumerate(["cy", "bo", "wren", ZED, "mia"], 1):
        await say(firm, ("Agreed.", MARCH[1] + timedelta(minutes=number)), author=author, thread="t")
    assert (await firm.do(organizational.confirm, record.id, by="cy")).confirmations == 2
    assert await part("proposed") == []
    await firm.do(organizational.confirm, record.id, by="di")
    assert (await part("proposed"), await part("organizational")) == ([record.id], [])
    for person, rule in (("bo", "not-yours"), ("ada", "unknown-record")):
        with refused(rule):
            await firm.do(organizational.approve, record.id, by=person)
    await firm.do(organizational.approve, record.id, by="di")
    assert (await part("proposed"), await part("organizational")) == ([], [record.id])
    assert "(Bo Tester), confirmed by 3 people, approved by a lead." in (await firm.ask("cy", WHO)).text


async def test_approved_beats_unapproved(firm):
    await say(firm, ("The fire drill meeting point is the car park.", MARCH[1]), author=ZED, subject="")
    [official] = await say(firm, ("The fire drill meeting point is the gate.", JANUARY[1]), subject="")
    await firm.do(organizational.approve, official.id, by="di")
    assert "gate" in (await firm.ask("bo", "Where is the fire drill meeting point?")).sources[0].quote


async def test_we_means_the_askers_own_places(firm):
    await firm.apply(teams=[{"name": "Far", "leads": [at("mia")]}])
    await say(firm, JANUARY)
    await say(firm, MARCH, space="far", place="Far")
    await firm.do(spaces.share, "far", "public", shared=True, by="mia")
    assert [each.space for each in (await firm.ask("bo", WHO)).sources] == ["sp_buying"]


async def test_each_category_has_an_index_that_is_rebuilt_on_its_own_and_keeps_the_walls(firm):
    soon = clock.now() - timedelta(days=1)
    for text in (
        "We decided to store the zircon in bay 4.",
        "I will order more zircon by Friday.",
        "To clean the zircon, rinse it in cold water, then dry it.",
        "The zircon limit is 40 kg a shelf.",
    ):
        await say(firm, (text, soon), "zircon", "Harbour", subject="Zircon")
    await say(firm, ("Who delivers the zircon?", soon), "zircon", "Harbour", thread="q", subject="Zircon")
    await say(
        firm,
        ("Fenwick delivers the zircon every Monday.", clock.now() - timedelta(hours=9)),
        "zircon",
        "Harbour",
        "di",
        thread="q",
    )
    [source, *_] = await firm.records(Source, space="sp_zircon")
    await Session(firm.store, (await firm.worker_loop("wren"))[1]).write(
        lessons.learn, "Zircon is heavy.", [source.id], "run"
    )
    run = (await firm.do(briefing.start, runs.Start(agent="Editor", space="Harbour"), by="bo")).session
    await firm.do(checkpoints.remember, run, "Zircon scratches glass.", False, by="bo")
    await firm.extract()
    await firm.memory.do_upkeep()
    queries = dict.fromkeys(CATEGORIES, "zircon") | {"people": "Di", "workers": "wren", "places": "Harbour"}
    for name, query in queries.items():
        before = await firm.search("bo", query, index=name)
        await firm.gate.people.reindex(firm.session().bearer, name)
        assert before.outcome == "found", name
        assert {hit.id for hit in (await firm.search("bo", query, index=name)).hits} == {hit.id for hit in before.hits}
        assert (await firm.search("cy", query, index=name)).outcome == (
            "found" if name in ("people", "workers") else "empty"
        ), name
    experts = await firm.gate.people.whom_to_ask(firm.session("bo").bearer, "zircon", 5)
    assert [(each.email, each.wrote, each.answered) for each in experts.people] == [(at("bo"), 6, 0), (at("di"), 1, 1)]
    assert (await firm.gate.people.whom_to_ask(firm.session("cy").bearer, "zircon", 5)).outcome == "empty"
    assert await firm.catalog.read(to_extract.waiting) == 0


async def lines(office, about, by, kind="card"):
    await office.memory.do_upkeep()
    return [
        [line.text for line in page.lines if line.section != "Whom to ask"]
        for page in await office.do(cards.read, about, kind, by=by)
    ]


async def test_a_card_follows_changes_and_keeps_its_editions(firm):
    await say(firm, JANUARY)
    assert await lines(firm, "buying", "cy") == [[f"{JANUARY[0]} (Bo Tester, 12 January 2026)"]]
    await say(firm, MARCH)
    assert await lines(firm, "buying", "cy") == [[f"{MARCH[0]} (Bo Tester, 4 March 2026, in place of “{JANUARY[0]}”)"]]
    assert [page.edition for page in await firm.do(cards.read, "buying", "card", True, by="cy")] == [2, 1]
    [log] = await lines(firm, "Ops", "cy", "decision-log")
    assert log[1] == f"{JANUARY[0]} (Bo Tester, 12 January 2026, replaced on 4 March 2026)"


async def test_a_persons_card_is_apart_for_each_client_and_a_reader_gets_only_their_lines(firm):
    for place, space in (("Harbour", "harbour"), ("Summit", "summit")):
        await say(firm, (f"We decided to repaint the {space} hall.", MARCH[1]), space, place, "mia", subject="")
    assert len(await lines(firm, at("mia"), "di")) == 2
    assert await lines(firm, at("mia"), "bo") == [
        ["We decided to repaint the harbour hall. (Mia Tester, 4 March 2026)"]
    ]
    assert await lines(firm, at("mia"), "ada") == []


async def test_the_status_is_drawn_every_night_and_the_digest_every_week(firm):
    await say(firm, (MARCH[0], clock.now() - timedelta(days=1)))
    assert MARCH[0] in str(await lines(firm, "Ops", "bo", "digest"))
    clock.set_ahead(8)
    assert await lines(firm, "Ops", "bo", "digest") == []
    assert MARCH[0] in str(await lines(firm, "Ops", "bo", "status"))
    clock.set_ahead(31)
    assert await lines(firm, "Ops", "bo", "status") == []


async def test_a_leads_fix_outlasts_redrawing(firm):
    [record] = await say(firm, MARCH)
    await firm.memory.do_upkeep()
    [page] = await firm.do(cards.read, "buying", "card", by="di")
    with refused("not-yours"):
        await firm.do(cards.fix, page.id, record.id, "Mine.", by="bo")
    await firm.do(cards.fix, page.id, record.id, "Pallets: Oakline only.", by="di")
    clock.set_ahead(2)
    assert await lines(firm, "buying", "bo") == [["Pallets: Oakline only."]]


async def test_a_newly_linked_place_gets_its_card_and_only_members_read_it(firm):
    await firm.apply(teams=[{"name": "Depot", "members": [at("lee")]}])
    await say(firm, MARCH)
    await firm.memory.do_upkeep()
    await firm.do(to_redraw.relink, "buying", "Depot", linked=True)
    assert MARCH[0] in str(await lines(firm, "Depot", "lee"))
    assert await lines(firm, "Ops", "lee") == []


async def test_a_record_follows_its_source_when_two_threads_turn_out_to_be_one(firm):
    await say(firm, JANUARY, ref="a")
    await say(firm, MARCH, ref="b")
    await say(firm, ("About both.", MARCH[1] + timedelta(days=1)), ref="c", parents=("a", "b"))
    [thread] = {each.thread for each in await firm.records(Source, space="sp_buying")}
    assert [each.thread for each in await firm.records(Record, space="sp_buying")] == [thread, thread]
