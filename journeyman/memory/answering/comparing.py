"""Compares verified answers with the rest of memory, and unanswered questions with each other."""

import re
from collections.abc import Iterable, Sequence
from datetime import timedelta
from functools import partial
from typing import NamedTuple

from journeyman import clock
from journeyman.graph.ids import stable_id
from journeyman.graph.index import Index
from journeyman.graph.records.answers import OVERRULES, Excerpt, OwnTests, Unanswered, VerifiedAnswer
from journeyman.graph.records.conversations import Outgoing, Request
from journeyman.graph.records.memory import DERIVED_FROM, Source
from journeyman.graph.records.org import ORG, Org, Person
from journeyman.graph.records.values import domain_of
from journeyman.graph.store import Link, Transaction
from journeyman.inference.models import Models
from journeyman.language.grounding import reverses
from journeyman.language.passages import located, overlap
from journeyman.language.terms import counted, terms
from journeyman.mailbox.feedback import answer_notices, gaps
from journeyman.memory.answering import paraphrases, verified_answers
from journeyman.memory.answering.answers import RIVAL
from journeyman.memory.answering.evidence import CONSIDERED, SURE, Evidence, in_memory
from journeyman.memory.knowledge import verified
from journeyman.memory.knowledge.knowledge import Knowledge
from journeyman.memory.knowledge.verified import Verified
from journeyman.memory.retrieval import search
from journeyman.memory.retrieval.search import Query
from journeyman.org.access.readers import as_reader
from journeyman.org.audit import audit
from journeyman.policy.seeing import NO_CLIENT, Audience

AT_ONCE, QUESTIONS_AT_ONCE = 3, 50
LEADING = 5
"""A new source is read only if it is among this many hits for the question."""
INDEXED_WITHIN = timedelta(days=1)
"""A source that came in shortly before the last comparison may not have been in the index yet."""
MOST_COMPARED = 5
SAME_MATTER = 0.7
"""How closely a sentence must match the words of a question."""
ONE_GAP = 0.6
"""The probability at which two unanswered questions are counted together."""


class Compared(NamedTuple):
    answer: VerifiedAnswer
    overrules: Sequence[Excerpt] = ()
    doubted_by: Excerpt | None = None
    owed: Sequence[str] = ()
    closes: Sequence[str] = ()
    """The unanswered questions that it answers."""
    replaces: Sequence[str] = ()
    """The older verified answers of its place to the same question."""


def unchecked(tx: Transaction) -> list[str]:
    return [each.id for each in tx.find(VerifiedAnswer, unchecked=True, limit=AT_ONCE)]


def compare(tx: Transaction, index: Index, models: Models, id: str) -> Compared | None:
    """Ask a verified answer's question of what its people may see, and find what disagrees and who was misinformed."""
    if (answer := tx.get(VerifiedAnswer, id)) is None:
        return None
    everything = verified.in_force(tx, Knowledge(tx, lambda _, __: True))
    own = next((each for each in everything if each.answer.id == id), None)
    people = [each for each in tx.get_many(Person, answer_notices.responsible(tx, answer)).values() if not each.left]
    if own is None or not people:
        return Compared(answer)
    checker = min(people, key=lambda each: each.id != answer.verifier)
    audience = Audience((as_reader(tx, checker),), own.client or NO_CLIENT)
    find, question = partial(search.find, tx, index, audience, limit=CONSIDERED), _wording(tx, own, own.question)
    if answer.compared:
        hits = find(Query(question, models.vectors([question])[0].tolist() if models.embedder else None)).found
        if all(each.source.came_in <= answer.compared - INDEXED_WITHIN for each in hits[:LEADING]):
            return Compared(answer)
    others = {each.source.id for each in everything}
    against = [
        (each.found.source, _excerpt(each.found.source, each))
        for each in in_memory(models, find, question, "")
        if each.found and each.found.source.id not in others and each.chance >= SURE - RIVAL
        if _disagrees(each, own.text)
    ]
    known = {each.digest for each in answer.overrules}
    overrules = [
        excerpt
        for source, excerpt in against
        if (source.written or source.came_in) <= answer.made or excerpt.digest in known
    ]
    newer = [excerpt for source, excerpt in against if excerpt not in overrules and _is_a_colleagues(tx, source)]
    if answer.compared:
        return Compared(answer, overrules, next(iter(newer), None))
    same = [each for each in everything if each.answer.place == answer.place and each.answer.made < answer.made]
    same = [each for each in same if _asks_the_same(tx, models, own, each.question)]
    overrules += [Excerpt(source=each.source.id, span=(0, len(each.text))) for each in same if each.text != own.text]
    closes = _closed_by(tx, models, own)
    owed = [*_misinformed(tx, models, own, [*answer.overrules, *overrules]), *(each.request for each in closes)]
    return Compared(
        answer, overrules, next(iter(newer), None), owed, [e.id for e in closes], [e.answer.id for e in same]
    )


def store(tx: Transaction, found: Compared) -> None:
    """Record what was found. If the answer has changed meanwhile, it is still unchecked, and is compared again."""
    answer = tx.get(VerifiedAnswer, found.answer.id)
    if answer is None or answer.version != found.answer.version:
        return
    there = tx.get_many(Source, (each.source for each in (*answer.overrules, *found.overrules)))
    # A corrected reply may have quoted more than the sentence that answers.
    narrowed = [
        old
        for old in answer.overrules
        for new in found.overrules
        if old.source == new.source and overlap(old.span, new.span)
    ]
    overrules = [*(each for each in answer.overrules if each not in narrowed), *found.overrules]
    doubt = answer.doubted_by if answer.doubted_by and tx.get(Source, answer.doubted_by.source) else None
    requests, older = tx.get_many(Request, found.owed), tx.get_many(VerifiedAnswer, found.replaces).values()
    tested = [*answer.workers, *(each.worker for each in requests.values()), *(id for e in older for id in e.workers)]
    after = answer.but(
        unchecked=False,
        compared=clock.now(),
        overrules=list(dict.fromkeys(overrules)),
        doubted_by=doubt or found.doubted_by,
        owed=[id for id in dict.fromkeys([*answer.owed, *requests]) if id not in answer.told],
        workers=list(dict.fromkeys(tested)),
    )
    tx.put_many([after, *(each.but(state="replaced", due=None, unchecked=False) for each in older)])
    tx.link(Link(answer.id, OVERRULES, id) for id in there)
    tx.delete(found.closes)
    wanted = {OwnTests.id_for(id): id for id in after.workers}
    tx.put_many([OwnTests(id=id, worker=wanted[id]) for id in wanted.keys() - tx.get_many(OwnTests, wanted).keys()])
    if after.doubted_by and not doubt:
        audit.record(tx, audit.SYSTEM, "answer.doubt", answer.id, sources=[after.doubted_by.source])
        answer_notices.doubted(tx, after)


def any_ungrouped(tx: Transaction) -> bool:
    return bool(tx.find(Unanswered, gap=None, limit=1))


def group(tx: Transaction, models: Models) -> dict[str, str]:
    """Give each of some new unanswered questions the gap of an earlier one that asks the same, or a gap of its own."""
    new = tx.find(Unanswered, gap=None, order="time", limit=QUESTIONS_AT_ONCE)
    every = gaps.recent(tx) if new else []
    requests = tx.get_many(Request, (each.request for each in (*new, *every)))
    known = {(each.client, gaps.words_of(each, requests[each.request])): each.gap for each in every if each.gap}
    chosen = {}
    for each in new:
        words = gaps.words_of(each, requests[each.request])
        near = _nearest(models, words, (other for client, other in known if client == each.client))
        chance, best = max(((paraphrases.chance_of_same(models, words, one), one) for one in near), default=(0, ""))
        gap = known[each.client, best] if chance >= ONE_GAP else stable_id("gp", each.id)
        chosen[each.id] = known[each.client, words] = gap
    return chosen


def store_groups(tx: Transaction, chosen: dict[str, str]) -> None:
    tx.put_many([each.but(gap=chosen[id]) for id, each in tx.get_many(Unanswered, chosen).items() if not each.gap])


def _nearest(models: Models, words: str, others: Iterable[str], most: int = MOST_COMPARED) -> list[str]:
    ranked = sorted(others, key=lambda other: -paraphrases.closeness(models, words, other))
    return ranked[:most] if models.embedder else ranked


def _disagrees(evidence: Evidence, text: str) -> bool:
    """Tell whether a passage gives another figure or another name than the verified answer, or says the opposite."""
    said, held = set(terms(evidence.short_answer or evidence.quote)), counted(text).keys()
    if reverses(text, evidence.quote):
        return True
    if figures := {term for term in said if re.search(r"\d", term)}:
        return not figures <= held if evidence.short_answer else figures.isdisjoint(held)
    asked = set(terms(evidence.question.text))
    words = [own for word in evidence.short_answer.split() if (own := set(terms(word)) - asked)]
    return bool(words) and not any(own <= held for own in words)


def _excerpt(source: Source, evidence: Evidence) -> Excerpt:
    """A sentence that was only taken for an answer, such as another country's row, has no wrong value."""
    measured, span = evidence.reading.signals, evidence.reading.sentence
    is_the_matter = measured.get("sentence_fit", 0) >= SAME_MATTER and not measured["names_missing"]
    value = evidence.reading.answer if is_the_matter and evidence.chance >= SURE else None
    digest = stable_id("dg", terms(evidence.passage.text[slice(*span)]))
    return Excerpt(source=source.id, span=span, digest=digest, value=value)


def _is_a_colleagues(tx: Transaction, source: Source) -> bool:
    """An outsider's claim, or one that is only quoted, puts nothing of a colleague's in doubt."""
    at_home = "@" not in source.author or domain_of(source.author) == tx.need(Org, ORG).domain
    return at_home and not source.quoted


def _wording(tx: Transaction, own: Verified, question: str) -> str:
    return verified_answers.plain(tx, question, own.client)


def _asks_the_same(
    tx: Transaction, models: Models, own: Verified, question: str, least: float = paraphrases.SAME
) -> bool:
    both = (_wording(tx, own, own.question), _wording(tx, own, question))
    return paraphrases.chance_of_same(models, *both, own.text) >= least


def _closed_by(tx: Transaction, models: Models, own: Verified) -> list[Unanswered]:
    """List the unanswered questions to which this is the answer, where their workers may give it."""
    open = [each for each in gaps.recent(tx) if each.client == own.client]
    requests = tx.get_many(Request, (each.request for each in open))
    words = {each.id: gaps.words_of(each, requests[each.request]) for each in open}
    near = _nearest(models, own.question, set(words.values()), 4 * MOST_COMPARED)
    answered = {each for each in near if _asks_the_same(tx, models, own, each)}
    same = {each.gap or each.id for each in open if words[each.id] in answered}
    meant = [each for each in open if (each.gap or each.id) in {*same, own.answer.gap}]
    return [each for each in meant if verified.reaches(tx, own.source, requests[each.request])]


def _misinformed(tx: Transaction, models: Models, own: Verified, overruled: list[Excerpt]) -> list[str]:
    """List the requests that asked this question, and were answered from what it overrules."""
    sources, found = tx.get_many(Source, (each.source for each in overruled)), []
    own = own._replace(answer=own.answer.but(overrules=overruled))
    made = (link.start for link in tx.neighbours(sources, DERIVED_FROM, "in"))
    for reply in (each for each in tx.get_many(Outgoing, made).values() if each.reached_anyone and each.request):
        cited = [each for each in reply.citations if each.id in sources and not each.replaced]
        spans = [(each.id, located(sources[each.id].text or "", each.quote)) for each in cited]
        request = tx.need(Request, reply.request or "")
        if any(span and own.overrules(id, span) for id, span in spans) and any(
            _asks_the_same(tx, models, own, each.text, paraphrases.NEAR) for each in request.questions
        ):
            found.append(request.id)
    return found
