"""Leavers, and the power to make places."""

from harness.office import at, refused
from journeyman import clock
from journeyman.graph.records.workers import Worker
from journeyman.org import making_places, places
from journeyman.org.people import people
from journeyman.oversight import terms


async def make(firm, name, by, **plan):
    return await firm.do(making_places.create, making_places.NewPlace(name=name, **plan), by=by)


async def test_only_an_admin_records_a_leaver_and_never_the_last_admin(firm):
    with refused("admins-only"):
        await firm.do(people.leave, at("bo"), by="di")
    with refused("last-admin"):
        await firm.do(people.leave, at("ada"))


async def test_a_masters_leaving_is_due_for_the_workers_timers_at_once(firm):
    await firm.catalog.write(lambda tx: tx.put(tx.find(Worker)[0].but(duty_due=None)))
    assert await firm.do(people.leave, at("mia")) == await firm.do(people.leave, at("mia"))
    assert (await firm.records(Worker))[0].duty_due <= clock.now()
    assert at("mia") not in [each.email for each in await firm.do(people.listing, by="bo")]


async def test_someone_with_the_power_leads_what_they_make(firm):
    with refused("admins-only"):
        await make(firm, "Garden", "bo")
    await firm.do(people.empower, at("bo"), makes_places=True)
    assert [(each.email, each.role) for each in (await make(firm, "Garden", "bo")).members] == [(at("bo"), "lead")]
    with refused("name-taken"):
        await make(firm, "garden", "bo", kind="team")


async def test_making_a_place_opens_no_wall(firm):
    for name in ("bo", "di"):
        await firm.do(people.empower, at(name), makes_places=True)
    with refused("admins-only"):
        await make(firm, "Fabrikam", "bo", kind="client")
    with refused("unknown-place"):
        await make(firm, "Peak", "bo", client="Contoso")
    with refused("not-yours"):
        await make(firm, "Quay", "bo", client="Northwind")
    assert (await make(firm, "Quay", "di", client="Northwind")).client == "Northwind"
    assert (await make(firm, "Peak", "ada", client="Contoso")).members == []

    await make(firm, "Ridge", "bo")
    with refused("client-wall"):
        await firm.apply(projects=[{"name": "Ridge", "client": "Contoso"}])


async def test_a_walled_name_is_not_given_away_by_being_taken(firm):
    await firm.do(people.empower, at("bo"), makes_places=True)
    own = await make(firm, "Summit", "bo")
    assert (await firm.do(places.named, "Summit", by="bo")).id == own.id
    with refused("ambiguous-place"):
        await firm.do(places.named, "Summit")
    assert (await firm.apply(projects=[{"name": "Summit", "client": "Contoso"}])).changes == []


async def test_a_worker_is_taken_out_of_its_own_place_where_another_has_the_same_name(firm):
    await firm.do(people.empower, at("bo"), makes_places=True)
    own = await make(firm, "Summit", "bo")
    pip = await firm.spawn("pip", own.id, "Ops")
    await firm.do(terms.amend, "pip", terms.Change(remove_places=["Summit"]), by="mia")
    assert [place.name for place in (await firm.catalog.read(places.joined_by, pip.id)).values()] == ["Ops"]
