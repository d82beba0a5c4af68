"""Answers from a few short notes, where the nearest note may have nothing to do with the question."""

from datetime import timedelta

from harness.office import plain
from journeyman import clock


async def write(firm, days_ago, subject, text):
    await firm.note("ops", "Ops", text, author="di", subject=subject, time=clock.now() - timedelta(days=days_ago))


async def ask(firm, text):
    [message] = await firm.exchange("bo", text, Subject="Question")
    return message["Journeyman-Outcome"], plain(message)


async def test_another_name_instead_replaces_a_decision(firm):
    await write(firm, 30, "Parcel carrier", "We decided to use Swiftpost for our parcels.")
    await write(firm, 20, "Pallet supplier", "We decided to buy our pallets from Oakline from now on.")
    await write(firm, 10, "Parcel carrier", "We decided to use Redkite for our parcels instead.")
    _, said = await ask(firm, "Who do we use for our parcels?")
    assert "\nRedkite.\n" in said and "may change that" not in said and "Oakline" not in said


async def test_a_name_in_an_unrelated_note_is_no_lead(firm):
    await write(firm, 9, "Pallet supplier", "The quotes are in: Oakline asks 11.40 a pallet, and Fenwick 10.90.")
    _, said = await ask(firm, "Who services the dock leveller?")
    assert "I found nothing on that" in said and "Oakline" not in said


async def test_a_plain_answer_is_sure_though_the_question_seems_to_want_another_form(firm):
    await write(firm, 9, "New rates", "We agreed a storage rate of 18.50 per pallet a week, fixed for two years.")
    outcome, said = await ask(firm, "What storage rate did we agree?")
    assert outcome == "answered" and "18.50" in said


async def test_a_change_to_another_decision_is_not_shown_beside_the_answer(firm):
    await write(firm, 30, "Parcel carrier", "We decided to use Swiftpost for our parcels.")
    await write(firm, 20, "Pallet supplier", "We decided to buy our pallets from Oakline from now on.")
    await write(firm, 10, "Parcel carrier", "We decided to use Redkite for our parcels instead.")
    outcome, said = await ask(firm, "Who do we buy our pallets from?")
    assert outcome == "answered" and "Oakline" in said and "Redkite" not in said
