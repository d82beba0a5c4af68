"""One run: mail flows, faults strike one after another, and then what is left is gathered."""

import json
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

from journeyman.outcomes import Refused
from tests.chaos import company, questions
from tests.chaos.checks import Strike
from tests.chaos.pacing import Pace
from tests.chaos.stage import TIMEOUT, NeverError, wait_for
from tests.chaos.witnesses import Prober


def run(stage, seed, messages, planned, say):
    dice, outcome = random.Random(seed), stage.outcome
    mail = list(questions.planned(dice, messages))
    # Enough for about half of what that worker is asked. One call's reservation must fit, too.
    stage.found(company.CALL_PRICE * max(messages // 8, 5))
    prober, pace, heads = Prober(stage.home, outcome), Pace(stage, messages), []
    prober.start()
    with _recording_failures(stage), ThreadPoolExecutor(1) as sender:
        for number, (name, fault) in enumerate(planned):
            share = mail[number * messages // len(planned) : (number + 1) * messages // len(planned)]
            cut = dice.randint(0, len(share) * 2 // 3)
            pace.post(share[:cut])
            _note_the_state(stage, heads)
            wait_for("an import", stage.import_note)
            stage.raise_rate()
            posting = sender.submit(pace.post, share[cut:])
            outcome.strikes.append(Strike(name, len(stage.mail.answered)))
            say(f"{name} ({len(stage.mail.answered)} answered, {len(outcome.questions)} sent)")
            fault(stage, random.Random(f"{seed}/{number}"))
            wait_for(f"a search after '{name}'", lambda: stage.finds(company.PLATFORM))
            posting.result()
            if outcome.limit_reached:  # it has now held mail through a fault
                stage.raise_limit()
        say("waiting for the last replies")
        _settle(stage)
        _note_the_state(stage, heads)
    prober.done.set()
    prober.join(TIMEOUT)
    with _recording_failures(stage):
        _examine(stage, heads)
    outcome.mails, outcome.sends = stage.mail.delivered(), stage.mail.sends
    outcome.prompts = [*map(json.dumps, stage.model.prompts), *(talk.whole for talk in stage.model.talks)]
    return outcome


@contextmanager
def _recording_failures(stage):
    try:
        yield
    except NeverError as mishap:
        stage.outcome.mishaps.append(str(mishap))


def _note_the_state(stage, heads):
    heads.append(wait_for("the audit log's head", lambda: stage.api.get("/audit/head")))
    stage.outcome.answering.add(wait_for("the status", lambda: stage.api.get("/status"))["answers"])
    if not stage.outcome.limit_reached:
        [stage.outcome.limit_reached] = wait_for("the inbox", lambda: [_limit_holds_mail(stage)])


def _limit_holds_mail(stage):
    return any(each["reason"] == "spend-limit" for each in stage.api.get("/mail/inbox", limit=100)["messages"])


def _settle(stage):
    outcome = stage.outcome
    if not stage.limit_is_raised:
        outcome.limit_reached = wait_for("the spend limit to hold a request", partial(_limit_holds_mail, stage))
        stage.raise_limit()
    _drain(stage, [each for each in outcome.questions if each.is_verified])
    wait_for("the reminders", lambda: not stage.reminders_to_come())
    # A second answer would come from what is still queued.
    busy = ("requests_waiting", "sources_to_extract")
    wait_for("empty queues", lambda: not any(stage.api.get("/status")["queues"][name] for name in busy))
    wait_for("an empty outbox", lambda: not stage.api.get("/status")["queues"]["messages_to_send"])


def _drain(stage, asked):
    """For as long as replies keep coming."""
    ids = {each.id for each in asked}
    while left := ids - stage.mail.answered:
        wait_for(f"{len(left)} more replies", partial(lambda left: left & stage.mail.answered, left))


def _examine(stage, heads):
    outcome = stage.outcome
    for name in outcome.notes:
        [outcome.notes[name]] = wait_for("a search", partial(lambda name: [stage.finds(name)], name))
    outcome.hand_overs = stage.hand_overs()
    outcome.verified_answers = [
        each["text"] for each in wait_for("answers", lambda: stage.api.get("/answers"))["answers"]
    ]
    try:
        for head in (heads[len(heads) // 2], heads[-1]):  # a chain that lost its end and grew again would miss them
            wait_for("the audit log", partial(stage.api.post, "/audit/verify", **head))
    except Refused as refusal:
        outcome.audit_fault = str(refusal)
