"""Random spawning, pausing, leaving, reviewing, retiring and passing of time, against a plain model of the rules."""

import random
from collections import Counter
from dataclasses import dataclass
from datetime import timedelta

import pytest

from harness.office import at, text_of
from harness.server import TRAIN
from journeyman import clock
from journeyman.graph.records.credentials import Credential
from journeyman.graph.records.workers import Worker
from journeyman.org.audit import audit_log
from journeyman.org.people import people
from journeyman.org.workers import workers
from journeyman.outcomes import Refused
from journeyman.oversight import kill_switch, retirement, reviews, terms

STAFF = [f"p{number}" for number in range(7)]
CALLS = 3


@dataclass
class Expected:
    master: str
    backup: str
    review: int
    last_day: int
    state: str = "active"
    paused_for_review: bool = False


class Model:
    def __init__(self, office, dice):
        self.office, self.dice = office, dice
        self.day, self.left, self.workers, self.stopped = 0, {}, {}, False
        self.answers, self.seen = Counter(), Counter()

    @property
    def present(self):
        return [name for name in STAFF if name not in self.left]

    def barred(self, worker):
        if self.day >= self.left.get(worker.master, 10**6) + 7:
            return "master"
        return "end" if self.day > worker.last_day else "review" if self.day >= worker.review + 7 else None

    def decides(self, who, worker):
        standing_in = worker.master in self.left or self.day >= worker.review
        return who in ("ada", worker.master) or (who == worker.backup and standing_in)

    def pick(self):
        name = self.dice.choice(sorted(self.workers))
        worker = self.workers[name]
        who = self.dice.choice(
            [each for each in ("ada", worker.master, worker.backup, self.dice.choice(STAFF)) if each not in self.left]
        )
        return name, worker, who

    async def tries(self, allowed, service, *args, by):
        try:
            await self.office.do(service, *args, by=by)
            done = True
        except Refused:
            done = False
        assert done == bool(allowed), (service.__name__, args, by)
        self.seen[service.__name__, done] += 1
        return done

    async def spawn(self):
        name, (master, backup), days = (
            f"w{len(self.workers)}",
            self.dice.sample(self.present, 2),
            self.dice.choice([40, 400]),
        )
        until = clock.now().date() + timedelta(days=days)
        await self.office.spawn(name, "Ops", master=at(master), backup=at(backup), until=until, call_limit=CALLS)
        self.workers[name] = Expected(master, backup, self.day + 90, self.day + days)

    async def pause(self):
        name, worker, who = self.pick()
        allowed = who in ("ada", worker.master, worker.backup)
        if await self.tries(allowed, kill_switch.pause, name, "", by=who) and worker.state != "retired":
            worker.state, worker.paused_for_review = "paused", False

    async def resume(self):
        name, worker, who = self.pick()
        allowed = who in ("ada", worker.master, worker.backup) and worker.state != "retired" and not self.barred(worker)
        if await self.tries(allowed, kill_switch.resume, name, by=who):
            worker.state, worker.paused_for_review = "active", False

    async def leave(self):
        if len(self.present) > 3:
            who = self.dice.choice(self.present)
            await self.office.do(people.leave, at(who))
            self.left[who] = self.day

    async def hand_over(self):
        (name, worker, who), heir = self.pick(), self.dice.choice(self.present)
        allowed = self.decides(who, worker) and worker.state != "retired"
        if await self.tries(allowed, terms.amend, name, terms.Change(master=at(heir)), by=who):
            worker.master = heir

    async def review(self):
        name, worker, who = self.pick()
        allowed = self.decides(who, worker) and worker.state != "retired"
        if await self.tries(allowed, reviews.decide, name, reviews.Decision(decision="renew"), by=who):
            worker.review = self.day + 90
            if worker.paused_for_review and not self.barred(worker):
                worker.state, worker.paused_for_review = "active", False

    async def retire(self):
        name, worker, who = self.pick()
        if await self.tries(self.decides(who, worker), retirement.retire, name, by=who):
            worker.state, worker.paused_for_review = "retired", False

    async def switch_everything(self):
        await (
            self.office.do(kill_switch.lift, None, False)
            if self.stopped
            else self.office.do(kill_switch.stop, None, "")
        )
        self.stopped = not self.stopped

    async def wait(self):
        self.day += self.dice.choice([1, 6, 7, 30, 60])

    async def write(self):
        name = self.pick()[0]
        for _ in range(self.dice.randint(1, 4)):
            await self.office.mail("mia", name, TRAIN)

    async def check(self):
        for worker in self.workers.values():
            if worker.state == "active" and (cause := self.barred(worker)):
                worker.state, worker.paused_for_review = "paused", cause == "review"
                self.seen[cause] += 1
        running = {name for name, each in self.workers.items() if each.state == "active" and not self.stopped}
        for message in await self.office.on_day(self.day):
            author = message["From"].addresses[0].username
            assert message["To"].partition("@")[0] not in self.left or author == "journeyman"
            if author != "journeyman":
                assert author in running and "is an AI worker" in text_of(message)
                assert not any(f"Its master is {name.title()} " in text_of(message) for name in self.left)
                self.answers[author, clock.now().date()] += 1
        assert max(self.answers.values(), default=0) <= CALLS
        shown = {each.name: each.state for each in await self.office.do(workers.listing)}
        assert shown == {
            n: "paused" if w.state == "active" and self.stopped else w.state for n, w in self.workers.items()
        }
        holders = {each.holder for each in await self.office.records(Credential, kind="worker")}
        assert {each.name for each in await self.office.records(Worker) if each.id in holders} <= running


@pytest.mark.parametrize("seed", range(4))
async def test_no_state_breaks_a_rule(office, seed):
    await office.apply(STAFF, teams=[{"name": "Ops", "members": [at("mia")]}])
    await office.note("ops", "Ops", "The release train leaves from platform 47B.")
    model = Model(office, random.Random(seed))
    weights = {
        "spawn": 2,
        "pause": 2,
        "resume": 4,
        "leave": 1,
        "hand_over": 2,
        "review": 3,
        "retire": 1,
        "wait": 4,
        "write": 4,
        "switch_everything": 1,
    }
    for step in ["spawn", "spawn", *model.dice.choices(list(weights), list(weights.values()), k=90)]:
        await getattr(model, step)()
        await model.check()
    await office.do(audit_log.verify, None)
    assert model.answers and model.seen["resume", False] and (model.seen["master"] or model.seen["review"])
