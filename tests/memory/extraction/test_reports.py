from datetime import UTC, datetime

import pytest

from journeyman.memory.extraction.notes import Message
from journeyman.memory.extraction.rules import note

WEDNESDAY = datetime(2026, 3, 4, 9, tzinfo=UTC)


def noted(*texts):
    """The kinds and quotes of the last message's notes. Bo and Ada write in turn."""
    thread = [Message(f"m{at}", ("Bo", "Ada")[at % 2], WEDNESDAY, "Depot", text) for at, text in enumerate(texts)]
    return [(each.kind, texts[-1][slice(*each.span)]) for each in note(thread[-1], thread[:-1])]


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("fact", "The fire drill meeting point is the gate."),
        ("fact", "The zircon limit is 40 kg a shelf."),
        ("fact", "Fenwick delivers the zircon every Monday."),
        ("fact", "I've renewed the forklift insurance with Harlow."),
        ("fact", "The stock count is finished."),
        ("fact", "The night export fails because the archive disk is full."),
        ("fact", "The rounding error is fixed in 3.7."),
        ("fact", "The portal now accepts scanned receipts."),
        ("fact", "We are blocked on OPS-41."),
        ("fact", "You're running into OPS-41, the scanner timeout."),
        ("procedure", "To clean the zircon, rinse it in cold water, then dry it."),
        ("commitment", "I will order more zircon by Friday."),
        ("commitment", "I can draft the tender this week."),
    ],
)
def test_everyday_news_is_noted(kind, text):
    assert noted(text) == [(kind, text)]


@pytest.mark.parametrize(
    "text",
    [
        "I fixed the typo.",
        "I haven't renewed the forklift insurance with Harlow.",
        "The stock count is not finished.",
        "Once the stock count is finished, lunch is served.",
        "The night export probably fails because the disk is full.",
        "The blue van is the best.",
        "Archive sha1: " + "0a" * 20,
        "My proposal:\n\nTwo shifts.\n\nThe night shift starts at 21:00.",
        "If the van breaks down and so I will order a second printer, we overspend.",
    ],
)
def test_small_talk_doubt_and_checksums_are_not(text):
    assert noted(text) == []


def test_a_promise_is_quoted_without_the_doubt_that_led_to_it():
    promise = "I will order a second label printer."
    assert noted(f"That seems slow, so {promise}") == [("commitment", promise)]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Who delivers the zircon?", "Fenwick delivers the zircon every Monday."),
        ("Do drivers sign at the gate or at the office?", "Drivers sign at the office."),
        ("Can someone create the tender folder?", "Done: https://files.example/tender"),
    ],
)
def test_an_answer_is_tied_to_its_question(question, answer):
    assert ("question", answer) in noted(question, answer)
