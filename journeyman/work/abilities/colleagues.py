"""Looking a colleague up in the directory."""

from typing import ClassVar, Literal

from pydantic import Field

from journeyman.graph.records.org import Person
from journeyman.language.messages import english, say
from journeyman.work import looking_up
from journeyman.work.ability import Ability, Said
from journeyman.work.turn import Turn

MOST_PEOPLE = 12

Detail = Literal["all", "number", "address", "title", "department", "manager", "reports", "holder"]


class LookUpPerson(Ability):
    """Find a colleague's phone number, address, job title, department and manager, or who reports to them."""

    example: ClassVar = english("example_directory")

    who: str = Field(max_length=120, description="A name, a job title or a department. Empty for the asker")
    detail: Detail = Field(default="all", description="`reports` for who reports to them")

    def do(self, turn: Turn) -> Said | None:
        """Where the directory lacks the person or the detail, the question is left for memory."""
        found = []
        if all(reader.is_colleague for reader in turn.audience.readers):
            found = looking_up.described_by(turn.tx, self.who) if self.who.strip() else [turn.asker]
        entries = [self._entry(turn, each) for each in found[:MOST_PEOPLE]]
        if not any(entries):
            return Said(text="Nobody was found.") if self.detail == "all" else None
        if len(found) == 1:
            return Said(text=f"{entries[0]}\n\n{say('from_directory')}")
        lines = "\n".join(f"- {entry or _described(each)}" for entry, each in zip(entries, found, strict=False))
        more = [say("more", count=len(found) - MOST_PEOPLE)] * (len(found) > MOST_PEOPLE)
        return Said(text="\n\n".join([say("several_fit"), lines, *more, say("from_directory")]))

    def _entry(self, turn: Turn, person: Person) -> str | None:
        manager = turn.tx.get(Person, person.manager or "")
        above = (
            say("reports_to", name=person.name, manager=_described(manager)) if manager and not manager.left else None
        )
        if self.detail == "manager":
            return above and f"{above}."
        if self.detail == "reports":
            below = sorted(_described(each) for each in turn.tx.find(Person, left=None) if each.manager == person.id)
            return "\n".join([say("report_to", name=person.name), *(f"- {each}" for each in below)]) if below else None
        needed = {"number": person.mobile, "title": person.title, "department": person.department}
        needed["holder"] = person.title or person.department
        if not needed.get(self.detail, True):
            return None
        return _described(person) + (f". {above}." if above and self.detail == "all" else "")


def _described(person: Person) -> str:
    """It always has the address, by which erasing the person finds it."""
    details = filter(None, [person.title, person.department, person.email, person.mobile])
    return f"{person.name} ({', '.join(details)})"
