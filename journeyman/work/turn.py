"""What an ability is given: one request, its audience, and the ways to read memory and to set a job."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cached_property
from typing import Any
from zoneinfo import ZoneInfo

from journeyman import clock
from journeyman.graph.ids import name_key, stable_id
from journeyman.graph.records.conversations import Conversation, Outgoing, Request
from journeyman.graph.records.jobs import Job
from journeyman.graph.records.memory import DERIVED_FROM
from journeyman.graph.records.org import Person, Place
from journeyman.graph.records.roles import Matter
from journeyman.graph.records.workers import Worker
from journeyman.graph.store import Link, Transaction
from journeyman.language import recurrence
from journeyman.language.messages import day, reply_language, say, weekday
from journeyman.language.recurrence import Schedule
from journeyman.mailbox.conversations import conversations, named_clients
from journeyman.mailbox.jobs import job_reports, jobs
from journeyman.memory.knowledge.knowledge import Knowledge
from journeyman.org.access.client_names import places_named
from journeyman.org.access.readers import reader_at
from journeyman.org.people import directory
from journeyman.org.roles import calling
from journeyman.outcomes import Refused
from journeyman.policy.seeing import Audience
from journeyman.policy.tool_use import may_hear_tools
from journeyman.work.ability import Ability
from journeyman.work.gate.memory_reads import MemoryReads

MOST_OPEN_JOBS = 50
UNTIMED = ("follow_actions", "ask_people")
"""The jobs whose time follows from what others do."""
LATE = timedelta(hours=1)


@dataclass
class Turn:
    tx: Transaction
    worker: Worker
    request: Request
    audience: Audience
    """The worker, and all who will read the reply."""
    memory: MemoryReads = field(default_factory=MemoryReads)
    time_meant: Schedule | None = None
    """What the ability's own `time_meant` found in the worker."""
    offered_for: Request | None = None
    """If this request is a yes: the one that the offer was made for."""

    @property
    def origin(self) -> Request:
        """The message that asked for what is now being done."""
        return self.offered_for or self.request

    @cached_property
    def asker(self) -> Person:
        return directory.person(self.tx, self.request.sender)

    @cached_property
    def is_from_a_colleague(self) -> bool:
        """A person wrote it themselves, and is still with the org."""
        request = self.request
        return request.may_instruct and not request.parent and reader_at(self.tx, request.sender).kind == "person"

    @cached_property
    def known(self) -> Knowledge:
        return Knowledge.of(self.tx, self.audience)

    @cached_property
    def conversation(self) -> Conversation:
        return self.tx.need(Conversation, self.request.conversation or "")

    @property
    def zone(self) -> tzinfo:
        """The directory's zone for the asker, or else the offset that their message was written at."""
        holder = directory.holder_of(self.tx, self.request.sender) if self.request.verified else None
        if isinstance(holder, Person) and holder.zone:
            return ZoneInfo(holder.zone)
        return timezone(timedelta(minutes=self.request.offset))

    @property
    def written(self) -> datetime:
        """When they wrote, which is what "tomorrow" is counted from."""
        return self.request.stored.astimezone(self.zone)

    @property
    def now(self) -> datetime:
        return clock.now().astimezone(self.zone)

    @property
    def last_word(self) -> Outgoing | None:
        return conversations.last_word(self.tx, self.request)

    @cached_property
    def job_confirmed(self) -> Job | None:
        """The asker's job that the worker's last message here was about, if it waits for a time that they gave."""
        job = self.tx.get(Job, self.last_word.about or "") if self.is_from_a_colleague and self.last_word else None
        is_timed = job and job.state == "waiting" and job.due and not (job.awaits or job.call.ability in UNTIMED)
        return job if job and is_timed and job.asker == self.asker.id else None

    def place(self, name: str) -> Place | None:
        """Among those that every reader is in, and that this thread may be about."""
        keys = [name_key(name), name_key(name).removeprefix("the ")]
        keys += [keys[-1].removesuffix(f" {kind}").removeprefix(f"{kind} ") for kind in ("project", "team")]
        return next((each for key in keys for each in self.tx.find(Place, key=key) if self.may_speak_of(each)), None)

    @cached_property
    def shared_places(self) -> list[Place]:
        places = self.tx.get_many(Place, self.audience.readers[0].places).values()
        return [each for each in places if self.may_speak_of(each) and each.kind in ("team", "project")]

    def may_speak_of(self, place: Place) -> bool:
        elsewhere = place.client and self.audience.bound_to not in (None, place.client)
        return not elsewhere and all(place.id in reader.places for reader in self.audience.readers)

    def client_in(self, text: str) -> str | None:
        """For words that stay with this audience: the thread's client, or one that they name and all here know."""
        places = places_named(self.tx, self.audience, text) or places_named(
            self.tx, self.audience, self.request.subject
        )
        named = {place.client for place in places}
        own = self.audience.bound_to or conversations.client_of(self.tx, self.conversation)
        clients = {*named, self.audience.bound_to if named else own} - {None}
        if len(clients) > 1:
            raise Refused("client-wall", say("two_clients"), say("thread_for_each"))
        return clients.pop() if clients else None

    def clients_behind(self, *texts: str) -> set[str]:
        """For words that are to reach someone else: all clients that they may belong to, known here or not."""
        return named_clients.in_thread(self.tx, self.request, *texts)

    def kept_to(self, client: str | None) -> Audience:
        """Without a client, it admits no client's material."""
        return replace(self.audience, bound_to=client or "")

    def called(self, matter: Matter, words: str, client: str | None) -> calling.Called:
        """Whom the worker's role calls for these words, which may belong to a client."""
        return calling.whom(self.tx, self.worker, matter, client, self.closeness_to_topics(matter, words))

    def closeness_to_topics(self, matter: Matter, words: str) -> dict[str, float]:
        topics = calling.topics(self.tx, self.worker, matter)
        return dict(zip(topics, self.memory.closeness(words[:1000], topics), strict=True)) if topics else {}

    def set_job(self, ability: Ability, title: str, due: datetime | None, client: str | None, **more: Any) -> Job:
        if len(jobs.asked_for(self.tx, worker=self.worker.id, asker=self.asker.id)) >= MOST_OPEN_JOBS:
            raise Refused("too-many-jobs", say("too_many_jobs", count=MOST_OPEN_JOBS), say("cancel_some"))
        request, call = self.request, ability.call()
        mine = {"worker": self.worker.id, "asker": self.asker.id, "request": request.id, "basis": request.read}
        more |= {"tool_places": request.tool_places, "language": reply_language.get()}
        id = stable_id("jb", request.id, call.model_dump())
        job = Job.model_validate({"id": id, "call": call, "title": title, "due": due, "client": client} | mine | more)
        job = job_reports.change(self.tx, job, self.asker.id, request.id)
        self.tx.link(Link(id, DERIVED_FROM, source) for source in self.known.sources(job.basis))
        return job

    def change(self, job: Job, **changes: Any) -> Job:
        return job_reports.change(self.tx, job, self.worker.id, self.request.id, **changes)

    def finish(self, job: Job) -> None:
        self.change(job, state="done", due=None, listens_in=None)

    def repeat(self, job: Job) -> None:
        """Set a job for the next time of its rule, or finish it if it has none."""
        if job.rule is None:
            self.finish(job)
            return
        first = (job.editions[0].due or self.now).astimezone(ZoneInfo(job.zone) if job.zone else self.zone)
        self.change(job, state="waiting", due=recurrence.next_time(job.rule, first, self.now))

    def may_hear(self, client: str | None, sources: Iterable[str] = (), tools: Sequence[Sequence[str]] = ()) -> bool:
        if not may_hear_tools(self.audience.readers, tools):
            return False
        sources = list(sources)
        within_wall = client is None or (client in self.audience.clients and self.audience.bound_to in (None, client))
        return within_wall and (not sources or self.known.sees(sources))

    @property
    def lateness(self) -> str:
        """A paragraph for a run that was missed, and nothing for one that is on time."""
        meant = (self.request.meant_for or self.now).astimezone(self.zone)
        apology = say("late", weekday=weekday(meant), day=day(meant))
        return apology if self.now - meant > LATE else ""
