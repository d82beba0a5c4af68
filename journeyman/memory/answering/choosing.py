"""Searching for a question, and choosing among what was found: what answers it, or else what comes nearest."""

from collections.abc import Callable

from journeyman.graph.records.org import Place
from journeyman.inference.embedder import Embedder
from journeyman.language.terms import terms
from journeyman.language.typos import respelled
from journeyman.memory.answering.evidence import MEANING, Evidence, SourceReading
from journeyman.memory.answering.question_terms import Ask, could_answer, names_in
from journeyman.memory.retrieval.search import Findings, Query

CONSIDERED = 20
READ_CLOSELY = 10
ENOUGH_SUPPORT, ENOUGH_BY_KEYWORD = 0.39, 0.45
LENIENCE = 0.05
"""Once one source has enough, others may fall this far short."""
RIVAL_MARGIN = 0.2
LEAST_OWN, OWN_MARGIN = 0.25, 0.3
"""The share of the question's own words that a source must have, and how far it may lag behind the best."""
LEADING = 3
"""An answer to the bare question must be among so many that its context found."""
READ_FOR_NEARNESS = 8
NEAR, NEAR_MARGIN = 0.34, 0.08
"""How close in meaning a source must come to be shown where none answers, and how far a second may lag."""


class Inquiry:
    """One search for a question, with what was written around it, and the sources that it found."""

    def __init__(
        self,
        find: Callable[[Query], Findings],
        question: str,
        context: str,
        named: list[Place],
        embedder: Embedder | None,
    ) -> None:
        self._meaning, self._enough = (MEANING, ENOUGH_SUPPORT) if embedder else (0.0, ENOUGH_BY_KEYWORD)
        findings = find(query := _query(context, question, embedder))
        if embedder:
            texts = [f"{each.source.subject} {each.source.text}" for each in findings.found]
            mended = [respelled(each, texts, embedder.is_word) for each in (context, question)]
            if mended != [context, question]:
                context, question = mended
                findings = find(query := _query(context, question, embedder))
        self._ask = ask = Ask(query, findings.weights, embedder)
        self._readings = [SourceReading(ask, found, named) for found in findings.found if findings.weights]
        unmet = ask.shares.keys() - {term for each in self._readings for term in each.credit}
        self._question = question
        self._own = set(terms(question)) if context else set()
        self._asks_of_a_stranger = bool(names_in(question) & unmet)
        self.has_strange_names = bool(names_in(query.text) & unmet)
        if embedder:  # by keyword alone, an unmet word may as well be a synonym, and already weighs the most
            ask.stress(unmet)

    @property
    def leading(self) -> set[str]:
        return {each.found.source.id for each in self._readings[:LEADING]}

    def evidence(self) -> list[Evidence]:
        """All that supports an answer, best first, whichever client it belongs to. Empty means nothing was found."""
        if self._asks_of_a_stranger:  # an answer can't be about a name or a version that memory has never met
            return []
        meaning, enough = self._meaning, self._enough
        promising = _promising(self._to_the_point(), meaning)
        likely = [each for each in promising if each.at_best(meaning) >= enough - LENIENCE]
        self._read_closely(likely)
        likely = [each for each in likely if each.support(meaning) >= enough - LENIENCE]
        if not any(each.support(meaning) >= enough for each in likely):
            return []
        self._ask.read_ahead(text for each in likely for text in each.to_compare())
        weighed = sorted((each.weigh(meaning) for each in likely), key=lambda pair: -pair[0])
        if not (weighed := [pair for pair in weighed if could_answer(self._question, pair[1].quote)]):
            return []
        top, best = weighed[0]
        rivals = {each.found.client.id: each for _, each in reversed(weighed) if each.found.client}
        # Another client's answer counts by its support alone: it is a rival even where search liked it less.
        kept = [each for each in rivals.values() if each.support >= best.support - LENIENCE]
        return [evidence for merit, evidence in weighed if merit >= top - RIVAL_MARGIN or evidence in kept]

    def nearest(self, client: str | None) -> list[Evidence]:
        """What is on the subject, though it may not answer. It is the company's own, or this client's."""
        open_to_it = [each for each in self._readings if not each.found.client or each.found.client.id == client]
        likely = [each for each in open_to_it if each.cores][:READ_FOR_NEARNESS]
        self._read_closely(likely)
        near = sorted((each for each in likely if each.closeness() >= NEAR), key=lambda each: -each.nearness())
        shown = [each for each in near[:2] if each.nearness() >= near[0].nearness() - NEAR_MARGIN]
        return [each.weigh(self._meaning)[1] for each in shown]

    def _to_the_point(self) -> list[SourceReading]:
        """Without those that fit what was written around the question, and not the question."""
        if not self._own:
            return self._readings
        least = max([LEAST_OWN, *(each.covers(self._own) - OWN_MARGIN for each in self._readings)])
        return [each for each in self._readings if each.covers(self._own) >= least]

    def _read_closely(self, readings: list[SourceReading]) -> None:
        self._ask.read_ahead(words for each in readings for words in each.rivals())
        for each in readings:
            each.choose(self._meaning)
        self._ask.read_ahead(each.headed() for each in readings)


def _query(context: str, question: str, embedder: Embedder | None) -> Query:
    text = f"{context} {question}".strip()
    return Query(text, embedder.embed([text])[0].tolist() if embedder else None)


def _promising(readings: list[SourceReading], meaning: float) -> list[SourceReading]:
    """The likeliest few, and each client's likeliest, so that one client's many sources can't hide a rival answer."""
    likely = sorted((each for each in readings if each.cores), key=lambda each: -each.estimate(meaning))
    firsts = {each.found.client and each.found.client.id: each for each in reversed(likely)}
    return [each for rank, each in enumerate(likely) if rank < READ_CLOSELY or each in firsts.values()]
