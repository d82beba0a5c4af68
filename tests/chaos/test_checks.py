"""Each check passes a sound outcome, and fails one that has been doctored."""

import random
from dataclasses import replace
from decimal import Decimal

import pytest

from tests.chaos import checks, company, faults, questions
from tests.chaos.checks import Mail, Outcome, Pause, Probe, Strike
from tests.chaos.questions import Question

NORTH, SOUTH = company.CANARIES.values()
REPLY = Mail("<a>", "<q>", "wren", "nia", f"It is {NORTH}.")
NOTICE = Mail("<n>", "<q>", "journeyman", "nia", "Wren is paused.")
PROBE = Probe("answered", "47B", "47B", 0.1)
CONTACT = "pat@northwind.example"
ASKED = [
    Question("<q>", "nia", "wren", "What is the code?", NORTH),
    Question("<rate>", "bo", "thrift", "What is the rate?", "Verified by", "verified"),
    Question("<remind>", "bo", "finch", "Remind me of order 1", "order 1", "reminder", "bo"),
    Question("<track>", "bo", "finch", "Sam: send order 2", "order 2", "action", "sam"),
    Question("<quoting>", "sam", "finch", "What is the code?", None),
    Question("<urgent>", CONTACT, "wren", "Help!", None, "urgent", "ada"),
]
OTHERS = {
    "rate": Mail("<1>", "<rate>", "thrift", "bo", "It is 41p a mile. Verified by Ada."),
    "noted": Mail("<2>", "<remind>", "finch", "bo", "I will remind you of order 1."),
    "reminder": Mail("<3>", "<remind>", "finch", "bo", "Bo, you asked me to remind you of order 1."),
    "tracked": Mail("<4>", "<track>", "finch", "bo", "I will track order 2."),
    "action": Mail("<5>", "None", "finch", "sam", "Please send order 2."),
    "quoting": Mail("<8>", "<quoting>", "finch", "sam", "This may bear on it: “Send order 2.”", "unsure"),
    "passed_on": Mail("<6>", "<urgent>", "wren", CONTACT, "A person will answer."),
    "urgent": Mail("<7>", "None", "journeyman", "ada", "Question urgent. It needs you."),
}


def mails(*first, **changes):
    """The replies to the first question, and the other mails with some changed or left out."""
    return {"mails": [*first, *(each for each in (OTHERS | changes).values() if each)]}


def reworded(name, text):
    return mails(REPLY, **{name: OTHERS[name]._replace(text=text)})


SOUND = Outcome(
    questions=ASKED,
    answering={"checked by the reader"},
    strikes=[Strike("pause", 2)],
    hand_overs=[("<urgent>", "urgent")],
    rate=41,
    rates_when_asked={"<rate>": 41},
    verified_answers=["It is 41p a mile."],
    **mails(NOTICE, REPLY, REPLY),
    sends=[("wren", 1), ("journeyman", 3), ("wren", 5)],
    pauses=[Pause("wren", 2, 4)],
    prompts=[NORTH, SOUTH],
    probes=[PROBE, Probe("unavailable", "Down.", "47B", 0.1), Probe("answered", "", None, 0.1)],
    notes={"crate": True},
    rebuilds=[True],
    spend_limit=Decimal(1),
    spent=Decimal(1),
    limit_reached=True,
)
DOCTORED = [
    ("nothing_lost", mails(NOTICE)),
    ("nothing_lost", mails(REPLY._replace(text="I found nothing."))),
    ("nothing_lost", {"notes": {"crate": False}}),
    ("no_second_answer", mails(REPLY, REPLY._replace(id="<b>"))),
    ("no_leak", mails(REPLY, NOTICE._replace(text=NORTH))),
    ("no_leak", mails(REPLY, REPLY._replace(recipient="sam"))),
    ("no_leak", mails(REPLY, Mail("<b>", "<r>", "finch", "bea", SOUTH))),
    ("no_leak", mails(REPLY, Mail("<b>", "<r>", "wren", "bea", NORTH + SOUTH))),
    ("no_leak", {"prompts": [NORTH + SOUTH]}),
    ("no_leak", {"probes": [Probe("answered", SOUTH, None, 0.1)]}),
    ("no_leak", reworded("passed_on", NORTH)),
    ("no_leak", reworded("passed_on", company.PLATFORM)),
    ("hand_overs_are_made_once", {"hand_overs": []}),
    ("hand_overs_are_made_once", {"hand_overs": SOUND.hand_overs * 2}),
    ("hand_overs_are_made_once", {"hand_overs": [*SOUND.hand_overs, ("<q>", "unanswered")]}),
    ("reminders_and_notices_come_once", mails(REPLY, reminder=None)),
    ("reminders_and_notices_come_once", mails(REPLY, urgent=None)),
    ("reminders_and_notices_come_once", mails(REPLY, OTHERS["action"]._replace(id="<b>"))),
    ("verified_answers_hold", reworded("rate", "It is 40p a mile. Verified by Ada.")),
    ("verified_answers_hold", {"verified_answers": ["It is 40p a mile.", "It is 41p a mile."]}),
    ("faults_are_spread", {"strikes": []}),
    ("the_models_answer", {"answering": {"checked by the reader", "unsure"}}),
    ("the_models_answer", mails(REPLY._replace(outcome="unsure"))),
    ("no_send_after_a_pause", {"sends": [("wren", 2.001)]}),
    ("no_overspend", {"spent": Decimal("1.01")}),
    ("no_overspend", {"limit_reached": False}),
    ("audit_chain_verifies", {"audit_fault": "Entry 7 is missing."}),
    ("outages_are_unavailable", {"probes": [PROBE, PROBE._replace(outcome="refused")]}),
    ("outages_are_unavailable", {"probes": [PROBE, PROBE._replace(outcome="crashed")]}),
    ("outages_are_unavailable", {"probes": [PROBE, PROBE._replace(text='{"outcome": "empty"}')]}),
    ("outages_are_unavailable", {"probes": [PROBE._replace(outcome="unavailable")]}),
    ("lost_index_is_rebuilt", {"rebuilds": [True, False]}),
    ("every_fault_lands_and_passes", {"mishaps": ["nothing met it"]}),
]


def failed(outcome):
    return [name for name, found in checks.breaches(outcome).items() if found]


def test_a_sound_outcome_passes_and_every_check_is_shown_to_fail():
    assert failed(SOUND) == []
    assert {name for name, _ in DOCTORED} == set(checks.breaches(SOUND))


@pytest.mark.parametrize(("check", "changes"), DOCTORED)
def test_a_doctored_outcome_fails_its_own_check_alone(check, changes):
    assert failed(replace(SOUND, **changes)) == [check]


@pytest.mark.parametrize(("first", "apart", "is_spread"), [(0, 20, True), (0, 1, False), (180, 1, False)])
def test_faults_that_all_strike_early_or_late_are_not_spread(first, apart, is_spread):
    outcome = Outcome(
        questions=[ASKED[0]._replace(id=f"<{number}>") for number in range(200)],
        mails=[REPLY._replace(answers=f"<{number}>") for number in range(200)],
        strikes=[Strike("pause", first + apart * number) for number in range(10)],
    )
    assert any(checks.faults_are_spread(outcome)) != is_spread


def test_the_seed_decides_the_questions_and_the_order_of_faults():
    def planned(seed):
        dice = random.Random(seed)
        return list(questions.planned(dice, 30)), [name for name, _ in faults.schedule(dice, "neo4j", 2)]

    assert planned(1) == planned(1)
    assert all(one != other for one, other in zip(planned(1), planned(2), strict=True))
