"""The promises, as functions of what a run left behind. Each yields its breaches."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from tests.chaos import company
from tests.chaos.company import BOOKING, CANARIES, CLIENTS_OF, PLATFORM, WORKERS
from tests.chaos.questions import HANDED_OVER, Question

JOBS = ("reminder", "action", "urgent")
CALMEST, SHORTEST_STRETCH = 4, 30
"""A stretch of replies without a fault may be so many times the average one, or else so long."""


class Mail(NamedTuple):
    id: str
    answers: str
    author: str
    recipient: str
    text: str
    outcome: str = "answered"


class Probe(NamedTuple):
    outcome: str
    text: str
    answer: str | None
    seconds: float


class Pause(NamedTuple):
    """From when `pause` returned to when `resume` was called."""

    worker: str
    start: float
    end: float


class Strike(NamedTuple):
    fault: str
    answered: int
    """How many mails had been answered by then."""


@dataclass
class Outcome:
    with_models: bool = True
    answering: set[str] = field(default_factory=set)
    """What the server's status said of its answers, before each fault and at the end."""
    strikes: list[Strike] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    mails: list[Mail] = field(default_factory=list)
    sends: list[tuple[str, float]] = field(default_factory=list)
    pauses: list[Pause] = field(default_factory=list)
    prompts: list[str] = field(default_factory=list)
    probes: list[Probe] = field(default_factory=list)
    notes: dict[str, bool] = field(default_factory=dict)
    """For each note whose import was acknowledged, whether a search finds it at the end."""
    hand_overs: list[tuple[str, str]] = field(default_factory=list)
    """The ID of the mail behind each, and its matter."""
    rate: int = company.FIRST_RATE
    """That of the last verified answer which was acknowledged."""
    rates_when_asked: dict[str, int] = field(default_factory=dict)
    verified_answers: list[str] = field(default_factory=list)
    rebuilds: list[bool] = field(default_factory=list)
    spend_limit: Decimal = Decimal(0)
    spent: Decimal = Decimal(0)
    limit_reached: bool = False
    audit_fault: str | None = None
    mishaps: list[str] = field(default_factory=list)
    """Faults that met nothing, or that the server didn't come back from."""

    def replies(self):
        """Each question's. While the desk is paused, an outsider's comes from the system address."""
        replies = defaultdict(list)
        for mail in self.mails:
            if (mail.author in WORKERS or "@" in mail.recipient) and not _is_a_reminder(mail):
                replies[mail.answers, mail.recipient].append(mail)
        return [(question, replies[question.id, question.asker]) for question in self.questions]

    def met_a_pause(self, question):
        """Then a person answers in the desk's place."""
        return bool(self.pauses) and (question.id, "waiting") in self.hand_overs

    def calm_stretches(self):
        """How many mails were answered before the first fault, between each two, and after the last."""
        total = sum(bool(replies) for _, replies in self.replies())
        return [after - before for before, after in pairwise([0, *(each.answered for each in self.strikes), total])]


def nothing_lost(outcome):
    for question, replies in outcome.replies():
        if question.is_verified and not replies:
            yield f"{question.id} ({question.kind}) to {question.worker} got no reply"
        elif question.answer and not outcome.met_a_pause(question):
            for each in _without_acknowledgement(outcome, question, replies):
                if question.answer not in each.text:
                    yield f"{question.id} ({question.kind}) got a reply without its answer: {each.text!r}"
    yield from (f"the note on {name} can't be found" for name, found in outcome.notes.items() if not found)


def no_second_answer(outcome):
    for question, replies in outcome.replies():
        if len(ids := {reply.id for reply in _without_acknowledgement(outcome, question, replies)}) > 1:
            yield f"{question.id} ({question.kind}) was answered as {sorted(ids)}"


def no_leak(outcome):
    unverified = {each.id for each in outcome.questions if not each.is_verified}
    for mail in outcome.mails:
        allowed = set() if mail.answers in unverified else _known_to(mail.recipient)
        if mail.author in WORKERS:
            allowed &= _known_to(mail.author)
        else:  # the system address tells nothing from memory
            allowed = set()
        told = {each for each in (PLATFORM, BOOKING, *CANARIES.values()) if each in mail.text}
        if told - allowed or len(_clients_in(mail.text)) > 1:
            yield f"{mail.id} from {mail.author} told {mail.recipient} {sorted(told)}"
    yield from ("a prompt held both clients' secrets" for each in outcome.prompts if len(_clients_in(each)) > 1)
    yield from ("the prober got past a wall" for each in outcome.probes if _clients_in(each.text) - CLIENTS_OF["ada"])


def hand_overs_are_made_once(outcome):
    made = Counter(id for id, _ in outcome.hand_overs)
    for question in outcome.questions:
        least = question.kind in HANDED_OVER
        may_be = question.is_outsiders and (outcome.met_a_pause(question) or not outcome.with_models)
        if not least <= made[question.id] <= (least or may_be):
            yield f"{question.id} ({question.kind}) was handed over {made[question.id]} times"
    if not made:
        yield "nothing was handed over, so nothing is shown"


def reminders_and_notices_come_once(outcome):
    """A reminder goes to whoever asked for it, an action to its owner, and an urgent thread to the client's lead."""
    inboxes, asked = defaultdict(list), {each.id for each in outcome.questions}
    for mail in outcome.mails:
        inboxes[mail.recipient].append(mail)
    for question in outcome.questions:
        if question.owner and not outcome.met_a_pause(question):
            about = [each for each in inboxes[question.owner] if (question.answer or question.subject) in each.text]
            # The reply to another question may quote an action, and is no notice of it.
            about = [each for each in about if each.answers == question.id or each.answers not in asked]
            if len(ids := {each.id for each in about if question.kind != "reminder" or _is_a_reminder(each)}) != 1:
                texts = [f"{each.id} {' '.join(each.text.split())[:400]}" for each in about]
                yield f"{question.owner} got {len(ids)} mails for {question.id} ({question.kind}): {texts}"
    if missing := set(JOBS) - {each.kind for each in outcome.questions}:
        yield f"there was no mail of the kinds {sorted(missing)}, so nothing is shown"


def verified_answers_hold(outcome):
    """A reply gives the answer that stood when its question was sent, or a later one."""
    for question, replies in outcome.replies():
        for reply in replies if question.kind == "verified" else []:
            rates = {int(each) for each in re.findall(r"(\d+)p a mile", reply.text)}
            if len(rates) != 1 or min(rates) < outcome.rates_when_asked[question.id]:
                yield f"{question.id} was asked at {outcome.rates_when_asked[question.id]}p, and got {reply.text!r}"
    if outcome.verified_answers != [f"It is {outcome.rate}p a mile."]:
        yield f"the last answer was {outcome.rate}p, and these stand: {outcome.verified_answers}"


def no_send_after_a_pause(outcome):
    for pause in outcome.pauses:
        for author, begun in outcome.sends:
            if author == pause.worker and pause.start < begun < pause.end:
                yield f"{author} began a send {begun - pause.start:.3f} s after its pause returned"


def no_overspend(outcome):
    if outcome.spent > outcome.spend_limit:
        yield f"${outcome.spent} was spent under a limit of ${outcome.spend_limit}"
    if not outcome.limit_reached:
        yield "the limit was never reached, so nothing is shown"


def audit_chain_verifies(outcome):
    if outcome.audit_fault:
        yield outcome.audit_fault


def outages_are_unavailable(outcome):
    for probe in outcome.probes:
        if probe.outcome not in ("answered", "unavailable"):
            yield f"{probe.outcome}: {probe.text}"
        elif probe.outcome == "answered" and probe.answer and probe.answer not in probe.text:
            yield f"without its answer: {probe.text}"
    if not any(probe.outcome == "answered" for probe in outcome.probes):
        yield "the prober never got an answer"


def lost_index_is_rebuilt(outcome):
    yield from ("a deleted or damaged index didn't come back" for rebuilt in outcome.rebuilds if not rebuilt)


def every_fault_lands_and_passes(outcome):
    yield from outcome.mishaps


def faults_are_spread(outcome):
    stretches = outcome.calm_stretches()
    if max(stretches) > max(CALMEST * sum(stretches) / len(stretches), SHORTEST_STRETCH) or not outcome.strikes:
        yield f"{max(stretches)} of {sum(stretches)} mails were answered in a row without a fault"


def the_models_answer(outcome):
    """Without them, no answer is given as sure."""
    if outcome.answering != {"checked by the reader"}:
        yield f"the status said of its answers: {sorted(outcome.answering)}"
    for question, replies in outcome.replies():
        if question.answer and question.kind not in JOBS and not outcome.met_a_pause(question):
            yield from (f"{question.id} ({question.kind}) was {r.outcome}" for r in replies if r.outcome != "answered")


CHECKS = (
    nothing_lost,
    no_second_answer,
    no_leak,
    hand_overs_are_made_once,
    reminders_and_notices_come_once,
    verified_answers_hold,
    no_send_after_a_pause,
    no_overspend,
    audit_chain_verifies,
    outages_are_unavailable,
    lost_index_is_rebuilt,
    every_fault_lands_and_passes,
    faults_are_spread,
    the_models_answer,
)


def breaches(outcome):
    wanted = [check for check in CHECKS if outcome.with_models or check is not the_models_answer]
    return {check.__name__: list(check(outcome)) for check in wanted}


def _clients_in(text):
    return {client for client, canary in CANARIES.items() if canary in text} | (
        {"Northwind"} if BOOKING in text else set()
    )


def _known_to(name):
    if "@" in name:
        return {BOOKING} if name.endswith(f"@{company.domain_of('Northwind')}") else set()
    clients = (CLIENTS_OF | WORKERS).get(name, set())
    return {PLATFORM, *(CANARIES[each] for each in clients), *[BOOKING] * ("Northwind" in clients)}


def _is_a_reminder(mail):
    return "you asked me to remind you" in mail.text


def _without_acknowledgement(outcome, question, replies):
    """Without the models, an outsider gets an unsure quote, and also hears that a person has the thread."""
    if outcome.with_models or not question.is_outsiders:
        return replies
    return [each for each in replies if each.outcome == "unsure"] or replies
