"""How well a passage fits a query: by its words and meaning, those of the turns around it, and who wrote it when."""

import calendar
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

from journeyman.graph.index import Match
from journeyman.graph.records.memory import Source
from journeyman.language.terms import counted, saturated, terms
from journeyman.memory.retrieval.indexing import heading

CONTEXT = {-1: 0.8, 1: 0.5, -2: 0.5, 2: 0.3}
"""What a word counts for in the turn before or after. A reply seldom repeats the words of what it answers."""
# Each is in units of the best keyword score.
MEANING, EARLIER_MEANING, LATER_MEANING = 1.1, 1.05, 0.5
AUTHOR, MONTH, DAY, TIME_TOLD, LENGTH = 0.45, 0.4, 0.45, 0.4, 0.17
FULL_LENGTH = 40

ASKS_WHEN = re.compile(r"\bwhen (?:is|are|was|were|do|does|did|will)\b|\bhow long\b", re.IGNORECASE)
_MONTHS = "|".join(calendar.month_name[1:])
_DAY = re.compile(rf"\b(\d\d?)(?:\w\w)? (?:of )?(?:{_MONTHS})|(?:{_MONTHS}) (\d\d?)(?!\d)")
TELLS_WHEN = re.compile(r"\b(?:\w+days?|tomorrow|tonight|ago|last|next|recently|week\w*|months?|years?)\b", re.I)


@dataclass(frozen=True)
class Candidate:
    source: Source
    match: Match

    @property
    def span(self) -> tuple[int, int]:
        return self.source.passages[self.match.passage]

    @property
    def text(self) -> str:
        return (self.source.text or "")[slice(*self.span)]


class Ranking:
    def __init__(self, query: str, weights: Mapping[str, float], matches: list[Match]) -> None:
        # Not the first word, as in "May I ask".
        self._months = {n for n in range(1, 13) if re.search(rf"(?<!^)\b{calendar.month_name[n]}\b", query)}
        self._days = {int(one or other) for one, other in _DAY.findall(query)}
        self._weights = weights
        self._authors: dict[str, bool] = {}
        self._asks_when = bool(ASKS_WHEN.search(query))
        self._best_keyword = max((each.keyword for each in matches), default=0) or 1
        meanings = sorted(each.meaning for each in matches)
        self._usual_meaning = meanings[len(meanings) // 2] if meanings else 0

    def alone(self, candidate: Candidate) -> float:
        """A first score, from the index's figures."""
        match = candidate.match
        return match.keyword / self._best_keyword + MEANING * match.meaning + self._named(candidate.source)

    def in_context(self, candidates: Mapping[str, Candidate], around: Mapping[str, dict[int, str]]) -> dict[str, float]:
        counts = {id: counted(f"{heading(each.source)} {each.text}") for id, each in candidates.items()}
        held = {id: saturated(each, self._weights) for id, each in counts.items()}
        scores = {}
        for id, candidate in candidates.items():
            near = {turn: other for turn, other in around[id].items() if other in candidates}
            best = dict(held[id])
            for turn, other in near.items():
                for term, weight in held[other].items():
                    best[term] = max(best.get(term, 0), CONTEXT[turn] * weight)
            keyword = sum(self._weights[term] * weight for term, weight in best.items())
            beside = {turn: candidates[other].match.meaning - self._usual_meaning for turn, other in near.items()}
            scores[id] = (
                keyword / self._best_keyword
                + MEANING * candidate.match.meaning
                + EARLIER_MEANING * max(0, beside.get(-1, 0), beside.get(-2, 0))
                + LATER_MEANING * max(0, beside.get(1, 0), beside.get(2, 0))
                + self._named(candidate.source)
                + TIME_TOLD * bool(self._asks_when and TELLS_WHEN.search(candidate.text))
                # "Sounds good!" borrows all that its neighbours say, and tells nothing.
                + LENGTH * math.log1p(min(counts[id].total(), FULL_LENGTH))
            )
        return scores

    def _named(self, source: Source) -> float:
        """A frequent writer's name is a common word, and yet tells much about where to look."""
        if (author := self._authors.get(name := source.author_name)) is None:
            author = self._authors[name] = not self._weights.keys().isdisjoint(terms(name.partition("@")[0]))
        month = source.dated and source.time.month in self._months
        return AUTHOR * author + month * (MONTH + DAY * (source.time.day in self._days))
