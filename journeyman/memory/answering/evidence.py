"""Weighing one source that a search found: does it answer the question, and in which words?"""

import re
from dataclasses import dataclass

from journeyman.graph.records.org import Place
from journeyman.language.passages import Span, flat, is_question, sentences
from journeyman.language.terms import counted
from journeyman.memory.answering.question_terms import Ask
from journeyman.memory.answering.quoting import SHORT, Sentences, substance, without_links
from journeyman.memory.retrieval.indexing import heading
from journeyman.memory.retrieval.search import Found

SENTENCES_COMPARED = 2
"""The embedder reads this many sentences of each source that is read closely, which is most of an answer's time."""
# What a word of the question counts for when it is not in the sentence itself.
IN_PASSAGE, IN_BORROWED_SUBJECT, IN_CONTEXT = 0.85, 0.75, 0.4
MEANING, GAP = 0.45, 0.5
"""Support is the share of the question that is covered, blended with closeness of meaning, less the worst gap."""
MOST_GAIN = 0.2
"""How much closer in meaning than its passage a source is taken to come, at best."""
SEARCH_SCORE, POINT, KIND = 0.15, 0.3, 0.08
"""What is added to support to make the merit by which evidence is put in order."""
TELLING = 0.25
"""The next sentence is quoted too if it adds this share of the question."""

_REPLY = re.compile(r"(?:re|aw|sv)\s?:", re.IGNORECASE)


@dataclass(frozen=True)
class Evidence:
    found: Found
    span: Span
    """Where the quote is in the source's text."""
    quote: str
    support: float
    """From 0 to 1."""


class SourceReading:
    """One source, read with a question in mind."""

    def __init__(self, ask: Ask, found: Found, named: list[Place]) -> None:
        self.found = found
        self._ask = ask
        self._text = found.source.text or ""
        self._sentences = Sentences(self._text, found.span)
        self._prompt = _question_before(found)
        self._held = {core: ask.held_by(counted(self._words(core))) for core in self._sentences.cores()}
        self.credit = self._credit(named)
        self.cores = sorted(self._held, key=lambda core: -self._promise(core))[:SENTENCES_COMPARED]

    def estimate(self, meaning: float) -> float:
        """The support to expect, before the embedder has read anything."""
        return self._support(self.cores[0], self.found.meaning, meaning)

    def at_best(self, meaning: float) -> float:
        """A generous guess at its support. One that falls short even so is not worth the embedder's time."""
        closest = min(self.found.meaning + MOST_GAIN, 1) if not self._prompt else 1
        return max(self._support(core, closest, meaning) for core in self.cores)

    def rivals(self) -> list[str]:
        return [self._words(core) for core in self.cores] if len(self.cores) > 1 else []

    def choose(self, meaning: float) -> None:
        """Puts its best sentence first."""
        if len(self.cores) > 1:
            self.cores.sort(key=lambda core: -self._support(core, self._ask.closeness(self._words(core)), meaning))

    def support(self, meaning: float) -> float:
        return self._support(self.cores[0], self.closeness(), meaning)

    def covers(self, wanted: set[str]) -> float:
        shares = {term: share for term, share in self._ask.shares.items() if term in wanted}
        return sum(share * self.credit.get(term, 0) for term, share in shares.items()) / (sum(shares.values()) or 1)

    def nearness(self) -> float:
        return self.closeness() + SEARCH_SCORE * self.found.score

    def closeness(self) -> float:
        headed = self._ask.closeness(self.headed())
        # The passage's own vector knows nothing of a question that it replies to.
        passage = max(self.found.meaning, headed) if self._prompt else self.found.meaning
        return (passage + headed) / 2

    def to_compare(self) -> list[str]:
        return [self._words(self.cores[0]), self._ask.without(self._ask.held_by(counted(heading(self.found.source))))]

    def headed(self) -> str:
        return f"{self.found.source.subject}\n{self._prompt} {self._words(self.cores[0])}"

    def weigh(self, meaning: float) -> tuple[float, Evidence]:
        """The evidence, and its merit, which puts in order the sources that support an answer."""
        ask, source, core = self._ask, self.found.source, self.cores[0]
        words, support = self._words(core), self.support(meaning)
        adding = {each for each, held in self._held.items() if self._share(held - self._held[core]) >= TELLING}
        span = self._sentences.quote(core, adding)
        # All of a thread's messages share its subject. What tells them apart is the rest of the question.
        point = ask.closeness(words, apart_from=ask.held_by(counted(heading(source))))
        merit = support + SEARCH_SCORE * self.found.score + POINT * point
        merit += KIND * ask.is_of_the_kind_wanted(self._words(span))
        return merit, Evidence(self.found, span, self._text[slice(*span)], min(support, 1))

    def _credit(self, named: list[Place]) -> dict[str, float]:
        """For each of the question's terms, how near it stands to the passage's sentences."""
        source, client = self.found.source, self.found.client
        about = " ".join(place.name for place in named if client and place.client == client.id)
        around = [
            (IN_CONTEXT, " ".join(each.text or "" for each in (source, *self.found.earlier))),
            (IN_BORROWED_SUBJECT, heading(source)),
            (IN_PASSAGE, " ".join([self._prompt, *(self._text[start:end] for start, end in self._held)])),
            (1, f"{about} {source.author_name} {'' if _REPLY.match(source.subject) else source.subject}"),
        ]
        return {term: credit for credit, text in around for term in self._ask.held_by(counted(text))}

    def _support(self, core: Span, closeness: float, meaning: float) -> float:
        credit = self.credit | dict.fromkeys(self._held[core], 1.0)
        covered = sum(self._ask.shares[term] * each for term, each in credit.items())
        return ((1 - meaning) * covered + meaning * closeness) * self._substance(core) - GAP * self._ask.gap(credit)

    def _promise(self, core: Span) -> float:
        """Words that the subject has too say little about which sentence answers."""
        fresh = {term for term in self._held[core] if self.credit.get(term, 0) < 1}
        return (0.2 + self._share(self._held[core]) + self._share(fresh)) * self._substance(core)

    def _substance(self, core: Span) -> float:
        """A word or a number is enough in reply to a question."""
        if self._prompt and len(self._text) < SHORT:
            return 1
        return substance(self._text[slice(*core)], self.found.source.subject)

    def _share(self, held: set[str]) -> float:
        return sum(share for term, share in self._ask.shares.items() if term in held)

    def _words(self, span: Span) -> str:
        return flat(without_links(self._text[slice(*span)]))


def _question_before(found: Found) -> str:
    """The question that someone else's turn ended with, where this passage opens the reply to it."""
    if not found.earlier or found.earlier[0].author == found.source.author or found.span != found.source.passages[0]:
        return ""
    text = found.earlier[0].text or ""
    closing = [text[slice(*span)] for span in sentences(text, found.earlier[0].passages[-1])[-2:]]
    return flat(next(filter(is_question, reversed(closing)), ""))
