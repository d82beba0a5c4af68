from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from journeyman.memory.extraction.notes import Message
from journeyman.memory.extraction.rules import agrees, note

WEDNESDAY = datetime(2026, 3, 4, 9, tzinfo=UTC)


def noted(*texts, subject="Depot"):
    """The last message's notes and their quotes. Bo and Ada write in turn."""
    thread = [
        Message(f"m{at}", ("Bo Lind", "Ada Roy")[at % 2], WEDNESDAY, subject, text) for at, text in enumerate(texts)
    ]
    return [(each, texts[-1][slice(*each.span)]) for each in note(thread[-1], thread[:-1])]


STATED = {
    "decision": [
        "We decided to buy our pallets from Oakline.",
        "We decided not to renew the lease on the Mill Lane unit.",
        "Decision: night shifts end in April.",
        "We're going with Fenwick for shrink wrap.",
        "From now on, visitors sign in at the gate.",
        "The board approved a second sorting line.",
        "After the trial, we are going with Birchmoor for crates.",
        "Decision from the Monday meeting: night shifts end in April.",
    ],
    "fact": [
        "We buy pallets from Birchmoor.",
        "The door code for dock 1 is 4711.",
        "Staging runs on port 8080.",
        "Forklift licences have to be renewed every three years.",
        "Smoking is not allowed in the yard.",
        "Ada is responsible for the rota.",
        "Gate code: 2291",
        "Expenses over 200 euros need a lead's approval.",
        "Scanner 2.1 does not support Android 9.",
        "Our pallet supplier is Oakline.",
        "Pallets come from Oakline.",
    ],
    "procedure": [
        "To reset the label printer, hold the feed button until the light blinks.",
        "If a logger shows over 8 °C, quarantine the pallet.",
        "Never leave a loaded forklift on the ramp.",
        "Steps to close the depot:\n\n1. Lock the gate.\n2. Set the alarm.",
    ],
    "commitment": [
        "I'll send the revised rota to the drivers.",
        "Action: Eli to renew the permit",
        "I'll send him the lease by Friday.",
        "I will get two more quotes by 20 March.",
        "I'll have all six scanners back before Monday.",
    ],
}


@pytest.mark.parametrize(("kind", "quote"), [(kind, quote) for kind, quotes in STATED.items() for quote in quotes])
def test_a_plain_statement_is_noted_with_its_exact_quote(kind, quote):
    assert [(each.kind, words) for each, words in noted(f"Hi all,\n{quote}\n\nEnjoy the sun.")] == [(kind, quote)]


@pytest.mark.parametrize(
    "text",
    [
        "I think we decided to buy pallets from Oakline.",
        "We haven't decided on a pallet supplier.",
        "Nobody has agreed to the new rota.",
        "No decision has been approved for the yard.",
        "Once we have decided on a supplier, things get easier.",
        "If we decided to buy from Oakline, costs go up.",
        "Have we decided to buy pallets from Oakline",
        "We decided to replace the forklifts with ponies ;-)",
        "We decided to replace the forklifts with ponies. Just kidding!",
        "The door code is probably 4711.",
        "It must be kept below 8 °C.",
        "That is 4711 for the side door.",
        "I will not sign the contract by Friday.",
        "I will be away on Friday.",
        "I'll try to send the rota by Friday.",
        "Jenkins will build the branch tomorrow.",
        "[ERROR] The pool size must be 4 or more",
        "```\nThe pool size must be 4 or more\n```",
        "@@ -1,2 +1,2 @@\n+ The pool size must be 4 or more",
        "> We decided to buy pallets from Oakline.",
        "My proposal:\n\n- The night shift starts at 21:00.\n- We buy pallets from Oakline.",
        "Steps to close the depot:",
        "The vote will pass on Friday.",
        "If the vote passes, we release.",
        "The vote is open for 72 hours, unless the build fails.",
    ],
)
def test_what_is_not_plainly_meant_or_cannot_stand_alone_is_no_record(text):
    assert noted(text) == []


def test_a_decision_is_not_quoted_again_inside_a_fact():
    assert [each.kind for each, _ in noted("We decided to buy Oakline's pallets. They cost 11.40.")] == ["decision"]


@pytest.mark.parametrize(
    ("text", "owner", "due"),
    [
        ("I will sign the contract next Friday.", "Bo Lind", date(2026, 3, 13)),
        ("Eli will sign the contract by Friday.", "Eli", date(2026, 3, 6)),
        ("Bo will count the stock by the end of the month.", "Bo Lind", date(2026, 3, 31)),
        ("I will sign the contract by 03/04/2026.", "Bo Lind", None),
        ("Two licences run out soon. I will renew them tomorrow.", "Bo Lind", date(2026, 3, 5)),
    ],
)
def test_a_commitment_has_its_owner_and_its_day(text, owner, due):
    assert [(each.owner, each.due, quote) for each, quote in noted(text)] == [(owner, due, text)]


@pytest.mark.parametrize(
    ("subject", "text"),
    [
        ("Re: [VOTE] Scanner 2.0", "The vote has passed with this result:\n\n+1: Ada, Bo\n-1: none"),
        ("Re: [VOTE] Scanner 2.0", "I am cancelling this vote. The installer is broken."),
        ("[CANCELLED] [VOTE] Scanner 2.0", "The installer is broken."),
    ],
)
def test_a_votes_result_is_a_decision(subject, text):
    assert [(each.kind, each.about, quote) for each, quote in noted(text, subject=subject)] == [
        ("decision", "Scanner 2.0", text)
    ]


@pytest.mark.parametrize(
    ("earlier", "reply", "kind", "due"),
    [
        ("I propose we close the yard on Sundays.", "Agreed, let's do that.", "decision", None),
        ("Shall we close the yard on Sundays?", "Yes, go ahead.", "decision", None),
        ("Can you send the rota to the drivers?", "Will do, by Friday.", "commitment", date(2026, 3, 6)),
        ("Ada, could you send the rota by tomorrow?", "Sure, on it.", "commitment", date(2026, 3, 5)),
        ("Can we take lorries after 22:00?", "No. The neighbours complain.", "question", None),
        ("Where is the spare key kept?", "In the red box.", "question", None),
        ("When does the yard close?", "At 18:00.", "question", None),
    ],
)
def test_a_reply_is_read_with_the_message_before_it(earlier, reply, kind, due):
    [(found, quote)] = noted(earlier, reply)
    assert (found.kind, found.due, found.asked, quote) == (kind, due, ("m0", (0, len(earlier))), reply)
    assert found.owner == ("Ada Roy" if kind == "commitment" else None)


@pytest.mark.parametrize(
    ("earlier", "reply"),
    [
        ("I propose we close the yard on Sundays.", "Agreed, but not before June."),
        ("Let's close the yard on Sundays. Let's also sell the van.", "Agreed."),
        ("We decided to close the yard on Sundays.", "Agreed."),
        ("Can you send the rota to the drivers?", "Will do, if I find the time."),
        ("Where is the spare key kept?", "No idea, ask Eli."),
        ("Where is the spare key kept?", "Maybe in the red box."),
        ("Where is the spare key kept?", "+1"),
        ("Where is the spare key kept?", "Good morning!"),
        ("Is the gate locked? Is the alarm set?", "Yes."),
    ],
)
def test_a_reply_that_settles_nothing_is_no_record(earlier, reply):
    assert noted(earlier, reply) == []


@pytest.mark.parametrize(
    "text",
    ["+1", "Agreed.", "Confirmed", "+1 (non-binding)", "Yes, that’s right, thanks!", "👍🏽", "I agree with this"],
)
def test_a_bare_yes_agrees(text):
    assert agrees(text)


@pytest.mark.parametrize(
    "text",
    [
        "-1",
        "Agreed, but later",
        "Not confirmed",
        "Agreed?",
        "Thanks",
        "",
        "+1 for Fenwick",
        "I don't agree",
        "+15550100",
    ],
)
def test_anything_more_or_less_does_not_agree(text):
    assert not agrees(text)


PIECES = [
    *STATED["fact"],
    *STATED["procedure"],
    "\n",
    "\n\n",
    " ",
    "- ",
    "It is 4.",
    "Yes.",
    "Why is it late?",
    "```",
    ":",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=8).map("".join)


@given(TEXTS, TEXTS, st.sampled_from(["", "[RESULT] [VOTE] Scanner"]))
def test_every_quote_lies_in_its_message(earlier, text, subject):
    for each, quote in noted(earlier, text, subject=subject):
        assert 0 <= each.span[0] < each.span[1] <= len(text)
        assert quote == quote.strip()
