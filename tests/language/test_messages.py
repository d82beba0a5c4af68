"""The catalogues of a worker's own sentences."""

import ast
from datetime import datetime
from pathlib import Path
from string import Formatter
from zoneinfo import ZoneInfo

import pytest

import journeyman
from journeyman.language import messages
from journeyman.language.detection import language_to_reply_in
from journeyman.language.locale_files import languages, load
from journeyman.language.messages import speaking

FRIDAY = datetime(2026, 5, 1, 14, tzinfo=ZoneInfo("Europe/Oslo"))


def placeholders(language):
    catalogue = load(language, "messages")
    return {key: {name for _, name, _, _ in Formatter().parse(text) if name} for key, text in catalogue.items()}


@pytest.mark.parametrize("language", languages())
def test_every_catalogue_has_the_same_keys_and_placeholders(language):
    assert placeholders(language) == placeholders("en")
    words = [len(load(language, "messages")[key].split()) for key in ("sources", "weekdays", "months")]
    assert words == [1, 7, 12]


def test_the_code_gives_each_sentence_its_placeholders():
    wanted, files = placeholders("en"), Path(journeyman.__file__).parent.rglob("*.py")
    trees = [ast.parse(text) for path in files if "language.messages" in (text := path.read_text("utf-8"))]
    calls = [each for tree in trees for each in ast.walk(tree) if isinstance(each, ast.Call)]
    calls = [each for each in calls if getattr(each.func, "id", "") in ("say", "english")]
    assert len(calls) > 100
    for call in calls:
        first = call.args[0]
        for key in [first.body, first.orelse] if isinstance(first, ast.IfExp) else [first]:
            if isinstance(key, ast.Constant):
                assert wanted[key.value] == {each.arg for each in call.keywords}, key.value


@pytest.mark.parametrize(
    ("language", "written"),
    [
        ("en", "Friday 1 May 2026 at 14:00 (Europe/Oslo)"),
        ("de", "Freitag, 1. Mai 2026, um 14:00 Uhr (Europe/Oslo)"),
        ("es", "viernes 1 de mayo de 2026 a las 14:00 (Europe/Oslo)"),
        ("fr", "vendredi 1er mai 2026 à 14:00 (Europe/Oslo)"),
        ("../xx", "Friday 1 May 2026 at 14:00 (Europe/Oslo)"),
    ],
)
def test_dates_are_written_as_the_language_does(language, written):
    with speaking(language):
        assert messages.day_and_time(FRIDAY) == written
    assert messages.day(FRIDAY) == "1 May 2026"


def test_a_sentence_that_no_catalogue_has_stays_as_it_is():
    with speaking("de"):
        assert messages.translated("That's wrong") == "Das ist falsch"
        assert messages.translated("Who leads {a project}?") == "Who leads {a project}?"


@pytest.mark.parametrize(
    ("text", "thread", "language"),
    [
        ("ja", "de", "de"),
        ("sí", "es", "es"),
        ("non merci", "fr", "fr"),
        ("cancel 3fa2", "de", "de"),
        ("", "fr", "fr"),
        ("ja", "en", "en"),
        ("And where does the train leave from?", "de", "en"),
        ("Wann fährt der Zug, und von welchem Gleis?", "es", "de"),
    ],
)
def test_only_a_terse_message_keeps_the_threads_language(text, thread, language):
    assert language_to_reply_in(text, thread) == language
