"""Each condition of the sending rules, met by a worker that hands in what it shouldn't."""

from harness.agent_scripts import TRAIN
from harness.office import DOCK, at
from journeyman.graph.records.conversations import Outgoing
from journeyman.memory.queues import to_redraw
from journeyman.memory.results import ClientName
from journeyman.org import places
from journeyman.work.messages import ClientChoice, Draft


async def hand_in(firm, **parts):
    """The rule that refuses this draft for the waiting request, if one does."""
    _, bearer = await firm.worker_loop("wren")
    brief = await firm.gate.workers.claim_request(bearer, 0)
    refusal = await firm.gate.workers.submit(bearer, brief.lease, [Draft("everyone", "Words", **parts)])
    return refusal and refusal.rule


async def client(firm, name):
    return ClientName(id=(await firm.do(places.named, name)).id, name=name)


async def test_a_draft_may_not_name_or_carry_a_client_that_a_reader_lacks_or_rest_on_a_lost_source(firm):
    contoso, northwind = await client(firm, "Contoso"), await client(firm, "Northwind")
    await firm.mail("bo", "wren", TRAIN)
    for parts in ({"carries": contoso.id}, {"choice": ClientChoice("Which?", [contoso])}, {"basis": ["src_gone"]}):
        assert await hand_in(firm, **parts) == "everyone-may-see", parts
    assert await hand_in(firm, carries=northwind.id) is None


async def test_a_bound_thread_takes_no_other_clients_source_or_words(firm):
    asked = await firm.mail("di", "wren", "What is Northwind's door code for the loading dock?")
    await firm.settle()
    await firm.mail("di", "wren", TRAIN, In_Reply_To=asked)
    theirs = (await firm.ask("di", DOCK, "Contoso")).sources
    assert await hand_in(firm, citations=theirs) == "client-wall"
    assert await hand_in(firm, carries=(await client(firm, "Contoso")).id) == "client-wall"
    assert await hand_in(firm, citations=(await firm.ask("di", DOCK, "Northwind")).sources) is None


async def test_a_reply_is_withheld_when_one_of_its_sources_becomes_another_clients(firm):
    citations = [*(await firm.ask("di", DOCK, "Northwind")).sources, *(await firm.ask("di", TRAIN)).sources]
    await firm.mail("di", "wren", DOCK)
    assert await hand_in(firm, citations=citations) is None
    await firm.do(to_redraw.relink, "ops", "Summit", linked=True)
    assert await firm.send() == []
    assert [each.reason for each in await firm.records(Outgoing, state="withheld")] == ["client-wall"]


async def test_a_reply_is_withheld_when_its_worker_has_left_the_place(firm):
    await firm.mail("bo", "wren", TRAIN)
    await firm.work()
    await firm.do(places.remove_member, "Ops", at("wren"))
    await firm.settle()
    assert firm.told("bo") and "47B" not in firm.told("bo")
