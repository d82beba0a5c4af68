"""The hits of a search, in any index, and whom to ask about a topic."""

from collections import Counter

from journeyman.graph.index import Index
from journeyman.graph.records.knowledge import Record
from journeyman.graph.records.org import Person
from journeyman.graph.store import OneOf, Transaction
from journeyman.language.passages import flat
from journeyman.language.terms import counted, number, terms
from journeyman.memory.knowledge.knowledge import Knowledge
from journeyman.memory.results import Expert, Experts, Hit, Hits
from journeyman.memory.retrieval import search, tags
from journeyman.memory.retrieval.categories import CATEGORIES, COLLEAGUES
from journeyman.memory.retrieval.search import Found, Query
from journeyman.policy.seeing import Audience

LEAST_MEANING = 0.4
ANSWER_WEIGHT = 3


def in_sources(tx: Transaction, index: Index, audience: Audience, query: Query, limit: int) -> Hits:
    return _hits([_hit(found) for found in search.find(tx, index, audience, query, limit).found if _bears_on(found)])


def in_category(tx: Transaction, index: Index, name: str, audience: Audience, query: Query, limit: int) -> Hits:
    open_to = [COLLEAGUES] * all(reader.is_colleague for reader in audience.readers)
    within = [[*each, *open_to] for each in tags.narrowing(tx, audience)]
    wanted = dict.fromkeys(map(number, terms(query.text)), 1.0)
    matches = [
        m for m in index.search(wanted, query.vector, within, 20 * limit) if m.keyword or m.meaning >= LEAST_MEANING
    ]
    hits: list[Hit] = []
    for match in sorted(matches, key=lambda each: -(each.keyword / max(len(wanted), 1) + each.meaning)):
        if len(hits) < limit and (hit := CATEGORIES[name].hit(tx, audience, match.item)):
            hits.append(hit)
    return _hits(hits)


def whom_to_ask(tx: Transaction, index: Index, audience: Audience, query: Query, limit: int) -> Experts:
    """By counting who writes and who answers on the topic, in what the audience may see."""
    findings = search.find(tx, index, audience, query, 100)
    nearest = max((each.meaning for each in findings.found), default=0)
    wanted = {term: weight for term, weight in findings.weights.items() if term not in findings.unknown}
    on_topic = {each.source.id: each.source for each in findings.found if _is_about(each, wanted, nearest)}
    on_topic = {id: source for id, source in on_topic.items() if not source.quoted}
    known = Knowledge.of(tx, audience)
    answers = known.visible(tx.find(Record, source=OneOf(on_topic), kind="question"))
    wrote, answered = Counter(s.author for s in on_topic.values()), Counter(record.author for record in answers)
    people = tx.get_many(Person, wrote)
    experts = [
        Expert(
            name=next(source.author_name for source in on_topic.values() if source.author == author),
            email=people[author].email if author in people else None,
            wrote=wrote[author],
            answered=answered[author],
            sources=[id for id, source in on_topic.items() if source.author == author],
        )
        for author in wrote
        if not (author in people and people[author].left)
    ]
    experts.sort(key=lambda each: (each.email is None, -(each.wrote + ANSWER_WEIGHT * each.answered), each.name))
    return Experts(outcome="found" if experts else "empty", people=experts[:limit])


def _is_about(found: Found, topic: dict[str, float], nearest: float) -> bool:
    """Tell whether a source is about as close in meaning as any, or has a good share of the topic's words."""
    held = counted(f"{found.source.subject} {found.source.text}")
    share = sum(weight for term, weight in topic.items() if term in held) / (sum(topic.values()) or 1)
    return found.meaning >= max(nearest - 0.08, 0.4) or share > 0.5 or (share > 0.3 and found.meaning >= 0.15)


def _hits(hits: list[Hit]) -> Hits:
    return Hits(outcome="found" if hits else "empty", hits=hits)


def _bears_on(found: Found) -> bool:
    return bool(found.keyword) or found.meaning >= LEAST_MEANING


def _hit(found: Found) -> Hit:
    source, text = found.source, found.source.text or ""
    return Hit(
        id=source.id,
        ref=source.ref,
        text=text,
        space=found.space.id,
        space_name=found.space_name,
        client=found.client.name if found.client else None,
        author=source.author_name,
        time=source.time if source.dated else None,
        subject=source.subject,
        excerpt=flat(text[slice(*found.span)]),
        sources=[source.id],
    )
