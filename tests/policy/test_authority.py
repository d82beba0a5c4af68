"""Who may call each service. Everyone else is refused before it looks at its arguments."""

import importlib
import inspect
from dataclasses import replace

import pytest

from journeyman.outcomes import Refused
from journeyman.policy.authority import Caller

CALLERS = {
    "admin": Caller("person", "pe_1", "cr_1", admin=True, in_person=True, person="pe_1"),
    "admin's script": Caller("person", "pe_1", "cr_1", admin=True, person="pe_1"),
    "person": Caller("person", "pe_1", "cr_1", in_person=True, person="pe_1"),
    "script": Caller("person", "pe_1", "cr_1", person="pe_1"),
    "agent": Caller("agent", "ag_1", "cr_1", person="pe_1"),
    "person's bot": Caller("bot", "bt_1", "cr_1", person="pe_1"),
    "worker's bot": Caller("bot", "bt_1", "cr_1", worker="wk_1"),
    "worker": Caller("worker", "wk_1", "cr_1", worker="wk_1"),
    **{kind: Caller(kind, kind, "cr_1") for kind in ("connector", "extractor", "policy", "memory", "scim", "operator")},
}
CALLERS["worker with an admin's marks"] = replace(CALLERS["worker"], admin=True, in_person=True)
WORKERS = ("worker", "worker with an admin's marks")
PEOPLE = ("admin", "admin's script", "person", "script")

OPEN_TO = {
    ("admin",): """
        mailbox.mailboxes.check mailbox.teams.bots.check memory.erasure.erasing.erase_person
        memory.feeds.managing.may_add memory.feeds.managing.add memory.feeds.managing.identify
        memory.erasure.legal_holds.lift memory.erasure.retention.set_days memory.sessions.app_rules.change
        org.costs.set_limit org.invitations.invite org.people.rejoin org.people.empower org.providers.check_may_set
        org.changing_places.set_domains org.scim.tokens.issue
        org.spawning.spawn org.tools.check work.model_calls.approve""",
    ("admin", "admin's script"): """
        mailbox.connectors.listing mailbox.connectors.retry mailbox.mailboxes.send_probe mailbox.teams.bots.remove
        mailbox.teams.bots.profile mailbox.traffic.inbox mailbox.traffic.outbox mailbox.traffic.quarantine
        mailbox.traffic.retry memory.erasure.erasing.since_the_start memory.feeds.registering.register
        memory.erasure.legal_holds.place memory.erasure.legal_holds.listing memory.queues.readings.reextract
        memory.erasure.retention.listing ops.checklist.steps ops.doctor.examining._sign_in_the_log
        org.applying.apply org.applying.add_person org.audit_log.names org.audit_log.head
        org.changing_places.set_team org.costs.limits org.outlook.of
        org.people.leave org.providers.show org.scim.tokens.revoke org.spawning.preview org.tenants.register
        org.tenants.listing org.tools.remove org.tools.servers work.inquiries.explain work.inquiries.trace
        work.kill_switch.stops work.model_calls.show""",
    ("admin", "person"): """
        memory.feeds.choosing.choose memory.feeds.managing.to_join memory.feeds.managing.remove
        memory.knowing.lessons.correct memory.knowing.lessons.remove memory.sessions.pool.place org.agents.attach
        org.console_links.issue org.credentials.issue_for_scripts""",
    PEOPLE: """
        mailbox.transcripts.listing mailbox.transcripts.show memory.feeds.managing.kept_by
        memory.feeds.overview.companys memory.sessions.app_rules.show memory.sessions.linking.own_spaces
        memory.sessions.pool.listing org.agents.listing org.agents.remove org.costs.report org.credentials.held_by
        org.making_places.create org.people.listing org.people.to_pick_from org.rolls.of_people org.rolls.person
        org.sign_ins.sign_out work.approving.listing work.approving.show work.held.listing work.own_jobs.listing
        work.own_jobs.cancel work.ratings.rate work.reviews.due""",
    (*PEOPLE, "agent", "person's bot"): "memory.knowing.cards.known_to memory.sessions.reach.Reach",
    (*PEOPLE, *WORKERS, "agent"): "org.bots.launch",
    (*PEOPLE, *WORKERS, "agent", "person's bot", "worker's bot"): """
        org.bots.listing org.bots.finish org.readers.reader_for""",
    WORKERS: "memory.knowing.lessons.learn",
    ("connector",): """
        mailbox.mailboxes.own mailbox.outbox.any_due mailbox.outbox.report mailbox.teams.bots.own
        memory.feeds.rounds.own work.tool_calls.take""",
    ("extractor",): """
        memory.queues.chores.any_waiting memory.queues.chores.claim memory.queues.readings.any_due
        memory.queues.readings.claim memory.pipeline.recording.plan memory.pipeline.shelving._current""",
    (*WORKERS, "connector", "extractor", "policy", "memory"): "org.credentials.renew",
    ("scim",): """
        org.scim.users.listing org.scim.users.create org.scim.users.show org.scim.groups.listing
        org.scim.groups.create org.scim.groups.show""",
    ("operator",): "org.operating.open_account org.operating.accounts org.operating.orgs org.operating._check",
}


def answer(tx, name, caller):
    module, _, function = name.rpartition(".")
    service = getattr(importlib.import_module(f"journeyman.{module}"), function)
    needed = [each for each in list(inspect.signature(service).parameters.values())[2:] if each.default is each.empty]
    try:
        service(tx, caller, **{each.name: None for each in needed})
    except Refused as refusal:
        return refusal.rule
    return "allowed"


@pytest.mark.parametrize("allowed", OPEN_TO, ids=lambda allowed: ", ".join(allowed))
async def test_a_service_refuses_all_others_at_once(office, allowed):
    cases = [(name, who) for name in OPEN_TO[allowed].split() for who in CALLERS if who not in allowed]
    answers = await office.catalog.read(lambda tx: {(name, who): answer(tx, name, CALLERS[who]) for name, who in cases})
    assert {
        case: rule for case, rule in answers.items() if rule not in ("no-authority", "admins-only", "in-person")
    } == {}
