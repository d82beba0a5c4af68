"""Finds the verified answer to a question, and words it."""

from collections.abc import Sequence
from typing import NamedTuple

from journeyman.graph.records.answers import VerifiedAnswer
from journeyman.graph.records.conversations import Citation
from journeyman.graph.records.memory import Source
from journeyman.graph.records.org import Person, Place
from journeyman.graph.records.spaces import Space
from journeyman.graph.store import Transaction
from journeyman.inference.models import Models
from journeyman.language.messages import day, say
from journeyman.language.passages import Span
from journeyman.language.questions import without_places
from journeyman.memory.answering import paraphrases
from journeyman.memory.answering.citing import as_shown
from journeyman.memory.knowledge import verified
from journeyman.memory.knowledge.knowledge import Knowledge
from journeyman.memory.knowledge.verified import Verified
from journeyman.memory.results import Answer, ClientName, citation
from journeyman.org.spaces.spaces import linked_places
from journeyman.policy.seeing import Audience

MOST_COMPARED = 3
CERTAIN = 0.9
"""The probability at which a verified answer wins over a passage that answers, and that it has not overruled."""


class Fitting(NamedTuple):
    found: Verified
    chance: float
    is_backed: bool
    """A passage that answers the question is this answer itself, or one that it has overruled or is doubted by."""

    @property
    def is_sure(self) -> bool:
        return self.is_backed or self.chance >= paraphrases.SAME


def fitting(
    tx: Transaction, models: Models, among: Sequence[Verified], question: str, answering: Sequence[tuple[str, Span]]
) -> list[Fitting]:
    """List the verified answers that may be to a question, best first. `answering` are the passages that seem to."""
    asked = {client: plain(tx, question, client) for client in {each.client for each in among}}
    pairs = [(each, plain(tx, each.question, each.client), asked[each.client]) for each in among]
    pairs.sort(key=lambda pair: -paraphrases.closeness(models, *pair[1:]))
    found = []
    for rank, (each, own, theirs) in enumerate(pairs):
        is_backed = any(each.concerns(*passage) for passage in answering)
        if rank < MOST_COMPARED or is_backed or not models.embedder:
            chance = paraphrases.chance_of_same(models, own, theirs, each.text)
            if chance >= (paraphrases.NEAR if is_backed else paraphrases.PERHAPS):
                found.append(Fitting(each, chance, is_backed))
    # Between two that fit about as well, the newer word holds.
    return sorted(found, key=lambda each: (each.is_sure, round(each.chance, 1), each.found.answer.made), reverse=True)


def plain(tx: Transaction, question: str, client: str | None) -> str:
    """Take a client's own names out of a question, since the wall has settled whom it is about."""
    return without_places(question, [each.name for each in tx.find(Place, client=client)]) if client else question


def is_withdrawn(tx: Transaction, models: Models, question: str, source: Source, span: Span) -> bool:
    """Tell whether a passage is no answer for anyone, even for those who may not see what has taken its place.

    That holds for a verified answer that was replaced, and where a lead of the passage's own place has overruled it.
    """
    if tx.find(VerifiedAnswer, source=source.id, state="replaced"):
        return True
    overruling = verified.overruling(tx, Knowledge(tx, lambda _, __: True), [source.id])
    return any(
        each.overrules(source.id, span)
        and each.answer.place in linked_places(tx.need(Space, source.space))
        and paraphrases.chance_of_same(models, each.question, question, each.text) >= paraphrases.NEAR
        for each in overruling
    )


def worded(tx: Transaction, known: Knowledge, audience: Audience, found: Verified, is_sure: bool = True) -> Answer:
    answer, sources = found.answer, [cited(tx, audience, found, is_sure)]
    lead = tx.need(Person, answer.verifier or answer.author)
    lines = [f"“{found.text}” [1]", say("verified_by", name=lead.name, day=day(answer.made), question=found.question)]
    for newer, words in doubts(known, found):
        sources.append(citation(tx, audience, newer, words))
        lines.append(say("may_change", day=day(newer.time), quote=f"“{as_shown(words)}” [2]"))
    clients = known.clients(each.id for each in sources)
    names = [ClientName(id=id, name=place.name) for id, place in tx.get_many(Place, clients).items()]
    return Answer(outcome="answered", text="\n".join(lines), sources=sources, clients=names)


def cited(tx: Transaction, audience: Audience, found: Verified, is_sure: bool) -> Citation:
    return citation(tx, audience, found.source, found.text).model_copy(update={"verified": is_sure})


def doubts(known: Knowledge, found: Verified) -> list[tuple[Source, str]]:
    """Give the newer source that disagrees, with its words, if the audience may see it."""
    doubt = found.answer.doubted_by
    seen = known.sources([doubt.source]).values() if doubt else ()
    return [(newer, (newer.text or "")[slice(*doubt.span)]) for newer, _ in seen if doubt]


def with_overrulings(
    tx: Transaction, known: Knowledge, audience: Audience, found: Answer, quoted: Sequence[tuple[str, Span]]
) -> Answer:
    """Add what has overruled the quotes of an answer to another question, which may be a looser wording of the same."""
    shown, lines, sources = {each.id for each in found.sources}, [found.text], list(found.sources)
    clients = known.clients(shown) if shown else set()
    for each in verified.overruling(tx, known, shown):
        is_hit = any(id in shown and each.overrules(id, span) for id, span in quoted)
        if is_hit and each.client in {None, *clients}:
            sources += [citation(tx, audience, each.source, each.text)] * (each.source.id not in shown)
            number = [source.id for source in sources].index(each.source.id) + 1
            lines.append(say("overruled_by", question=each.question, answer=f"“{each.text}” [{number}]"))
    return found.model_copy(update={"text": "\n\n".join(lines), "sources": sources})
