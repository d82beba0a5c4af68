"""Finds a message's decisions, promises, facts and answers with the built-in models, one sentence at a time."""

import re
from collections.abc import Sequence
from pathlib import Path

from journeyman.graph.records.knowledge import RecordKind
from journeyman.inference.examples import examples_in
from journeyman.inference.models import Models
from journeyman.inference.reader import ToRead
from journeyman.language.dates import due_in
from journeyman.language.passages import Span, flat, overlap
from journeyman.language.statements import questions_in, statements_in
from journeyman.language.terms import terms
from journeyman.language.values import values_in
from journeyman.memory.extraction.notes import Message, Note
from journeyman.memory.extraction.topics import about, topic_of

VERSION = "built-in/1"
KINDS, CHANGES = Path(__file__).parent / "examples/statements", Path(__file__).parent / "examples/changes"

MOST_SENTENCES, FEWEST_WORDS = 200, 3
DECIDED, PROMISED, SURELY_NOTHING = 0.45, 0.42, 0.6
"""The scores at which a sentence is a decision, is a promise, or is left out even though it holds a value."""
ANSWERS = -2
"""The reader's margin at which a reply answers the question before it."""

_FIRST_PERSON = re.compile(r"\bI\b|\b(?i:me|my|ich|mir|je|j|moi|yo)\b")
_OPENING_NAME = re.compile(r"(?:[-*•] )?(?:[\w ]{1,20}: )?([^\W\d_a-z][\w'’-]+(?: [^\W\d_a-z][\w'’-]+)?) [a-z]")


def note(models: Models, message: Message, earlier: Sequence[Message]) -> list[Note]:
    """Find what is worth keeping. `earlier` is the thread so far, oldest first."""
    spans = statements_in(message.text, (0, len(message.text)))[:MOST_SENTENCES]
    said = [flat(message.text[start:end]) for start, end in spans]
    kinds = models.classify(examples_in(KINDS), said, vectors := models.vectors(said))
    changes = [each["changed"] for each in models.classify(examples_in(CHANGES), said, vectors)]
    notes = []
    for at, (span, text) in enumerate(zip(spans, said, strict=True)):
        if kind := _kind(text, kinds[at]):
            # A change is often announced in one sentence, and spelled out in the next.
            change = (changes[at] + max(changes[max(at - 2, 0) : at + 1])) / 2
            found = Note(kind, span, about(text, message.subject), announces_change=change)
            if kind == "commitment":
                found = found._replace(owner=_owner(models, text, message, earlier), due=due_in(text, message.time))
            notes.append(found)
    answer = _answer(models, message, spans, earlier[-1]) if earlier and spans else None
    if answer and not any(
        overlap(answer.span, each.span) and each.kind in ("decision", "commitment") for each in notes
    ):
        notes = [answer, *(each for each in notes if not overlap(answer.span, each.span))]
    return sorted(notes, key=lambda each: each.span)


def _kind(sentence: str, scores: dict[str, float]) -> RecordKind | None:
    best = max(scores, key=scores.__getitem__)
    if len(sentence.split()) < FEWEST_WORDS and sentence.isascii():
        return None
    if scores["decision"] >= DECIDED or scores["commitment"] >= PROMISED:
        return "decision" if scores["decision"] > scores["commitment"] else "commitment"
    if best == "procedure":
        return "procedure"
    # A fact that is missed can't be found to have changed, so a value gets the benefit of the doubt.
    return (
        "fact" if best in ("fact", "decision") or (scores["nothing"] < SURELY_NOTHING and values_in(sentence)) else None
    )


def _owner(models: Models, sentence: str, message: Message, earlier: Sequence[Message]) -> str:
    """Name the writer, unless the sentence opens with someone else's name."""
    opening = _OPENING_NAME.match(sentence)
    if opening is None or _FIRST_PERSON.search(sentence) or not terms(name := opening[1]):
        return message.author
    writer = next(
        (each.author for each in (message, *earlier) if name in (each.author, *each.author.split()[:1])), None
    )
    is_a_word = models.reader and name.lower() in models.reader.common_words
    return writer or (message.author if is_a_word else name)


def _answer(models: Models, message: Message, spans: list[Span], before: Message) -> Note | None:
    """Find the sentence that answers the last question of someone else's message."""
    asked = questions_in(before.text)[-1:]
    if not (asked and models.reader) or before.author == message.author:
        return None
    question = flat(before.text[slice(*asked[0])])
    [found] = models.reader.read([ToRead(question, f"{topic_of(message.subject)}. {question}", message.text[:2000])])
    span = next((each for each in spans if overlap(each, found.span)), None)
    return (
        Note("question", span, about(question, message.subject), asked=(before.id, asked[0]))
        if span and found.margin > ANSWERS
        else None
    )
