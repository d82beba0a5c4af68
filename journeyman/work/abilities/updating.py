"""Closing, moving and handing on an action, in its owner's or its asker's own words."""

import re
from datetime import date, timedelta
from typing import ClassVar, Literal, Self

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from journeyman import clock
from journeyman.graph.records.conversations import Request
from journeyman.graph.records.org import Person
from journeyman.graph.records.sessions import Edition, WorkState
from journeyman.graph.records.spaces import Space
from journeyman.language.locale_files import any_of
from journeyman.language.messages import day, english, say
from journeyman.language.terms import terms
from journeyman.memory.sessions import actions
from journeyman.memory.sessions.actions import Action
from journeyman.org.access import client_names, materials
from journeyman.org.access.readers import as_reader
from journeyman.outcomes import Refused
from journeyman.work import recipients
from journeyman.work.abilities import following_up
from journeyman.work.ability import Ability, Reading, Said, Understood
from journeyman.work.actions import lists, progress
from journeyman.work.actions.progress import News
from journeyman.work.turn import Turn

CLOSE, VERY_CLOSE, CLEAR_MARGIN = 0.45, 0.6, 0.1
"""How near in meaning words must come to an action for the worker to ask, and to act, and their lead over the next."""
MOST_COMPARED, MOST_SHOWN = 60, 12


class UpdateAction(Ability):
    """Close, reopen, move or hand on an action that the sender owns or asked for."""

    example: ClassVar = english("example_update")
    effect: ClassVar = "acts"
    otherwise: ClassVar = "order"
    in_every_role: ClassVar = True

    which: str = Field(default="", max_length=600, description="Words of its title. Empty for the one in this thread")
    state: WorkState | None = None
    due: date | None = Field(default=None, description="Its new date")
    owner: str = Field(default="", max_length=254, description="Its new owner's name or address")
    more_days: SkipJsonSchema[int | None] = Field(default=None, ge=1, le=730)
    week: SkipJsonSchema[Literal["same", "guessed"] | None] = None
    """Where `due` was given as a weekday: it lies in the week of the old date, or else it is the next such day."""
    lacks: SkipJsonSchema[Literal["day", "name", "action"] | None] = None
    only_asks: SkipJsonSchema[bool] = False
    """It is a question about how the action stands."""
    topic: SkipJsonSchema[str | None] = None
    """The words of `which` that aren't usual in such news, and so may say what it is about."""
    beside: SkipJsonSchema[str] = ""
    """The statements of the message, which are passed on if it answers the worker's own about this action."""
    in_passing: SkipJsonSchema[bool] = False
    """It was told, not asked for. So if no action fits, it was about something else."""
    sure: SkipJsonSchema[bool] = True
    chosen: SkipJsonSchema[list[str]] = []

    @classmethod
    def of(cls, news: News, beside: str = "", *, in_passing: bool = False) -> Self:
        words = {"which": news.words[:600], "topic": news.topic[:600], "beside": beside[:600]}
        return cls.model_validate(words | news.change | {"in_passing": in_passing, "sure": news.sure})

    @classmethod
    async def worked_out(cls, reading: Reading, sentence: str) -> Understood:
        news = await progress.news_in(reading, [sentence]) if reading.brief.may_instruct else []
        return Understood(cls.of(news[0]) if news else None)

    def proposal(self) -> str:
        changes = [say(f"propose_{self.state}")] if self.state else []
        changes += [say("propose_due", day=day(self.due))] if self.due else []
        changes += [say("propose_delay", count=self.more_days)] if self.more_days else []
        changes += [say("propose_owner", name=self.owner)] if self.owner else []
        return say("propose_update", which=self.which, changes=", ".join(changes))

    def do(self, turn: Turn) -> Said | None:
        own = self._candidates(turn)
        meant, is_clear = (
            ([each for each in own if each.source.id in self.chosen], True) if self.chosen else self._meant(turn, own)
        )
        changes = bool(self.state or self.due or self.owner or self.more_days) and not self.lacks
        if turn.request.overheard and not (meant and is_clear and self.sure and changes):
            return None
        if self.only_asks:
            return _listing(turn, say("how_it_stands"), meant, outcome="answered") if meant and is_clear else None
        if not meant:
            if self.in_passing:
                return None
            raise Refused("no-such-action", say("no_such_action"), say("ask_what_is_open"))
        meant = lists.of_one_client(meant)[:MOST_SHOWN]
        if not (changes or self.lacks):
            is_known = is_clear or meant == _in_this_thread(turn, own)
            return _listing(turn, say("still_open"), meant) if is_known or not self.in_passing else None
        if self.lacks in ("day", "name"):
            chosen = [each.source.id for each in meant] if len(meant) == 1 or is_clear else []
            asking = self.model_copy(update={"chosen": chosen}).call()
            return _listing(turn, say(f"update_lacks_{self.lacks}"), meant, offer=asking)
        if self.lacks or (len(meant) > 1 and not is_clear):
            return _listing(turn, say("which_action"), meant, offer=self.model_copy(update={"lacks": "action"}).call())
        # Of an action that is due in three weeks, "make it Friday" may mean this Friday or that one.
        comes_forward = self.week == "guessed" and any(self.due and self.due < (e.now.due or self.due) for e in meant)
        if turn.request.overheard and comes_forward:
            return None
        if not (is_clear and self.sure) or (comes_forward and not self.chosen):
            titles = "; ".join(each.now.title for each in meant)[:600]
            offer = self.model_copy(
                update={"which": titles, "chosen": [each.source.id for each in meant], "sure": True}
            )
            return offer.offered().model_copy(update=_behind(meant))
        return self._change(turn, meant)

    def _candidates(self, turn: Turn) -> list[Action]:
        """List what this can be about. Only an owner's word counts in a message that wasn't for the worker."""
        own = [each for each in lists.of_asker(turn) if not turn.request.overheard or each.now.owner == turn.asker.id]
        return [each for each in own if each.is_open or self.state == "open" or self.only_asks][:MOST_COMPARED]

    def _meant(self, turn: Turn, own: list[Action]) -> tuple[list[Action], bool]:
        """Find the actions that are meant, and tell whether that is clear: by the words, or else by the thread."""
        here, topic = _in_this_thread(turn, own), self.which if self.topic is None else self.topic
        named, is_clear = _named(turn, own, here, self.which, topic)
        if not named and not terms(topic) and self.beside != self.which:
            named, is_clear = _named(turn, own, here, self.beside, self.beside)
            named = named if is_clear else []
        if named:
            return named, is_clear
        is_all = bool(re.search(rf"\b{any_of('both')}", self.which)) and len(terms(topic)) < 2
        # In "Ordered, the shop delivers on Monday", the words that follow the news name no other matter.
        opens_bare = set(terms(re.split(r"[,.;:!]| [-–—] ", self.which)[0])).isdisjoint(terms(topic))
        is_reply = bool(opens_bare and turn.last_word and turn.last_word.for_colleagues)
        mine = [each for each in here if each.now.owner == turn.asker.id]
        if mine or (here and not (self.in_passing and terms(topic))):
            return mine or here, (len(mine or here) == 1 or is_all) and (is_reply or not terms(topic))
        is_bare = not terms(topic) and not (self.in_passing and (turn.request.parents or self.beside != self.which))
        return ([each for each in own if each.now.owner == turn.asker.id] or own if is_bare else []), False

    def _change(self, turn: Turn, meant: list[Action]) -> Said | None:
        tx, owner = turn.tx, recipients.colleague(turn, self.owner) if self.owner else None
        if self.due and self.due < turn.now.date():
            raise Refused("unclear-time", say("time_passed"), say("ask_with_a_day"))
        if owner and not all(_may_own(turn, owner, each) for each in meant):
            raise Refused("cannot-write", say("cannot_write_to", name=owner.name), say("name_someone_else"))
        editions = [(each, self._edition(turn, each.now, owner)) for each in meant]
        changed = [
            actions.revise(tx, turn.asker.id, each.memo, new)
            for each, new in editions
            if (new.state, new.due, new.owner) != (each.now.state, each.now.due, each.now.owner)
        ]
        if self.in_passing and not changed and self.owner:  # it only speaks of the owner
            return None
        followers = {each.following.job for each in changed if each.following}
        following_up.after_change(turn, changed, followers, self._note(turn, meant))
        after = [each._replace(memo=tx.need(type(each.memo), each.memo.id)) for each in meant]
        return _listing(turn, say("updated" if changed else "as_it_was"), after)

    def _edition(self, turn: Turn, last: Edition, owner: Person | None) -> Edition:
        due = self.due or last.due
        if self.week == "same" and self.due and last.due:
            due = last.due + timedelta(days=self.due.weekday() - last.due.weekday())
        if self.more_days:
            due = max(last.due or turn.now.date(), turn.now.date()) + timedelta(days=self.more_days)
        made = {"number": last.number + 1, "by": turn.asker.id, "run": turn.request.id, "app": turn.request.app}
        now = {"state": self.state or last.state, "due": due, "owner": owner.id if owner else last.owner}
        return last.model_copy(update=made | now | {"time": clock.now()})

    def _note(self, turn: Turn, meant: list[Action]) -> str:
        """Give the owner's words for the asker, where they answer a message that said they would be passed on."""
        last = turn.last_word
        was_warned = (
            last and last.for_colleagues and not turn.request.read and all(e.source.id in last.basis for e in meant)
        )
        fits = client_names.clients_in(turn.tx, self.beside) <= {meant[0].client}
        return self.beside if was_warned and fits and len(self.beside.split()) > 2 else ""


def _in_this_thread(turn: Turn, own: list[Action]) -> list[Action]:
    """Keep the actions that the worker last wrote of here, or else those that were tracked in this mail thread."""
    last = turn.last_word
    told = [each for each in own if last and each.source.id in last.sources]
    if told or turn.request.venue:
        return told
    origins = turn.tx.get_many(Request, (each.source.address.origin.run for each in own))
    return [
        each
        for each in own
        if (origin := origins.get(each.source.address.origin.run)) and origin.conversation == turn.request.conversation
    ]


def _named(turn: Turn, own: list[Action], here: list[Action], words: str, topic: str) -> tuple[list[Action], bool]:
    """Find the actions whose titles the words come nearest to, and tell whether they clearly name them."""
    if not (own and terms(words)):
        return [], False
    said, titles = set(terms(words)), [set(terms(each.now.title)) for each in own]
    shared = [said & title for title in titles]
    near = turn.memory.closeness(words, [each.now.title for each in own])
    # A shared word counts for more than likeness, and most where it isn't one that any such news might have.
    telling = [0.15 * len(each) + 0.35 * len(each & set(terms(topic))) for each in shared]
    scores = [telling[at] + near[at] + 0.05 * (each in here) for at, each in enumerate(own)]
    best = max(range(len(own)), key=scores.__getitem__)
    if not (shared[best] & set(terms(topic)) or 2 * len(shared[best]) >= len(titles[best]) or near[best] >= CLOSE):
        return [], False
    rivals = [at for at in range(len(own)) if scores[at] > scores[best] - CLEAR_MARGIN]
    rivals = [at for at in rivals if own[at].now.owner == turn.asker.id] or rivals
    if len(rivals) > 1 and not shared[best]:
        return [], False
    # "The quote and the van are done" names each by a word that the other lacks.
    also = [
        at
        for at in range(len(own))
        if (shared[at] - shared[best]) & set(terms(topic)) and not shared[at] & shared[best]
    ]
    if also and shared[best] and re.search(rf"\b{any_of('and')}", words):
        return [own[at] for at in sorted([best, *also])], all(own[at] in here for at in (best, *also))
    best = max(rivals, key=scores.__getitem__)
    unexplained = set(terms(topic)) - titles[best]
    is_clear = (near[best] >= VERY_CLOSE and not unexplained) or (near[best] >= CLOSE and own[best] in here)
    is_clear |= bool(shared[best]) and (
        own[best] in here or not unexplained or len(shared[best]) > max(len(unexplained) - 1, 1)
    )
    return [own[at] for at in rivals], len(rivals) == 1 and is_clear


def _may_own(turn: Turn, person: Person, action: Action) -> bool:
    tx, source = turn.tx, action.source
    clients = client_names.clients_in(tx, action.now.title, action.now.details) | set(filter(None, [action.client]))
    # In a conversation's space they become a party to it. In any other, they must see it as it is.
    behind = source.rests_on if tx.need(Space, source.space).kind == "thread" else [source.id]
    readers = (as_reader(tx, person), *turn.audience.readers)
    return all(clients <= each.clients for each in readers) and materials.sees_all(tx, readers[0], behind)


def _listing(turn: Turn, heading: str, found: list[Action], **more: object) -> Said:
    lines = "\n".join(f"- {lists.line_for(turn.tx, each)}" for each in found)
    return Said.model_validate({"text": f"{heading}\n\n{lines}"} | _behind(found) | more)


def _behind(found: list[Action]) -> dict[str, object]:
    client = min(filter(None, (each.client for each in found)), default=None)
    return {"basis": tuple(each.source.id for each in found), "carries": client}
