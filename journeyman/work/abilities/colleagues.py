"""Looking a colleague up in the directory."""

from pydantic import Field

from journeyman.graph.records.org import Person
from journeyman.language.terms import terms
from journeyman.work.ability import Ability, Said
from journeyman.work.turn import Turn

MOST_PEOPLE = 8


class LookUpPerson(Ability):
    """Find a colleague's address, job title, department and manager."""

    who: str = Field(min_length=1, max_length=120, description="A name, a job title or a department")

    def do(self, turn: Turn) -> Said:
        wanted, is_inside = set(terms(self.who)), all(reader.is_colleague for reader in turn.audience.readers)
        people = {each.id: each for each in turn.tx.find(Person) if not each.left} if is_inside and wanted else {}
        found = [each for each in people.values() if wanted <= set(terms(_described(each)))]
        lines = [
            _described(each) + (f", reports to {manager.name}" if (manager := people.get(each.manager or "")) else "")
            for each in sorted(found, key=lambda each: each.name)[:MOST_PEOPLE]
        ]
        return Said(text="\n".join(lines) or "Nobody was found.")


def _described(person: Person) -> str:
    return ", ".join(filter(None, [person.name, person.email, person.title, person.department]))
