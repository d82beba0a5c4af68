"""What memory holds, and what a reader's doings leave in it."""

from harness.office import COL, DOCK, NIA, at, plain, text_of
from harness.statements import MARCH, WHO, say
from journeyman.graph.records.audit import AuditEntry
from journeyman.graph.records.knowledge import Page, Record
from journeyman.graph.records.memory import Source
from journeyman.memory.knowledge import cards, organizational
from journeyman.memory.queues import to_redraw
from journeyman.org import places
from tests.org.routes import everything


async def test_a_search_over_two_clients_labels_each_hit_and_stores_nothing(firm):
    before = await firm.catalog.read(everything)
    hits = (await firm.search("di", DOCK)).hits
    assert {(hit.client, hit.text[-7:-1]) for hit in hits} == {("Northwind", "NORTH1"), ("Contoso", "CONTO2")}
    assert await firm.catalog.read(everything) == before


async def test_the_same_decision_for_two_clients_joins_no_record_card_or_answer(firm):
    for author, place in (("bo", "Harbour"), ("cy", "Summit")):
        await say(firm, MARCH, place.lower(), place, author)
    await firm.memory.do_upkeep()
    space_of = {source.id: source.space for source in await firm.records(Source)}
    made_from = [record.basis for record in await firm.records(Record)]
    made_from += [[id for line in page.lines for id in line.sources] for page in await firm.records(Page)]
    made_from += [[id for each in (await firm.ask("di", WHO, "Contoso")).sources for id in (each.id, *each.basis)]]
    walled = [{space_of[id] for id in ids} - {"sp_ops"} for ids in made_from]
    assert {"sp_harbour"} in walled and {"sp_summit"} in walled and max(map(len, walled)) == 1


async def test_a_reply_repeats_no_quoted_text_or_earlier_turn_to_someone_new(firm):
    asked = await firm.mail("bo", "wren", f"{DOCK}\n\n> We decided to waive the fee of QUOTED9.")
    [reply] = await firm.settle()
    assert "NORTH1" in plain(reply)
    await firm.exchange("bo", "Summarise this thread", Cc=at("cy"), In_Reply_To=reply["Message-ID"], References=asked)
    assert firm.told("cy") and not any(word in firm.told("cy") for word in ("NORTH1", "QUOTED9", "loading dock"))


async def test_an_empty_answer_is_the_same_whether_or_not_a_wall_hides_one(firm):
    await firm.note("summit", "Summit", "The zeppelin is moored at Pier 6.")
    told = []
    for thing in ("zeppelin", "submarine"):
        question = f"Where is the {thing} moored?"
        sent = [(asker, each) for asker in ("bo", NIA) for each in await firm.exchange(asker, question)]
        replies = [text_of(each) for asker, each in sent if each["To"] == at(asker)]
        assert len(replies) == 2
        told.append(str([*replies, await firm.ask("bo", question), await firm.search("bo", thing)]).replace(thing, ""))
    assert told[0] == told[1]
    assert "Pier 6" in (await firm.ask("cy", "Where is the zeppelin moored?")).text


async def test_a_mail_thread_stays_its_first_clients_after_the_contact_is_dropped(firm):
    asked = await firm.mail("di", "wren", "Hello, is anyone there?", Cc=COL)
    await firm.settle()
    await firm.exchange("di", "What is Northwind's door code for the loading dock?", In_Reply_To=asked)
    await firm.exchange("di", DOCK, In_Reply_To=asked)
    assert ("NORTH1" in firm.told("di"), "CONTO2" in firm.told("di")) == (False, True)


async def test_a_change_of_permissions_reaches_all_that_was_derived(firm):
    await firm.apply(teams=[{"name": "Side", "members": [at("di")]}])
    [record] = await say(firm, MARCH)
    await firm.do(organizational.approve, record.id, by="di")

    async def layers(reader):
        await firm.memory.do_upkeep()
        seen = [await firm.search(reader, "Oakline", index=name) for name in ("sources", "decisions", "syntheses")]
        seen += [await firm.do(cards.read, at("bo"), "card", by=reader), await firm.ask(reader, WHO)]
        seen += [await firm.do(organizational.listing, "Ops", "organizational", None, 9, by=reader)]
        return ["Oakline" in str(each) for each in seen]

    assert await layers("cy") == [True] * 6
    await firm.do(to_redraw.relink, "buying", "Side", linked=True)
    await firm.do(to_redraw.relink, "buying", "Ops", linked=False)
    assert await layers("cy") == [False] * 6
    await firm.do(places.add_member, "Side", at("cy"), "viewer")
    assert (await layers("cy"))[:2] == [True, True]


async def test_what_someone_searches_for_is_kept_nowhere(firm):
    await firm.search("bo", "severance")
    await firm.ask("bo", "How much severance would I get?")
    await firm.gate.audit.flush()
    entries = await firm.records(AuditEntry, actor=(await firm.session("bo").caller()).id)
    assert len(entries) == 2 and "severance" not in str([entries, await firm.catalog.read(everything)])
