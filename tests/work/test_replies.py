import pytest

from harness.office import DOCK, at, plain, refused, text_of
from harness.server import TRAIN
from journeyman.graph.records.conversations import Outgoing, Request
from journeyman.graph.records.memory import Source
from journeyman.org.workers import workers
from journeyman.work.worker.lookup import questions_in
from journeyman.work.worker.recognising import recognise


async def test_a_reply_gives_the_answer_then_its_sources_then_the_badge(firm):
    asked = await firm.mail("bo", "wren", f"Hi Wren,\n\n{TRAIN}\n\nThanks,\nBo", Subject="Trains")
    [reply] = await firm.settle()
    greeting, short, answer, sources, badge = plain(reply).strip().split("\n\n")
    [source] = await firm.records(Source, space="sp_ops")
    assert (greeting, short) == ("Hi Bo,", "47B.")
    assert answer == "“The release train leaves from platform 47B.” [1]"
    assert sources == f"Sources\n[1] Di Tester, {source.time.day} {source.time:%B %Y}, in ops"
    assert badge == f"-- \nWren is an AI worker at {firm.name}. Its master is Mia Tester (mia@acme.example)."
    assert (reply["Subject"], reply["In-Reply-To"], reply["References"]) == ("Re: Trains", asked, asked)
    assert (reply["From"], reply["To"]) == ('"Wren (AI)" <wren@acme.example>', at("bo"))
    assert reply["Auto-Submitted"] == "auto-replied"
    assert "47B" in reply.get_body(("html",)).get_content()


async def test_with_nothing_to_go_on_the_worker_says_so(firm):
    [reply] = await firm.exchange("bo", "How many days of parental leave do we get?")
    assert "I found nothing" in plain(reply)
    assert "Sources" not in plain(reply)


async def test_markup_in_a_source_stays_text(firm):
    await firm.note("ops", "Ops", "The wifi banner says <script>alert(1)</script>.", subject="<b>wifi</b>")
    [reply] = await firm.exchange("bo", "What does the wifi banner say?")
    page = reply.get_body(("html",)).get_content()
    assert "&lt;script&gt;" in page
    assert "<script>" not in page
    assert "<b>wifi" not in page


async def test_a_long_message_id_stays_whole_in_the_reply(firm):
    id = f"<{'x' * 90}@mail.acme.example>"
    await firm.mail("bo", "wren", TRAIN, **{"Message-ID": id})
    [reply] = await firm.settle()
    assert dict(reply.raw_items())["In-Reply-To"] == id


async def test_several_questions_are_answered_with_sources_numbered_throughout(firm):
    [reply] = await firm.exchange("bo", f"{TRAIN} And one more thing. {DOCK}")
    assert "47B.” [1]" in plain(reply)
    assert "NORTH1.” [2]" in plain(reply)


async def test_a_question_in_quoted_text_is_not_a_request(firm):
    text = f"{TRAIN}\n\nOn 3 March 2026, Zed <zed@elsewhere.example> wrote:\n> {DOCK}\n"
    [reply] = await firm.exchange("bo", text)
    assert "47B" in text_of(reply)
    assert "NORTH1" not in text_of(reply)


async def test_thanks_need_no_reply(firm):
    assert await firm.exchange("bo", "Thanks, Wren!\n\nBo", Subject="Re: Trains") == []


async def test_the_same_words_in_two_messages_are_two_requests_and_one_message_is_one(firm):
    for id in ("<1@acme.example>", "<2@acme.example>", "<1@acme.example>"):
        await firm.mail("bo", "wren", TRAIN, **{"Message-ID": id})
    assert sorted(reply["In-Reply-To"] for reply in await firm.settle()) == ["<1@acme.example>", "<2@acme.example>"]


async def test_two_workers_on_one_message_each_answer_the_people(firm):
    await firm.spawn("finch", "Ops")
    replies = await firm.exchange("bo", TRAIN, to=f"{at('wren')}, {at('finch')}")
    assert [(reply["To"], reply["Cc"], "47B" in text_of(reply)) for reply in replies] == [(at("bo"), None, True)] * 2


async def test_a_reply_has_an_address_and_never_becomes_a_source(firm):
    await firm.exchange("bo", DOCK)
    [reply], [request], [source] = [
        await firm.records(k, **w) for k, w in ((Outgoing, {}), (Request, {}), (Source, {"space": "sp_harbour"}))
    ]
    assert (reply.address.made_by, reply.address.made_for) == (request.worker, at("bo"))
    assert (reply.address.origin.run, reply.address.origin.sources) == (request.id, (source.id,))
    assert len(await firm.records(Source)) == 3


async def test_a_successor_finishes_the_work_and_the_stale_actor_is_refused(firm):
    await firm.mail("bo", "wren", TRAIN)
    loop, stale = await firm.worker_loop("wren")
    job = await firm.gate.workers.claim_request(stale, 0)
    drafts = await loop.draft(job)
    await firm.worker_loop("wren", fresh=True)
    assert len(await firm.settle()) == 1
    with refused("credential"):
        await firm.gate.workers.submit(stale, job.lease, drafts)


async def test_a_write_under_an_old_generation_is_refused(firm):
    await firm.mail("bo", "wren", TRAIN)
    loop, bearer = await firm.worker_loop("wren")
    first = await firm.gate.workers.claim_request(bearer, 0)
    drafts = await loop.draft(first)
    second = await firm.gate.workers.claim_request(bearer, 0)
    with refused("stale-lease"):
        await firm.gate.workers.submit(bearer, first.lease, drafts)
    assert await firm.gate.workers.submit(bearer, second.lease, drafts) is None


async def test_a_request_that_keeps_ending_its_worker_is_set_aside(firm):
    await firm.mail("bo", "wren", TRAIN)
    while await firm.gate.workers.claim_request((await firm.worker_loop("wren", fresh=True))[1], 0):
        pass
    assert [(each.state, each.reason) for each in await firm.records(Request)] == [("failed", "kept-failing")]


@pytest.mark.parametrize(
    ("subject", "text", "expected"),
    [
        ("x", "Hi Wren,\n\nWhere do we park?\n\nThanks,\nBo", ["Where do we park?"]),
        ("x", "Wren, could you tell me who supplies pallets?", ["who supplies pallets?"]),
        ("x", "Hello Wren\nHow are you? Who supplies pallets, Wren?", ["Who supplies pallets?"]),
        ("x", "I heard about a fire drill. When is it?", ["I heard about a fire drill. When is it?"]),
        ("Fire drill", "When is it?", ["When is it?"]),
        ("Who supplies pallets?", "", ["Who supplies pallets?"]),
        ("x", "pallet supplier please", ["pallet supplier please"]),
        ("x", "Which supplier is best?", ["Which supplier is best?"]),
        ("Re: x", "Great, thank you!", []),
    ],
)
async def test_the_questions_in_a_message_are_found(firm, subject, text, expected):
    await firm.mail("bo", "wren", text, Subject=subject)
    worker = await firm.credential("worker", (await firm.catalog.read(workers.named, "wren")).id)
    brief = await firm.gate.workers.claim_request(worker.bearer, 0)
    asked = questions_in(brief, await recognise(firm.memory, worker, brief))
    assert [each.question for each in asked] == expected
