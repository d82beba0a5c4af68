from datetime import UTC, datetime, timedelta

import pytest

from harness.office import DOCK, NIA, at
from journeyman.language.terms import counted, terms
from journeyman.mailbox.letter import Letter, Party

START = datetime(2025, 3, 3, 9, tzinfo=UTC)


def turn(minute, author, text, thread="talk", **fields):
    fields = {"ref": f"{thread}{minute}", "time": START + timedelta(minutes=minute), "is_mail": False} | fields
    return Letter(sender=Party(at(author)), body=text, thread=thread, **fields)


async def tell(office, *turns):
    await office.take_in("chat", office.name, list(turns))


async def refs(office, query):
    return [hit.ref for hit in (await office.search("mia", query)).hits]


async def quotes(office, question, person="mia"):
    answer = await office.ask(person, question)
    return [source.quote for source in answer.sources if answer.outcome == "answered"]


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("colour", "color"),
        ("organised", "organizing"),
        ("centre", "center"),
        ("buy", "bought"),
        ("pallet", "PalletPlanner"),
        ("signoff", "sign-off"),
        ("ISO 9001", "ISO9001"),
        ("2.4", "2.4.1"),
        ("Lodz", "Łódź"),
        ("Mueller", "Müller"),
        ("Müller", "Mueller"),
        ("RT5591", "RT-5591"),
    ],
)
def test_a_word_is_found_in_its_other_spellings(typed, written):
    assert set(terms(typed)) <= counted(written).keys()


async def test_a_reply_is_found_by_the_words_of_the_turn_before_it(office):
    await tell(
        office,
        turn(0, "mia", "Which supplier is best for pallets?"),
        turn(1, "lee", "Oakline is our supplier."),
        turn(2, "lee", "Fernway is our supplier.", thread="other"),
    )
    found = await refs(office, "pallet supplier")
    assert found.index("talk1") < found.index("other2")


async def test_a_named_author_comes_before_someone_who_only_mentions_them(office):
    await tell(office, turn(0, "mia", "Lee, the forklift!", "one"), turn(0, "lee", "I booked the forklift.", "two"))
    assert (await refs(office, "Lee forklift"))[0] == "two0"


async def test_a_named_month_comes_first(office):
    await tell(office, *(turn(0, "lee", "Stocktake done.", str(n), time=START.replace(month=n)) for n in (3, 4, 5)))
    assert (await refs(office, "stocktake in April"))[0] == "40"


async def test_a_bare_reply_answers_the_question_before_it(office):
    await tell(office, turn(0, "mia", DOCK), turn(1, "lee", "4471"))
    assert await quotes(office, DOCK) == ["4471"]


async def test_a_question_is_not_answered_by_its_own_asker(office):
    await tell(office, turn(0, "mia", f"{DOCK} I need it by noon."), turn(1, "mia", "Lunch has arrived."))
    assert await quotes(office, DOCK) == []


async def test_a_walled_thread_takes_no_place_among_the_candidates(firm):
    await firm.take_in("ops", "Ops", [turn(n, "di", f"The crane {'is slow ' * n}", f"open{n}") for n in range(5)])
    before = await firm.search("cy", "crane")
    await firm.take_in("ops", "Ops", [turn(n, NIA, "Crane, crane.", f"walled{n}") for n in range(60)])
    assert await firm.search("cy", "crane") == before


@pytest.mark.parametrize(
    ("text", "quote"),
    [
        ("Hi Mia,\nthe pallet supplier is Oakline.\n\nThanks, Lee", "the pallet supplier is Oakline."),
        ("Who is the pallet supplier?\nOakline of Leeds.", "Who is the pallet supplier?\nOakline of Leeds."),
        ("https://wiki.example/pallet/supplier\n\nOakline is the supplier of pallets.", None),
        (
            "We met Oakline.\n\nThey are the pallet supplier now.",
            "We met Oakline.\n\nThey are the pallet supplier now.",
        ),
    ],
)
async def test_a_quote_is_the_answer_with_just_enough_around_it(office, text, quote):
    await tell(office, turn(0, "lee", text))
    assert await quotes(office, "Who is the pallet supplier?") == [quote or text.splitlines()[-1]]


async def test_a_list_is_quoted_whole_with_its_heading(office):
    listed = "Pallet suppliers:\n- Oakline\n- Fernway"
    await tell(office, turn(0, "lee", f"{listed}\n\nLunch is at noon."))
    assert await quotes(office, "Who are the pallet suppliers?") == [listed]
    assert [each.quote for each in (await office.ask("mia", "Who is the pallet supplier?")).sources] == [listed]


async def test_one_short_note_answers_a_plain_question_in_other_words(office):
    await tell(office, turn(0, "lee", "Pallets come from Oakline."))
    assert await quotes(office, "Where do we usually get our pallets?") == ["Pallets come from Oakline."]


@pytest.mark.parametrize(
    "question", ["What salary does the warehouse manager get?", "Does the warehouse manager run Stockbook 2.4.1?"]
)
async def test_the_right_names_are_not_enough_for_an_answer(office, question):
    await tell(office, turn(0, "lee", "The warehouse manager runs Stockbook 2.3.0 on Fridays."))
    assert await quotes(office, question) == []


async def test_one_clients_many_notes_do_not_hide_anothers_answer(firm):
    notes = [turn(n, "di", f"The door code for the loading dock is NORTH{n}.", f"n{n}") for n in range(12)]
    await firm.take_in("harbour", "Harbour", notes)
    assert (await firm.ask("di", DOCK)).outcome == "ambiguous"
