"""A time is either read in full, or asked about."""

from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.office import refused
from journeyman.language import locale_files, recurrence
from journeyman.language.times.choosing import choose
from journeyman.language.times.schedule import schedule_in
from journeyman.outcomes import Refused

OSLO = ZoneInfo("Europe/Oslo")
FRIDAY = datetime(2027, 1, 8, 11, tzinfo=OSLO)
READ = {
    "en": """
        Remind me on 12 January at 3pm ET to call = 01-12 21:00
        Remind me tomorrow at 9am Pacific time to call = 01-09 18:00
        Remind me on Monday at 10:00 London time = 01-11 11:00
        Remind me on Monday at 10:00 UTC+5:30 = 01-11 05:30
        Remind me tomorrow evening at 7 = 01-09 19:00
        Remind me tomorrow at 6 in the morning = 01-09 06:00
        Remind me tomorrow at half past two = 01-09 14:30
        Remind me tomorrow at quarter to nine = 01-09 08:45
        Remind me tomorrow at a quarter to one = 01-09 12:45
        Remind me tomorrow at twenty-five past four about it = 01-09 16:25
        Remind me tomorrow at ten to nine to call = 01-09 08:50
        Remind me tomorrow at nine thirty = 01-09 09:30
        nudge me Tuesday half eight re the van = 01-12 08:30
        Remind me tonight at quarter to twelve = 01-08 23:45
        Remind me tomorrow at 9 in Berlin = 01-09 09:00
        Remind me tomorrow at 9 our time that it is time to go = 01-09 09:00
        Remind me every day starting next week = 01-11 09:00 daily
        Remind me every day from Monday = 01-11 09:00 daily
        Remind me at midnight = 01-09 00:00
        Remind me today at 9p = 01-08 21:00
        Remind me tomorrow at 8:45a = 01-09 08:45
        Remind me tomorrow at 4.30 p.m. to call = 01-09 16:30
        Remind me tomorrow at 0830 = 01-09 08:30
        Remind me in an hour and a half = 01-08 12:30
        Remind me in 2 hours and 30 minutes = 01-08 13:30
        Remind me in half an hour = 01-08 11:30
        Remind me two days before 15 January = 01-13 09:00
        Remind me 30 minutes before 4pm = 01-08 15:30
        Remind me the day before the audit on 15 January = 01-14 09:00
        Remind me on the first Monday of February 2027 = 02-01 09:00
        Remind me on the last Friday of the month = 01-29 09:00
        Remind me about the 20 January audit on 18 January = 01-18 09:00
        Remind me sat at 5 = 01-09 17:00
        Remind me on Saturday 9 January 2027 = 01-09 09:00
        Remind me on Wendesday about payroll = 01-13 09:00
        Remind me on Friday = 01-15 09:00
        Remind me this coming Friday at 3 = 01-15 15:00
        Remind me next Monday at noon = 01-11 12:00
        Remind me on Thursday next week = 01-14 09:00
        Remind me a week on Tuesday = 01-19 09:00
        Remind me in a fortnight = 01-22 09:00
        Remind me in two weeks' time to pay = 01-22 09:00
        Remind me in 3 working days = 01-13 09:00
        Put it in front of me five days from today = 01-13 09:00
        Remind me at the end of the month = 01-31 09:00
        Remind me on the 3rd at 14:00 = 02-03 14:00
        Remind me on March 2nd = 03-02 09:00
        Remind me on 25/01 = 01-25 09:00
        Remind me tonight at 8 = 01-08 20:00
        Remind me today at 7 = 01-08 19:00
        Remind me today = 01-08 12:00
        Remind me at 9am = 01-09 09:00
        Set a reminder for tomorrow 08:15 = 01-09 08:15
        Remind me tomorrow to book the van for Tuesday = 01-09 09:00
        Remind me tomorrow to look at 3 invoices = 01-09 09:00
        Remind me on Monday about Tuesday's 3pm call = 01-11 09:00
        Remind me on Monday at 8 that the audit is on Wednesday at 10 = 01-11 08:00
        Remind me to send the weekly report on Monday at 4 = 01-11 16:00
        Remind me every day at 8am to read the meter = 01-09 08:00 daily
        Remind me every weekday at 8:30 = 01-11 08:30 weekdays
        Monday to Friday at 5, remind me to lock up = 01-08 17:00 weekdays
        Remind me every morning at 7 except weekends = 01-11 07:00 weekdays
        Remind me on Mondays at 9 = 01-11 09:00 weekly
        Remind me every Tuesday and Thursday at 3 = 01-12 15:00 weekly
        Remind me every other Wednesday = 01-13 09:00 weekly
        Remind me daily at noon, starting on Tuesday = 01-12 12:00 daily
        Remind me on the 1st of every month = 02-01 09:00 monthly
        Remind me on the last working day of each month = 01-29 09:00 monthly
    """,
    "de": """
        Erinnere mich übermorgen um 16 Uhr an die Rechnung = 01-10 16:00
        Erinnere mich morgen früh um halb acht daran, anzurufen = 01-09 07:30
        Erinnere mich am Dienstagnachmittag um Viertel vor drei = 01-12 14:45
        Erinnere mich am 15. Januar um 9.30 Uhr an den Termin = 01-15 09:30
        Erinnere mich am 15.02. um 6 Uhr = 02-15 06:00
        Kannst du mich in drei Tagen an die Steuer erinnern? = 01-11 09:00
        Erinnere mich nächsten Samstag = 01-09 09:00
        Erinnere mich werktags um 8 an die Post = 01-11 08:00 weekdays
        Erinnere mich jeden Montag um 10 Uhr 15 = 01-11 10:15 weekly
    """,
    "es": """
        Recuérdame mañana a las nueve y media de la mañana que llame = 01-09 09:30
        Recuérdame pasado mañana a las cinco menos cuarto lo del pedido = 01-10 16:45
        Avísame el martes que viene a las 16:00 de la factura = 01-12 16:00
        Recuérdame el 3 de febrero por la tarde pagar la luz = 02-03 16:00
        Recuérdame mañana a las 2 de la madrugada que llame = 01-09 02:00
        Recuérdame dentro de cuatro días renovar el seguro = 01-12 09:00
        Recuérdame todos los lunes a las 8 que revise la caja = 01-11 08:00 weekly
        Recuérdame de lunes a viernes a mediodía que coma = 01-08 12:00 weekdays
    """,
    "fr": """
        Rappelle-moi demain à 14h30 d'appeler le transporteur = 01-09 14:30
        Rappelle-moi après-demain à neuf heures moins le quart de payer = 01-10 08:45
        Peux-tu me rappeler mardi prochain à midi et demi la réunion ? = 01-12 12:30
        Rappelle-moi le 1er février à 8h = 02-01 08:00
        Rappelle-moi le lendemain du 1er mars de payer = 03-02 09:00
        Rappelle-moi dans 2 heures de sortir = 01-08 13:00
        Rappelle-moi demain soir à 7 heures = 01-09 19:00
        Rappelle-moi tous les jeudis à 17h de fermer = 01-14 17:00 weekly
        Rappelle-moi chaque matin à 7h30 = 01-09 07:30 daily
    """,
}


@pytest.mark.parametrize(
    ("language", "case"),
    [(language, line.strip()) for language, lines in READ.items() for line in lines.strip().splitlines()],
)
def test_a_time_is_read_on_the_writers_clock(language, case):
    text, _, expected = case.partition(" = ")
    due, rule = schedule_in(text, FRIDAY, language)
    assert f"{due.astimezone(OSLO):%m-%d %H:%M} {recurrence.name_of(rule) if rule else ''}".strip() == expected


@pytest.mark.parametrize(
    "when",
    [
        "on Friday 9 January 2027",
        "on 28 March at 02:30",
        "tomorrow at midnight",
        "on 03/04 at 10:00",
        "today at 8am",
        "on 30 February",
        "tomorrow at 3pm IST",
        "tomorrow at 3pm Narnia time",
        "tomorrow teatime",
        "tomorrow before the meeting",
        "on Monday or Tuesday",
        "on Monday and Tuesday",
        "at 9 and at 4",
        "next Saturday",
        "two days before",
        "every hour",
        "every day until Friday",
        "every day for two weeks",
        "every day next week",
        "every Monday in February",
        "tonight at 1",
        "tonight at 12",
        "tomorrow at 12:30 in the morning",
        "tomorrow at 9am in Singapore",
        "tomorrow at 9am Sydney",
        "tomorrow at 3pm their time",
    ],
)
def test_what_is_not_accounted_for_in_full_is_asked_about(when):
    with refused("unclear-time"):
        schedule_in(f"Remind me {when} to call Bo", FRIDAY)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "Remind me to water the plants every day for two weeks"),
        ("en", "Remind me tomorrow at 9 to call Ann and on Monday at 10 to call Joe"),
        ("en", "Remind me to call Bo a week tomorrow"),
        ("en", "Remind me to call Bo tomorrow at 9 Indian time"),
        ("de", "Erinnere mich morgen um 15 Uhr New Yorker Zeit an die Rechnung"),
        ("de", "Erinnere mich übernächsten Montag an die Rechnung"),
        ("es", "Recuérdame mañana a las 9 hora de Nueva York llamar al banco"),
        ("es", "Recuérdame todos los días menos el domingo llamar al banco"),
    ],
)
def test_an_end_an_exception_or_a_zone_is_never_passed_over(language, text):
    with refused("unclear-time"):
        schedule_in(text, FRIDAY, language)


@pytest.mark.parametrize(
    "text", ["Remind me to order 12 pallets", "Remind me about Friday's call", "Remind me I may go"]
)
def test_words_of_the_matter_are_no_time(text):
    assert schedule_in(text, FRIDAY) is None


@pytest.mark.parametrize(
    ("text", "matter"),
    [
        ("Remind me tomorrow at 9 to call the haulier, please.", "to call the haulier"),
        ("Remind me to call the haulier on Monday", "to call the haulier"),
        ("Remind me about the 20 January audit on 18 January", "about the 20 January audit"),
        ("Reminder for tomorrow: warehouse reopens", "warehouse reopens"),
        ("Could I have a reminder for tomorrow, warehouse reopens", "warehouse reopens"),
        (
            "The van needs its test, remind me tomorrow to book it",
            "The van needs its test, remind me tomorrow to book it",
        ),
        ("Remind me about this tomorrow", ""),
    ],
)
def test_the_matter_is_what_remains(text, matter):
    assert choose(text, "en").matter == matter


def test_a_repeating_hour_survives_summer_time_and_short_months():
    due, rule = schedule_in("every Monday at 9", datetime(2027, 3, 22, 8, tzinfo=OSLO))
    assert recurrence.next_time(rule, due, due).isoformat() == "2027-03-29T09:00:00+02:00"
    due, rule = schedule_in("on the 30th of every month", FRIDAY)
    assert f"{recurrence.next_time(rule, due, due):%m-%d}" == "02-28"


@pytest.mark.parametrize("language", locale_files.languages())
@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.data())
def test_no_wording_breaks_the_reading_or_gives_a_time_that_has_passed(language, data):
    known = " ".join(READ[language].replace("=", "").split()).split()
    text = " ".join(data.draw(st.lists(st.sampled_from([*known, "0", "99", "9999", "2027-13-40", "1/0"]), max_size=9)))
    with suppress(Refused):
        found = schedule_in(text, FRIDAY, language)
        assert found is None or found.due > FRIDAY


def test_one_monday_in_two_repeats():
    assert (
        schedule_in("Rappelle-moi un lundi sur deux de payer", FRIDAY, "fr").rule == "FREQ=WEEKLY;BYDAY=MO;INTERVAL=2"
    )


@pytest.mark.parametrize(
    ("language", "text", "reading"),
    [
        ("en", "Please do not remind me tomorrow to pay", "negated"),
        ("en", "You don't have to remind me tomorrow", "negated"),
        ("de", "Erinnere mich morgen nicht an die Miete", "negated"),
        ("es", "No me recuerdes mañana lo del alquiler", "negated"),
        ("fr", "Ne me rappelle pas demain le loyer", "negated"),
        ("en", "remind lee tomorrow to pay", "for others"),
        ("en", "Remind the team tomorrow to pay", "for others"),
        ("en", "Remind me and the team tomorrow to pay", "for others"),
        ("de", "Erinnere Lee morgen an die Miete", "for others"),
        ("es", "Recuérdale a Lee mañana lo del alquiler", "for others"),
        ("fr", "Rappelle à Lee demain de payer", "for others"),
        ("en", "Remind me tomorrow not to pay", "not to pay"),
        ("en", "Remind me tomorrow don't pay the rent", "don't pay the rent"),
        ("es", "Recuérdame mañana no pagar", "no pagar"),
        ("de", "Erinnere mich morgen, nicht zu zahlen", "nicht zu zahlen"),
        ("en", "Why don't you remind me tomorrow to pay", "to pay"),
        ("en", "Don't let me forget to pay tomorrow", "to pay"),
        ("en", "Remind at 9 to pay", "to pay"),
        ("fr", "Peux-tu me rappeler le loyer demain", "le loyer"),
    ],
)
def test_a_negation_or_another_person_is_never_dropped(language, text, reading):
    found = choose(text, language)
    assert ("negated" if found.is_negated else "for others" if found.is_for_others else found.matter) == reading
