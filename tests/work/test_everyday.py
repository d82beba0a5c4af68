"""Requests as people write them, and what a worker says of those that it doesn't understand."""

from datetime import timedelta

import pytest

from harness.office import DOCK, at, plain
from journeyman import clock
from journeyman.graph.records.conversations import Citation
from journeyman.graph.records.jobs import Job
from journeyman.language.detection import UNKNOWN, other_language
from journeyman.language.questions import core_of
from journeyman.language.sentence_kinds import kind_of
from journeyman.org.people import people
from journeyman.oversight import kill_switch
from journeyman.work.ability import Said
from journeyman.work.worker import reply_text

NOT_DONE, ENGLISH, UNCLEAR = (reply_text.NOT_UNDERSTOOD[kind] for kind in ("order", "foreign", "remark"))
EVERYDAY = {
    "remnid me tomorow to call the haulier": ["I'll remind you", "“to call the haulier”"],
    "Don't let me forget to book the van tomorrow": ["I'll remind you"],
    "remind me every Monday at 9 to water the plants": ["can't repeat"],
    "Remind me tomorrow. Book the van.": ["“Book the van.”"],
    "Remind me in 2 days to check the gate. Also book me a taxi.": ["I'll remind you", NOT_DONE],
    "whats open on harbor?": ["nothing open in Harbour"],
    "What's open on Harbour and what changed last month on Ops?": ["in Harbour", "in Ops since"],
    "Two things:\n1. What is open on Ops?\n2. Which platform does the release train leave from?": ["in Ops", "47B"],
    "Hey wren can u sumarise this thread thx": ["nothing earlier in this thread"],
    "who knows abuot the release train?": ["Di Tester (di@"],
    "Send me a daily digest for Ops": ["once a week"],
    "Can you book a meeting room for Thursday?": [NOT_DONE],
    "Please send the door code to nia@northwind.example": [NOT_DONE, "NORTH1"],
    "Could you tell me the door code for the loading dock?": ["NORTH1"],
    "Kannst du mich am Freitag an die Rechnung erinnern?": [ENGLISH],
    "请在星期五提醒我打电话": [ENGLISH],
    "Czy możesz mi przypomnieć o spotkaniu?": [ENGLISH],
    "Could you nudge me on Wendesday about payroll?": ["I'll remind you on Wednesday"],
    "anything outstanding for Harbour?": ["nothing open in Harbour"],
    "Hallo Wren, bei wem kaufen wir eigentlich unsere Paletten? Danke!": [ENGLISH, "auf Englisch"],
    "Bonjour, peux-tu me rappeler demain à 9h d'appeler le transporteur ? Merci": [ENGLISH, "en anglais"],
    "What sort of things can you actually do for me?": ["- Get me a person"],
    "any news on that thing we talked about?": [reply_text.NOT_UNDERSTOOD["vague"]],
    "whos the best person to talk to about the release train?": ["Di Tester (di@"],
    "I was off last week. What did I miss on Ops?": ["in Ops since"],
    "What did I miss?": ["which team or project", "such as Ops."],
    "I'd love a short roundup of what's going on in ops every Friday afternoon.": ["for Ops every Friday", "14:00"],
    "What have I got lined up with you at the moment?": ["The weekly digest for Ops"],
    "Actually scrap the payroll one, I already did it.": ["Cancelled: A reminder “about payroll”"],
    "I don't need the van reminder any more": ["Write “cancel” and its code"],
    "The spare key is now at reception. Keep that in mind.": ["I'll remember that", "“The spare key is now"],
    "Could you get Mia to send the count? Keep on at her if she doesn't.": [NOT_DONE, "I do understand “Chase this"],
    "Ricordami domani di chiamare Mia": [UNCLEAR, "ask again in English"],
    "The lift is stuck, can you call the engineer?": [NOT_DONE],
    "Text me on Monday so that I remember to pay": [UNCLEAR, "I do understand “Remind me"],
    "Ping the carrier about the loading dock": [NOT_DONE],
    "Let Mia know I'm sick today": [NOT_DONE],
    "I need the price list sent to the shops by Monday": [NOT_DONE],
    "Any chance you could order more bags?": [NOT_DONE],
    "The release train needs a new platform, sort it out would you": [NOT_DONE],
    "Get on Mia's case about the release train if she hasn't sent it": [NOT_DONE, "I do understand “Chase this"],
    "The release train leaves from another platform these days.": ["search for your words", "47B", "Shall I remember"],
    "FYI the gate is now blue, please keep that in mind.": ["I'll remember that", "“The gate is now blue.”"],
    "I'd like a roundup of what's been decided in Ops, every Monday.": ["for Ops every Monday"],
    "Send me a summary of pallet prices every Monday": ["whole teams and projects", "such as Ops."],
    "Was off for two weeks. Anything I should know on Ops?": ["in Ops since"],
    "I'm off to Hamburg - which platform does the release train leave from?": ["Nothing fits all", "47B"],
    "Mia needs the paperwork, get it to her today": [NOT_DONE],
    "Could I have a reminder for tomorrow, warehouse reopens": ["I'll remind you", "“warehouse reopens”"],
    "hmm": [UNCLEAR],
    "yes": ["no open offer"],
}


async def test_no_reply_takes_a_request_for_a_search_that_found_nothing(firm):
    for text, parts in EVERYDAY.items():
        [reply] = map(plain, await firm.exchange("bo", text))
        assert all(part in reply for part in parts), (text, reply)
        assert "I found nothing" not in reply and "Shall I ask" not in reply, (text, reply)
        assert (NOT_DONE in reply) == (NOT_DONE in parts), (text, reply)


async def test_a_question_without_its_mark_is_searched_for_and_no_hint_is_given_at_random(firm):
    [reply] = map(plain, await firm.exchange("bo", "Please tell me the name of our insurer for the vans."))
    assert "I found nothing" in reply and "remember" not in reply
    for text in ("Cancel the Brightbean order", "Cancela el pedido de Brightbean por favor"):
        [reply] = map(plain, await firm.exchange("bo", text))
        assert "I do understand" not in reply


@pytest.mark.parametrize(
    ("question", "core"),
    [
        ("Who do we buy from next year?", "Who do we buy from?"),
        ("We're moving, so who is on call over Christmas?", "who is on call?"),
        ("I rang Oakline - what is their number?", None),
        ("For Northwind, what is the door code?", None),
        ("What happened this week?", None),
    ],
)
def test_a_question_is_shortened_only_where_the_rest_stands_alone(question, core):
    assert core_of(question) == core


async def test_a_question_is_never_loosened_into_one_about_another_client(firm):
    [reply] = map(plain, await firm.exchange("bo", f"I'm visiting Contoso, {DOCK}"))
    assert "I found nothing" in reply and "NORTH1" not in reply


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Escalate this to the carrier", "order"),
        ("Order more paper bags", "order"),
        ("Make sure the van gets serviced.", "order"),
        ("Can we get the wifi code changed?", "order"),
        ("Why don't you file the claim?", "order"),
        ("Are you able to tell me the door code?", "question"),
        ("Can I get the updated price list?", "question"),
        ("I need the latest signed contract", "question"),
        ("Explain the returns process", "question"),
        ("Yesterday the van broke down", "remark"),
        ("Sent the invoice this morning", "remark"),
        ("Looks like the lift is stuck", "remark"),
        ("Reason the van was late", "remark"),
        ("order number for the pallets", "remark"),
    ],
)
def test_an_order_is_told_by_its_shape(text, kind):
    assert kind_of(text) == kind


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Wer liefert Paletten?", "de"),
        ("Vem levererar våra pallar?", "sv"),
        ("Mikor lesz a leltár?", "hu"),
        ("パレットはどこから買っていますか？", "ja"),
        ("Когда будет инвентаризация?", UNKNOWN),
        ("Van der Meer contact details?", None),
        ("Los Angeles depot address", None),
        ("die cutter manual", None),
        ("What does “wir kaufen nicht” mean in the contract?", None),
        ("Is the café in São Paulo open?", None),
        ("", None),
    ],
)
def test_another_language_is_told_from_english_with_foreign_words_in_it(text, language):
    assert other_language(text) == language


async def test_decisions_are_listed_by_month_and_only_for_those_who_may_see_them(firm):
    long_ago, lately = (clock.now() - timedelta(days=95)).replace(day=15), clock.now() - timedelta(days=1)
    await firm.note("vans", "Harbour", "We decided to lease the vans from Rollo.", author="bo", time=long_ago)
    await firm.note("tea", "Harbour", "We decided to cancel the tea subscription.", author="bo", time=lately)
    [that_month] = map(plain, await firm.exchange("di", f"What did we decide in Harbour in {long_ago:%B}?"))
    assert "Rollo" in that_month and "tea" not in that_month
    [every] = map(plain, await firm.exchange("di", "Give me a list of all decisions for Harbour pls"))
    assert "Rollo" in every and "tea" in every
    [walled] = map(plain, await firm.exchange("cy", "List the decisions for Harbour"))
    assert "Rollo" not in walled and "I found nothing" in walled


async def test_thanks_get_no_reply_and_a_piece_of_news_gets_an_offer_to_keep_it(firm):
    [offer] = await firm.exchange("bo", "FYI the spare key hangs behind the reception desk")
    assert "Shall I remember it?" in plain(offer)
    thread = {"In-Reply-To": offer["Message-ID"]}
    [kept] = await firm.exchange("bo", "yes please", **thread)
    assert "I'll remember that, for you alone: “FYI the spare key" in plain(kept)
    for thanks in ("Brilliant, thanks a lot!", "Lovely, thank you for the help. Have a good weekend!"):
        assert await firm.exchange("bo", thanks, Subject="Thanks", **thread) == []


async def test_requests_about_two_clients_in_one_message_keep_to_the_first(firm):
    [reply] = map(plain, await firm.exchange("di", "What is open on Harbour? What is open on Summit?"))
    assert "in Harbour" in reply and "in Summit" not in reply and "another client" in reply
    [reply] = map(plain, await firm.exchange("di", f"What is open on Harbour? {DOCK}"))
    assert "NORTH1" in reply and "CONTO2" not in reply
    await firm.exchange("di", "What is open on Harbour? Send me the Summit digest every Friday.")
    for place in ("Harbour", "Summit"):  # the experts' messages are one client's, whichever comes first
        [reply] = await firm.exchange("di", f"Who knows about the loading dock? Catch me up on {place}.")
        assert "Di Tester (di@" in plain(reply)
    await firm.exchange("di", "Send me the Harbour digest every Monday. Send me the Summit digest every Friday.")
    assert [job.title for job in await firm.records(Job)] == ["The weekly digest for Harbour"]


async def test_a_run_that_waited_out_a_pause_is_dropped_if_its_asker_has_left(firm):
    await firm.exchange("bo", "Chase this if nobody has answered by tomorrow", Cc=at("cy"))
    await firm.do(kill_switch.pause, "wren", "Testing")
    await firm.on_day(3)
    await firm.do(people.leave, at("bo"))
    await firm.do(kill_switch.resume, "wren")
    await firm.settle()
    assert not firm.told("cy")
    assert [job.state for job in await firm.records(Job)] == ["cancelled"]


def test_marks_are_renumbered_in_mid_sentence_and_not_inside_a_quote():
    source = Citation.model_construct(id="src", time=clock.now())
    part = Said.model_construct(text="Gate B [1], by “rule [1]” [2], in bay [9].", citations=(source, source))
    assert reply_text._renumbered(part, 3) == "Gate B [4], by “rule [1]” [5], in bay [9]."
