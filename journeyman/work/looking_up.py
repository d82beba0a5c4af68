"""Finds colleagues by the words of their names, titles and departments. Those who have left are never found."""

import re

from journeyman.graph.records.org import Person
from journeyman.graph.store import Transaction
from journeyman.language.locale_files import folded

_WORD = re.compile(r"[\w.+-]+@[\w.-]*\w|[^\W_]+")


def words_of(text: str) -> set[str]:
    """Split a text into words and addresses, without case or accents."""
    return set(_WORD.findall(folded(text)))


def named_in(tx: Transaction, text: str) -> list[Person]:
    """List those of whose name or address the text has most."""
    wanted = words_of(text)
    counted = [(len(wanted & _names(each)), each) for each in _present(tx)]
    most = max((count for count, _ in counted), default=0)
    return [each for count, each in counted if count == most > 0]


def described_by(tx: Transaction, text: str) -> list[Person]:
    """List those whom every word of the text fits. A name comes before a title, and a title before a department."""
    wanted, people = words_of(text), _present(tx)
    for fields in ((), ("title",), ("title", "department")):
        if wanted and (found := [each for each in people if _fits(wanted, each, fields)]):
            return found
    return []


def _fits(wanted: set[str], person: Person, fields: tuple[str, ...]) -> bool:
    own = _names(person).union(*(words_of(getattr(person, field) or "") for field in fields))
    return all(word in own or word.removesuffix("s") in own for word in wanted)  # a plural, or "Annas Nummer"


def _names(person: Person) -> set[str]:
    return words_of(" ".join([person.name, person.email, *person.aliases]))


def _present(tx: Transaction) -> list[Person]:
    return sorted(tx.find(Person, left=None), key=lambda each: each.name)
