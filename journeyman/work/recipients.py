"""Whom a request names: the worker reads the names, and the gate looks them up in the directory."""

import re
from collections.abc import Iterable

from journeyman.graph.records.org import Person
from journeyman.graph.records.teams import NO_MAIL
from journeyman.language.locale_files import folded
from journeyman.language.messages import say
from journeyman.language.names import EVERYONE, ME, Row, rows_in, spellings
from journeyman.language.terms import terms
from journeyman.org import places
from journeyman.org.access.readers import as_reader
from journeyman.org.people import directory
from journeyman.outcomes import Refused
from journeyman.work.ability import Reading
from journeyman.work.errands import joined
from journeyman.work.turn import Turn

MOST_RECIPIENTS = 25
WHO = "Colleagues' names or addresses, a team's or project's name, 'me', or 'everyone' for all on this message"
_UNKNOWN_NAME = re.compile(r"^(?:\S+ ){1,4}?([^\W\d_a-zà-ÿ][^\W\d_A-Z]+(?: [^\W\d_a-zà-ÿ][^\W\d_A-Z]+)?)(?![\w'’])")


async def named_in(reading: Reading, sentence: str) -> list[Row]:
    """Find the rows of people, teams and projects in a sentence."""
    return rows_in(sentence, (await reading.surroundings()).names, groups=reading.brief.places)


async def addressed_in(reading: Reading, sentence: str) -> Row | None:
    """Find whom a sentence such as "Tell Bo that Cy is late" is to reach: the first whom it names."""
    row = next((each for each in await named_in(reading, sentence) if each.others), None)
    unknown = _UNKNOWN_NAME.match(sentence) if reading.brief.language != "de" else None  # its nouns have capitals
    if (
        unknown
        and terms(unknown[1])
        and unknown[1] != reading.brief.worker_name
        and not (row and row.start < unknown.end())
    ):
        return Row([unknown[1]], *unknown.span(1))
    return row


def colleagues(turn: Turn, name: str) -> list[Person]:
    """List who may be meant by a name. Of namesakes, those on the message come first, and then those in its places."""
    if name.lower() == ME:
        return [turn.asker]
    if "@" in name:
        holder = directory.holder_of(turn.tx, name)
        return [holder] if isinstance(holder, Person) and not holder.left else []
    found = [each for each in turn.tx.find(Person, left=None) if folded(name.strip()) in spellings(each.name)]
    if len(found) < 2:
        return found
    shared = {place.id for place in turn.shared_places}
    here = [each for each in found if {each.email, *each.aliases} & set(turn.origin.parties)]
    return here or [each for each in found if shared & as_reader(turn.tx, each).places] or found


def colleague(turn: Turn, name: str) -> Person:
    """Find the one colleague of this name, or refuse."""
    found = colleagues(turn, name)
    if len(found) > 1:
        names = joined(sorted(f"{each.name} ({each.email})" for each in found[:5]))
        raise Refused("which-person", say("several_named", name=name, names=names), say("give_full_name"))
    if not found:
        raise Refused("unknown-person", say("nobody_named", name=name), say("give_full_name"))
    return found[0]


def look_up(turn: Turn, names: Iterable[str], *, outsiders: bool = False) -> dict[str, str]:
    """Give the name for each address that is meant. With `outsiders`, those who are on the message count too."""
    found: dict[str, str] = {}
    for name in names:
        guests = [each for each in _guests(turn) if name == EVERYONE or _is_called(each, name)] * outsiders
        found |= {email: email for email in guests}
        if name == EVERYONE or not guests:
            found |= {each.email: each.name for each in _people(turn, name)}
    if not found:
        raise Refused("nobody-named", say("who_is_meant"), say("give_full_name"))
    if len(found) > MOST_RECIPIENTS:
        raise Refused("too-many-people", say("too_many_people", count=MOST_RECIPIENTS), say("name_fewer"))
    return found


def _people(turn: Turn, name: str) -> list[Person]:
    if name == EVERYONE:
        emails = directory.expand(turn.tx, turn.origin.copied)
        ids = {holder.id for email in emails if (holder := directory.holder_of(turn.tx, email))}
    elif not colleagues(turn, name) and (place := turn.place(name)):
        ids = places.holding(turn.tx, [place.id], "viewer", "member", "lead")
    else:
        return [colleague(turn, name)]
    people = turn.tx.get_many(Person, ids - {turn.asker.id}).values()
    return sorted((each for each in people if not each.left), key=lambda each: each.name)


def _guests(turn: Turn) -> list[str]:
    """List the outsiders on the message who have a mail address."""
    emails = directory.expand(turn.tx, turn.origin.copied)
    return [each for each in emails if not directory.holder_of(turn.tx, each) and not each.endswith(NO_MAIL)]


def _is_called(email: str, name: str) -> bool:
    return folded(name) in {email, *spellings(directory.name_from(email))}
