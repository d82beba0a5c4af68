"""Two extractors find what one would."""

import asyncio
from datetime import timedelta

from harness.office import at
from harness.statements import MARCH
from journeyman.graph.records.knowledge import Record
from journeyman.mailbox.letter import Letter, Party
from journeyman.memory.erasure import erasing
from journeyman.memory.knowledge import organizational
from journeyman.memory.pipeline import importing
from journeyman.memory.pipeline.extractor import Extractor
from journeyman.memory.queues import to_index
from journeyman.org.auth.session import Session


async def arrives(firm, text, time, thread, author="bo"):
    fields = {"ref": text, "thread": thread, "subject": "Pallets", "body": text, "time": time, "is_mail": False}
    batch = importing.Batch(
        space="buying", place="Ops", run="run", letters=[Letter(sender=Party(at(author)), **fields)]
    )
    await firm.do(importing.import_batch, batch)


async def hire(firm, name):
    credential = await firm.credential("extractor", name)
    return Extractor(credential, firm.gate.extractors, firm.memory, firm.models), Session(firm.store, credential.bearer)


async def test_a_reply_is_not_read_while_another_extractor_indexes_what_it_answers(firm):
    (one, as_one), (other, _) = await hire(firm, "one"), await hire(firm, "other")
    await arrives(firm, *MARCH, "t")
    held = await as_one.write(to_index.claim)
    await arrives(firm, "Agreed.", MARCH[1] + timedelta(hours=1), "t", author="cy")
    await other.run(0)
    await one._index(held)
    await one.run(0)
    [record] = await firm.records(Record, space="sp_buying")
    assert (await firm.do(organizational.show, record.id, by="bo")).confirmations == 1


async def test_a_source_that_is_erased_while_it_is_indexed_leaves_nothing_in_the_index(firm, monkeypatch):
    extractor, as_extractor = await hire(firm, "one")
    await arrives(firm, *MARCH, "t")
    [claimed] = await as_extractor.write(to_index.claim)
    indexes, upkeep = firm.memory._indexes, []
    index, put = await indexes.index(firm.catalog.org, "sources"), indexes.put
    before = index.size()

    async def overtaken(*arguments):
        await firm.do(erasing.delete_source, claimed.source.id)
        upkeep.append(asyncio.create_task(firm.memory.do_upkeep()))
        await asyncio.wait(upkeep, timeout=0.5)
        await put(*arguments)

    monkeypatch.setattr(indexes, "put", overtaken)
    await extractor._index([claimed])
    await upkeep[0]
    assert index.size() == before
