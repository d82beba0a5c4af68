"""Whole exchanges in German, Spanish and French."""

import pytest

from harness.office import NIA, at, plain
from journeyman.graph.records.conversations import Request
from journeyman.graph.records.jobs import Job
from journeyman.language.locale_files import load

LANGUAGES = ["de", "es", "fr"]
WORDS = {
    "de": {
        "fact": "Das Sommerfest findet im Hotel Adler in Bremen statt.",
        "question": "Wo findet das Sommerfest statt?",
        "frame": ["Hallo Bo,", "\nQuellen\n[1] ", "\n-- \nWren ist ein KI-Mitarbeiter bei"],
        "remind": "Erinnere mich bitte morgen um 14:00 daran, die Spedition anzurufen.",
        "reminding": ["Ich erinnere dich am", "Eine Erinnerung „", "hast du mich um eine Erinnerung gebeten"],
        "unknown": "Wie lautet das Passwort für den Drucker im Keller?",
        "passing": ["Soll ich Di Tester fragen?", "ja", "Ich frage Di Tester.", "Die Antwort: “"],
        "help": "Hilfe",
    },
    "es": {
        "fact": "La fiesta de verano se celebra en el Hotel Adler de Bremen.",
        "question": "¿Dónde se celebra la fiesta de verano?",
        "frame": ["Hola, Bo:", "\nFuentes\n[1] ", "\n-- \nWren es un trabajador de IA de"],
        "remind": "Recuérdame mañana a las 14:00 que llame al transportista.",
        "reminding": ["Te lo recordaré el", "Un recordatorio «", "me pediste un recordatorio"],
        "unknown": "¿Cuál es la contraseña de la impresora del sótano?",
        "passing": ["¿Quieres que pregunte a Di Tester?", "sí", "Voy a preguntar a Di Tester.", "La respuesta: “"],
        "help": "ayuda",
    },
    "fr": {
        "fact": "La fête d'été a lieu à l'Hotel Adler de Brême.",
        "question": "Où est-ce que la fête d'été a lieu ?",
        "frame": ["Bonjour Bo,", "\nSources\n[1] ", "\n-- \nWren est un collaborateur IA chez"],
        "remind": "Rappelle-moi demain à 14:00 d'appeler le transporteur.",
        "reminding": ["Je te le rappellerai le", "Un rappel « ", "tu m'as demandé un rappel"],
        "unknown": "Quel est le mot de passe de l'imprimante du sous-sol ?",
        "passing": ["Veux-tu que je demande à Di Tester ?", "oui", "Je demande à Di Tester.", "La réponse : “"],
        "help": "aide",
    },
}


@pytest.fixture
async def firm(firm):
    await firm.on_day(0)  # the master's welcome
    return firm


def to(person, sent):
    [message] = [each for each in sent if at(person) in each["To"]]
    return message


def answering(message):
    return {"In_Reply_To": message["Message-ID"], "Subject": message["Subject"]}


@pytest.mark.parametrize("language", LANGUAGES)
async def test_an_answer_its_sources_and_its_badge_are_in_the_askers_language(firm, language):
    words = WORDS[language]
    await firm.note("ops", "Ops", words["fact"], author="di")
    [reply] = await firm.exchange("bo", words["question"])
    for part in ("Hotel Adler", *words["frame"]):
        assert part in plain(reply)
    [helped] = await firm.exchange("bo", words["help"], **answering(reply))
    assert f"- {load(language, 'messages')['example_remind']}" in plain(helped)
    [english] = await firm.exchange("bo", "Where does the release train leave from?", **answering(helped))
    assert plain(english).startswith("Hi Bo,") and "Wren is an AI worker at" in plain(english)


@pytest.mark.parametrize("language", LANGUAGES)
async def test_a_reminder_comes_in_the_language_that_it_was_asked_in(firm, language):
    confirmation, title, reminder = WORDS[language]["reminding"]
    [reply] = await firm.exchange("bo", WORDS[language]["remind"])
    assert confirmation in plain(reply)
    assert [job.title[: len(title)] for job in await firm.records(Job)] == [title]
    await firm.exchange("bo", "Where does the release train leave from?", **answering(reply))
    assert reminder in plain(to("bo", await firm.on_day(2)))


@pytest.mark.parametrize("language", LANGUAGES)
async def test_a_bare_yes_keeps_the_language_and_a_colleague_is_asked_in_english(firm, language):
    offer, yes, asking, answer = WORDS[language]["passing"]
    [reply] = await firm.exchange("bo", WORDS[language]["unknown"])
    assert offer in plain(reply)
    sent = await firm.exchange("bo", yes, **answering(reply))
    assert asking in plain(to("bo", sent))
    question = to("di", sent)
    assert plain(question).startswith("Hi Di,\n\nBo Tester asked me this") and "is an AI worker" in plain(question)
    sent = await firm.exchange("di", "It is on the label under the lid.", **answering(question))
    assert "I'm passing that on" in plain(to("di", sent)) and answer in plain(to("bo", sent))


async def test_a_job_with_a_german_title_can_be_cancelled_in_english(firm):
    await firm.exchange("bo", WORDS["de"]["remind"])
    [reply] = await firm.exchange("bo", "Please cancel the reminder.")
    assert "Cancelled: Eine Erinnerung" in plain(reply)


async def test_refusals_are_in_the_askers_language(firm):
    [reply] = await firm.exchange("bo", "Erinnere mich bitte in 40 Monaten daran, die Spedition anzurufen.")
    assert "Das ist mehr als zwei Jahre hin. Nenne einen früheren Tag." in plain(reply)
    await firm.exchange("bo", WORDS["de"]["remind"], X_AI_Worker="theirs")
    assert "Aufträge nehme ich nur von Leuten aus meinem Unternehmen an. Du kannst" in firm.told("bo")
    await firm.exchange(NIA, WORDS["de"]["remind"])
    assert "Sie wurde an Di Tester" in firm.told(NIA)


async def test_ask_answers_in_the_questions_language(firm):
    assert (await firm.ask("bo", WORDS["de"]["unknown"])).text.startswith("Dazu habe ich")
    assert (await firm.ask("bo", "What is the password of the printer?")).text.startswith("I found no")


@pytest.mark.parametrize("language", LANGUAGES)
async def test_a_badge_that_comes_back_is_known_in_any_language(firm, language):
    [reply] = await firm.exchange("bo", WORDS[language]["unknown"])
    await firm.mail("bo", "wren", f"Ticket 7\n\n> {plain(reply).splitlines()[-1]}", Subject="Ticket 7")
    assert sorted(each.echoes for each in await firm.records(Request)) == [0, 1]
