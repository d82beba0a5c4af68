"""A full queue pushes back on whoever fills it, and on nobody else."""

import pytest

from harness.office import at
from journeyman.graph.records.conversations import Request
from journeyman.mailbox.accounts import traffic
from journeyman.mailbox.inbound import inbox
from journeyman.mailbox.letter import Letter, Party
from journeyman.memory.pipeline import importing
from journeyman.memory.queues import to_index
from journeyman.outcomes import Unavailable

TRAIN = "Which platform does the release train leave from?"


async def test_a_flooded_worker_takes_no_more_and_says_so_and_another_still_answers(firm, monkeypatch):
    monkeypatch.setattr(inbox, "MOST_WAITING", 2)
    await firm.spawn("finch", "Ops")
    for worker in ("wren", "wren", "wren", "wren", "finch"):
        await firm.mail("bo", worker, TRAIN)
    await firm.settle()
    assert firm.told("bo").count("has not taken yours") == 2  # one mail, as text and as HTML
    refused = await firm.records(Request, state="failed")
    assert ([each.reason for each in refused], len(await firm.records(Request, state="done"))) == (
        ["queue-full"] * 2,
        3,
    )
    await firm.do(traffic.retry, refused[0].id)
    assert len(await firm.settle()) == 1


async def test_an_import_is_told_to_wait_and_then_put_off_until_the_extractor_catches_up(firm, monkeypatch):
    monkeypatch.setattr(to_index, "MOST_WAITING", 3)

    async def take(number):
        letter = Letter(ref=str(number), sender=Party(at("bo")), body=f"Note {number}")
        return await firm.do(
            importing.import_batch, importing.Batch(space="ops", place="Ops", run="r", letters=[letter])
        )

    assert [(await take(number)).crowded for number in range(3)] == [False, True, True]
    with pytest.raises(Unavailable):
        await take(3)
    await firm.extract()
    assert (await take(3)).kept == 1
