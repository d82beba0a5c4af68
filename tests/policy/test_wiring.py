"""Rules that a service asks only once it has found what the call is about."""

from harness.agent_scripts import TRAIN, thinking
from harness.office import ZED, at, refused
from journeyman.graph.records.conversations import Call
from journeyman.graph.records.mail import POST_OFFICE
from journeyman.graph.records.tools import ToolCall
from journeyman.inference.tokens import Tokens
from journeyman.org import places
from journeyman.org.auth import credentials
from journeyman.org.auth.credentials import Bearer
from journeyman.org.auth.session import Session
from journeyman.org.people import applying
from journeyman.org.people.org_file import OrgFile
from journeyman.org.spaces import spaces
from journeyman.org.workers import bots, tools
from journeyman.oversight import retirement, terms
from journeyman.policy.authority import Caller, is_one_of
from journeyman.policy.seeing import Material, Reader, platform_allows
from journeyman.work.messages import AbilityUse
from tests.ops.console.conftest import visit
from tests.work.test_outside_tools import TASK, shop

__all__ = ["shop", "thinking", "visit"]


async def test_only_its_master_or_an_admin_changes_or_retires_a_worker(firm, front):
    narrower = terms.Change(call_limit=1)
    for person in ("di", "lee"):  # a lead of its places, and its backup while the master is there
        for service, *arguments in ((terms.amend, narrower), (retirement.plan_handover, None), (retirement.retire,)):
            with refused("not-yours"):
                await firm.do(service, "wren", *arguments, by=person)
    with refused("in-person"):
        await Session(firm.store, Bearer(await front.token("mia", "script"))).write(terms.amend, "wren", narrower)


async def test_only_an_admin_in_person_lets_a_worker_into_a_private_space(firm, front):
    await firm.note("vault", "Ops", "The safe opens with PIN7.", only=["di"])
    with refused("admins-only"):
        await firm.do(spaces.set_reader, "vault", at("wren"), reads=True, by="di")
    script = Session(firm.store, Bearer(await front.token("ada", "script")))
    with refused("in-person"):
        await script.write(spaces.set_reader, "vault", at("wren"), reads=True)


async def test_a_workers_tools_are_listed_and_revoked_by_those_who_answer_for_it(shop):
    [grant] = await shop.grant("search", "Ops")
    with refused("not-yours"):
        await shop.office.do(tools.grants, "wren", by="di")
    with refused("not-yours"):
        await shop.office.do(tools.revoke, "wren", grant.id, by="lee")
    assert await shop.office.do(tools.grants, "wren", by="lee") == [grant]


async def test_a_models_calls_stop_at_the_days_limit(shop):
    office = shop.office
    await shop.grant("search", "Ops")
    await office.do(terms.amend, "wren", terms.Change(call_limit=1))
    await office.mail("bo", "wren", TASK)
    _, bearer = await office.worker_loop("wren")
    lease = (await office.gate.workers.claim_request(bearer, 0)).lease
    with refused("call-limit"):
        await office.gate.workers.use(
            bearer, lease, AbilityUse(Call(ability="search", arguments={"query": TRAIN}), by_model=True)
        )
    with refused("call-limit"):
        await office.gate.workers.call_tool(bearer, lease, Call(ability="tracker__search", arguments={"query": "gate"}))
    assert await office.records(ToolCall) == []


async def test_the_gate_refuses_a_strangers_use_of_what_only_colleagues_may_look_at(firm):
    await firm.mail(ZED, "wren", "Status")
    _, bearer = await firm.worker_loop("wren")
    lease = (await firm.gate.workers.claim_request(bearer, 0)).lease
    with refused("text-is-data"):
        await firm.gate.workers.use(bearer, lease, AbilityUse(Call(ability="status", arguments={})))


async def test_an_actor_cannot_do_anothers_work(firm, front):
    worker, connector = (await firm.worker_loop("wren"))[1], (await firm.credential("connector", POST_OFFICE)).bearer
    for attempt in (
        lambda: firm.gate.people.index_now(worker, []),
        lambda: firm.gate.workers.reserve_call(connector, "a", None, Tokens(1, 1)),
        lambda: firm.memory._extractor(worker),
    ):
        with refused("no-authority"):
            await attempt()
    bot = await Session(firm.store, worker).write(bots.launch, bots.BotTask(task="Look"))
    assert await front.rule(worker.token, "DELETE", f"/bots/{bot.id}") == "no-authority"


async def test_the_forms_that_only_admins_can_send_are_not_offered_to_others(firm, visit):
    di = await visit("di")
    for page in ("/spawn", "/connectors/new"):
        assert "Only an admin" in await di.open(page, 403)


async def test_a_member_cannot_change_a_place_a_space_or_anothers_token(firm, front):
    theirs = Bearer(await front.token("cy")).part("id")
    for service, arguments, options in (
        (places.remove_member, ("Ops", at("cy")), {}),
        (spaces.relink, ("ops", "Harbour"), {"linked": True}),
        (credentials.revoke, (theirs,), {}),
    ):
        with refused("not-yours"):
            await firm.do(service, *arguments, by="bo", **options)


async def test_importing_takes_a_member_of_the_place_and_rebuilding_an_admin(firm):
    await firm.apply(["eve"], teams=[{"name": "Night", "members": [at("eve")], "viewers": [at("bo")]}])
    with refused("not-yours"):
        await firm.note("shifts", "Night", "The night shift starts at ten.", by="bo")
    with refused("admins-only"):
        await firm.gate.people.reindex(firm.session("di").bearer)


async def test_a_script_cannot_give_a_person_another_address(firm, front):
    script = Session(firm.store, Bearer(await front.token("ada", "script")))
    with refused("in-person"):
        await script.write(applying.apply, OrgFile(people=[{"email": at("bo"), "aliases": [at("bob")]}]))


async def test_a_worker_launches_no_bot_over_http(firm, front):
    worker = (await firm.worker_loop("wren"))[1]
    assert await front.rule(worker.token, "POST", "/bots", {"task": "Look"}) == "no-authority"


def test_only_a_person_is_one_of_some_people():
    assert is_one_of(Caller("worker", "same", ""), ["same"], "a lead").rule == "not-yours"


def test_a_platforms_limit_on_an_item_holds_beside_that_on_its_space():
    bo, everyone = Reader("person", addresses=frozenset([at("bo")])), frozenset(["@acme.example"])
    assert platform_allows(bo, Material(space_circle=everyone)) is None
    assert platform_allows(bo, Material(space_circle=everyone, circles=(frozenset([at("cy")]),)))
