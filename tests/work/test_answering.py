"""How a worker answers: context, typing mistakes, follow-ups, attachments, identifiers, near misses and changes."""

from datetime import timedelta

import pytest

from harness.office import DOCK, NIA, plain
from harness.sample_documents import pdf
from journeyman import clock
from journeyman.language.messages import english
from journeyman.language.typos import respelled
from journeyman.memory.knowledge import cards
from journeyman.oversight import review_pack

NOTHING, UNSURE = "I found nothing on that", english("unsure")
NOTES = {
    "Forklift": "The forklift may lift 1,800 kg at most. Its battery is charged overnight in bay 4.",
    "Goods lift": "The goods lift may lift 600 kg at most. It is serviced twice a year.",
    "Illness": "When you are sick, phone the front office before 08:00. A text message is not enough.",
    "Pallets": "We decided to buy our pallets from Oakline.",
}


@pytest.fixture
async def firm(firm):
    for subject, text in NOTES.items():
        await firm.note("ops", "Ops", text, author="di", subject=subject)
    return firm


def outcome(firm):
    return firm.posted[-1][1]["Journeyman-Outcome"]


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
        answer = (await reply(firm, text, Subject=subject)).split("[1]")[0]
        assert answer.count("The goods lift may lift 600 kg") == 1 and "1,800" not in answer, subject
    assert (
        "1,800" in (await reply(firm, "What is the most in kg that one may lift?", Subject="Forklift")).split("[1]")[0]
    )


async def test_words_around_a_question_do_not_hide_its_answer(firm):
    text = "My daughter had her violin recital in Bergen yesterday. Which platform does the release train leave from?"
    answer = await reply(firm, text, Subject="Greetings from the mountains")
    assert "47B" in answer and UNSURE not in answer


async def test_a_subject_can_name_the_client_and_the_question_overrules_it(firm):
    assert "CONTO2" in await reply(firm, DOCK, "di", Subject="Summit")
    answer = await reply(firm, "What is the door code for the loading dock at Harbour?", "di", Subject="After Summit")
    assert "NORTH1" in answer and "CONTO2" not in answer
    assert "CONTO2" not in await reply(firm, DOCK, "bo", Subject="Summit")


async def test_what_stands_beside_a_question_is_not_answered_in_its_place(firm):
    answer = await reply(firm, "The forklift's battery is charged overnight in bay 4. Who has the spare key?")
    assert NOTHING in answer or UNSURE in answer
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
        ("waht is the shcool", "what is the school"),
        ("at Oaklnie", "at Oakline"),
        ("the contract", "the contract"),
        ("at Oakvine", "at Oakvine"),
        ("mail delivrey@acme.example", "mail delivrey@acme.example"),
        ("the surefire", "the surefire"),
    ],
)
def test_only_what_is_no_word_is_respelled(models, typed, read):
    nearby = ["Our contact at Oakline has a minimum for delivery."]
    assert respelled(typed, lambda word: False, nearby, models.reader.common_words) == read


async def test_a_quote_without_the_figure_that_was_asked_for_is_no_answer(firm):
    await firm.note("ops", "Ops", "Our insurance broker is Mrs. Nora Galbraith. She looks after the fleet.")
    assert "“Our insurance broker is Mrs. Nora" in (await firm.ask("bo", "Who is our insurance broker?")).text
    phone = "What is the phone number of our insurance broker Nora Galbraith?"
    assert (await firm.ask("bo", phone)).outcome == "empty"
    await firm.note("ops", "Ops", "You can phone our insurance broker, Nora Galbraith, on 555 0142.")
    assert "555 0142" in (await firm.ask("bo", phone)).text


async def test_a_reply_leads_with_the_short_answer_and_then_quotes(firm):
    answer = await reply(firm, "Where is the forklift's battery charged?")
    assert answer.lower().split("\n\n")[1] == "bay 4." and "overnight in bay 4.” [1]" in answer
    assert outcome(firm) == "answered"


async def test_a_near_miss_is_never_stood_by_and_counts_as_nothing_found(firm):
    for question in ("How much did the forklift cost?", "Who services the goods lift?", "What is the wifi password?"):
        await reply(firm, question)
        assert outcome(firm) in ("unsure", "empty"), question
    pack = await firm.do(review_pack.pack, "wren", by="mia")
    assert pack.answered == 0


async def test_a_doubtful_quote_is_from_no_client_that_was_not_meant(firm):
    question = "What is the alarm code for the loading dock office?"
    assert "NORTH1" not in await reply(firm, question, "di") or outcome(firm) == "asked"
    assert "CONTO2" not in await reply(firm, question, "di", Subject="Harbour")
    await firm.exchange(NIA, question)
    assert "NORTH1" not in firm.told(NIA)


async def test_a_heading_is_never_the_answer(firm):
    await firm.note("ops", "Ops", "# Parking rules for visitors\n\nThis page is being written.", subject="Parking")
    assert not [
        each for each in (await firm.ask("bo", "What are the parking rules for visitors?")).sources if "#" in each.quote
    ]


async def test_a_question_with_two_parts_gets_two_answers(firm):
    answer = await reply(firm, "Where is the forklift's battery charged, and who do we buy our pallets from?")
    assert "bay 4" in answer and "Oakline" in answer


RATES = """Country: Germany; Per diem: 28 EUR; Hotel cap: 140 EUR

Country: Spain; Per diem: 34 EUR; Hotel cap: 120 EUR

Country: Norway; Per diem: 80 EUR; Hotel cap: 190 EUR"""


async def test_a_follow_up_is_read_with_the_question_before_it(firm):
    await firm.note("ops", "Ops", RATES, subject="Travel rates")
    assert "\n34 EUR.\n" in await reply(firm, "What is the per diem in Spain?")
    assert "\n80 EUR.\n" in await go_on(firm, "And in Norway?")
    both = await reply(firm, "What is the per diem in Spain? And the hotel cap there?")
    assert "\n34 EUR.\n" in both and "\n120 EUR.\n" in both


async def test_a_cry_for_help_is_answered_and_gets_no_list_of_abilities(firm):
    await firm.note("ops", "Ops", "If the VPN won't connect, restart the VPN client and sign in again.", subject="VPN")
    answer = await reply(firm, "My VPN won't connect. Help!")
    assert "restart the VPN client" in answer and "Get me a person" not in answer


async def test_a_question_about_an_attachment_is_read_against_it(firm):
    invoice = {"invoice.txt": b"Invoice 2291\n\nTen crates were delivered on 3 March.\n\nThe total is 1,240 EUR."}
    assert "1,240 EUR" in await reply(firm, "What is the total in the attached file?", attached=invoice)
    assert outcome(firm) == "answered"
    assert "47B" not in await reply(
        firm, "Which platform does the train in the attachment leave from?", attached=invoice
    )
    assert "47B" in await reply(firm, "Which platform does the release train leave from?", attached=invoice)


async def test_an_identifier_matches_exactly_with_or_without_its_hyphen(firm):
    await firm.note("ops", "Ops", "Order PO-4471 will be delivered on 9 March.")
    for written in ("PO-4471", "PO4471", "po 4471"):
        assert "9 March" in (await firm.ask("bo", f"When will order {written} be delivered?")).text
    for twin in ("PO-4472", "PO-447", "PO-44711"):
        assert (await firm.ask("bo", f"When will order {twin} be delivered?")).sources == []


@pytest.mark.parametrize(
    ("written", "question", "answer"),
    [
        ("The depot in Łódź opens at 06:30.", "When does the depot in Lodz open?", "06:30"),
        ("Our contact at Müller Logistik is Anke Roth.", "Who is our contact at Mueller Logistik?", "Anke Roth"),
        (
            "Die Miete für das Lager in Bremen beträgt 4.200 Euro im Monat.",
            "How much is the rent for the Bremen warehouse?",
            "4.200",
        ),
        (
            "The rent for the Bremen warehouse is 4,200 euros a month.",
            "Combien coûte le loyer de l'entrepôt de Bremen ?",
            "4,200",
        ),
        ("大阪の倉庫は午後6時に閉まります。", "大阪の倉庫は何時に閉まりますか？", "午後6時"),
        ("上海仓库的租金是每月三万元。", "上海仓库的租金是多少？", "三万元"),
    ],
)
async def test_accents_scripts_and_languages_are_no_obstacle(firm, written, question, answer):
    await firm.note("ops", "Ops", written)
    assert answer in (await firm.ask("bo", question)).text


async def test_a_later_mail_in_another_thread_changes_the_answer_the_card_and_the_search(firm):
    earlier = {"time": clock.now() - timedelta(days=20), "subject": "Kick-off notes"}
    await firm.note("ops", "Ops", "We agreed that go-live is on 1 February.", **earlier)
    await firm.note("ops", "Ops", "Go-live has now been moved to 15 February.", subject="New schedule")
    answer = await firm.ask("bo", "When is go-live?")
    assert answer.text.index("15 February") < answer.text.index("This replaced") < answer.text.index("1 February")
    await firm.memory.do_upkeep()
    card = str(await firm.do(cards.read, "Ops", "card", by="bo"))
    assert card.index("15 February") < card.index("in place of") < card.index("on 1 February")


async def test_where_it_is_unclear_which_holds_both_are_shown_with_their_dates(firm):
    await firm.note("ops", "Ops", "The diesel surcharge is 8% on all invoices.", time=clock.now() - timedelta(days=30))
    await firm.note("ops", "Ops", "Please check your quotes: we add 11% for fuel.")
    answer = (await firm.ask("bo", "How high is the diesel surcharge?")).text
    assert all(each in answer for each in ("8%", "11%", *(clock.day(clock.now() - timedelta(days=n)) for n in (3, 30))))


@pytest.mark.parametrize(
    "other",
    ["The rate for a load to Antwerp is 1,090 EUR.", "The van is washed on Fridays.", "We also send loads to Ghent."],
)
async def test_a_statement_about_something_else_replaces_nothing(firm, other):
    await firm.note(
        "ops", "Ops", "The rate for a load to Rotterdam is 1,140 EUR.", time=clock.now() - timedelta(days=30)
    )
    await firm.note("ops", "Ops", other)
    answer = await firm.ask("bo", "What is the rate for a load to Rotterdam?")
    assert "1,140" in answer.sources[0].quote and not any(each.replaced for each in answer.sources)


@pytest.mark.parametrize(
    ("older", "newer", "question"),
    [
        ("Gasket GK-2210 costs 14 EUR.", "Gasket GK-2211 now costs 19 EUR.", "What does gasket GK-2210 cost?"),
        ("Invoice 88231 is due on 4 March.", "Invoice 88232 is now due on 4 March.", "When is invoice 88231 due?"),
        ("Pump P-301 is in the north shed.", "Pump P-302 is in the north shed.", "Where is pump P-301?"),
    ],
)
async def test_a_statement_about_a_twin_identifier_changes_nothing(firm, older, newer, question):
    await firm.note("ops", "Ops", older, time=clock.now() - timedelta(days=30))
    await firm.note("ops", "Ops", newer)
    assert [each.quote for each in (await firm.ask("bo", question)).sources] == [older]


@pytest.mark.parametrize(
    ("older", "newer", "question", "replaces"),
    [
        ("Room 12 has a projector.", "Room 14 has a projector.", "Does room 12 have a projector?", False),
        ("The drill is on 9 May.", "The drill has not been moved to 16 May.", "When is the drill?", False),
        ("The safe's code is AB-1234.", "The safe's code is now AB-9876.", "What is the safe's code?", True),
    ],
)
async def test_only_a_new_value_for_the_same_thing_replaces(firm, older, newer, question, replaces):
    await firm.note("ops", "Ops", older, time=clock.now() - timedelta(days=30))
    await firm.note("ops", "Ops", newer)
    answer = (await firm.ask("bo", question)).text
    assert older in answer and ("This replaced" in answer) == replaces


async def test_two_figures_in_one_unit_are_not_taken_to_agree(firm):
    await firm.note("ops", "Ops", "The mileage rate is 30 cents.", time=clock.now() - timedelta(days=30))
    await firm.note("ops", "Ops", "Last year the mileage rate was 25 cents.")
    answer = (await firm.ask("bo", "What is the mileage rate?")).text
    assert "30 cents" in answer and not answer.startswith("25 cents")


async def test_a_question_about_an_attachment_that_cannot_be_read_is_told_why(firm):
    locked = {"invoice.pdf": pdf("The total is 5 EUR.", password="secret")}
    assert "I couldn't read invoice.pdf." in await reply(
        firm, "What is the total in the attached file?", attached=locked
    )
    assert "47B" in await reply(firm, "Which platform does the release train leave from?", attached=locked)


async def test_a_figure_is_compared_with_a_range_in_the_same_unit(firm):
    rows = [("0-2 kg", 5), ("2.1-10 kg", 9), ("over 10 kg", 20)]
    await firm.note("ops", "Ops", "\n".join(f"| Weight: {weight}; Postage: {price} EUR" for weight, price in rows))
    for weight, price in (("500 g", "5 EUR"), ("7 kg", "9 EUR"), ("1 tonne", "20 EUR")):
        [cited] = (await firm.ask("bo", f"What is the postage for {weight}?")).sources
        assert price in cited.quote, weight


async def test_two_dates_that_can_both_be_true_are_both_shown(firm):
    await firm.note("ops", "Ops", "The office is closed on 24 December.", time=clock.now() - timedelta(days=30))
    await firm.note("ops", "Ops", "The office is closed on 31 December.")
    answer = (await firm.ask("bo", "When is the office closed?")).text
    assert "24 December" in answer and "31 December" in answer and "This replaced" not in answer


def test_a_mistyped_word_is_mended_before_its_possessive():
    assert (
        respelled("an electrican's rate", lambda word: word == "rate", ["Electrician"], {}) == "an electrician's rate"
    )
