"""How a chat model reads threads, and judges what replaces what."""

import threading
from datetime import timedelta

import pytest

from harness.office import at
from harness.statements import JANUARY, MARCH, say
from journeyman.graph.records.knowledge import MAY_BEAR_ON, MAY_REPLACE, REPLACES, Record
from journeyman.graph.store import Link
from journeyman.mailbox.letter import Letter, Party
from journeyman.memory.extraction import by_model
from journeyman.memory.extraction.notes import Message

LEAD_IN = "After a long morning of talking it over with everyone, here is the outcome."
DECISIONS = ["We will paint the yard blue.", "We will move the bins to the gate.", "We will sell the old van."]


def letters(same_thread):
    return [
        Letter(
            ref=str(number),
            sender=Party(at("bo")),
            time=MARCH[1] + timedelta(hours=number),
            subject="Yard" if same_thread else text,
            body=f"{LEAD_IN} {text}",
            parents=("0",) * bool(number and same_thread),
        )
        for number, text in enumerate(DECISIONS)
    ]


def noting(data):
    texts = " ".join(each["text"] for each in data.get("messages", ()))
    notes = [
        {"kind": "decision", "quote": each, "about": "yard", "statement": each} for each in DECISIONS if each in texts
    ]
    return {"notes": notes, "opinions": []}


async def use(office, scripted):
    office.chat_model = scripted.settings()
    await office.restart()


async def test_a_thread_is_read_in_one_call_and_its_records_rest_on_all_of_it(firm, scripted):
    scripted.script = noting
    await use(firm, scripted)
    await firm.take_in("yard", "Ops", letters(same_thread=True))
    assert [len(each["messages"]) for each in scripted.prompts if "messages" in each] == [3]
    records = await firm.records(Record, space="sp_yard", kind="decision")
    assert sorted(each.quote for each in records) == sorted(DECISIONS)
    assert len({each.source for each in records}) == 3
    assert all(set(each.basis) == {other.source for other in records} for each in records)


async def test_several_threads_are_read_at_once(firm, scripted):
    all_there = threading.Barrier(3, timeout=30)

    def script(data):
        if "messages" in data:
            all_there.wait()
        return noting(data)

    scripted.script = script
    await use(firm, scripted)
    await firm.take_in("yard", "Ops", letters(same_thread=False))
    assert [each.extractor for each in await firm.records(Record, space="sp_yard", kind="decision")] == [
        "model/1/scripted"
    ] * 3


def test_a_thread_that_does_not_fit_takes_several_calls():
    messages = [Message(str(number), "Bo", MARCH[1], "Yard", "word " * 100) for number in range(5)]
    assert [len(each) for each in by_model.in_calls(messages, 1200)] == [2, 2, 1]
    assert [len(each) for each in by_model.in_calls(messages, 10)] == [1] * 5


def changes(tx):
    records = [each.id for each in tx.find(Record, space="sp_buying")]
    return [link.type for kind in (REPLACES, MAY_REPLACE, MAY_BEAR_ON) for link in tx.neighbours(records, kind)]


@pytest.mark.parametrize(
    ("before", "now", "opinion", "link"),
    [
        ("The office is closed on 3 May.", "The office is closed on 9 May.", None, MAY_REPLACE),
        ("The office is closed on 3 May.", "The office is closed on 9 May.", True, REPLACES),
        ("The office is closed on 3 May.", "The office is closed on 9 May.", False, MAY_BEAR_ON),
        (JANUARY[0], MARCH[0], True, REPLACES),
        (JANUARY[0], MARCH[0], False, MAY_REPLACE),
    ],
)
async def test_a_models_opinion_moves_a_change_by_one_step(firm, scripted, before, now, opinion, link):
    scripted.script = lambda _: {"opinions": [] if opinion is None else [{"pair": 0, "replaces": opinion}]}
    await use(firm, scripted)
    await say(firm, (before, JANUARY[1]))
    await say(firm, (now, MARCH[1]))
    [[pair]] = [each["pairs"] for each in scripted.prompts]
    assert (pair["older"]["text"], pair["newer"]["text"]) == (before, now)
    assert await firm.catalog.read(changes) == [link]


async def test_an_extractor_cannot_link_records_by_revising(firm):
    [one], [other] = (
        await say(firm, JANUARY),
        await say(firm, ("We decided to paint the yard blue.", MARCH[1]), subject="Yard"),
    )
    await firm.catalog.write(lambda tx: tx.unlink(tx.neighbours([other.id], MAY_BEAR_ON)))
    await firm.memory.revise_changes(
        (await firm.credential("extractor", "extractor")).bearer, [Link(other.id, REPLACES, one.id)]
    )
    assert await firm.catalog.read(changes) == []
