"""Tells whether a quoted mail is a copy of another source, by runs of three words, which outlast wrapping and marks."""

import re
from collections.abc import Sequence
from datetime import timedelta

from journeyman.graph.records.memory import Source
from journeyman.graph.store import Transaction
from journeyman.mailbox.reading import quotes
from journeyman.memory.source_text import own_words
from journeyman.org.access import materials

SAME_WORDS, SAME_WITH_ITS_HEADING = 0.9, 0.5
"""The share of a quote's phrases that a source must hold. Less will do from the same sender in the same minute."""
TELLING = 8
"""Fewer phrases than this may be anyone's, so the sender must be the same too."""
_ADDED_BY_PROGRAMS = re.compile(r"<[^<>\s]{1,2000}>|\[(?:cid|image|mailto):[^\[\]]{0,200}\]")
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")
Phrases = set[tuple[str, ...]]


class Copies:
    """Compares sources, and reads each only once."""

    def __init__(self, tx: Transaction) -> None:
        self._tx = tx
        self._held: dict[str, Phrases] = {}
        self._said: dict[str, Phrases] = {}

    def holds(self, holder: Source, quoted: Source) -> bool:
        """Tell whether a source can stand for a quote. One that differs in a figure may well be another mail."""
        if holder.id == quoted.attached_to:
            return False
        said, held = self._said_in(quoted), self._held_in(holder)
        if (share := len(said & held) / (len(said) or 1)) < SAME_WITH_ITS_HEADING:
            return False
        same_sender = _same_sender(holder, quoted)
        same_figures = not any(word.isdigit() and (word,) not in held for phrase in said - held for word in phrase)
        same_words = share >= SAME_WORDS and same_figures and (same_sender or len(said) >= TELLING)
        return (same_words or (same_sender and _same_minute(holder, quoted))) and self._is_as_open(holder, quoted)

    def have_all(self, holders: Sequence[Source], quoted: Source) -> bool:
        """Tell whether a quote is only pieces of its thread's mails, as where wrapping has mixed their lines."""
        said = self._said_in(quoted)
        others = [self._held_in(each) for each in holders if each.thread == quoted.thread]
        left = {run for run in said if not any(run in each for each in others)}
        new_figure = any(word.isdigit() and all((word,) not in each for each in others) for run in left for word in run)
        return len(said) >= TELLING and len(left) <= (1 - SAME_WORDS) * len(said) and not new_figure

    def completes(self, whole: Source, part: Source) -> bool:
        """Tell whether a quote has all that an earlier one had of the same mail."""
        has_all = whole.author == part.author and self._said_in(part) <= self._held_in(whole)
        return has_all and whole.attached_to != part.attached_to and self._is_as_open(whole, part)

    def is_in(self, text: str, quoted: Source) -> bool:
        said = self._said_in(quoted)
        return len(said & _phrases(text)) >= SAME_WORDS * len(said)

    def _is_as_open(self, holder: Source, quoted: Source) -> bool:
        if holder.thread == quoted.thread:
            return True
        facts = materials.of_sources(self._tx, [holder, quoted])
        return facts[holder.id].clients <= facts[quoted.id].clients

    def _held_in(self, source: Source) -> Phrases:
        if source.id not in self._held:
            text = source.body
            if source.is_mail:
                split = quotes.separate(text.split("\n"))
                text = "\n".join(line for run in (*split.runs, split.forwarded) for line in run)
            self._held[source.id] = _phrases(text)
        return self._held[source.id]

    def _said_in(self, quoted: Source) -> Phrases:
        """Replies quote in pieces, and wrapping moves words to other levels, so no phrase is taken across lines."""
        if quoted.id not in self._said:
            pieces = [_words(piece) for piece in own_words(quoted).split("\n")]
            runs: Phrases = {run for words in pieces for run in zip(words, words[1:], words[2:], strict=False)}
            self._said[quoted.id] = runs or {(word,) for words in pieces for word in words}
        return self._said[quoted.id]


def _same_sender(holder: Source, quoted: Source) -> bool:
    """A quote that names nobody may be anyone's."""
    email, name = (quoted.claim.email, quoted.claim.name) if quoted.claim else ("", "")
    address = holder.claim.email if holder.claim else next(iter(holder.parties), "")
    names = set(_words(f"{holder.author_name} {address.partition('@')[0]}"))
    return (bool(email) and email in (address, holder.author)) or (
        set(_words(name)) <= names and (bool(name) or not email)
    )


def _same_minute(holder: Source, quoted: Source) -> bool:
    """A quote seldom says which zone its clock is in."""
    if holder.quoted or not (quoted.quoted and quoted.quoted.time):
        return False
    apart = abs(holder.time.replace(second=0, microsecond=0) - quoted.quoted.time)
    return apart < timedelta(hours=24) and not apart % timedelta(minutes=30)


def _words(text: str) -> list[str]:
    return _WORD.findall(_ADDED_BY_PROGRAMS.sub(" ", text).casefold())


def _phrases(text: str) -> Phrases:
    words = _words(text)
    return {*zip(words, words[1:], words[2:], strict=False), *zip(words, strict=True)}
