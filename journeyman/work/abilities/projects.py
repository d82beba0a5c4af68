"""What is open, what has changed and what was decided in a place, now or every week."""

import calendar
import re
from datetime import datetime, time, timedelta
from typing import ClassVar, Literal, Self

from pydantic import Field

from journeyman import clock
from journeyman.clock import day
from journeyman.graph.ids import name_key
from journeyman.graph.records.jobs import Job
from journeyman.graph.records.knowledge import Record
from journeyman.graph.records.org import Place
from journeyman.graph.records.spaces import LINKED_TO
from journeyman.graph.store import Between, OneOf
from journeyman.language import times
from journeyman.language.dates import MONTH, WEEKDAY
from journeyman.language.terms import as_written, terms
from journeyman.language.typos import is_typo
from journeyman.mailbox.jobs import jobs
from journeyman.memory.answering.question_terms import names_in
from journeyman.memory.knowledge import lines
from journeyman.memory.knowledge.knowledge import Knowledge, Standing
from journeyman.memory.results import citation
from journeyman.outcomes import Refused
from journeyman.work.ability import Ability, Said
from journeyman.work.messages import Brief
from journeyman.work.turn import Turn

MOST_LINES, MOST_READ = 15, 300
_PLACE = Field(default="", max_length=120, description="The name of a project or team")
_ON = r"(?: (?:on|in|for|with|at|of|about) (?P<place>.+?))?"
_WEEK = (
    r"(?: (?:this|(?:in |over )?the (?:last|past)|last|since last) (?:week|month|fortnight|(?:two|2) weeks|\w+ days)"
    r"| lately| recently| while i (?:was|have been|'ve been) (?:away|off|out|gone|sick|on (?:holiday|vacation|leave)))?"
)
DIGEST = r"(?:digest|summary|update|round-?up|recap|rundown|overview)"
_GOING_ON = r"(?:what(?:'s| is| has)?(?: been)? (?:changed|happened|happening|going on|new))"
_CONTENTS = (
    rf"(?:{_GOING_ON}|what(?:'s| has| was| we(?:'ve| have)?)(?: been)? decided|(?:the )?(?:decisions|news|changes))"
)
_TOPIC = re.compile(r"\b(?:about|regarding|with|for|on) ((?:[\w'’-]+ ?){1,3})\W*$", re.IGNORECASE)
_NO_TOPIC = frozenset(terms("team project far last past next day week month year lately recently moment now morning"))
Days = Literal[7, 14, 30]


class OpenItems(Ability):
    """List the commitments that are open in a project or team."""

    phrase: ClassVar = (
        r"(?:what(?:'s|s| is| are)(?: still)?(?: the)? (?:open|outstanding|pending|due)(?: items| actions| points)?"
        r"|(?:show |list |send )?(?:me )?(?:the )?open (?:items|actions|points)|(?:what(?:'s| is) the "
        r")?status(?= (?:of|on))|anything (?:open|outstanding)"
        r"|where (?:are we|do we stand)(?= (?:on|with)))" + _ON
    )
    wordings: ClassVar = (
        "What is still outstanding in the team?",
        "What have people promised and not yet done?",
        "Which actions are not finished?",
        "Who still owes what?",
        "List the open to-dos and commitments",
        "What is left to do in the team?",
        "Are there any loose ends or overdue promises?",
    )
    example: ClassVar = "What is open on (a project)?"
    cue: ClassVar = r"outstanding|to-?dos?\b|action (?:items|points)|loose ends|still (?:open|to do)"

    place: str = _PLACE

    @classmethod
    def guessed(cls, brief: Brief, sentence: str) -> Self | None:
        return None if (place := _named_in(brief, sentence)) is None else cls(place=place)

    def do(self, turn: Turn) -> Said | None:
        if (place := _meant(turn, self.place)) is None:
            return None
        found = lines.still_open(
            [each for kind in ("commitment", "status") for each in _standings(turn, place, None, kind)]
        )
        note = "Nothing tells me when a promise is kept, so I list each until 30 days after it was due."
        note *= any(each.record.kind == "commitment" for each in found)
        return _listed(turn, place, found, f"Open in {place.name}:", f"I know of nothing open in {place.name}.", note)


class Changes(Ability):
    """List what was decided, promised and learned in a project or team in the last 7, 14 or 30 days."""

    phrase: ClassVar = (
        rf"(?:{_GOING_ON}|any (?:news|updates?)|(?:send|give|show) me the digest"
        rf"|(?:send|give) me an? (?:short |quick )?(?:update|round-?up|rundown)(?: o[nf] {_GOING_ON})?"
        r"|(?:what (?:did|have) i|did i) miss(?:ed)?(?: anything)?|fill me in|(?:bring|get) me up to (?:speed|date)"
        r"|(?:is there )?anything (?:new|i (?:should|need to|ought to) know(?: about)?|i(?:'ve| have)? missed)"
        r"|what(?:'s|s| is) the latest(?= on)|catch me up)(?!.*\b(?:every|each|weekly)\b)" + _WEEK + _ON + _WEEK
    )
    wordings: ClassVar = (
        "What is new in the team this week?",
        "Has anything changed in the team lately?",
        "Bring me up to date on the team",
        "What happened while I was away?",
        "The latest news from the team",
        "Give me a recap of the last few days in the team",
        "What did I miss in the team?",
    )
    example: ClassVar = "What changed this week on (a project)?"
    cue: ClassVar = r"catch(?:ing)?[ -]up|been (?:away|off)\b|back from|what['’]?s (?:new|been)"

    place: str = _PLACE
    days: Days = 7

    @classmethod
    def heard(cls, sentence: str, rest: str) -> Self | None:
        if whole := re.fullmatch(r"summari[sz]e (.+ (?:project|team))", sentence, re.IGNORECASE):
            return cls(place=whole[1], days=30)
        found = super().heard(sentence, rest)
        return found and cls(place=found.place, days=_days_in(sentence) or _days_in(rest) or 7)

    @classmethod
    def guessed(cls, brief: Brief, sentence: str) -> Self | None:
        return None if (place := _named_in(brief, sentence)) is None else cls(place=place, days=_days_in(sentence) or 7)

    def do(self, turn: Turn) -> Said | None:
        place = _meant(turn, self.place)
        return _changes(turn, place, turn.now - timedelta(days=self.days)) if place else None


class Decisions(Ability):
    """List the decisions of a project or team that still stand, newest first."""

    phrase: ClassVar = (
        r"(?!what (?:did we decide|(?:have we|was|has been) decided)$)"  # alone, it leans on the thread
        r"(?:(?:(?:give|send|show) me|list)(?: a list of)?(?: all| the| our| recent| latest)* "
        r"(?:decisions(?: (?:that )?(?:we )?(?:made|took))?"
        r"|(?:everything|what)(?: that)? (?:we|was)(?: have|'ve)? decided)"
        r"|what (?:did we decide|(?:have we|was|has been) decided)"
        r"|wh(?:at|ich) decisions (?:did we (?:make|take)|(?:have we|were|have been) (?:made|taken)))"
        rf"{_WEEK}(?: in (?P<month>{MONTH}))?(?: (?:in|for) (?P<place>.+?))??{_WEEK}(?: in (?P<after>{MONTH}))?"
    )
    wordings: ClassVar = (
        "Put together the decisions that the team has made",
        "What has been decided in the team recently?",
        "An overview of everything that we have agreed",
        "Which decisions have been taken?",
        "What have we settled on in the team over the last few months?",
        "What has the team settled or signed off so far?",
    )
    example: ClassVar = "List the decisions for (a project) in March"
    cue: ClassVar = r"decisions\b"

    place: str = _PLACE
    month: int | None = Field(default=None, ge=1, le=12, description="Only in the latest month of this number")
    days: Days | None = Field(default=None, description="Only in so many days up to now")

    @classmethod
    def heard(cls, sentence: str, rest: str) -> Self | None:
        if not (found := re.fullmatch(cls.phrase, sentence, re.IGNORECASE)):
            return None
        name = found["month"] or found["after"]
        month = list(calendar.month_abbr).index(name[:3].title()) if name else None
        return cls(place=found["place"] or "", month=month, days=_days_in(sentence))

    @classmethod
    def guessed(cls, brief: Brief, sentence: str) -> Self | None:
        return None if (place := _named_in(brief, sentence)) is None else cls(place=place, days=_days_in(sentence))

    def do(self, turn: Turn) -> Said | None:
        if (place := _meant(turn, self.place)) is None:
            return None
        since, until, span = None, None, place.name
        if self.month:
            since = datetime(turn.now.year - (self.month > turn.now.month), self.month, 1, tzinfo=turn.zone)
            until, span = (since + timedelta(days=31)).replace(day=1), f"{span} in {since:%B %Y}"
        elif self.days:
            since = turn.now - timedelta(days=self.days)
            span = f"{span} since {day(since)}"
        found = _standings(turn, place, since, "decision", until)
        none = f"I know of nothing that was decided in {span} and still stands."
        return _listed(turn, place, found, f"Decided in {span}, and still standing:", none)


class WeeklyDigest(Ability):
    """Send the asker a digest of a project or team every week, until they cancel it."""

    phrase: ClassVar = (
        r"(?=subscribe|.*\b(?:every|each|weekly|daily|monthly|on \w+days)\b)"
        r"(?:(?:send|mail|email|give) me|subscribe me to) (?:the |an? )?(?:short |quick |brief |little )?"
        r"(?:weekly |(?P<often>daily|monthly) )?"
        rf"(?:(?P<named>.+?) )??{DIGEST}(?: o[nf] {_CONTENTS})?"
        r"(?: (?:for|of|on|in|about) (?!\w+days?\b)(?P<place>.+?))?(?: (?:in|to) my inbox| by e?mail)?"
        rf"(?:,? (?P<when>(?:every|each|weekly|on {WEEKDAY}).*?))?(?: (?:for|of|about) (?P<after>.+))?"
    )
    wordings: ClassVar = (
        "Mail me a summary of the team every week",
        "I'd like a regular update on the team each Monday morning",
        "Keep me posted on the team weekly",
        "Sign me up for the team's digest",
        "Could I get a short update on the team every day?",
    )
    example: ClassVar = "Send me the digest for (a project) every Monday"
    cue: ClassVar = (
        r"digest|keep me (?:posted|updated|informed|in the loop|up to date)"
        r"|(?:weekly|regular) (?:update|summar|report)"
    )
    effect: ClassVar = "acts"

    place: str = _PLACE
    when: str = Field(default="", max_length=200, description="A weekday, and perhaps a time")

    @classmethod
    def heard(cls, sentence: str, rest: str) -> Self | None:
        found = re.fullmatch(cls.phrase, sentence, re.IGNORECASE)
        if found is None:
            return None
        return cls(
            place=found["named"] or found["place"] or found["after"] or "", when=found["often"] or found["when"] or ""
        )

    @classmethod
    def guessed(cls, brief: Brief, sentence: str) -> Self | None:
        if (place := _named_in(brief, sentence)) is None:
            return None
        _only_weekly(sentence)
        when = sentence if re.search(WEEKDAY, sentence, re.IGNORECASE) else brief.text or sentence
        return cls(place=place, when=f"every {cls(when=when[-200:])._next(brief.written):%A at %H:%M}")

    def proposal(self) -> str:
        return f"send you the digest for {self.place or 'your place'} ({self.when or 'every Monday'})"

    def time_meant(self, written: datetime) -> datetime:
        _only_weekly(self.when)
        return self._next(written)

    def do(self, turn: Turn) -> Said:
        shared = {each.name: each for each in turn.shared_places}
        place = _meant(turn, self.place) or next((shared[name] for name in as_written(shared, self.place)), None)
        if place is None:
            message = f"I send digests for whole teams and projects, and we share none named “{self.place}” here."
            raise Refused("unknown-place", message, _name_one(turn.shared_places))
        if (due := turn.time_meant) is None:
            raise Refused("no-day", "I couldn't tell when to send it.", "Name a weekday.")
        weekly = WeeklyDigest(place=place.id, when=f"{due:%A at %H:%M}")
        for earlier in jobs.open_jobs(turn.tx, worker=turn.worker.id, asker=turn.asker.id):
            if earlier.call.ability == self.name() and earlier.call.arguments["place"] == place.id:
                jobs.end(turn.tx, earlier, "cancelled", turn.asker.id, turn.request.id)
        job = turn.set_job(weekly, f"The weekly digest for {place.name}", due, place.client)
        text = f"I'll send you the digest for {place.name} every {due:%A}, first on {clock.day_and_time(due)}."
        return Said(text=f"{text} Tell me to cancel it at any time.", carries=place.client, about=job.id)

    def when_due(self, turn: Turn, job: Job) -> Said:
        place, meant = turn.tx.need(Place, self.place), (turn.request.meant_for or turn.now).astimezone(turn.zone)
        if not turn.may_speak_of(place):
            turn.change(job, state="failed", due=None)
            return Said(
                text="I have stopped a weekly digest of yours, since you or I can no longer see what it is about."
            )
        weekday, hour = self.when.split(" at ")  # as `do` stored them
        due = clock.next_on(list(calendar.day_name).index(weekday), time.fromisoformat(hour), turn.now)
        turn.change(job, state="waiting", due=due)
        said, missed = _changes(turn, place, meant - timedelta(days=7)), (turn.now - meant).days // 7
        more = f" It also covers the {'week' if missed == 1 else f'{missed} weeks'} since." * bool(missed)
        return said.model_copy(update={"text": said.text + turn.lateness + more, "about": job.id})

    def _next(self, after: datetime) -> datetime:
        named = (number for number, name in enumerate(calendar.day_name) if name.lower() in self.when.lower())
        return clock.next_on(next(named, 0), times.time_in(self.when) or times.MORNING, after)


def _only_weekly(when: str) -> None:
    if re.search(r"month|daily|weekday|(?:every|each) (?:working )?(?:day|morning)|\bother\b", when, re.IGNORECASE):
        raise Refused("weekly-only", "I send a digest once a week.", "Name a weekday.")


def _meant(turn: Turn, name: str) -> Place | None:
    shared = turn.shared_places
    if name and name.lower() not in ("this", "this project", "the project", "our project"):
        near = (each for each in shared if is_typo(name_key(name), name_key(each.name)))
        return turn.place(name) or next(near, None)
    shared = [each for each in shared if each.client and each.client == turn.audience.bound_to] or shared
    if len(shared) == 1:
        return shared[0]
    raise Refused("which-place", "I can't tell which team or project you mean.", _name_one(shared))


def _named_in(brief: Brief, sentence: str) -> str | None:
    """The place that it names, or "" for none. None if it names something else, which no place's list answers."""
    if named := as_written(brief.places, sentence):
        return next(iter(named))
    timeless = re.sub(rf"(?i)\b(?:{MONTH}|{WEEKDAY})\b", "", sentence)
    topic = _TOPIC.search(timeless)
    return None if names_in(timeless) or (topic and not _NO_TOPIC.issuperset(terms(topic[1]))) else ""


def _name_one(shared: list[Place]) -> str:
    # A reply that named a client's project would be that client's.
    names = ", ".join(sorted(each.name for each in shared if not each.client)[:5])
    return f"Ask again with its name{f', such as {names}' * bool(names)}."


def _days_in(text: str) -> Days | None:
    """On a Friday, "last week" began eleven days ago."""
    spans: dict[Days, str] = {
        30: r"month|(?:1[5-9]|[2-9]\d|\d{3}|twenty|thirty) days",
        14: r"fortnight|(?:two|2) weeks|(?<!the )last week|(?:[89]|1[0-4]|eight|nine|ten|fourteen) days",
        7: r"week|\w+ days",
    }
    return next((days for days, words in spans.items() if re.search(rf"\b(?:{words})\b", text, re.IGNORECASE)), None)


def _standings(
    turn: Turn, place: Place, since: datetime | None, kind: str | None = None, until: datetime | None = None
) -> list[Standing]:
    """Newest first. A space that several clients write in gives only what is this place's own."""
    known = Knowledge.of(turn.tx, turn.kept_to(place.client))
    linked = OneOf([link.start for link in turn.tx.neighbours([place.id], LINKED_TO, "in")])
    records = turn.tx.find(
        Record,
        space=linked,
        time=Between(after=since, until=until),
        kind=kind or Between(),
        order="-time",
        limit=MOST_READ,
    )
    return [each for each in map(known.standing, known.visible(records)) if not each.replaced_by]


def _changes(turn: Turn, place: Place, since: datetime) -> Said:
    found = sorted(_standings(turn, place, since), key=lambda each: each.record.kind != "decision")
    span = f"{place.name} since {day(since)}"
    return _listed(turn, place, found, f"New in {span}:", f"I know of nothing new in {span}.")


def _listed(turn: Turn, place: Place, found: list[Standing], heading: str, otherwise: str, note: str = "") -> Said:
    shown, more = found[:MOST_LINES], len(found[MOST_LINES:])
    sources = turn.known.sources(each.record.source for each in shown)
    items = "\n".join(f"- {lines.text_of(each)} [{number}]" for number, each in enumerate(shown, 1))
    return Said(
        text="\n\n".join(filter(None, [heading, items, f"There are {more} more." * bool(more), note]))
        if shown
        else otherwise,
        citations=tuple(
            citation(turn.tx, turn.audience, sources[each.record.source][0], each.record.quote, each.basis)
            for each in shown
        ),
        carries=place.client,
    )
