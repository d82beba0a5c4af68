"""Checks of authority that only a caller of the wrong kind can show."""

from dataclasses import replace
from itertools import product

import pytest

from harness.office import DOCK, at
from journeyman.graph.records.workers import Worker
from journeyman.mailbox.hand_overs import tending
from journeyman.memory.pipeline import reconciling
from journeyman.memory.verifying import setting
from journeyman.org.people import applying
from journeyman.org.people.org_file import OrgFile
from journeyman.outcomes import Refused
from journeyman.oversight import dry_runs
from journeyman.policy.authority import Caller, may_assign
from journeyman.policy.model_use import ModelUse, local_or_approved, restricted_stays_local
from journeyman.work.gate import telling
from journeyman.work.worker.recognising import request_examples


@pytest.mark.parametrize(("local", "approved", "restricted"), list(product([True, False], repeat=3)))
def test_a_model_that_is_not_local_needs_approval_and_gets_no_restricted_material(local, approved, restricted):
    use = ModelUse(local, approved, restricted)
    assert (local_or_approved(use) is None) == (local or approved)
    assert (restricted_stays_local(use) is None) == (local or not restricted)


def test_only_a_person_can_assign():
    assert may_assign(Caller("person", "id", "", assigns=True)) is None
    assert may_assign(Caller("agent", "id", "", assigns=True))


async def test_only_a_lead_verifies_removes_or_tells_of_an_answer(firm):
    new = setting.NewAnswer(question=DOCK, text="It is NORTH7.", place="Harbour")
    proposed = await firm.do(setting.give, new, by="bo")
    with pytest.raises(Refused, match="a lead of its place"):
        await firm.do(setting.verify, proposed.id, by="bo")
    answer = await firm.do(setting.verify, proposed.id, by="di")
    for act in (setting.remove, telling.tell):
        with pytest.raises(Refused, match="a lead of its place"):
            await firm.do(act, answer.id, by="bo")
    with pytest.raises(Refused, match="a member of Ops"):
        await firm.do(setting.give, new.model_copy(update={"place": "Ops"}), by="lee")


async def test_a_token_passes_no_thread_on_and_drops_no_alias(firm):
    await firm.apply(clients=[{"name": "Northwind", "aliases": ["NW Freight"]}])
    without = OrgFile.model_validate({"clients": [{"name": "Northwind", "aliases": []}]})
    for act, *arguments in [
        (tending.tend, "ho_1", tending.Tending(act="pass-on", to=at("cy"))),
        (applying.apply, without),
    ]:
        with pytest.raises(Refused) as raised:
            await firm.do(
                lambda tx, caller, act=act, given=arguments: act(tx, replace(caller, in_person=False), *given)
            )
        assert raised.value.rule == "in-person"


async def test_each_of_these_calls_is_for_one_kind_of_caller(firm):
    worker, person = (await firm.worker_loop("wren"))[1], firm.session("bo").bearer
    for call in (
        lambda: firm.do(reconciling.revise, [], by="bo"),
        lambda: firm.memory.classify(person, request_examples(), ["Hello"]),
        lambda: firm.gate.people.export_trace(worker, []),
        lambda: firm.gate.people.compare(worker, "va_1"),
    ):
        with pytest.raises(Refused) as raised:
            await call()
        assert not raised.value.rule.startswith("unknown")


async def test_a_worker_at_its_limit_does_no_dry_run(firm):
    worker = await firm.spawn("pip", "Ops", call_limit=1)
    await firm.exchange("bo", DOCK, to="pip")
    with pytest.raises(Refused, match="limit"):
        await firm.catalog.read(lambda tx: dry_runs.check_may_run(tx, tx.need(Worker, worker.id)))
