"""What a question is about: how much each of its words matters, and which of them an answer can't do without."""

import re
from collections import Counter
from collections.abc import Collection, Container, Iterable, Mapping
from itertools import pairwise

import numpy as np

from journeyman.inference.embedder import Embedder
from journeyman.language.terms import terms
from journeyman.memory.retrieval.ranking import ASKS_WHEN, TELLS_WHEN
from journeyman.memory.retrieval.search import Query

MOST_WEIGHED = 16
LEAST_SALIENCE = 0.01
UNMET = 2

_WORD = re.compile(r"\d+(?:\.\d+)+|[^\W_]+(?:['’]\w+)?")
_ASKS_NUMBER = re.compile(r"\bhow (?:many|much)\b", re.IGNORECASE)
_NUMBER = re.compile(r"(?<!\S)[$€£]?(?:\d[\d,]*|two|three|four|five|six|seven|eight|nine|ten)(?![\w.])", re.IGNORECASE)
_NEEDS = [
    (re.compile(asks, re.IGNORECASE), re.compile(tells, re.IGNORECASE))
    for asks, tells in [
        (r"\b(?:(?:tele)?phone|cell|mobile) (?:number|no\b)|\bdirect (?:line|number)", r"\d(?:[ ().-]{0,2}\d){3}"),
        (r"\bwhat percentage\b", r"\d|per ?cent|half|third|quarter"),
        (r"\bhow much\b.*\b(?:costs?|costing|pay|charge)\b", r"\d|[$€£]|free|nothing|hundred|thousand|million"),
    ]
]
"""Some questions, and what any answer to one must have."""
_DATE = re.compile(r"\b(?:(?:Jan|Feb)r?uary|March|April|May|June|July|August|\w+[mo]ber \d|\d\d?(?:st|nd|rd|th|:\d\d))")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w+|\b\d+(?:\.\d+){2,}")


class Ask:
    def __init__(self, question: Query, rarities: Mapping[str, float], embedder: Embedder | None) -> None:
        self._text = question.text
        self._embedder = embedder
        self._vectors = {question.text: np.array(question.vector or [], dtype=np.float32)}
        words = _WORD.findall(question.text)
        self._compounds = [(terms(one + other), terms(f"{one} {other}")) for one, other in pairwise(words)]
        self._salience: dict[str, float] = {}
        if embedder and 1 < len(rarities) <= MOST_WEIGHED:
            # "Happen" may be as rare as "salary". But leave each out, and only one changes what the question means.
            self.read_ahead(self.without({term}) for term in rarities)
            self._salience = {term: max(1 - self.closeness(self.without({term})), LEAST_SALIENCE) for term in rarities}
        self.shares = _shares({term: rarity * self._salience.get(term, 1) for term, rarity in rarities.items()})

    def held_by(self, counts: Counter[str]) -> set[str]:
        """Its terms that a text has, also where the text makes one word of two."""
        joined = {part for whole, parts in self._compounds if whole and whole[0] in counts for part in parts}
        return {term for term in self.shares if term in counts or term in joined}

    def stress(self, unmet: Container[str]) -> None:
        """A word that is in nothing found is likely the very thing that memory doesn't know."""
        self.shares = _shares({term: share * (UNMET if term in unmet else 1) for term, share in self.shares.items()})

    def gap(self, credit: Mapping[str, float]) -> float:
        """The most that one missing word takes from the question's meaning."""
        return max((salience * (1 - credit.get(term, 0)) for term, salience in self._salience.items()), default=0)

    def is_of_the_kind_wanted(self, quote: str) -> bool:
        """A time for "when", and a number for "how many"."""
        if ASKS_WHEN.search(self._text):
            return bool(TELLS_WHEN.search(quote) or _DATE.search(quote))
        return bool(_ASKS_NUMBER.search(self._text) and _NUMBER.search(quote))

    def without(self, dropped: Container[str]) -> str:
        return _WORD.sub(lambda word: "" if any(term in dropped for term in terms(word[0])) else word[0], self._text)

    def read_ahead(self, texts: Iterable[str]) -> None:
        """Embeds side by side what `closeness` is about to be asked."""
        if self._embedder and (new := [text for text in dict.fromkeys(texts) if text not in self._vectors]):
            self._vectors.update(zip(new, self._embedder.embed(new), strict=True))

    def closeness(self, text: str, apart_from: Collection[str] = ()) -> float:
        """The cosine of a text with the question, less any terms given. Zero without an embedder."""
        if self._embedder is None:
            return 0
        question = self.without(apart_from) if apart_from else self._text
        self.read_ahead([text, question])
        return max(float(self._vectors[text] @ self._vectors[question]), 0)


def could_answer(question: str, quote: str) -> bool:
    return all(tells.search(quote) for asks, tells in _NEEDS if asks.search(question))


def names_in(text: str) -> set[str]:
    """The terms of its names and versions."""
    return set() if text.isupper() else set(terms(" ".join(_NAME.findall(text))))


def _shares(weights: Mapping[str, float]) -> dict[str, float]:
    total = sum(weights.values())
    return {term: weight / total for term, weight in weights.items()}
