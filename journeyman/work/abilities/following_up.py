"""Following actions up: telling owners and askers of changes, and chasing what is late."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta, timezone, tzinfo
from typing import Any, ClassVar, Literal
from zoneinfo import ZoneInfo

from dateutil.rrule import DAILY, rrule

from journeyman import clock
from journeyman.graph.records.conversations import Outgoing, Request
from journeyman.graph.records.jobs import Job
from journeyman.graph.records.memory import DERIVED_FROM
from journeyman.graph.records.org import Person
from journeyman.graph.records.sessions import FOLLOWS, Following, Memo, memo_id
from journeyman.graph.store import Transaction
from journeyman.language.messages import say
from journeyman.language.times.grammar import WORKDAYS
from journeyman.language.times.schedule import MORNING
from journeyman.mailbox.jobs import job_reports, jobs
from journeyman.mailbox.outbound import outbox
from journeyman.memory.knowledge.knowledge import Knowledge
from journeyman.memory.sessions import actions
from journeyman.memory.sessions.actions import Action
from journeyman.org.access import materials
from journeyman.org.access.readers import as_reader
from journeyman.policy.seeing import Audience
from journeyman.work import errands
from journeyman.work.ability import Ability, Said
from journeyman.work.actions import lists
from journeyman.work.turn import Turn

MOST_CHASES, WORKDAYS_APART = 3, 2

Kind = Literal["assigned", "changed", "late", "unanswered", "unreachable"]


class FollowActions(Ability):
    """The job that follows up the actions of one message."""

    open_to: ClassVar = "a yes"

    list_id: str = ""
    watching_until: datetime | None = None
    """Up to then, it also looks for new actions in its thread."""

    def when_due(self, turn: Turn, job: Job) -> None:
        found = _followed(turn, job)
        if not found and any(each.editions[-1].state == "open" for each in _memos(turn.tx, job)):
            jobs.give_up(turn.tx, job, "You or it can no longer see those actions.")
            return
        _tell_of_changes(turn, job, found, "")
        _chase(turn, job, _followed(turn, job))
        _plan(turn, job)

    @property
    def _is_watching(self) -> bool:
        return bool(self.watching_until and self.watching_until > clock.now())


class TellOfActions(Ability):
    """The errand that tells one person of the actions that it is made of, as they stand when it is sent."""

    open_to: ClassVar = "a yes"

    kind: Kind
    by: str
    """The person whose wish or news it is."""
    note: str = ""

    def when_due(self, turn: Turn, job: Job) -> Said | None:
        tx, by = turn.tx, turn.tx.need(Person, self.by)
        turn.finish(job)
        found = actions.seen(turn.known, tx.get_many(Memo, map(memo_id, job.basis)).values())
        if self.kind in ("late", "unanswered", "unreachable"):
            found = [each for each in found if each.is_open and each.memo.following and each.memo.following.chased]
        if not (found and turn.may_hear(job.client)):
            return None
        shows_details = self.kind == "assigned"
        lines = "\n".join(
            f"- {lists.line_for(tx, each)}" + f"\n  “{each.now.details}”" * bool(shows_details and each.now.details)
            for each in found
        )
        is_done = self.kind == "changed" and all(each.now.state == "done" for each in found)
        is_own = self.kind == "late" and turn.request.sender == by.email
        parts = [
            say(f"actions_{'done' if is_done else 'own_late' if is_own else self.kind}", name=by.name),
            lines,
            say("their_words", name=by.name, words=self.note) if self.note else "",
            say("how_to_update") if self.kind in ("assigned", "late") else "",
            say("what_you_can_do") if self.kind in ("unanswered", "unreachable") else "",
        ]
        basis = tuple(each.source.id for each in found)
        return Said(text="\n\n".join(filter(None, parts)), basis=basis, carries=job.client)


def after_change(turn: Turn, memos: Sequence[Memo], followers: Iterable[str], note: str = "") -> None:
    """Tell the others of what has just become of these actions, and work out when they are next chased."""
    tx = turn.tx
    for job in tx.get_many(Job, followers).values():
        if job.state in ("cancelled", "failed") or tx.need(Person, job.asker).left:
            continue
        changed = [each for each in _followed(turn, job) if each.memo.id in {memo.id for memo in memos}]
        if job.worker != turn.worker.id:
            for action in changed[:1]:
                actions.call_follower(tx, action.memo)
            continue
        _tell_of_changes(turn, job, changed, note)
        if job.state != "running":  # or else its run is on the way, and will plan the next
            _plan(turn, job)


def _followed(turn: Turn, job: Job) -> list[Action]:
    """List a job's actions that its worker and its asker may still see."""
    tx = turn.tx
    audience = Audience((as_reader(tx, turn.worker), as_reader(tx, tx.need(Person, job.asker))))
    return actions.seen(Knowledge.of(tx, audience), _memos(tx, job))


def _memos(tx: Transaction, job: Job) -> Iterable[Memo]:
    return tx.get_many(Memo, (link.end for link in tx.neighbours([job.id], FOLLOWS))).values()


def _tell_of_changes(turn: Turn, job: Job, found: Sequence[Action], note: str) -> None:
    to_tell: defaultdict[tuple[str, Kind, str], list[Action]] = defaultdict(list)
    for action in found:
        now, told = action.now, _state(action).told
        if told == now.number:
            continue
        _mark(turn.tx, action, told=now.number)
        last = action.memo.editions[told - 1] if told else None
        if last and (last.owner, last.due, last.state) == (now.owner, now.due, now.state):
            continue
        _call_off_chases(turn, action)
        is_new_to_owner = action.is_open and now.owner != (last and last.owner)
        # Someone whose promise was only overheard has had no reply.
        knowing = set() if turn.request.overheard and not last else {now.by}
        for person in {job.asker, now.owner, last and last.owner} - knowing:
            if person and person == now.owner and is_new_to_owner:
                to_tell[person, "assigned", now.by if last else job.asker].append(action)
            elif person:
                to_tell[person, "changed", now.by].append(action)
    for (person, kind, by), some in to_tell.items():
        _send(turn, job, TellOfActions(kind=kind, by=by, note=note if person == job.asker else ""), person, some)


def _chase(turn: Turn, job: Job, found: Sequence[Action]) -> None:
    tx, now = turn.tx, clock.now()
    to_tell: defaultdict[tuple[str, Kind], list[Action]] = defaultdict(list)
    for action in found:
        if (due := _next_chase(tx, job, action)) is None or due > now:
            continue
        chased, owner = _state(action).chased, action.now.owner or job.asker
        is_reachable = _sees(tx, owner, action)
        gives_up = not is_reachable or len(chased) >= MOST_CHASES
        _mark(tx, action, chased=(*chased, now), given_up=gives_up)
        if not gives_up:
            to_tell[owner, "late"].append(action)
        elif owner != job.asker:
            to_tell[job.asker, "unanswered" if is_reachable else "unreachable"].append(action)
    for (person, kind), some in to_tell.items():
        _send(turn, job, TellOfActions(kind=kind, by=job.asker), person, some)


def _send(turn: Turn, job: Job, errand: TellOfActions, to: str, some: Sequence[Action]) -> None:
    tx = turn.tx
    if sources := [each.source.id for each in some if _sees(tx, to, each)]:
        subject = say(f"subject_{errand.kind}", name=tx.need(Person, errand.by).name)
        client, origin = min(filter(None, (each.client for each in some)), default=None), tx.need(Request, job.request)
        errands.send(turn, errand, tx.need(Person, to).email, subject, client, made_of=sources, like=origin)


def _call_off_chases(turn: Turn, action: Action) -> None:
    """Take back a chase that has been drafted and waits, for a pause or an approval."""
    tx = turn.tx
    drafts = tx.get_many(Outgoing, (link.start for link in tx.neighbours([action.source.id], DERIVED_FROM, "in")))
    for draft in (each for each in drafts.values() if each.state in outbox.UNSENT and each.request):
        errand = tx.get(Job, tx.need(Request, draft.request or "").job or "")
        if errand and errand.call.ability == TellOfActions.name() and errand.call.arguments.get("kind") == "late":
            outbox.withhold(tx, draft, outbox.OUTDATED)  # it is drafted again, with what is still late


def _plan(turn: Turn, job: Job) -> None:
    follower = FollowActions.model_validate(job.call.arguments)
    times = [due for each in _followed(turn, job) if (due := _next_chase(turn.tx, job, each))]
    times += [follower.watching_until] if follower.watching_until and follower._is_watching else []
    due = min(times, default=None)
    job_reports.change(turn.tx, job, turn.worker.id, turn.request.id, state="waiting" if due else "done", due=due)


def _next_chase(tx: Transaction, job: Job, action: Action) -> datetime | None:
    """The morning of the working day after it was due, by its owner's clock, and then every second working day."""
    state, now = _state(action), action.now
    if not (action.is_open and now.due) or state.given_up:
        return None
    zone = _zone(tx, job, now.owner or job.asker)
    if state.chased:
        return _workday_after(state.chased[-1].astimezone(zone).date(), WORKDAYS_APART, zone)
    return _workday_after(max(now.due, now.time.astimezone(zone).date()), 1, zone)


def _workday_after(day: date, count: int, zone: tzinfo) -> datetime:
    start = datetime.combine(day + timedelta(days=1), MORNING, zone)
    return list(rrule(DAILY, dtstart=start, byweekday=WORKDAYS, count=count))[-1]


def _zone(tx: Transaction, job: Job, person: str) -> tzinfo:
    name = tx.need(Person, person).zone or tx.need(Person, job.asker).zone
    return ZoneInfo(name) if name else timezone(timedelta(minutes=tx.need(Request, job.request).offset))


def _sees(tx: Transaction, person: str, action: Action) -> bool:
    reader = as_reader(tx, tx.need(Person, person))
    return reader.is_colleague and materials.sees_all(tx, reader, [action.source.id])


def _state(action: Action) -> Following:
    return action.memo.following or Following(job="")


def _mark(tx: Transaction, action: Action, **changes: Any) -> None:
    tx.put(action.memo.but(following=_state(action).model_copy(update=changes)))
