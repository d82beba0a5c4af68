"""Ways in which a note might get past a wall, out of its person's hands, or be lost."""

from harness.office import at, refused
from journeyman import clock
from journeyman.graph.records.audit import AuditEntry
from journeyman.graph.records.erasure import Sealed
from journeyman.graph.records.memory import Chore, Source
from journeyman.graph.records.spaces import Space
from journeyman.memory.erasure import erasing, retention
from journeyman.memory.pipeline import index_state
from journeyman.memory.sessions import pool
from journeyman.org import legal_holds, places
from journeyman.org.people import people
from tests.memory.sessions.conftest import SHOP
from tests.memory.sessions.test_folders import HARBOUR
from tests.memory.sessions.test_routing import KIOSK, PORT

CRANES = "Cranes lift forty tons."


async def test_a_note_that_may_hold_two_clients_material_reaches_no_run(firm, di):
    await di.start(space="sp_harbour")
    [item] = (await di.call("checkpoint", notes=[{"text": CRANES, "stretch": ["sp_summit"]}]))["items"]
    await di.remember("I prefer the Contoso cranes to the Northwind ones.")
    await firm.extract()
    copies = [each.id for each in await firm.records(Source) if each.subject == "Notes"]
    for space in ("sp_harbour", "sp_summit"):
        assert (await di.start(space=space))["person"] == []
        assert "ranes" not in await di.recall("cranes")
        for id in (item["id"], *copies):
            assert (await di.call("open_item", id=id))["rule"] == "client-wall"
    assert [each.client for each in await firm.do(pool.listing, False, by="di")] == ["Contoso and Northwind"]
    await firm.do(pool.place, item["id"], pool.Placing(space="sp_summit"), by="di")
    await firm.extract()
    assert CRANES in str(await firm.search("cy", "cranes"))


async def test_a_note_that_is_taken_back_from_a_clients_space_stays_behind_its_wall(firm, di):
    await di.start(space="sp_harbour")
    [item] = await di.remember(CRANES)
    with refused("client-wall"):
        await firm.do(pool.place, item["id"], pool.Placing(space="sp_summit"), by="di")
    await firm.do(pool.place, item["id"], pool.Placing(), by="di")
    assert (await di.start(space="sp_summit"))["person"] == []
    assert (await di.start(space="sp_harbour"))["person"] == [CRANES]


async def test_nobody_takes_away_a_work_item_that_others_have_changed(firm, bo, cy):
    await bo.link("Ops")
    id = (await bo.call("work_create", kind="task", title="Oil the door"))["item"]["id"]
    await cy.open()
    await cy.call("work_edit", id=id, version=1, details="Use the blue can.")
    with refused("not-yours"):
        await firm.do(pool.place, id, pool.Placing(), by="bo")


async def test_a_run_hears_nothing_of_another_clients_spaces(firm, front, di):
    harbour = await di.link("Harbour", HARBOUR)
    await di.start(space="sp_summit")
    assert harbour not in str(await di.move(HARBOUR | {"remote": "git.acme.example/di/copy"}))
    await di.move({"path": "/tmp"})
    await firm.do(places.remove_member, "Harbour", at("di"))
    assert "harbour" not in str(await di.call("remember", text=CRANES))
    assert (await di.call("manifest_read", since=1))["removed"] == []


async def test_a_hold_on_a_space_covers_a_note_that_is_also_there_or_leaves_it(firm, bo):
    shop, kiosk = await bo.link("Ops"), await bo.link("Ops", KIOSK)
    notes = [{"text": PORT, "stretch": [shop, kiosk]}, {"text": CRANES, "stretch": [kiosk]}]
    both, moved = (await bo.call("checkpoint", notes=notes))["items"]
    await firm.do(legal_holds.place, kiosk, "A dispute")
    await firm.do(pool.place, moved["id"], pool.Placing(), by="bo")
    for item in (both, moved):
        await firm.do(erasing.delete_source, item["id"], by="bo")
        assert item["text"] in str(await firm.records(Sealed))


async def test_a_note_outlives_its_copy_where_its_space_keeps_things_longer(firm, bo):
    shop = await bo.link("Ops")
    await bo.remember(PORT)
    await firm.do(retention.set_days, None, 30)
    await firm.do(retention.set_days, shop, 900)
    clock.set_ahead(31)
    await firm.catalog.write(retention.let_go)
    assert [(each.space, each.body) for each in await firm.records(Source)] == [(shop, PORT)]


async def test_a_rebuild_of_the_index_leaves_the_copies_out(firm, bo):
    await bo.start()
    await bo.remember(PORT)
    await firm.catalog.write(lambda tx: index_state.queue_page(tx, None))
    [journal] = await firm.records(Space, kind="journal")
    assert journal.id not in [each.space for each in await firm.records(Chore)]


async def test_the_audit_log_does_not_name_a_private_folder(firm, bo):
    space = (await bo.open(remote="git.acme.example/bo/job-hunt"))["space"]
    await bo.remember(PORT)
    await bo.call("space_answer", space=space, answer="private")
    await bo.recall("staging")
    assert "hunt" not in str(await firm.records(AuditEntry))


async def test_a_narrowed_agent_cannot_link_its_way_into_its_persons_folder(bo, app_of):
    space = (await bo.start(declare={"kind": "project", "path": "/home/bo/diary"}))["space"]
    narrowed = await app_of("bo", places=["Ops"])
    assert (await narrowed.call("space_answer", space=space, answer="link", to="Ops")).get("rule") == "not-yours"


async def test_someone_who_comes_back_can_search_their_own_memory(firm, bo, app_of):
    await bo.start()
    await bo.remember("I prefer trains.")
    await firm.do(people.leave, at("bo"))
    await firm.do(people.rejoin, at("bo"))
    back = await app_of("bo")
    await back.start()
    await back.remember("I like sleeper trains.")
    assert "sleeper" in await back.recall("sleeper trains")


async def test_a_path_is_forgotten_once_its_repository_is_gone(bo):
    await bo.link("Ops")
    assert (await bo.open({"path": f"{SHOP['path']}/diary"}))["space"] is None
    assert (await bo.start(SHOP["path"]))["rule"] == "unknown-folder"


async def test_another_repository_in_a_declared_folder_does_not_inherit_the_last_ones_space(bo, cy):
    shop = await cy.link("Ops")
    own = (await bo.start(declare={"kind": "project", "path": SHOP["path"]}))["space"]
    assert (await bo.open())["space"] == (await bo.start(SHOP["path"]))["space"] == shop
    assert (await bo.open(remote="git.example/bo/diary", first_commit="d" * 40))["space"] == own
