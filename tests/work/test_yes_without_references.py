import pytest

from harness.office import at, plain
from journeyman.graph.records.conversations import Request
from journeyman.graph.records.memory import Source

NOTES = ["Remember that the spare key is in the blue tin.", "Remember that the van is parked in bay nine."]


async def shared(firm):
    return [each.body for each in await firm.records(Source) if each.attached_to]


@pytest.mark.parametrize("subject", ["Re: Key", "Key", "", "Yes"])
async def test_a_yes_finds_its_only_offer_once(firm, subject):
    await firm.exchange("bo", NOTES[0], Subject="Key")
    await firm.exchange("cy", "Yes", Subject=subject)
    await firm.exchange("bo", "Yes", Subject=subject, verified=False)
    await firm.exchange("bo", "Yes", Subject="Re: Lunch")
    assert not await shared(firm)
    [done] = await firm.exchange("bo", "Yes", Subject=subject)
    assert ["blue tin" in each for each in await shared(firm)] == [True]
    [again] = await firm.exchange("bo", "Yes", Subject=subject)
    assert (done["Journeyman-Outcome"], again["Journeyman-Outcome"]) == ("done", "not-understood"), plain(again)


async def test_a_yes_that_could_mean_two_offers_does_neither(firm):
    for note in NOTES:
        await firm.exchange("bo", note, Subject="Note")
    for subject in ("Re: Note", ""):
        await firm.exchange("bo", "Yes", Subject=subject)
    assert not await shared(firm)


async def test_a_reply_joins_a_conversation_only_of_the_very_same_people(firm):
    for subject, copied in (("Train", None), ("Re: Train", None), ("Re: Train", at("cy"))):
        await firm.mail("bo", "wren", "Where does the train leave from?", Subject=subject, Cc=copied)
    first, second, third = (each.conversation for each in await firm.records(Request, order="stored"))
    assert first == second != third
