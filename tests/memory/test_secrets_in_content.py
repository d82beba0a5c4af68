"""No way in stores a secret, and an upgrade takes them out of what an older release stored."""

import pytest

from harness.office import at, letter
from harness.services.tracker import TOKEN
from journeyman import redacting
from journeyman.connectors.tool_server import connect
from journeyman.graph.records import all_kinds
from journeyman.graph.records.erasure import Sealed
from journeyman.graph.records.knowledge import APPROVES, Record
from journeyman.graph.records.org import ORG, Org
from journeyman.mailbox.reading.parsing import parse
from journeyman.memory.knowledge import cards, organizational
from journeyman.memory.sessions import briefing, checkpoints, runs
from journeyman.memory.upgrading import upgrade_sources
from journeyman.org import legal_holds
from journeyman.redacting import REMOVED
from tests.memory.test_redacting import BEGIN, END, KEYS, made

KEY = KEYS["shopify"]
WORDS = f"The storage key for staging is {KEY}, and it rotates in May."
KEPT = WORDS.replace(KEY, REMOVED)


async def holders(office, secret=KEY):
    """The kinds of record that hold it."""
    return {kind.__name__ for kind in all_kinds() if secret in str(await office.records(kind))}


async def test_an_imported_mail_loses_it_from_its_subject_and_its_attachments_and_their_names(firm):
    message = letter("bo", "support", WORDS, Subject=f"Key {KEY}")
    message.add_attachment(f"The spare is {KEY}, kept in Visby.", filename=f"{KEY}.txt")
    await firm.take_in("support", "Ops", [parse(message.as_bytes(), open_enclosures=True)])
    assert (await firm.search("cy", "storage key for staging")).hits[0].text == KEPT
    assert (await firm.search("cy", "spare Visby")).hits[0].subject == f"{REMOVED}.txt"
    assert not await holders(firm)


async def test_a_file_that_is_named_by_one_is_cited_without_it(firm):
    await firm.note("files", "Ops", "The spare is in Visby.", ref=f"keys/{KEY}.txt")
    assert (await firm.search("cy", "spare Visby")).hits[0].ref == f"keys/{REMOVED}.txt"


@pytest.mark.parametrize(("to", "text"), [("wren", f"Remember: {WORDS}"), ("wren", f"Is {KEY} ours?"), ("di", WORDS)])
async def test_mail_to_a_worker_is_stored_and_answered_without_it(firm, to, text):
    attached = {f"{KEY}.txt": WORDS.encode()}
    await firm.mail("bo", to, text, Subject=f"About {KEY}", Cc=at("wren"), attached=attached)
    assert not await holders(firm)
    await firm.settle()
    await firm.extract()
    assert await holders(firm, REMOVED)
    assert not await holders(firm) and KEY not in firm.told("bo")


async def test_an_outside_tools_result_loses_it(tracker):
    tracker.found = WORDS
    async with connect(tracker.url, TOKEN) as server:
        assert await server.call("search", {"query": "key"}) == KEPT


async def stored_by_the_release(firm, monkeypatch, *texts):
    with monkeypatch.context() as release:
        release.setattr(redacting, "_blanked", lambda text, _: text)
        for text in texts:
            await firm.note("ops", "Ops", text, author="di", subject=f"Key {KEY}")
        run = (await firm.do(briefing.start, runs.Start(agent="Editor", space="Ops"), by="bo")).session
        await firm.do(checkpoints.remember, run, f"Deploys use {KEY}.", False, by="bo")
        await firm.extract()
        await firm.memory.do_upkeep()
        await firm.exchange("bo", "What is the storage key for staging?", Subject=f"Is it {KEY}?")
    await firm.catalog.write(lambda tx: tx.put(tx.need(Org, ORG).but(sources_format=1)))


async def upgrade(firm):
    upgrade_sources(firm.store, firm.catalog.org)
    await firm.restart()
    await firm.extract()
    await firm.memory.do_upkeep()


async def test_an_upgrade_clears_sources_records_cards_mail_and_the_index(firm, monkeypatch, tmp_path):
    decided = f"We have decided to back up with {KEY} from now on.\n\nWe decided to buy our pallets from Oakline."
    await stored_by_the_release(firm, monkeypatch, WORDS, decided)
    records = [each.id for each in await firm.records(Record, kind="decision")]
    for id in records:
        await firm.do(organizational.approve, id, by="di")
    assert len(records) == 2
    assert await holders(firm) >= {"Source", "Record", "Page", "Thread", "Request", "Outgoing", "Conversation"}
    assert all([(await firm.search("cy", KEY, index=index)).hits for index in ("sources", "decisions")])

    await upgrade(firm)
    assert not await holders(firm)
    assert not [file for file in tmp_path.glob("catalog.db*") if KEY.encode() in file.read_bytes()]
    assert not any([(await firm.search("cy", KEY, index=index)).hits for index in ("sources", "decisions")])
    assert KEPT in (await firm.ask("cy", "When does the storage key for staging rotate?")).text
    lines = [line.text for page in await firm.do(cards.read, "Ops", "card", by="cy") for line in page.lines]
    assert any(f"back up with {REMOVED} from now on" in line for line in lines)
    assert "Bo Tester" in lines  # whom to ask, and his note has no topic
    assert len(await firm.catalog.read(lambda tx: tx.neighbours(records, APPROVES, "in"))) == 2


async def test_an_upgrade_drops_a_record_that_quotes_part_of_a_secret(firm, monkeypatch):
    await stored_by_the_release(firm, monkeypatch, f"We decided to sign with {BEGIN}\n{made(64)}\n{END}")
    [record] = await firm.records(Record, kind="decision")
    await firm.catalog.write(lambda tx: tx.put(record.but(quote=made(64), statement=made(64))))
    await upgrade(firm)
    assert not await holders(firm, made(64))


async def test_a_legal_hold_keeps_the_original_sealed(firm, monkeypatch):
    await stored_by_the_release(firm, monkeypatch, WORDS)
    await firm.do(legal_holds.place, at("di"), "A dispute")
    await upgrade(firm)
    assert await holders(firm) == {Sealed.__name__}
