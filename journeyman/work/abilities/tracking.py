"""Making actions of a list, of notes or of a thread, and of a request that needs a person."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from functools import cached_property
from typing import ClassVar, Self

from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from journeyman import clock
from journeyman.graph.ids import stable_id
from journeyman.graph.records.memory import DERIVED_FROM, Source
from journeyman.graph.records.org import Person, Place
from journeyman.graph.records.sessions import COUNTS_FOR, FOLLOWS, Edition, Following, Memo, memo_id
from journeyman.graph.records.spaces import Space
from journeyman.graph.records.values import Value
from journeyman.graph.store import Link
from journeyman.language.locale_files import any_of
from journeyman.language.messages import day, english, say, weekday
from journeyman.language.names import rows_in
from journeyman.language.passages import flat
from journeyman.language.terms import as_written, terms
from journeyman.language.times.deadlines import deadline_in
from journeyman.mailbox.conversations import conversations
from journeyman.mailbox.inbound import overhearing
from journeyman.memory.sessions import actions
from journeyman.memory.sessions.actions import Action
from journeyman.memory.sessions.reach import AppReach
from journeyman.org.access.readers import as_reader, reader_at
from journeyman.org.spaces import spaces
from journeyman.outcomes import Refused
from journeyman.redacting import without_secrets
from journeyman.work import errands, recipients
from journeyman.work.abilities import following_up
from journeyman.work.abilities.following_up import FollowActions
from journeyman.work.abilities.updating import UpdateAction
from journeyman.work.ability import Ability, Reading, Said, Understood
from journeyman.work.actions import finding, lists
from journeyman.work.actions.finding import LONGEST_TITLE, Found
from journeyman.work.messages import Brief
from journeyman.work.turn import Turn

MOST_ACTIONS = 40
WATCHED_FOR = timedelta(days=30)


class NewAction(Value):
    title: str = Field(min_length=1, max_length=LONGEST_TITLE, description="What is to be done, without owner or date")
    owner: str = Field(default="", max_length=254, description="A colleague's name or address, or 'me'")
    due: date | None = None
    has_unclear_day: SkipJsonSchema[bool] = False
    drawn_from: SkipJsonSchema[str | None] = None
    """The earlier message that it stands in. Erasing that erases the action."""


class Track(Ability):
    """Track actions. Their owners are told, and chased when they are late. Never guess an owner or a date."""

    example: ClassVar = english("example_track")
    effect: ClassVar = "acts"

    items: list[NewAction] = Field(default=[], max_length=MOST_ACTIONS)
    place: str = Field(default="", max_length=120, description="A project or team, only if its members are to see them")
    watch_thread: bool = Field(default=False, description="Also track what colleagues later promise in this thread")
    left_out: SkipJsonSchema[int] = 0

    @classmethod
    async def worked_out(cls, reading: Reading, sentence: str) -> Understood:
        """Read the message and what is attached to it. The thread is read if it is named, or if they hold nothing."""
        names, texts, _ = await reading.surroundings()
        lead_in, own = sentence.partition(":")[0], [each for each in texts if each.part in ("message", "attachment")]
        own[:1] = [each._replace(words=_as_a_list(each.words, sentence, names)) for each in own[:1]]
        found = await finding.actions_in(reading, own, names)
        is_thread = bool(re.search(rf"\b{any_of('thread')}", lead_in))
        for part in ("thread", "quoted") if is_thread or not found else ():
            if earlier := await finding.actions_in(reading, [each for each in texts if each.part == part], names):
                found = [*earlier, *found]
                break
        watches = reading.brief.others_read and (is_thread or not found or any(each.source for each in found))
        place = next(iter(as_written(reading.brief.places, lead_in)), "")
        return Understood(cls.of(found, place=place, watch_thread=watches))

    @classmethod
    def of(cls, found: Sequence[Found], *, place: str = "", watch_thread: bool = False) -> Self:
        items = [
            NewAction(
                title=e.title, owner=owner[:254], due=e.due, has_unclear_day=e.has_unclear_day, drawn_from=e.source
            )
            for e in found
            for owner in e.owners or [""]
        ]
        return cls(
            items=items[:MOST_ACTIONS], place=place, watch_thread=watch_thread, left_out=len(items[MOST_ACTIONS:])
        )

    def proposal(self) -> str:
        def line(item: NewAction) -> str:
            notes = [item.owner, say("due", day=day(item.due)) if item.due else ""]
            return f"“{item.title}”" + f" ({', '.join(filter(None, notes))})" * any(notes)

        return say("propose_track", actions="; ".join(map(line, self.items))) if self.items else say("propose_watch")

    def do(self, turn: Turn) -> Said | None:
        if not (self.items or self.watch_thread):
            raise Refused("no-actions", say("no_actions_found"), say("write_actions_so"))
        keeper = _Keeper(
            turn, self, errands.clients_of(turn, self.place, *(e.title for e in self.items), enclosed=True)
        )
        if turn.request.overheard:
            keeper.add_overheard(self.items)
            return None
        place = keeper.place_for(self.place)
        is_shared = bool(place and self.place and keeper.may_share_with(place))
        lines = [keeper.add(item, place, is_shared) for item in self.items]
        if self.watch_thread:
            turn.tx.link([Link(keeper.job_id, FOLLOWS, turn.origin.conversation or "")])
        keeper.finish()
        others = any(each.editions[0].owner != turn.asker.id for each in keeper.made)
        # A reply can take up one offer, and an owner and a date matter more than who sees the action.
        asking = keeper.lacking[0] if len(keeper.lacking) == 1 else None
        can_offer = place and not asking and keeper.made and not is_shared and keeper.may_share_with(place)
        parts = [
            say("tracking") if lines else say("no_actions_yet"),
            "\n".join(f"- {line}" for line in lines),
            say("actions_left_out", count=self.left_out) if self.left_out else "",
            " ".join(
                [
                    *[say("owners_told")] * others,
                    *[say("put_it_right")] * bool(lines),
                    *[say("watching")] * self.watch_thread,
                ]
            ),
            say("on_places_list", place=place.name) if place and is_shared else "",
            say("offer_places_list", place=place.name) if place and can_offer else "",
        ]
        made = [each.source for each in keeper.made]
        return Said(
            text="\n\n".join(filter(None, parts)),
            basis=(*made, *keeper.known_before),
            carries=place.client if place and can_offer else keeper.client,
            offer=ShareActions(items=made, place=place.id).call() if place and can_offer else asking and asking.call(),
            about=keeper.job_id if made or self.watch_thread else None,
            outcome="done",
        )


class ShareActions(Ability):
    """Put actions on a place's list, where its members and their apps see them."""

    effect: ClassVar = "acts"
    open_to: ClassVar = "a yes"

    items: list[str]
    place: str

    def do(self, turn: Turn) -> Said:
        tx, place = turn.tx, turn.tx.need(Place, self.place)
        if not (turn.may_speak_of(place) and place.id in AppReach.of_person(tx, turn.asker.id).places_to_write):
            raise Refused("not-a-member", say("cannot_share_there"), say("name_another_place"))
        for action in actions.seen(turn.known, tx.get_many(Memo, map(memo_id, self.items)).values()):
            if place.id in as_reader(tx, tx.need(Person, action.now.owner or turn.asker.id)).places:
                actions.share(tx, action, spaces.notes_of(tx, turn.asker.id, place), turn.asker.id)
        return Said(text=say("on_places_list", place=place.name), carries=place.client)


class RaiseTask(Ability):
    """Pass a request that needs a person, such as an order, to the one responsible. The asker hears of its end."""

    effect: ClassVar = "acts"

    what: str = Field(min_length=1, max_length=2000, description="The request, with all that the person needs to know")
    due: date | None = Field(default=None, description="Only if the asker gave a day")

    @classmethod
    def asked_in(cls, brief: Brief, words: str) -> Self:
        deadline = deadline_in(words, brief.written.date(), brief.language)
        due = deadline.day if deadline and deadline.day and deadline.day > brief.written.date() else None
        return cls(what=flat(words)[:2000], due=due)

    def proposal(self) -> str:
        return say("propose_task", what=self.what)

    def do(self, turn: Turn) -> Said:
        keeper = _Keeper(turn, self, errands.clients_of(turn, self.what))
        (owner, *_), within = turn.called("task", self.what, keeper.client)
        if not errands.reaches(turn, owner.email, keeper.clients):
            raise Refused("cannot-write", say("cannot_write_to", name=owner.name), say("ask_yourself"))
        due, is_long = self.due or (turn.now + within).date(), len(self.what) > LONGEST_TITLE
        item = NewAction(title=f"{self.what[:120]}…" if is_long else self.what, owner=owner.email, due=due)
        line = keeper.add(item, None, False, self.what * is_long)
        keeper.finish()
        text = say("task_raised", name=owner.name, what=item.title, weekday=weekday(due), day=day(due))
        basis = (*(each.source for each in keeper.made), *keeper.known_before)
        return Said(text=text if keeper.made else f"{say('tracking')}\n\n- {line}", basis=basis, carries=keeper.client)


class _Keeper:
    """Keeps the actions of one request, and sets the job that follows them up."""

    def __init__(self, turn: Turn, ability: Track | RaiseTask, clients: set[str]) -> None:
        if turn.request.tool_places:
            raise Refused("from-a-tool", say("no_action_from_tool"), say("write_actions_so"))
        self._turn, self._ability, self.clients = turn, ability, clients
        self._list = stable_id("ls", turn.request.id, ability.call().model_dump())
        # A client that the asker or the worker doesn't know of can't wall the words from them. It only stops others.
        self.client = min(clients & turn.audience.clients, default=None)
        self._asker, self._joined = (
            turn.asker,
            overhearing.tracker_of(turn.tx, turn.request) if turn.request.overheard else None,
        )
        self.made: list[Memo] = []
        self.known_before: list[str] = []
        self.lacking: list[UpdateAction] = []

    def place_for(self, name: str) -> Place | None:
        """Find the place that the actions count for: the one that is named, or else the only one that fits."""
        turn = self._turn
        fitting = {each.name: each for each in turn.shared_places if each.client == self.client}
        if not fitting and self.client is None:  # a client's project has actions that don't name the client
            fitting = {each.name: each for each in turn.shared_places}
        named = (found for text in (name, turn.origin.subject) for found in as_written(fitting, text))
        if name and not turn.place(name):
            raise Refused("unknown-place", say("which_place"), say("name_the_place"))
        return fitting.get(next(named, "")) or (next(iter(fitting.values())) if len(fitting) == 1 else None)

    def may_share_with(self, place: Place) -> bool:
        may_write = place.id in AppReach.of_person(self._turn.tx, self._asker.id).places_to_write
        return may_write and self.clients <= {place.client}

    def add(self, item: NewAction, place: Place | None, is_shared: bool, details: str = "") -> str:
        """Keep one action, and give its line for the reply."""
        turn, tx = self._turn, self._turn.tx
        owner, why = self._owner(item.owner)
        if twin := self._twin(item, owner):
            self.known_before.append(twin.source.id)
            return f"{lists.line_for(tx, twin)}. {say('tracked_before')}"
        in_place = place and is_shared and place.id in as_reader(tx, owner).places
        space = spaces.notes_of(tx, self._asker.id, place) if place and in_place else self._own_space
        first = Edition(
            number=1,
            title=without_secrets(flat(item.title)),
            details=without_secrets(details),
            steps=(),
            state="open",
            by=turn.asker.id,
            run=turn.request.id,
            app=turn.request.app,
            time=clock.now(),
            owner=owner.id,
            due=item.due,
        )
        id, parties = stable_id("src", self._list, len(self.made)), {*self._parties, owner.email, turn.worker.email}
        memo = actions.keep(tx, id, space, self._asker, parties, first, turn.request.read)
        self.made.append(tx.put(memo.but(following=Following(job=self.job_id))))
        tx.link([Link(self.job_id, FOLLOWS, memo.id), *([Link(memo.id, COUNTS_FOR, place.id)] if place else [])])
        tx.link(Link(id, DERIVED_FROM, each) for each in turn.known.sources(filter(None, [item.drawn_from])))
        if why or not item.due:
            self.lacking.append(UpdateAction(chosen=[id], lacks="name" if why else "day"))
        notes = [why, "" if item.due else say("day_unclear" if item.has_unclear_day else "not_chased")]
        return ". ".join(
            [
                lists.line_for(tx, Action(memo, tx.need(Source, id), self.client)),
                *filter(None, [" ".join(filter(None, notes))]),
            ]
        )

    def add_overheard(self, items: Sequence[NewAction]) -> None:
        """Add what has been promised in a tracked thread to its list, if whoever asked for that was written to."""
        turn, job = self._turn, self._joined
        asker = turn.tx.need(Person, job.asker) if job else None
        if not (
            job and asker and {asker.email, *asker.aliases} & set(turn.request.parties) and self.clients <= {job.client}
        ):
            return
        self._asker, place = asker, self.place_for("")
        for item in items:
            if item.due and not self._owner(item.owner)[1]:
                self.add(item, place, False)
        self.finish()

    def finish(self) -> None:
        following_up.after_change(self._turn, self.made, [self.job_id] if "job_id" in vars(self) else [])

    @cached_property
    def job_id(self) -> str:
        """The job that follows them up, which is set when it is first needed."""
        if self._joined:
            return self._joined.id
        watches = isinstance(self._ability, Track) and self._ability.watch_thread
        follower = FollowActions(list_id=self._list, watching_until=clock.now() + WATCHED_FOR if watches else None)
        title = say("title_task" if isinstance(self._ability, RaiseTask) else "title_actions", day=day(self._turn.now))
        return self._turn.set_job(follower, title, None, self.client).id

    def _owner(self, name: str) -> tuple[Person, str]:
        """Find an owner. Where that fails, the action stays with the asker, who is told why."""
        turn = self._turn
        try:
            owner = recipients.colleague(turn, name) if name else None
        except Refused as refusal:
            return self._asker, f"{refusal.message} {say('yours_for_now')}"
        if owner and (owner.id == turn.asker.id or errands.reaches(turn, owner.email, self.clients)):
            return owner, ""
        return (
            self._asker,
            f"{say('cannot_write_to', name=owner.name) if owner else say('no_owner')} {say('yours_for_now')}",
        )

    def _twin(self, item: NewAction, owner: Person) -> Action | None:
        wanted = (owner.id, terms(item.title))
        alike = (each for each in self._open if (each.now.owner, terms(each.now.title)) == wanted)
        return next((each for each in alike if each.client == self.client), None)

    @cached_property
    def _open(self) -> list[Action]:
        return [each for each in lists.of_asker(self._turn) if each.is_open and each.memo.following]

    @cached_property
    def _parties(self) -> set[str]:
        """The colleagues who were on the message, unless it was only a request for the one responsible."""
        on_it = self._turn.origin.parties if isinstance(self._ability, Track) else ()
        return {self._asker.email, *(each for each in on_it if reader_at(self._turn.tx, each).kind == "person")}

    @cached_property
    def _own_space(self) -> Space:
        """A conversation of their own, so that nobody sees the thread bound to their client."""
        tx = self._turn.tx
        conversations.bind(tx, apart := conversations.start(tx, ""), self.client)
        conversations.enter(tx, apart, self._turn.worker, self._parties)
        return tx.need(Space, apart.space)


def _as_a_list(text: str, sentence: str, names: list[str]) -> str:
    """Put a heading in the place of the request, and below it any action that the request itself holds."""
    if not sentence:
        return text
    lead_in, colon, rest = sentence.partition(": ")
    row = next((each for each in rows_in(lead_in, names) if each.others), None)
    if colon and row and not any(each.others for each in rows_in(rest, names)):  # "An action for Bo: book the van"
        return text.replace(lead_in, "Actions:\n- " + lead_in[row.start : row.end], 1)
    if colon or sentence.endswith(":"):
        written = r"\s+".join(map(re.escape, lead_in.rstrip(":").split()))
        is_one = bool(rest) and not re.search(rf"{written}:\s*\n", text)
        return re.sub(rf"{written}:", "\nActions:\n" + "- " * is_one, text, count=1)
    matter = re.search(rf"\b(?:{any_of('actions')}|{any_of('that')}) (?:{any_of('to')} )?(?=\w)", sentence)
    start = row.start if row and len(terms(sentence[row.end :])) > 1 else None
    if start is None and matter and re.search(rf" (?:{any_of('to')}|{any_of('that')}) $", f" {matter[0]}"):
        start = matter.end()
    own = f"\nActions:\n- {sentence[start:]}\n" if start is not None and len(terms(sentence[start:])) > 2 else "\n"
    return re.sub(r"\s+".join(map(re.escape, sentence.split())), lambda _: own, text, count=1)
