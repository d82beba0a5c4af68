import pytest

from journeyman import clock
from journeyman.memory.extraction.notes import Message
from journeyman.memory.extraction.topics import about
from journeyman.memory.pipeline.extractor import _as_kept


@pytest.mark.parametrize(
    ("quote", "topic"),
    [
        ("We decided to roast decaf only on Thursdays.", "roast decaf only on Thursdays"),
        ("Decision: the **rota** goes out on Fridays", "rota goes out on Fridays"),
        ("What is the door code for dock 1?", "door code for dock 1"),
        ("We agreed.", "agreed"),
        ("It is.", ""),
    ],
)
def test_a_topic_without_a_subject_reads_as_a_phrase(quote, topic):
    assert about(quote, "") == topic


def test_an_apps_note_takes_its_topic_from_its_first_sentence():
    text = "We decided to roast decaf only on Thursdays. The drum needs cleaning after it."
    [note] = _as_kept(Message("m", "Bo", clock.now(), "", text, kept_as="decision"))
    assert (note.about, note.span) == ("roast decaf only on Thursdays", (0, len(text)))
