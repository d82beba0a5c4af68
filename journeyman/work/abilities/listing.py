"""Lists of what is open, what has changed and what was decided."""

import re
from datetime import datetime, timedelta
from typing import Any, ClassVar, Self

from dateutil.relativedelta import relativedelta
from pydantic import Field

from journeyman.language.detection import known_language_of
from journeyman.language.locale_files import any_of
from journeyman.language.messages import day, english, month, say
from journeyman.language.terms import as_written
from journeyman.language.times.periods import Period, period_in
from journeyman.memory.knowledge import lines
from journeyman.work.abilities.records import Narrowing, listed, places_meant
from journeyman.work.ability import Ability, Said
from journeyman.work.messages import Brief
from journeyman.work.topics import topic_in
from journeyman.work.turn import Turn


class _Listing(Ability):
    may_be_scheduled: ClassVar = True

    place: str = Field(default="", max_length=120, description="The name of a project or team")
    about: str = Field(default="", max_length=300, description="Only for this person or topic")
    days: int | None = Field(default=None, ge=1, le=3660, description="Only in so many days up to now")
    month: int | None = Field(default=None, ge=1, le=12, description="Only in the latest month of this number")

    @classmethod
    def guessed(cls, brief: Brief, sentence: str) -> Self:
        return cls(**cls._limits(brief, sentence))

    @classmethod
    def _limits(cls, brief: Brief, sentence: str) -> dict[str, Any]:
        language = known_language_of(brief.text or sentence)
        # The period may stand in another sentence, as in "I was away for two weeks."
        beside = brief.text if re.search(rf"\b{any_of('past')}", brief.text) else ""
        period = period_in(sentence, brief.written, language) or period_in(beside, brief.written, language) or Period()
        place, written = next(iter(as_written(brief.places, sentence).items()), ("", ""))
        about = topic_in(sentence.replace(written, ""), OpenItems, Decisions, Changes, introduced=True)
        if cls is OpenItems and not about and re.search(rf"\b{any_of('myself')}", sentence):
            about = brief.asker_name
        elif not about and re.search(r"\b(?:s?he|his|her)\b", sentence):  # another sentence names the person
            about = " ".join(
                each for each in topic_in(brief.text, cls).split() if each.istitle() and each != brief.worker_name
            )
        return {
            "place": place,
            "about": about[:300],
            "days": period.days and min(period.days, 3660),
            "month": period.month,
        }

    def _narrowing(self, turn: Turn, usual_days: int | None = None) -> tuple[Narrowing, str]:
        """Say which records are wanted, and give the same in words."""
        places, about = places_meant(turn, self.place, self.about)
        since, until, days = None, None, self.days or usual_days
        words = say("and").join(each.name for each in places) + (say("span_about", topic=about) if about else "")
        if self.month:
            since = datetime(turn.now.year - (self.month > turn.now.month), self.month, 1, tzinfo=turn.zone)
            until, words = since + relativedelta(months=1), say("span_month", span=words, month=month(since))
        elif days:
            since = turn.now - timedelta(days=days, hours=turn.now.hour)
            words = say("span_since", span=words, day=day(since))
        return Narrowing(places, about, since, until), words


class OpenItems(_Listing):
    """List the commitments that are open in a project or team."""

    example: ClassVar = english("example_open")

    overdue: bool = False

    @classmethod
    def guessed(cls, brief: Brief, sentence: str) -> Self:
        return cls(**cls._limits(brief, sentence), overdue=bool(re.search(rf"\b{any_of('overdue')}", sentence)))

    def do(self, turn: Turn) -> Said:
        narrowing, span = self._narrowing(turn)
        found = lines.still_open(narrowing.standings(turn, "commitment", "status"))
        found = [each for each in found if not self.overdue or (each.record.due or turn.now.date()) < turn.now.date()]
        note = say("may_be_done")
        note *= any(each.record.kind == "commitment" for each in found)
        if self.overdue:
            return listed(turn, narrowing, found, say("overdue_in", span=span), say("nothing_overdue", span=span), note)
        return listed(turn, narrowing, found, say("open_in", span=span), say("nothing_open", span=span), note)


class Changes(_Listing):
    """List what was decided, promised and learned in a project or team, by default in the last seven days."""

    example: ClassVar = english("example_changes")

    def do(self, turn: Turn) -> Said:
        narrowing, span = self._narrowing(turn, usual_days=None if self.about else 7)
        found = sorted(narrowing.standings(turn), key=lambda each: each.record.kind != "decision")
        return listed(turn, narrowing, found, say("new_in", span=span), say("nothing_new", span=span))


class Decisions(_Listing):
    """List the decisions of a project or team that still stand, newest first."""

    example: ClassVar = english("example_decisions")

    def do(self, turn: Turn) -> Said:
        narrowing, span = self._narrowing(turn)
        none = say("nothing_decided", span=span)
        return listed(turn, narrowing, narrowing.standings(turn, "decision"), say("decided_in", span=span), none)
