"""What a script's token may do to places, and what becomes of a credential that has expired."""

from datetime import timedelta

from harness.office import at
from journeyman import clock
from journeyman.graph.records.audit import AuditEntry
from journeyman.graph.records.credentials import Credential
from journeyman.org.auth import credentials
from journeyman.org.auth.credentials import Bearer
from journeyman.runtime.timers import Timers


async def test_a_leads_script_may_add_a_person_and_no_worker_and_the_log_names_its_token(firm, front):
    await firm.spawn("finch", "Ops")
    script = await firm.do(credentials.issue_for_scripts, 1, may_assign=True, by="di")
    assert await front.rule(script, "POST", "/members/add", {"place": "Harbour", "email": at("finch")}) == "admins-only"
    admins = await front.token("ada", "script")
    assert await front.rule(admins, "POST", "/members/add", {"place": "Harbour", "email": at("finch")}) == "in-person"
    members = await front.token("bo", "script")
    assert await front.rule(members, "POST", "/members/add", {"place": "Harbour", "email": at("cy")}) == "not-yours"

    await front.ok(script, "POST", "/members/add", {"place": "Harbour", "email": at("cy")})
    *by_hand, by_script = await firm.records(AuditEntry, act="member.add", order="number")
    assert by_script.details["token"] == Bearer(script).part("id")
    assert not [each for each in by_hand if "token" in each.details]


async def test_the_timers_clear_a_credential_a_week_after_it_expired(office, monkeypatch):
    lasting = {days: await office.do(credentials.issue_for_scripts, days) for days in (1, 5, 30)}
    later = clock.real_now() + timedelta(days=9)
    monkeypatch.setattr(clock, "real_now", lambda: later)
    await Timers(office.store, None).catch_up()
    kept = [Bearer(token).part("id") for token in (lasting[5], lasting[30], office.token)]
    assert {each.id for each in await office.records(Credential)} == set(kept)
