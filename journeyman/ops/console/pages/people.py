"""People: adding and inviting them, their powers, and their leaving."""

from fastapi import APIRouter, Response

from journeyman.ops.api import people as api
from journeyman.ops.console import paging
from journeyman.ops.console.paging import Filter, Number
from journeyman.ops.console.visit import Visit, Visiting
from journeyman.org.auth import invitations
from journeyman.org.people import applying, correcting, listings, people
from journeyman.org.people.org_file import PersonEntry
from journeyman.oversight import leaving

router = APIRouter(prefix="/people")


@router.get("")
async def list_people(visit: Visiting, name: Filter = "", which: listings.Which = "", page: Number = 1) -> Response:
    found = await visit.session.read(listings.of_people, name, which, paging.window(page))
    return visit.page("people", paged=paging.page_of(found, page))


@router.post("")
async def add_person(visit: Visiting) -> Response:
    person = await visit.session.write(applying.add_person, visit.typed.into(PersonEntry))
    return visit.done(f"{person.name} is added.", f"/people/{person.id}")


@router.get("/{id}")
async def show_person(visit: Visiting, id: str) -> Response:
    return visit.page(
        "person",
        person=await visit.session.read(listings.person, id),
        manager=await visit.session.read(listings.manager_of, id),
        seats=await visit.session.read(listings.seats_of, id),
        invites=await visit.session.read(invitations.are_used),
    )


@router.post("/{id}/details")
async def correct_person(visit: Visiting, id: str) -> Response:
    typed, person = visit.typed, await visit.session.read(listings.person, id)
    aliases = typed.listed("aliases") if visit.viewer.person.admin else None
    wanted = typed.into(correcting.PersonCorrection, aliases=aliases, zone=typed.get("zone"))
    if wanted.address not in (None, person.email) or (
        wanted.aliases is not None and {*wanted.aliases} != {*person.aliases}
    ):
        lines = await visit.session.rehearse(correcting.rehearse, person.email, wanted)
        visit.ask_first(f"Change {person.name}'s addresses?", lines, "Change them")
    await visit.session.write(correcting.correct, person.email, wanted)
    return visit.done("The details are saved.")


@router.post("/{id}/invite")
async def invite_person(visit: Visiting, id: str) -> Response:
    made = await visit.session.write(invitations.invite, await _address(visit, id))
    if made.waits_for_mailbox:
        return visit.done("The invitation waits until a worker has a mailbox. The server's operator can print one.")
    return visit.done(f"An invitation is on its way to {made.email}.")


@router.post("/{id}/powers")
async def set_powers(visit: Visiting, id: str) -> Response:
    email, powers = await _address(visit, id), visit.typed.all("powers")
    await visit.session.write(people.empower, email, admin="admin" in powers, makes_places="makes_places" in powers)
    return visit.done("The powers are saved.")


@router.post("/{id}/leave")
async def record_leaver(visit: Visiting, id: str) -> Response:
    person = await visit.session.read(listings.person, id)
    visit.ask_first(f"Has {person.name} left?", await visit.session.read(leaving.preview, person.email), "Mark as left")
    await api.record_leaver(visit.session, api.Someone(email=person.email))
    return visit.done(f"{person.name} has left. Their sign-ins and memberships are ended.")


@router.post("/{id}/rejoin")
async def record_rejoiner(visit: Visiting, id: str) -> Response:
    person = await api.record_rejoiner(visit.session, api.Someone(email=await _address(visit, id)))
    return visit.done(f"{person.name} is back, with no places and no powers.")


async def _address(visit: Visit, id: str) -> str:
    return (await visit.session.read(listings.person, id)).email
