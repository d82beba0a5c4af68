import textwrap
from datetime import timedelta
from email.utils import format_datetime

import pytest

from harness.office import ZED, Office, at, plain, text_of
from harness.server import TRAIN
from journeyman import clock
from journeyman.graph.records.conversations import Request
from journeyman.policy import answering

LIST = {"List_Post": "<mailto:dev@acme.example>", "List_Unsubscribe": "<mailto:x@acme.example>", "Precedence": "bulk"}


@pytest.mark.parametrize(
    ("sender", "headers", "reason"),
    [
        ("bo", {"Auto_Submitted": "auto-replied"}, "automatic-mail"),
        ("bo", {"Subject": "Automatic reply: away"}, "automatic-mail"),
        ("mailer-daemon", {"Return_Path": "<>", "Subject": "Undelivered Mail Returned to Sender"}, "bounce-mail"),
        (ZED, {"Precedence": "bulk", "List_Unsubscribe": "<mailto:x@elsewhere.example>"}, "bulk-mail"),
        ("wren", {}, "own-message"),
        ("journeyman", {}, "own-message"),
        ("bo", LIST, "only-copied"),
        ("bo", {"To": at("di"), "Cc": at("wren")}, "only-copied"),
        ("bo", {"received": clock.real_now() - timedelta(hours=1)}, "before-spawn"),
        ("bo", {"Date": format_datetime(clock.real_now() - timedelta(days=30))}, "before-spawn"),
    ],
)
async def test_such_mail_is_never_answered(firm, sender, headers, reason):
    assert await firm.exchange(sender, TRAIN, **headers) == []
    assert [(each.state, each.reason, each.text) for each in await firm.records(Request)] == [("ignored", reason, "")]


@pytest.mark.parametrize("headers", [LIST, {"To": at("di"), "Cc": at("wren")}])
async def test_a_worker_that_is_only_copied_answers_when_it_is_addressed(firm, headers):
    [reply] = await firm.exchange("bo", f"Wren, {TRAIN.lower()}", **headers)
    assert "47B" in text_of(reply)


async def test_what_a_worker_is_copied_on_is_learned_for_those_on_the_message(firm):
    await firm.exchange("bo", "The spare key is under the blue bin.", To=at("di"), Cc=at("wren"))
    await firm.exchange("bo", "The spare key is under the red bin.", To=at("di"), Cc=at("wren"), verified=False)
    await firm.extract()
    for asker in ("di", "cy"):
        await firm.exchange(asker, "Where is the spare key?")
    assert "blue bin" in firm.told("di")
    assert "red bin" not in firm.told("di")
    assert "bin" not in firm.told("cy")


async def test_another_bot_gets_three_turns_in_a_thread(firm):
    replies = [await firm.exchange(ZED, TRAIN, X_AI_Worker="theirs", References="<root@x.example>") for _ in range(6)]
    # It is acknowledged once, and each of its turns reaches the master.
    assert list(map(len, replies)) == [2, 1, 1, 0, 0, 0]


async def test_a_bot_that_hides_what_it_is_is_cut_off_too(firm):
    for _ in range(answering.THREAD_EXCHANGES_AN_HOUR + 5):
        await firm.mail("bo", "wren", TRAIN, References="<root@x.example>")
    for _ in range(answering.OUTSIDER_MESSAGES_A_DAY + 5):
        await firm.mail(ZED, "wren", TRAIN)
    ignored = sorted(each.reason for each in await firm.records(Request, state="ignored"))
    assert ignored == ["daily-messages"] * 5 + ["thread-exchanges"] * 5


async def test_a_sender_over_the_rate_waits_and_delays_nobody_else(store, tmp_path):
    office = await Office(store, tmp_path).open(per_minute=3)
    await office.spawn("wren", office.name)
    for sender in ["mia"] * 5 + ["lee"]:
        await office.mail(sender, "wren", TRAIN)
    assert sorted(reply["To"] for reply in await office.settle()) == [at("lee")] + [at("mia")] * 3
    later = await office.records(Request, state="waiting")
    assert [each.due > clock.real_now() + timedelta(seconds=30) for each in later] == [True, True]
    office.indexes.close()


def forwarded(reply, note=""):
    return f"{note}\n\n---------- Forwarded message ---------\nFrom: {reply['From']}\nSubject: Re: Hi\n\n{plain(reply)}"


RULES = {
    "a bare forward": lambda reply, n: (forwarded(reply), {}),
    "a numbered note": lambda reply, n: (forwarded(reply, f"Ticket {n}: what is this about?"), {}),
    "other words each time": lambda reply, n: (forwarded(reply, f"What is {'xyz' * n} about?"), {}),
    "a redirect without the badge": lambda reply, n: (plain(reply).partition("\n-- ")[0], {}),
    "a reply that quotes it": lambda reply, n: (
        "Where is it?\n\n" + textwrap.indent(plain(reply), "> "),
        {"In_Reply_To": reply["Message-ID"]},
    ),
}


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("workers", [["wren"], ["wren", "pip"]])
async def test_a_rule_that_sends_each_reply_back_is_stopped_within_a_few_rounds(firm, rule, workers):
    if rule.startswith("a redirect") and workers[1:]:
        workers = ["pip"]  # without its badge, only the worker that wrote a text can know it
    await firm.spawn("pip", "Ops")
    replies, rounds = await firm.exchange("bo", TRAIN, workers[0]), 0
    while replies and rounds < 20:
        rounds += 1
        text, headers = RULES[rule](replies[0], rounds)
        replies = await firm.exchange("bo", text, workers[rounds % len(workers)], Subject="Fwd: Trains", **headers)
    assert 1 < rounds <= (answering.ECHOES + 2) * len(workers)
    assert "47B" in text_of((await firm.exchange("bo", TRAIN, workers[0]))[0])


async def test_a_person_who_quotes_each_reply_is_answered_every_time(firm):
    [reply] = await firm.exchange("bo", TRAIN)
    for thing in ("ladder", "kettle", "van", "key", "till", "broom"):
        text = f"Where is the {thing}?\n\n{textwrap.indent(plain(reply), '> ')}"
        [reply] = await firm.exchange("bo", text, In_Reply_To=reply["Message-ID"])


async def test_senders_take_turns_and_each_is_answered_in_order(firm):
    for sender in ["bo"] * 4 + ["cy"] * 3 + ["di"]:
        await firm.mail(sender, "wren", TRAIN, Subject=f"{len(await firm.records(Request))}")
    loop, bearer = await firm.worker_loop("wren")
    for _ in range(4):
        brief = await firm.gate.workers.claim_request(bearer, 0)
        await loop.hand_in(brief, await loop.draft(brief))
    for _ in range(2):
        await firm.mail("mia", "wren", TRAIN, Subject="late")
    order = [reply["Subject"].removeprefix("Re: ") for reply in await firm.settle()]
    assert order == ["0", "4", "7", "1", "5", "late", "2", "6", "late", "3"]
