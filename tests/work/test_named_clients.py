"""Words that name a client stay behind its wall, also at a worker that has never heard of it."""

import pytest

from harness.office import NIA, at, plain, text_of
from journeyman.graph.records.approvals import Approval
from journeyman.graph.records.memory import Source
from journeyman.graph.records.org import ORG, Org
from journeyman.mailbox.approvals import approvers
from journeyman.memory.upgrading import upgrade_sources
from journeyman.org import places
from journeyman.oversight import review_pack

GANTRY = "Why is the blue gantry booked in April?"


@pytest.fixture
async def firm(firm):
    """Pip is in Ops alone. Ed is there too, and works for no client."""
    await firm.apply(
        ["ed"],
        clients=[{"name": "Northwind", "aliases": ["NWT"]}],
        teams=[{"name": "Ops", "members": [at("ed"), at("mia")]}],
    )
    await firm.spawn("pip", "Ops")
    return firm


async def answer(firm, sender, message, text, to="pip"):
    thread = {"In_Reply_To": message["Message-ID"], "References": message["References"]}
    return await firm.exchange(sender, text, to, Subject=message["Subject"], **thread)


async def finds(firm, person, words):
    await firm.extract()
    return any(words in hit.text for hit in (await firm.search(person, words)).hits)


async def passed_on(firm, asker, question=GANTRY, **headers):
    [offer] = await firm.exchange(asker, question, "pip", **headers)
    return next((each for each in await answer(firm, asker, offer, "yes") if at(asker) not in each["To"]), None)


@pytest.mark.parametrize("asker", ["ed", "bo"])
@pytest.mark.parametrize("name", ["Northwind", "NWT", "Harbour's owner", "Northwinds board"])
async def test_an_answer_that_names_a_client_is_not_relayed_by_a_worker_outside_it(firm, asker, name):
    await answer(firm, "di", await passed_on(firm, asker), f"{name} is shutting the Malmo plant.")
    assert "Malmo" not in firm.told(asker) and not await finds(firm, asker, "Malmo")
    assert "I have no answer for you" in firm.told(asker) and "client" not in firm.told(asker)
    assert "I may not pass that on" in firm.told("di")


async def test_an_answer_that_names_no_client_is_relayed(firm):
    await answer(firm, "di", await passed_on(firm, "ed"), "We are painting the Malmo plant.")
    assert "Malmo" in firm.told("ed")


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("Remember this: Northwind's renewal discount is 41 percent.", "Note"),
        ("Remember this: the renewal discount is 41 percent.", "Harbour"),
        ("This is about NWT. Remember this: the renewal discount is 41 percent.", "Note"),
    ],
)
@pytest.mark.parametrize("teacher", ["bo", "ed"])
async def test_a_note_that_names_a_client_is_kept_for_its_author_and_never_shared(firm, teacher, text, subject):
    [kept] = await firm.exchange(teacher, text, "pip", Subject=subject)
    assert "Shall I share" not in text_of(kept)
    [refusal] = await answer(firm, teacher, kept, "Share it with Ops")
    assert "I can't share it there" in text_of(refusal)
    assert await finds(firm, teacher, "41 percent") and not await finds(firm, "cy", "41 percent")
    assert ("client" in firm.told(teacher)) == (teacher == "bo")


async def test_an_earlier_mail_in_the_thread_or_a_forwarded_contact_walls_a_note_too(firm):
    [first] = await firm.exchange("bo", "Is Northwind renewing?", "pip")
    await answer(firm, "bo", first, "Remember this: their discount is 41 percent.")
    forward = f"---------- Forwarded message ---------\nFrom: Nia <{NIA}>\nSubject: Depot\n\nWe close in June."
    await firm.exchange("bo", f"Remember this: the depot closes in June.\n\n{forward}", "pip")
    assert sum("I have kept that" in plain(each) for _, each in firm.posted) == 2 and "Shall I share" not in firm.told(
        "bo"
    )


@pytest.mark.parametrize("asker", ["bo", "ed"])
@pytest.mark.parametrize(("question", "subject"), [("Why is Northwind leaving us?", "Hm"), (GANTRY, "Harbour")])
async def test_a_question_that_names_a_client_goes_only_to_someone_assigned(firm, asker, question, subject):
    await firm.apply(teams=[{"name": "Ops", "leads": [at("cy")]}])  # Cy would come first
    mail = await passed_on(firm, asker, question, Subject=subject)
    assert mail["To"] == at("di") and "I can pass no answer on" in text_of(mail)
    await answer(firm, "di", mail, "Because of the price.")
    assert "price" not in firm.told(asker) and firm.told("cy") == ""


async def test_a_question_is_withheld_from_someone_who_leaves_the_client_before_it_is_sent(firm):
    [offer] = await firm.exchange("bo", "Why is Northwind leaving us?", "pip")
    await firm.mail("bo", "pip", "yes", In_Reply_To=offer["Message-ID"])
    await firm.work()
    await firm.do(places.remove_member, "Harbour", at("di"))
    await firm.settle()
    assert firm.told("di") == ""


async def test_asking_about_a_client_reads_the_same_as_asking_about_no_client(firm):
    said = []
    for name in ("Northwind", "Southwind"):
        [offer] = await firm.exchange("ed", f"Why is {name} leaving us?", "pip")
        [done] = [each for each in await answer(firm, "ed", offer, "yes") if each["To"] == at("ed")]
        said.append((plain(offer) + plain(done)).replace(name, "X"))
    assert said[0] == said[1]


async def test_a_worker_hands_no_client_words_to_a_worker_outside_that_client(firm):
    await firm.spawn("kit", "Ops")
    [reply] = await firm.exchange("bo", "Ask Kit: is Northwind leaving?", "pip")
    assert "can't take part" in text_of(reply)


async def test_only_someone_assigned_approves_a_reply_to_a_question_that_names_a_client(firm):
    await firm.spawn("kit", "Ops", autonomy="drafts-only")
    await firm.exchange("bo", "Is Northwind leaving?", "kit")
    [approval] = await firm.records(Approval)
    assert await firm.catalog.read(approvers.of, approval) == [(await firm.session("di").caller()).id]


@pytest.mark.parametrize(("comment", "shown"), [("It moved.", True), ("Northwind moved it.", False)])
async def test_a_complaint_opens_no_client_words_to_the_master(firm, comment, shown):
    [reply] = await firm.exchange("bo", "Where does the release train leave from?", "pip")
    [offer] = await answer(firm, "bo", reply, f"That's wrong. {comment}")
    await answer(firm, "bo", offer, "yes")
    assert bool((await firm.do(review_pack.pack, "pip", by="mia")).samples) == shown


async def test_a_note_that_an_older_release_shared_goes_behind_the_wall_of_the_client_it_names(firm):
    [kept] = await firm.exchange("bo", "Remember this: Fabrikam's discount is 41 percent.", "pip")
    await answer(firm, "bo", kept, "yes")
    await firm.apply(clients=[{"name": "Fabrikam", "members": [at("bo")]}])
    assert await finds(firm, "ed", "41 percent")
    await firm.catalog.write(lambda tx: tx.put(tx.need(Org, ORG).but(sources_format=1)))
    upgrade_sources(firm.store, firm.catalog.org)
    assert await finds(firm, "bo", "41 percent") and not await finds(firm, "ed", "41 percent")
    assert len([each for each in await firm.records(Source) if each.may_hold]) == 1
