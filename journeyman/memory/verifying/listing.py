"""Verified answers and proposals, as one person may see them."""

from datetime import date, datetime
from typing import Literal

from pydantic import Field

from journeyman import clock
from journeyman.graph.records.answers import Excerpt, VerifiedAnswer
from journeyman.graph.records.conversations import Citation
from journeyman.graph.records.memory import Source
from journeyman.graph.records.org import WORKS_ON, Person, Place
from journeyman.graph.records.values import Value
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Between, OneOf, Transaction
from journeyman.memory.knowledge.cards import known_to
from journeyman.memory.results import citation
from journeyman.memory.verifying import setting
from journeyman.org import places
from journeyman.org.access import materials
from journeyman.org.access.readers import as_reader, reader_for
from journeyman.policy.authority import Caller, is_a
from journeyman.policy.seeing import Audience
from journeyman.policy.verdict import enforce

State = Literal["proposed", "doubted", "due", "verified"]
ORDER: tuple[State, ...] = ("proposed", "doubted", "due", "verified")


class AnswerView(Value):
    id: str
    state: State = Field(description="`doubted` by a newer source, or `due` for its check. Both are still given")
    question: str
    text: str
    place: str
    client: str | None
    author: str
    verified_by: str | None
    time: datetime
    check_on: date | None
    source: str | None
    overrules: list[Citation]
    doubted_by: Citation | None
    untold: int = Field(description="For a lead: the requests that got a wrong answer or none, and can be told")
    workers: list[str] = Field(description="The workers that may give it")
    yours: bool = Field(description="The caller leads its place")

    @property
    def sources(self) -> list[str]:
        cited = [*self.overrules, *filter(None, [self.doubted_by])]
        return [*filter(None, [self.source]), *(each.id for each in cited)]


def listing(tx: Transaction, caller: Caller, place: str | None = None) -> list[AnswerView]:
    """List the answers that the caller may see, with those that need someone first."""
    enforce(is_a(caller, "person"))
    where = places.named(tx, caller, place).id if place else Between()
    found = tx.find(VerifiedAnswer, place=where, state=OneOf(["proposed", "verified"]))
    views = [view(tx, caller, each) for each in found if setting.is_open(tx, caller, each)]
    return sorted(views, key=lambda each: (ORDER.index(each.state), -each.time.timestamp()))


def show(tx: Transaction, caller: Caller, id: str) -> AnswerView:
    return view(tx, caller, setting.named(tx, caller, id))


def view(tx: Transaction, caller: Caller, answer: VerifiedAnswer) -> AnswerView:
    known, audience = known_to(tx, caller), Audience((reader_for(tx, caller),))
    source, place = tx.get(Source, answer.source or ""), tx.need(Place, answer.place)

    def quoted(excerpts: tuple[Excerpt | None, ...]) -> list[Citation]:
        seen = known.sources(each.source for each in excerpts if each)
        pairs = [(seen[each.source][0], each.span) for each in excerpts if each and each.source in seen]
        return [citation(tx, audience, other, (other.text or other.body)[slice(*span)]) for other, span in pairs]

    is_lead, doubt = caller.id in places.leads_of(tx, [place.id]), next(iter(quoted((answer.doubted_by,))), None)
    is_due = answer.check_on is not None and answer.check_on <= clock.now().date()
    return AnswerView(
        id=answer.id,
        state="proposed" if source is None else "doubted" if doubt else "due" if is_due else "verified",
        question=source.subject if source else answer.question,
        text=source.body if source else answer.text,
        place=place.name,
        client=tx.need(Place, place.client).name if place.client else None,
        author=tx.need(Person, answer.author).name,
        verified_by=tx.need(Person, answer.verifier).name if answer.verifier else None,
        time=answer.made,
        check_on=answer.check_on,
        source=answer.source,
        overrules=list({each.id: each for each in quoted(answer.overrules)}.values()),
        doubted_by=doubt,
        untold=len(answer.owed) * bool(is_lead and source),
        workers=_given_by(tx, answer),
        yours=is_lead,
    )


def _given_by(tx: Transaction, answer: VerifiedAnswer) -> list[str]:
    near = {answer.place, *tx.reach([answer.place], [WORKS_ON], "in")}
    members = tx.get_many(Worker, {*answer.workers, *places.holding(tx, near, "member")}).values()
    return sorted(each.name for each in members if materials.sees_all(tx, as_reader(tx, each), [answer.source or ""]))
