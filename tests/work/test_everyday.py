"""Requests as people write them, and what a worker says of those that it doesn't understand."""

from datetime import timedelta

import pytest

from harness.office import DOCK, NIA, at, plain
from journeyman import clock
from journeyman.graph.records.conversations import Citation
from journeyman.graph.records.jobs import Job
from journeyman.language.detection import UNKNOWN, other_language
from journeyman.org.people import people
from journeyman.oversight import kill_switch, own_jobs
from journeyman.work.ability import Said
from journeyman.work.worker import reply_text

NOT_DONE, NOTHING_ASKED = "I haven't done this", "so I have done nothing"
EVERYDAY = {
    "remnid me tomorow to call the haulier": ["done", "I'll remind you", "“to call the haulier”"],
    "Don't let me forget to book the van tomorrow": ["done", "I'll remind you"],
    "remind me every Monday at 9 to water the plants": ["done", "I'll remind you weekly"],
    "Remind me tomorrow. Book the van.": ["done", "“Book the van.”"],
    "Remind me in 2 days to check the gate. Also book me a taxi.": ["done", "I'll remind you", NOT_DONE],
    "The lease ends on Friday. Mail me at ten that morning.": ["done", "on Friday", "10:00", "The lease ends"],
    "Remind me on Monday or Tuesday to pay the rent": ["asked", "I have set nothing"],
    "Remind Cy on Monday to pay the rent": ["done", "I'll remind Cy Tester on Monday", "“to pay the rent”"],
    "Remind me and Cy on Monday to pay the rent": ["done", "I'll remind you and Cy Tester on Monday"],
    "Remind me which platform the release train leaves from?": ["answered", "47B"],
    "whats open on harbor?": ["empty", "nothing open in Harbour"],
    "What's open on Harbour and what changed last month on Ops?": ["answered", "in Harbour", "in Ops since"],
    "Two things:\n1. What is open on Ops?\n2. Which platform does the release train leave from?": [
        "answered",
        "in Ops",
        "47B",
    ],
    "Hey wren can u sumarise this thread thx": ["answered", "nothing earlier in this thread"],
    "who knows abuot the release train?": ["answered", "Di Tester (di@"],
    "Send me a daily digest for Ops": ["done", "for Ops daily"],
    "Can you book a meeting room for Thursday?": ["not-understood", NOT_DONE],
    "Please send the door code to nia@northwind.example": ["not-understood", NOT_DONE],
    "Could you tell me the door code for the loading dock?": ["answered", "NORTH1"],
    "Could you nudge me on Wendesday about payroll?": ["done", "I'll remind you on Wednesday"],
    "anything outstanding for Harbour?": ["empty", "nothing open in Harbour"],
    "What sort of things can you actually do for me?": ["done", "- Get me a person"],
    "whos the best person to talk to about the release train?": ["answered", "Di Tester (di@"],
    "I was off last week. What did I miss on Ops?": ["answered", "in Ops since"],
    "What did I miss?": ["asked", "which team or project", "such as Ops."],
    "I'd love a short roundup of what's going on in ops every Friday afternoon.": [
        "done",
        "for Ops every Friday",
        "14:00",
    ],
    "What have I got lined up with you at the moment?": ["answered", "The status report and digest for Ops"],
    "Actually scrap the payroll reminder, the accountant saw to it.": ["asked", "Shall I", "“about payroll”"],
    "Scrap the payroll reminder.": ["done", "Cancelled: A reminder “about payroll”"],
    "I don't need the van reminder any more": ["asked", "Write “cancel” and its code"],
    "Text me on Monday so that I remember to pay": ["done", "I'll remind you on Monday"],
    "Let Mia know I'm sick today": ["done", "I'm sending Mia Tester this in your name: “I'm sick today”"],
    "Any chance you could order more bags?": ["not-understood", NOT_DONE],
    "FYI the gate is now blue, please keep that in mind.": ["done", "for you alone", "the gate is now blue"],
    "Send me a summary of pallet prices every Monday": ["asked", "whole teams and projects", "such as Ops."],
    "I'm off to Hamburg - which platform does the release train leave from?": ["answered", "47B"],
    "Could I have a reminder for tomorrow, warehouse reopens": ["done", "I'll remind you", "“warehouse reopens”"],
    "Remind me every other Monday to put the bins out": ["done", "I'll remind you every 2 weeks"],
    "Erinnere mich am 4. März an die Messe": ["done", "4. März", "„an die Messe“"],
    "yes": ["not-understood", "no open offer"],
}


async def test_each_kind_of_request_gets_its_reply_and_its_outcome(firm):
    faults = []
    for text, (outcome, *parts) in EVERYDAY.items():
        [message] = [each for each in await firm.exchange("bo", text) if each["To"] == at("bo")]
        reply = plain(message)
        right = all(part in reply for part in parts) and (NOT_DONE in reply) == (NOT_DONE in parts)
        faults += (
            [] if right and message["Journeyman-Outcome"] == outcome else [(text, message["Journeyman-Outcome"], reply)]
        )
    assert faults == []


@pytest.mark.parametrize(
    "text",
    [
        "You don't have to remind me about it tomorrow",
        "Don't remind me on Friday about the rent.",
        "Bitte erinnere mich morgen nicht an die Miete.",
        "Thanks for the reminder yesterday at 3, it saved me.",
        "The lift is stuck, can you call the engineer?",
        "Tom told me to remind him on Friday.",
        'The sign on his desk says "Remind me on Monday at 9 to smile".',
        "Look at this:\n\n> Remind me on Thursday at 7 to move the skip.",
    ],
)
async def test_a_negated_quoted_or_reported_order_sets_no_job(firm, text):
    replies = await firm.exchange("bo", text)
    assert await firm.records(Job) == [] and "answered" not in [each["Journeyman-Outcome"] for each in replies]


async def test_a_repeating_reminder_goes_on_until_it_is_cancelled(firm):
    await firm.on_day(0)
    await firm.exchange("bo", "Remind me every day at 23:59 to read the meter.")
    [job] = await firm.do(own_jobs.listing, by="bo")
    assert job.repeats == "daily"
    for day in (1, 2, 5):
        assert ["read the meter" in plain(each) for each in await firm.on_day(day)] == [True]
    await firm.exchange("bo", "Cancel the meter reminder")
    assert await firm.on_day(7) == []


async def test_a_list_can_be_limited_to_a_person_a_topic_or_a_period(firm):
    for author, days, text in [
        ("cy", 2, "I will send the customs forms to Brightbean."),
        ("di", 40, "I will get the forklift repaired by tomorrow."),
        ("di", 3, "We decided to close the canteen on Fridays."),
        ("di", 50, "We decided to lease the vans from Rollo."),
    ]:
        await firm.note("ops", "Ops", text, author=author, time=clock.now() - timedelta(days=days))
    for text, (shown, left_out) in {
        "What has Cy promised to do?": ("customs", "forklift"),
        "What is still open regarding Brightbean?": ("customs", "forklift"),
        "What is overdue on Ops?": ("forklift", "customs"),
        "List the decisions in Ops from the last two weeks.": ("canteen", "Rollo"),
        "List all the decisions that we have taken about vehicles.": ("Rollo", "canteen"),
    }.items():
        [reply] = map(plain, await firm.exchange("bo", text))
        assert shown in reply and left_out not in reply, (text, reply)


async def test_a_walled_place_reads_like_an_unknown_one_and_an_outsider_gets_no_digest(firm):
    [walled], [unknown] = [
        await firm.exchange("bo", f"List the decisions for {name}.") for name in ("Summit", "Valley")
    ]
    assert plain(walled).replace("Summit", "Valley") == plain(unknown)
    assert walled["Journeyman-Outcome"] == unknown["Journeyman-Outcome"] == "empty"
    await firm.exchange(NIA, "Send me a summary of the project every week.")
    assert await firm.records(Job) == []


async def test_a_subject_can_ask_for_a_look_and_never_for_an_act(firm):
    [reply] = await firm.exchange("bo", "For a customer visit.", Subject="who knows about the release train")
    assert "Di Tester (di@" in plain(reply)
    for text, prefix in (("For your information.", ""), ("FYI", "Fwd: "), ("", "Fwd: ")):
        await firm.exchange("bo", text, Subject=f"{prefix}Remind me tomorrow to wire the money")
    assert not await firm.records(Job)


async def test_a_place_is_found_by_its_name_as_it_is_written(firm):
    await firm.apply(teams=[{"name": name, "members": [at("bo")]} for name in ("IT", "R&D (EU)")])
    await firm.spawn("pip", "IT", "R&D (EU)")
    for words, expected in {"R&D (EU)": "in R&D (EU)", "IT": "in IT", "it was that we": "which team"}.items():
        [reply] = await firm.exchange("bo", f"List whatever {words} decided so far.", to="pip")
        assert expected in plain(reply), words


async def test_a_note_is_erased_unasked_only_if_it_has_all_the_words(firm):
    await firm.exchange("bo", "Remember this: Anna has the spare key.")
    [offer] = await firm.exchange("bo", "Forget what I said about Anna, Ben and the holiday rota")
    await firm.extract()
    assert "Shall I forget" in plain(offer) and "Anna" in (await firm.ask("bo", "Who has the spare key?")).text


async def test_naming_a_walled_client_gets_nothing_of_it(firm):
    [walled], [unknown] = [await firm.exchange("bo", f"I'm visiting {name}, {DOCK}") for name in ("Contoso", "Valley")]
    assert "CONTO2" not in plain(walled) and plain(walled).replace("Contoso", "Valley") == plain(unknown)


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
    assert "Rollo" not in walled and "I know of nothing" in walled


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
    assert [job.title for job in await firm.records(Job)] == ["The status report and digest for Harbour"]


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


@pytest.mark.parametrize(
    "text",
    [
        "Remind me on Friday to call the bank. Actually, make that Monday.",
        "Remind me every day at 9 to water the plants. Stop after Friday.",
        "Erinnere mich an die Rechnung übernächsten Montag",
        "Remind me on {yesterday} to pay the rent.",
    ],
)
async def test_a_time_that_is_corrected_or_has_just_passed_is_asked_about(firm, text):
    yesterday = clock.now() - timedelta(days=1)
    [reply] = await firm.exchange("bo", text.format(yesterday=f"{yesterday.day} {yesterday:%B}"))
    assert reply["Journeyman-Outcome"] == "asked" and await firm.records(Job) == []


@pytest.mark.parametrize(
    "words",
    [
        "Lembre-me amanhã às 15h de ligar para o fornecedor, por favor.",
        "My assistant will remind me on Tuesday at 10 about the invoices so never mind.",
        "Remind me daily at 9, Saturdays not included, to check the fridge.",
    ],
)
async def test_a_reminder_that_is_not_read_whole_is_not_set(firm, words):
    [reply] = await firm.exchange("bo", words)
    assert reply["Journeyman-Outcome"] != "done"
    assert await firm.records(Job) == []
