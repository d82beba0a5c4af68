from journeyman.graph.records.memory import Source
from journeyman.memory.retrieval.neighbours import Neighbourhood
from tests.memory.test_ranking import tell, turn


class Without:
    """An audience that may see all but what one person took part in."""

    def admits(self, material):
        return "lee@acme.example" not in material.parties


async def test_neighbours_are_counted_as_if_closed_messages_were_not_there(office):
    authors = ["mia", "mia", *["lee"] * 9, "mia", "lee", "mia"]
    await tell(office, *(turn(minute, author, f"Turn {minute}.") for minute, author in enumerate(authors)))

    def around(tx):
        [middle] = [source for source in tx.find(Source) if source.ref == "talk11"]
        seen = Neighbourhood(tx, Without())
        seen.admit([middle])
        seen.surround([middle.id])
        return {turns: seen.sources[id].ref for turns, id in seen.around(middle.id).items()}

    assert await office.catalog.read(around) == {-2: "talk0", -1: "talk1", 1: "talk13"}
