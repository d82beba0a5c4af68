"""Mail that is only quoted, mail through a group, and threads without References."""

import base64
from datetime import timedelta
from email.utils import format_datetime

import pytest

from harness.office import COL, NIA, ZED, at, letter, plain, refused
from journeyman import clock
from journeyman.graph.records.erasure import Sealed
from journeyman.graph.records.knowledge import MAY_REPLACE, REPEATS, REPLACES, Record
from journeyman.graph.records.memory import Source
from journeyman.graph.records.org import ORG, Org, Person
from journeyman.graph.records.spaces import Thread
from journeyman.mailbox.reading.parsing import parse
from journeyman.memory.erasure import erasing
from journeyman.memory.pipeline import importing, quoted_mail
from journeyman.memory.upgrading import upgrade_sources
from journeyman.org import legal_holds

ORDER = "Our purchase order number is PO-77812. The firewall change is booked for 20 January."
DAY = clock.real_now().replace(hour=9, minute=0) - timedelta(days=60)


def mail(sender, to, text, day=0, subject="Go-live", **headers):
    date = format_datetime(DAY + timedelta(days=day))
    return parse(letter(sender, to, text, Subject=subject, Date=date, **headers).as_bytes())


def quoting(author, text=ORDER, sender="di", own="Noted, thank you.", day=2, said=0, **headers):
    when = f"{DAY + timedelta(days=said):%d %B %Y %H:%M}"
    body = f"{own}\n\nFrom: Nia Ward <{at(author)}>\nSent: {when}\nTo: Di\nSubject: Go-live\n\n{text}"
    return mail(sender, "bo", body, day, "RE: Go-live", **headers)


async def take(firm, *letters):
    """Without the extractor, which most of these tests don't need."""
    for each in letters:
        await firm.do(importing.import_batch, importing.Batch(space="box", place="Ops", run="run", letters=[each]))


async def held(firm, **where):
    return await firm.records(Source, space="sp_box", order="time", **where)


@pytest.fixture
async def firm(office):
    await office.apply(
        ["bo", "cy", "di"],
        clients=[
            {"name": "Northwind", "domains": ["northwind.example"], "members": [at("bo")], "leads": [at("di")]},
            {"name": "Contoso", "domains": ["contoso.example"], "members": [at("cy")], "leads": [at("di")]},
        ],
        teams=[{"name": "Ops", "leads": [at("di")], "members": [at("bo"), at("cy")]}],
    )
    return office


async def test_a_quoted_mail_answers_behind_its_carriers_wall_and_goes_with_it(firm):
    await firm.take_in("box", "Ops", [quoting(NIA)])
    question = "What is the purchase order number?"
    [cited] = (await firm.ask("bo", question)).sources
    assert "PO-77812" in cited.quote and (cited.author, cited.time.date()) == ("Nia Ward (quoted)", DAY.date())
    assert not (await firm.ask("cy", question)).sources
    quoted, carrier = await held(firm)
    assert quoted.parties == carrier.parties and NIA not in quoted.parties

    await firm.do(erasing.delete_source, carrier.id)
    assert not await held(firm) and not (await firm.search("bo", "purchase order")).hits
    await take(firm, mail(NIA, "di", ORDER))
    assert [each.body.strip() for each in await held(firm)] == [ORDER]


@pytest.mark.parametrize("how", ["itself", "its author", "its original"])
async def test_an_erased_quote_leaves_its_carrier_and_never_comes_back(firm, how):
    await take(firm, carrier := quoting(NIA))
    if how == "its author":
        await firm.do(legal_holds.place, NIA, "A dispute")
        await firm.do(erasing.erase_person, NIA)
        assert any("Nia Ward (quoted)" in each.item for each in await firm.records(Sealed))
    else:
        await take(firm, *[mail(NIA, "di", ORDER, subject="Another subject")] * (how == "its original"))
        await firm.do(erasing.delete_source, (await held(firm, is_quoted=how == "itself"))[0].id)
    await take(firm, carrier, quoting(NIA, sender="bo", own="Here it is again.", day=3))
    assert len(await held(firm)) == 2 and "77812" not in str(await held(firm))


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 0, 2)])
async def test_a_mail_is_kept_once_in_whatever_order_its_copies_come(firm, order):
    wrapped = ORDER.replace(" is ", "\nis ")
    mails = [mail(NIA, "di", ORDER), quoting(NIA), quoting(NIA, wrapped, "bo", "Good.", day=3)]
    for number in order:
        await take(firm, mails[number])
        assert sum("77812" in each.body for each in await held(firm) if each.quoted or each.author == NIA) == 1
    assert not await held(firm, is_quoted=True)


async def test_a_fuller_quote_takes_the_place_of_a_part_and_another_figure_is_another_mail(firm):
    await take(firm, quoting(NIA, ORDER.partition(" The")[0]), quoting(NIA, own="All of it.", day=3))
    assert [each.body for each in await held(firm, is_quoted=True)] == [ORDER]
    long = f"{ORDER} {' '.join(f'word{n}' for n in range(60))}"
    await take(firm, mail(NIA, "di", long), quoting(NIA, long.replace("20", "27"), own="And next.", day=9, said=7))
    assert ["27 January" in each.body for each in await held(firm, is_quoted=True)] == [True]


@pytest.mark.parametrize("said", [-5, 1, 400])
async def test_a_quote_in_a_colleagues_name_changes_nothing_of_theirs(firm, said):
    true, false = (f"We decided that the launch is on {day} May." for day in (4, 19))
    forged = [quoting("cy", text, ZED, f"See {n}.", said=said) for n, text in enumerate((f"Update: {false}", true))]
    await firm.take_in("box", "Ops", [mail("cy", "di", true, subject="Launch"), *forged])
    [cy] = await firm.records(Person, email=at("cy"))
    [own] = await firm.records(Record, author=cy.id)
    for kind in (REPLACES, MAY_REPLACE, REPEATS):
        assert not await firm.catalog.read(lambda tx, kind=kind: tx.neighbours([own.id], kind, "in"))
    assert not await firm.catalog.read(lambda tx: tx.neighbours([own.id], REPEATS))
    quoted = await held(firm, is_quoted=True)
    assert len(quoted) == 2 and all(each.time < DAY + timedelta(days=2) for each in quoted)
    assert "4 May" in (await firm.ask("bo", "When is the launch?")).text
    with refused("not-yours"):
        await firm.do(erasing.delete_source, quoted[0].id, by="cy")


async def test_a_workers_quoted_reply_and_the_request_before_it_are_no_sources(firm):
    await firm.spawn("wren", "Ops")
    asked = "Where does the release train leave from?"
    [reply] = await firm.exchange("bo", asked)
    history = f"Wren wrote:\n{plain(reply)}\nBo wrote:\n> {asked}".replace("\n", "\n> ")
    await firm.mail("bo", "di", f"Di, over to you.\n\n{history}", Cc=at("wren"), In_Reply_To=reply["Message-ID"])
    assert [each.is_quoted for each in await firm.records(Source)] == [False]


async def test_the_upgrade_keeps_what_stored_mail_quotes(firm, monkeypatch):
    with monkeypatch.context() as release:
        release.setattr(quoted_mail, "keep", lambda *_: None)
        await take(firm, quoting(NIA))
    for _ in range(2):
        await firm.catalog.write(lambda tx: tx.put(tx.need(Org, ORG).but(sources_format=1)))
        upgrade_sources(firm.store, firm.catalog.org)
        assert [each.body for each in await held(firm, is_quoted=True)] == [ORDER]


def through(group, author, text="The felt arrives on Monday."):
    headers = {"X_Original_From": f"Dara <{at(author)}>", "List_Post": f"<mailto:{at(group)}>"}
    return mail(group, group, text, **headers)


async def test_only_the_orgs_own_group_can_credit_a_colleague(firm):
    await take(firm, *(through(group, "bo", f"From {group}.") for group in ("buying", ZED, "cy")))
    people = {each.id: each.email for each in await firm.records(Person)}
    assert {each.body.strip(): (people.get(each.author), each.author_name) for each in await held(firm)} == {
        "From buying.": (at("bo"), "Bo Tester"),
        f"From {ZED}.": (None, f"Dara (via {ZED})"),
        "From cy.": (at("cy"), "Cy Tester"),
    }
    await firm.do(erasing.erase_person, at("bo"))
    assert [each.body.strip() for each in await held(firm)] == ["From cy."]


async def test_importing_again_credits_what_was_stored_as_the_groups(firm):
    post = through("buying", NIA)
    await take(firm, post.model_copy(update={"post": None}), post)
    assert [(each.author, NIA in each.parties) for each in await held(firm)] == [(NIA, False)]


def index(replies):
    return base64.b64encode(bytes(range(1, 23)) + b"\0\0\1\2\3" * replies).decode()


FIRST = mail("bo", "di", "Who cleans the silo?", Thread_Index=index(0))


@pytest.mark.parametrize(
    ("reply", "threads"),
    [
        (mail("cy", "mia", "Brightwell.", 90, "Another subject", Thread_Index=index(2)), 1),
        (mail("di", "bo", "Brightwell.", 1, "AW: go-live"), 1),
        (mail("di", "bo", "Brightwell.", 1, "Go-live"), 2),
        (mail("di", "bo", "Brightwell.", 45, "Re: Go-live"), 2),
        (mail("cy", "di", "Brightwell.", 1, "Re: Go-live"), 2),
        (mail(ZED, "bo", "Brightwell.", 1, "Re: Go-live"), 2),
    ],
)
@pytest.mark.parametrize("step", [1, -1])
async def test_a_reply_without_references_finds_its_thread(firm, reply, threads, step):
    await take(firm, *[FIRST, reply][::step])
    assert len({each.thread for each in await held(firm)}) == len(await firm.records(Thread)) == threads


@pytest.mark.parametrize(("headers", "threads"), [({"List_Post": "<mailto:help@acme.example>"}, 1), ({}, 2)])
async def test_two_outsiders_share_a_thread_on_a_list_but_not_in_a_shared_mailbox(firm, headers, threads):
    await take(
        firm, mail(ZED, "help", "Who?", **headers), mail("al@x.example", "help", "Me.", 1, "Re: Go-live", **headers)
    )
    assert len(await firm.records(Thread)) == threads


async def test_a_guess_keeps_a_wall_and_never_mixes_two_clients(firm):
    await firm.take_in(
        "box",
        "Ops",
        [
            mail(NIA, "di", "The silo is red.", Cc=at("bo"), Thread_Index=index(0)),
            mail("di", "bo", "The silo is tall.", 1, "Re: Go-live"),
            mail(COL, "di", "The silo is blue.", 2, "Re: Go-live", Thread_Index=index(1)),
        ],
    )
    seen = {name: sorted(hit.text[12:] for hit in (await firm.search(name, "silo")).hits) for name in ("bo", "cy")}
    assert seen == {"bo": ["red.", "tall."], "cy": ["blue."]}
