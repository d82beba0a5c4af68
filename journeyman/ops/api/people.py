"""Routes for people."""

from fastapi import APIRouter

from journeyman.graph.records.values import Email, Value
from journeyman.ops.api.access import Preview, Signed
from journeyman.org.people import correcting, people
from journeyman.org.people.people import PersonView
from journeyman.oversight import leaving

router = APIRouter(prefix="/people", tags=["people"])


class PersonList(Value):
    people: list[PersonView]


class Someone(Value):
    email: Email


class Powers(Someone):
    makes_places: bool


@router.get("")
async def list_people(session: Signed) -> PersonList:
    return PersonList(people=await session.read(people.listing))


@router.post("/leave")
async def record_leaver(session: Signed, body: Someone, dry_run: bool = False) -> leaving.Leaver | Preview:
    """Ends their sign-ins, tokens, agents, bots and memberships, and says what they leave behind."""
    if dry_run:
        return Preview(lines=await session.read(leaving.preview, body.email))
    return await session.write(leaving.leave, body.email)


@router.post("/rejoin")
async def record_rejoiner(session: Signed, body: Someone) -> PersonView:
    """They come back with no powers and no memberships."""
    return await session.write(people.rejoin, body.email)


@router.post("/powers")
async def set_powers(session: Signed, body: Powers) -> PersonView:
    return await session.write(people.empower, body.email, makes_places=body.makes_places)


@router.patch("/{email}")
async def correct_person(
    session: Signed, email: Email, body: correcting.PersonCorrection, dry_run: bool = False
) -> PersonView | Preview:
    """An address takes an admin's own sign-in, and its person is told at the old one."""
    if dry_run:
        return Preview(lines=await session.rehearse(correcting.rehearse, email, body))
    return await session.write(correcting.correct, email, body)
