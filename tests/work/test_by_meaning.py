"""What a worker makes of a message with the embedder: its context, its slips, near misses, and loose wordings."""

import pytest

from harness.office import DOCK, NIA, Office, at, furnish, plain
from journeyman import clock
from journeyman.graph.records.jobs import Job
from journeyman.language.questions import context_of
from journeyman.language.typos import respelled
from journeyman.memory.results import Asked
from journeyman.oversight import review_pack
from journeyman.work.ability import every_ability
from journeyman.work.worker import loop, reply_text
from journeyman.work.worker.understanding import understand

NOTHING = "I found nothing on that"
NOTES = {
    "Forklift": "The forklift may lift 1,800 kg at most. Its battery is charged overnight in bay 4.",
    "Goods lift": "The goods lift may lift 600 kg at most. It is serviced twice a year.",
    "Illness": "When you are sick, phone the front office before 08:00. A text message is not enough.",
    "Pallets": "We decided to buy our pallets from Oakline.",
}


@pytest.fixture
async def firm(store, tmp_path, embedder):
    office = await furnish(await Office(store, tmp_path, embedder).open())
    for subject, text in NOTES.items():
        await office.note("ops", "Ops", text, author="di", subject=subject)
    yield office
    office.indexes.close()
    clock.set_ahead(0)


async def reply(firm, text, sender="bo", **headers):
    [message] = await firm.exchange(sender, text, **headers)
    return plain(message)


async def go_on(firm, text, sender="bo"):
    offer = firm.posted[-1][1]
    sent = await firm.exchange(sender, text, In_Reply_To=offer["Message-ID"], References=offer["References"])
    return "\n".join(map(plain, sent))


async def test_the_subject_and_the_sentence_before_a_question_say_what_it_is_about(firm):
    for subject, text in [
        ("Goods lift", "What is the most in kg that one may lift?"),
        ("Question", "I need the goods lift tomorrow. What is the most in kg that one may lift?"),
        ("How much may the goods lift take?", "For a delivery tomorrow."),
    ]:
        assert (await reply(firm, text, Subject=subject)).split("[1]")[0].count("600 kg") == 1, subject
    assert (
        "1,800" in (await reply(firm, "What is the most in kg that one may lift?", Subject="Forklift")).split("[1]")[0]
    )


async def test_words_around_a_question_do_not_hide_its_answer(firm):
    text = "My daughter had her violin recital in Bergen yesterday. Which platform does the release train leave from?"
    answer = await reply(firm, text, Subject="Greetings from the mountains")
    assert "47B" in answer and reply_text.NEAREST not in answer


async def test_a_subject_can_name_the_client_and_the_question_overrules_it(firm):
    assert "CONTO2" in await reply(firm, DOCK, "di", Subject="Summit")
    answer = await reply(firm, "What is the door code for the loading dock at Harbour?", "di", Subject="After Summit")
    assert "NORTH1" in answer and "CONTO2" not in answer
    assert "CONTO2" not in await reply(firm, DOCK, "bo", Subject="Summit")


@pytest.mark.parametrize(
    ("subject", "text", "context"),
    [
        ("Quick question", "Hi Wren,\n\nWho drove?\n\nThanks,\nBo", ()),
        ("Re: Vans", "One is dented. Who drove? Book a new one.", ("Vans", ("One is dented.",))),
        ("Vans", "One is dented. Who drove? And where is the key?", ()),
        ("Vans", "One is dented. Where is the key?", ()),
    ],
)
def test_context_is_left_out_where_it_says_nothing_or_could_be_for_another_question(subject, text, context):
    assert Asked("Who drove?", *context_of("Who drove?", subject, text, "Wren", "Bo Lind")) == Asked(
        "Who drove?", *context
    )


async def test_what_stands_beside_a_question_is_not_answered_in_its_place(firm):
    answer = await reply(firm, "The forklift's battery is charged overnight in bay 4. Who has the spare key?")
    assert NOTHING in answer or reply_text.NEAREST in answer
    assert "1,800" not in await reply(firm, "The forklift is broken. How much may the goods lift lift?")


async def test_a_client_that_is_only_mentioned_is_not_taken_to_be_the_one_meant(firm):
    for text in (f"I have left Harbour for today. {DOCK}", f"Remind me tomorrow at 9 to call the haulier. {DOCK}"):
        assert "Contoso or Northwind" in await reply(firm, text, "di")
        assert "CONTO2" in await go_on(firm, "Summit", "di")


async def test_a_mistyped_word_is_read_as_the_word_in_memory(firm):
    assert "Oakline" in (await firm.ask("bo", "Who do we buy our palelts from?")).text
    assert "bay 4" in (await firm.ask("bo", "Where is the forklfit batery charged?")).text


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("the minimun delivrey", "the minimum delivery"),
        ("at Oaklnie", "at Oakline"),
        ("the contract", "the contract"),
        ("at Oakvine", "at Oakvine"),
        ("mail delivrey@acme.example", "mail delivrey@acme.example"),
        ("the surefire", "the surefire"),
    ],
)
def test_only_what_is_no_word_is_respelled(embedder, typed, read):
    assert respelled(typed, ["Our contact at Oakline has a minimum for delivery."], embedder.is_word) == read


async def test_a_quote_without_the_figure_that_was_asked_for_is_no_answer(firm):
    await firm.note("ops", "Ops", "Our insurance broker is Mrs. Nora Galbraith. She looks after the fleet.")
    assert "“Our insurance broker is Mrs. Nora" in (await firm.ask("bo", "Who is our insurance broker?")).text
    phone = "What is the phone number of our insurance broker Nora Galbraith?"
    assert (await firm.ask("bo", phone)).outcome == "empty"
    await firm.note("ops", "Ops", "You can phone our insurance broker, Nora Galbraith, on 555 0142.")
    assert "555 0142" in (await firm.ask("bo", phone)).text


async def test_a_near_miss_is_marked_as_one_and_counts_as_nothing_found(firm):
    flu = "I have caught the flu. Whom must I notify of my absence?"
    answer = await reply(firm, flu)
    assert answer.index(reply_text.NEAREST) < answer.index("phone the front office") < answer.index("Shall I ask")
    assert (await firm.ask("bo", flu)).sources == []
    pack = await firm.do(review_pack.pack, "wren", by="mia")
    assert (pack.answered, pack.found_nothing) == (0, 1)
    assert NOTHING in await reply(firm, "What is the wifi password?")


async def test_a_near_miss_is_for_a_colleague_alone_and_from_no_client_that_was_not_meant(firm):
    alarm = "Which combination disarms the burglar alarm by the dock door"
    for sender, question, headers in [
        ("di", f"{alarm}?", {}),
        ("bo", f"{alarm} at Summit?", {"Subject": "Harbour"}),
        ("di", f"{alarm} at Harbour?", {"Cc": at("bo")}),
        (NIA, f"{alarm}?", {}),
    ]:
        assert NOTHING in await reply(firm, question, sender, **headers), (sender, question)
    near = await reply(firm, f"{alarm} at Harbour?", "di")
    assert reply_text.NEAREST in near and "NORTH1" in near and "CONTO2" not in near


async def test_what_only_looks_is_done_on_a_guess(firm):
    for text, expected in {
        "Gather up whatever Ops has agreed on so far.": "Decided in Ops",
        "Is anybody in Ops behind on things that they promised?": "nothing open in Ops",
        "Is there anything that you are scheduled to do for me?": "no jobs open",
        "I'm new here. Explain what you're able to help with.": "- Get me a person",
    }.items():
        assert expected in await reply(firm, text), text
    both = await reply(firm, "Gather up whatever Ops has agreed on so far. Also book me a taxi.")
    assert "Decided in Ops" in both and loop.ONLY_THAT in both


async def test_what_acts_is_only_offered_on_a_guess(firm):
    offer = await reply(firm, "It would be handy to hear how Ops is doing each week. Thursday at 15:00 suits me.")
    assert "Shall I send you the digest for Ops (every Thursday at 15:00)?" in offer and not await firm.records(Job)
    assert "for Ops every Thursday" in await go_on(firm, "yes")
    offer = await reply(firm, "I won't be needing the weekly round-up after all.")
    assert "Shall I cancel “The weekly digest for Ops”" in offer
    assert [job.state for job in await firm.records(Job)] == ["waiting"]
    assert "Cancelled: The weekly digest" in await go_on(firm, "yes")
    assert "Shall I remind you" in await reply(firm, "Jog my memory in 3 days about the van.")
    assert "“about the van”" in await go_on(firm, "yes")
    await reply(firm, "Remember this: my locker is number 12.")
    assert "Shall I forget your note" in await reply(firm, "Wipe what I said about my locker from your memory.")
    assert "I have forgotten that note" in await go_on(firm, "yes")


async def test_nothing_is_guessed_for_a_lookalike_an_outsider_or_a_walled_place(firm):
    assert "Oakline" in await reply(firm, "What did we decide about pallets?")
    assert reply_text.NOT_UNDERSTOOD["order"] in await reply(firm, "Cancel my dentist appointment.")
    assert "Shall I" not in await reply(firm, "It would be handy to get a summary from you every week.", NIA)
    walled, unknown = [await reply(firm, f"Gather up whatever was agreed in {name}.") for name in ("Summit", "Valley")]
    assert walled == unknown and "Decided in" not in walled


async def test_a_subject_can_ask_for_a_look_and_never_for_an_act(firm):
    assert "Di Tester (di@" in await reply(firm, "For a customer visit.", Subject="who knows about the forklift")
    for text, prefix in (("For your information.", ""), ("FYI", "Fwd: "), ("", "Fwd: ")):
        answer = await reply(firm, text, Subject=f"{prefix}Remind me tomorrow to wire the money")
        assert "Shall I remind" not in answer and not await firm.records(Job)


async def test_a_guess_takes_the_place_of_no_answer_and_of_no_topic(firm):
    assert "1,800" in await reply(firm, "How much may the forklift lift?")
    assert "twice a year" in await go_on(firm, "Your answer says 1,800 kg. How often is the goods lift serviced?")
    assert "sorry" not in await go_on(firm, "Thanks, your answer was very helpful to me and the team.")
    assert "which team" not in await reply(firm, "What decisions were made about overtime?")
    assert "once a week" in await reply(firm, "It would be handy to hear how Ops is doing each month.")


async def test_a_guess_finds_a_place_by_its_name_as_it_is_written(firm):
    await firm.apply(teams=[{"name": name, "members": [at("bo")]} for name in ("IT", "R&D (EU)")])
    await firm.spawn("pip", "IT", "R&D (EU)")
    for words, expected in {"R&D (EU)": "in R&D (EU)", "IT": "in IT", "it was that we": "which team"}.items():
        assert expected in await reply(firm, f"Gather up whatever {words} agreed on so far.", to="pip"), words


async def test_a_note_is_erased_unasked_only_if_it_has_all_the_words(firm):
    await reply(firm, "Remember this: Anna has the spare key.")
    assert "Shall I forget" in await reply(firm, "Forget what I said about Anna, Ben and the holiday rota")
    await firm.extract()
    assert "Anna" in (await firm.ask("bo", "Who has the spare key?")).text


@pytest.mark.parametrize(("words", "days"), [("seven", 7), ("10", 14), ("30", 30)])
def test_a_number_of_days_is_rounded_up_to_a_span(words, days):
    assert understand(f"What changed in the last {words} days on Ops?", "Wren", "Bo").requests[0][0].days == days


def test_every_ability_with_wordings_has_a_way_to_be_guessed():
    for kind in (each for each in every_ability().values() if each.wordings):
        needs_arguments = any(field.is_required() for field in kind.model_fields.values())
        assert "guessed" in vars(kind) or not needs_arguments, kind
        assert "proposal" in vars(kind) or kind.effect == "looks", kind
