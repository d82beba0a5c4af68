import pytest

from journeyman.memory.extraction.likeness import relation
from journeyman.memory.extraction.notes import Claim


def claim(quote, subject="", thread="", kind=None):
    return Claim(
        kind or ("decision" if "decided" in quote or "vote" in quote else "fact"),
        subject,
        quote,
        subject,
        thread or quote + subject,
    )


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("We buy pallets from Birchmoor.", "We decided to buy our pallets from Oakline from now on."),
        ("We decided to buy our pallets from Birchmoor.", "We decided to buy pallets from Oakline, because they last."),
        ("We buy pallets from Birchmoor.", "We are switching to Oakline for pallets."),
        ("We buy pallets from Birchmoor.", "We decided to order pallets from Oakline instead of Birchmoor."),
        ("We buy pallets from Birchmoor.", "We no longer buy pallets from Birchmoor."),
        ("We buy pallets from Birchmoor.", "Change of plan: we decided to buy pallets from Oakline."),
        ("Our pallet supplier is Birchmoor.", "Oakline is now our pallet supplier."),
        ("The door code for dock 1 is 4711.", "The new door code for dock 1 is 9034."),
        ("The door code for dock 1 is 4711.", "The door code for dock 1 has changed to 9034."),
        ("Staging runs on port 8080.", "Staging now runs on port 9090."),
        ("The stock count is on 4 March.", "The stock count has moved to 11 March."),
        ("The stand-up is on Monday at 9:00.", "The stand-up is now on Tuesday at 10:00."),
        ("Licences must be renewed every three years.", "Licences have to be renewed every 2 years."),
        ("Vaccines must be kept between 2 and 8 °C.", "Vaccines must be kept between 2 and 6 °C."),
        ("Ada is responsible for the rota.", "Bo is responsible for the rota."),
        ("We use Slack for support chat.", "We decided to use Teams for support chat."),
        ("We agreed a storage rate of 18.50 with Northwind.", "We agreed a storage rate of 19.20 with Northwind."),
        ("A pallet costs €11.40.", "A pallet now costs €12."),
    ],
)
def test_another_value_for_the_same_thing_replaces(older, newer):
    assert relation(claim(older), claim(newer)) == "replaces"


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("We decided to buy our pallets from Oakline.", "Pallets come from Oakline."),
        ("We buy pallets from Oakline.", "Oakline is our pallet supplier."),
        ("We buy pallets from Oakline.", "To confirm: we still purchase our pallets from Oakline."),
        ("Licences have to be renewed every three years.", "Licences must be renewed every 3 years."),
        ("The stock count is on 4 March.", "The stock count is on March 4th."),
        ("The door code for dock 1 is 4711.", "Dock 1 door code: 4711"),
    ],
)
def test_the_same_in_other_words_repeats(older, newer):
    assert relation(claim(older), claim(newer)) == "repeats"


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("The door code for dock 1 is 4711.", "The door code for dock 2 is 9034."),
        ("The door code for dock 1 is 4711.", "The door code for dock 2 is now 4711."),
        ("The door code is 4711 for dock 1.", "The door code is 4711 for dock 2."),
        ("The alarm in room A is at 7 °C.", "The alarm in room B is at 5 °C."),
        ("We buy pallets from Oakline.", "We buy pallets for 11.40."),
        ("We buy pallets from Oakline.", "Pallets from Oakline cost 11.40."),
        ("We buy pallets from Oakline.", "We decided to buy tape from Fenwick."),
        ("We buy pallets from Oakline.", "We also buy pallets from Fenwick."),
        ("We buy pallets from Oakline.", "We decided not to buy pallets from Fenwick."),
        ("We buy pallets for Leeds from Oakline.", "We buy pallets for York from Fenwick."),
        ("Staging runs on port 8080.", "Production runs on port 9090."),
        ("Oakline charges 11.40 a pallet.", "Fenwick charges 10.90 a pallet."),
        ("A pallet costs 11.40 at Oakline.", "A pallet costs 10.90 at Fenwick."),
        ("The depot opens at 7:00 on Monday.", "The depot opens at 9:00 on Saturday."),
        ("The office is closed on 24 December.", "The office is closed on 31 December."),
        ("The 2025 travel budget is 9,000.", "The 2026 travel budget is 12,000."),
        ("The travel budget is 9,000 for 2025.", "The travel budget is 12,000 for 2026."),
        ("The travel budget is 9,000 in 2025.", "The travel budget is 12,000 in 2026."),
        ("The scanner supports Android 12.", "The scanner supports Android 13."),
        ("We ship glass to France.", "We ship glass to Spain."),
        ("The shuttle runs from Leeds.", "The shuttle runs to Leeds."),
        ("billing depends on stock-keeping", "stock-keeping depends on billing"),
        ("Lorries must arrive before 22:00.", "Lorries must arrive after 06:00."),
        ("The deadline is Friday.", "The deadline is Monday."),
        ("Mia is our contact at Northwind.", "Mia is our contact at Contoso."),
        ("We decided to open an office in Leeds.", "We decided to open an office in York."),
        ("We decided to sign a contract with Oakline.", "We decided to sign a contract with Fenwick."),
        ("Bo is on holiday on Monday.", "Bo is on holiday on Friday."),
        ("We use Slack.", "We use Jira."),
        ("We solved 26 issues.", "We solved 27 issues."),
        ("Invoice 1041 is due on 4 March.", "Invoice 1042 is due on 9 March."),
    ],
)
def test_records_that_only_look_alike_are_left_alone(older, newer):
    assert relation(claim(older), claim(newer)) is None
    assert relation(claim(newer), claim(older)) is None


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("Dock 1", "Dock 2", None),
        ("Leeds depot", "York depot", None),
        ("Access to staging", "Getting into production", None),
        ("Side entrance", "Re: Side entrance", "replaces"),
        ("Door code", "Changes at the depot", "replaces"),
    ],
)
def test_the_subject_says_which_thing_is_meant(one, other, expected):
    assert relation(claim("The door code is 4711.", one), claim("The door code is 9034.", other)) == expected


@pytest.mark.parametrize(
    ("subject", "expected"),
    [
        ("[RESULT] [VOTE] Release Scanner 2.0 (take 2)", "replaces"),
        ("[RESULT] [VOTE] Release Scanner 2.1", None),
        ("[RESULT] [VOTE] Release Printer 2.0", None),
    ],
)
def test_a_vote_replaces_only_one_on_the_same_motion(subject, expected):
    cancelled = claim("I am cancelling the vote.", "[CANCELLED] [VOTE] Release Scanner 2.0")
    assert relation(cancelled, claim("The vote has passed.", subject)) == expected


@pytest.mark.parametrize(
    ("older", "newer", "expected"),
    [
        ("I will send the rota by Friday.", "I will send the rota by Friday.", None),
        ("Eli will send the rota by Friday.", "Bo will send the rota by Monday.", None),
        ("Eli will send the rota by Friday.", "Eli will send the rota by Monday.", "replaces"),
        ("Will do.", "Will do.", None),
    ],
)
def test_a_commitment_is_only_its_own_owners_to_change(older, newer, expected):
    assert relation(*(claim(quote, thread="t", kind="commitment") for quote in (older, newer))) == expected


@pytest.mark.parametrize(("kind", "quote"), [("decision", "Agreed, let's do that."), ("question", "Yes, on weekdays.")])
def test_the_same_reply_to_two_things_is_no_repeat(kind, quote):
    assert (
        relation(Claim(kind, "night shift", quote, "Plans", "t"), Claim(kind, "parking", quote, "Plans", "t")) is None
    )


FOIL = "We decided to use 250 g foil bags for the retail line."


@pytest.mark.parametrize(
    "newer",
    [
        "Change of plan: we decided to use compostable paper bags for the retail line instead of foil bags, "
        "because two shops asked for it.",
        "We will use paper bags rather than foil for the retail line.",
        "Instead of the foil bags, we'll use tins for the retail line from now on.",
        "We decided to switch from foil bags to paper bags for the retail line.",
        "We have decided to replace the foil bags with tins for the retail line.",
    ],
)
def test_a_plain_thing_that_is_given_up_by_name_is_replaced_in_its_own_thread(newer):
    assert relation(claim(FOIL, thread="t"), claim(newer, thread="t")) == "replaces"
    assert relation(claim(newer, thread="t"), claim(FOIL, thread="t")) is None
    assert relation(claim(FOIL), claim(newer)) is None


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        (FOIL, "We decided to use paper bags for the retail line."),
        (FOIL, "We decided to use paper bags for the wholesale line instead of foil bags."),
        (FOIL, "We decided to use paper bags for the retail line instead of plastic bags."),
        (FOIL, "We decided not to use paper bags for the retail line instead of foil bags."),
        (FOIL, "We decided to test paper bags for the retail line instead of foil bags."),
        (FOIL, "We decided to use 500 g paper bags for the retail line instead of foil bags."),
        (FOIL, "We decided to use paper bags for the retail line instead of 500 g foil bags."),
        (FOIL, "We decided to use paper bags for the retail line instead of foil bags this week."),
        (FOIL, "We decided to use foil bags for the retail line instead of paper bags."),
        ("We use foil bags.", "We decided to use paper bags for samples instead of foil bags."),
        ("We use foil bags.", "We decided to use tins tomorrow instead of foil bags."),
        ("We use foil bags and labels.", "We decided to use tins instead of foil bags."),
        ("We keep foil bags in the loft.", "We decided to use tins instead of foil bags."),
    ],
)
def test_giving_up_something_else_or_only_in_part_replaces_nothing(older, newer):
    assert relation(claim(older, thread="t"), claim(newer, thread="t")) != "replaces"
