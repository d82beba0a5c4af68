"""One run: mail flows, faults strike one after another, and then what is left is gathered."""

import json
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

from harness.office import at
from journeyman.outcomes import Refused
from tests.chaos import company, faults
from tests.chaos.stage import TIMEOUT, NeverError, wait_for
from tests.chaos.witnesses import Prober, mail_from

BETWEEN_MESSAGES = 0.08


def run(stage, seed, messages, engine, rounds, say):
    dice = random.Random(seed)
    questions, planned = list(company.questions(dice, messages)), faults.schedule(dice, engine, rounds)
    # Enough for about half of what that worker is asked. One call's reservation must fit, too.
    stage.found(company.CALL_PRICE * max(messages // 6, 5))
    prober, heads = Prober(stage.home), []
    prober.start()
    with _recording_failures(stage), ThreadPoolExecutor(1) as sender:
        for number, (name, fault) in enumerate(planned):
            share = questions[number * messages // len(planned) : (number + 1) * messages // len(planned)]
            say(f"{name} ({len(stage.mail.answered)} of {len(stage.outcome.questions)} answered)")
            heads.append(wait_for("the audit log's head", lambda: stage.api.get("/audit/head")))
            posting = sender.submit(_post, stage, share)
            wait_for("an import", stage.import_note)
            time.sleep(dice.uniform(0, len(share) * BETWEEN_MESSAGES / 2))
            fault(stage, random.Random(f"{seed}/{number}"))
            wait_for(f"a search after '{name}'", lambda: stage.finds(company.PLATFORM))
            posting.result()
        say("waiting for the last replies")
        _settle(stage)
    prober.done.set()
    prober.join(TIMEOUT)
    with _recording_failures(stage):
        _examine(stage, heads)
    outcome, dovecot = stage.outcome, stage.mail.dovecot
    outcome.mails = [mail_from(raw, name) for name in company.CLIENTS_OF for raw in dovecot.read_raw(at(name))]
    outcome.sends, outcome.probes = stage.mail.sends, prober.probes
    outcome.prompts = [*map(json.dumps, stage.model.prompts), *(talk.whole for talk in stage.model.talks)]
    return outcome


@contextmanager
def _recording_failures(stage):
    try:
        yield
    except NeverError as mishap:
        stage.outcome.mishaps.append(str(mishap))


def _post(stage, questions):
    for question in questions:
        stage.post(question)
        time.sleep(BETWEEN_MESSAGES)


def _settle(stage):
    """The spend is read while the limit stands. Then it is raised, and the requests that it held must be answered."""
    outcome = stage.outcome

    def is_held():
        return any(each["reason"] == "spend-limit" for each in stage.api.get("/mail/inbox", limit=500)["messages"])

    _drain(stage, [each for each in outcome.questions if each.worker != company.THRIFTY])
    outcome.limit_reached = wait_for("the spend limit to hold a request", is_held)
    outcome.spent = stage.model.thrifty_spend
    stage.api.send("PATCH", f"/workers/{company.THRIFTY}", json={"spend_limit": 10_000})
    _drain(stage, outcome.questions)
    # A second answer would come from what is still queued.
    busy = ("requests_waiting", "sources_to_extract")
    wait_for("empty queues", lambda: not any(stage.api.get("/status")["queues"][name] for name in busy))
    wait_for("an empty outbox", lambda: not any(map(partial(_unsent, stage), ("queued", "sending", "parked"))))


def _unsent(stage, state):
    return any(each["worker"] for each in stage.api.get("/mail/outbox", state=state, limit=500)["messages"])


def _drain(stage, questions):
    """For as long as replies keep coming."""
    ids = {each.id for each in questions}
    while left := ids - stage.mail.answered:
        wait_for(f"{len(left)} more replies", partial(lambda left: left & stage.mail.answered, left))


def _examine(stage, heads):
    for name in stage.outcome.notes:
        [stage.outcome.notes[name]] = wait_for("a search", partial(lambda name: [stage.finds(name)], name))
    try:
        for head in (heads[len(heads) // 2], heads[-1]):  # a chain that lost its end and grew again would miss them
            wait_for("the audit log", partial(stage.api.post, "/audit/verify", **head))
    except Refused as refusal:
        stage.outcome.audit_fault = str(refusal)
