"""An invitation reaches its person and not its maker, and a change of the way to them is told."""

import re

from harness.office import at, refused
from harness.server import Server
from journeyman.graph.records.org import ORG, Org, Person
from journeyman.graph.records.workers import Worker
from journeyman.ops.server.home import Home
from journeyman.org.auth import invitations
from journeyman.org.people import people
from journeyman.org.server import operating
from tests.org.routes import everything

ACCEPT = ("POST", "/sign-in/invitation")


async def test_only_the_mail_holds_the_secret(front):
    office = front.office
    office.public_url = "https://journeyman.acme.example"
    await office.restart()
    answer = await front.ok(await front.token("ada"), "POST", "/invitations", {"email": at("mia")})
    assert "jm." not in str(answer) and not answer["waits_for_mailbox"]
    assert [message["To"] for message in await office.send()] == [at("mia")]
    invitation = re.search(r"https://journeyman.acme.example/enter\?token=(\S+)", office.told("mia"))[1]
    assert invitation[-48:] not in str(await office.catalog.read(everything))
    assert (await front.ok(invitation, *ACCEPT))["email"] == at("mia")


async def test_a_mail_that_arrived_though_it_was_tried_again_still_works(front):
    await front.office.do(invitations.invite, at("mia"))
    first = await front.office.permit()
    await front.office.credential("connector", first.message.connector, fresh=True)
    assert await front.office.send()
    await front.ok(first.message.text.split()[-1], *ACCEPT)


async def test_one_that_was_replaced_or_whose_person_left_is_not_sent(office):
    for name in ("mia", "mia", "lee"):
        await office.do(invitations.invite, at(name))
    await office.do(people.leave, at("lee"))
    assert [message["To"] for message in await office.send()] == [at("mia")]


async def test_one_that_an_admin_printed_before_the_upgrade_has_lapsed(front):
    [ada], [mia] = [await front.office.records(Person, email=at(name)) for name in ("ada", "mia")]
    printed = await front.office.catalog.write(invitations.issue, ada.id, mia)
    assert await front.rule(printed.invitation, *ACCEPT) == "credential"


async def test_a_new_alias_or_address_is_told_to_the_old_address_and_the_leads(firm, front):
    invitation = await front.invitation("bo")
    await firm.apply([{"email": at("bo"), "name": "Bo Lind"}])
    assert await firm.send() == []
    for entry in ({"email": at("bo"), "aliases": [at("mine")]}, {"email": at("mine"), "aliases": []}):
        await firm.apply([entry])
        sent = await firm.send()
        assert sorted(message["To"] for message in sent) == [at("bo"), at("di")]
        assert all(at("mine") in message.get_body(("plain",)).get_content() for message in sent)
    assert await front.rule(invitation, *ACCEPT) == "credential"


async def test_the_directorys_change_of_an_address_is_told_too(firm, front):
    scim = (await front.ok(await front.token("ada"), "POST", "/scim-token", {}))["token"]
    [bo] = await firm.records(Person, email=at("bo"))
    await front.ok(scim, "PUT", f"/scim/v2/Users/{bo.id}", {"userName": at("mine")})
    await firm.send()
    assert at("mine") in firm.told("bo") and at("mine") in firm.told("di")


async def test_with_no_mailbox_it_waits_and_only_the_servers_home_prints_one(front, tmp_path):
    office = front.office
    await office.catalog.write(lambda tx: tx.put(tx.need(Org, ORG).but(system_mailbox=None)))
    assert not await office.records(Worker)
    laptop, own = Server(tmp_path / "laptop"), Server(tmp_path / "own")
    own.home.mkdir(parents=True, exist_ok=True)
    Home(own.home).settings.write_text(f'store = "{tmp_path / "catalog.db"}"')
    with front.listening() as url:
        Home(own.home).announce(url)
        ada = {"JOURNEYMAN_URL": url, "JOURNEYMAN_TOKEN": await front.token("ada")}
        waiting = laptop.run("person", "invite", at("mia"), env=ada)
        assert waiting["waits_for_mailbox"] and "invitation" not in waiting
        assert laptop.invoke("org", "invite", office.catalog.org, at("mia")).exit_code == 3
        printed = [own.run("person", "invite", at("mia"), env=ada), own.run("org", "invite", waiting["org"], at("lee"))]
    assert [(await front.ok(each["invitation"], *ACCEPT))["email"] for each in printed] == [at("mia"), at("lee")]
    with refused("unknown-org"):
        await office.store.catalog("nowhere").write(operating.let_person_in, at("mia"), invitations.LIFETIME)
