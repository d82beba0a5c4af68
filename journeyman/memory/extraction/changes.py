"""Judges whether a newer statement repeats an older one, replaces it, or may do so."""

import re
from collections.abc import Set
from functools import cached_property
from pathlib import Path

from journeyman.graph.records.knowledge import MAY_REPLACE, REPEATS, REPLACES, Record
from journeyman.graph.records.memory import Source
from journeyman.inference.calibration import probability
from journeyman.language.grounding import NEGATION
from journeyman.language.identifiers import holds, labels_in
from journeyman.language.locale_files import any_of
from journeyman.language.terms import terms
from journeyman.language.values import values_in
from journeyman.memory.extraction.topics import topic_of

WEIGHTS = Path(__file__).with_name("change_weights.json")
POSSIBLE, PROBABLE, LIKELY = 0.02, 0.35, 0.7
"""The probabilities at which a statement may bear on an older one, may replace it, and does."""
ANNOUNCED = 0.5
SAME_MEANING, SAME_MATTER, SAME_WORDS = 0.9, 0.5, 0.75
_NOW = re.compile(rf"\b{any_of('now')}")


class Statement:
    """A record, with the message that it stands in."""

    def __init__(self, record: Record, source: Source) -> None:
        self.record = record
        self._message = (source.text or "")[max(record.span[0] - 500, 0) : record.span[1] + 300]

    @cached_property
    def figures(self) -> dict[str, Set[str]]:
        return {
            kind: values for kind, values in values_in(self.record.quote).items() if kind not in ("name", "measure")
        }

    @cached_property
    def names(self) -> Set[str]:
        return values_in(self.record.quote).get("name", frozenset())

    @cached_property
    def frame(self) -> Set[str]:
        """Its terms apart from its values."""
        values = " ".join(value for each in self.figures.values() for value in each).casefold()
        own = set(terms(_NOW.sub("", f"{self.record.question or ''} {self.record.quote}"))) - self.names
        return {term for term in own if not (re.search(r"\d", term) or term in values)}

    @cached_property
    def subject(self) -> Set[str]:
        return set(terms(topic_of(self.record.subject)))

    @cached_property
    def around(self) -> Set[str]:
        return self.subject | set(terms(self._message))

    @cached_property
    def names_around(self) -> Set[str]:
        return values_in(self._message).get("name", frozenset())


def relation(older: Statement, newer: Statement, closeness: float) -> tuple[str, float] | None:
    """Give the kind of link from the newer to the older, with its probability. `closeness` is their cosine."""
    measured = signals(older, newer, closeness)
    same_frame = measured["same_words"] >= SAME_WORDS and not _subjects_differ(older, newer)
    same_values = (older.figures, older.names) == (newer.figures, newer.names)
    turned = bool(NEGATION.search(older.record.quote)) != bool(NEGATION.search(newer.record.quote))
    if same_values and not turned and same_frame and (older.frame == newer.frame or closeness >= SAME_MEANING):
        return REPEATS, 1
    chance = probability(WEIGHTS, measured)
    if _are_twins(older, newer) or (turned and _denies_another_figure(older, newer)):
        return (MAY_REPLACE, POSSIBLE) if chance >= POSSIBLE else None
    # A wrong "replaces" would hide what is true, so it takes more than a likely guess.
    is_announced = newer.record.announces_change >= ANNOUNCED
    # Closeness isn't asked of the same words: in a short sentence, another name alone moves the vector far.
    says_the_same = older.frame == newer.frame or (is_announced and older.frame <= newer.frame)
    one_value_differs = len(older.frame) > 1 and says_the_same and not measured["about_another"]
    if same_frame and one_value_differs and (turned or measured["new_figure"] or measured["new_name"]):
        # The office can be closed on two dates, and two firms can supply one thing. A price has one value.
        has_one_value = any(
            older.figures.get(kind, new) != new for kind, new in newer.figures.items() if kind != "date"
        )
        says_so = is_announced or turned or newer.record.kind == "decision" or _NOW.search(newer.record.quote)
        return REPLACES if has_one_value or says_so else MAY_REPLACE, max(chance, LIKELY)
    is_the_matter = measured["words_around"] >= SAME_MATTER and (
        measured["new_figure"] or measured["new_name"] or turned
    )
    if (
        chance >= LIKELY
        and is_announced
        and closeness >= SAME_MATTER
        and is_the_matter
        and not measured["about_another"]
    ):
        return REPLACES, chance
    return (MAY_REPLACE, chance) if chance >= POSSIBLE else None


def signals(older: Statement, newer: Statement, closeness: float) -> dict[str, float]:
    kinds = older.figures.keys() & newer.figures.keys()
    differing = [kind for kind in kinds if newer.figures[kind] - older.figures[kind]]
    has_figures = bool(older.figures or newer.figures)
    measured = {
        "closeness": closeness,
        "announces_change": newer.record.announces_change,
        "new_figure": bool(differing),
        "new_name": bool(older.names and newer.names - older.around) and not differing,
        "unlike_figures": has_figures and not kinds,
        # "Antwerp costs 1,090" is no news about "Rotterdam costs 1,140", nor is "dock 2" about "dock 1".
        "about_another": len({frozenset(newer.figures[kind] - older.figures[kind]) for kind in differing}) > 1
        or any(
            len(newer.figures[kind] - older.figures[kind]) > 1 and len(older.figures[kind]) > 1
            for kind in differing
            if kind == "count"
        )
        or bool(differing and older.names - newer.around and newer.names - older.around),
        "same_words": len(older.frame & newer.frame) / max(len(older.frame | newer.frame), 1),
        "words_around": _share(older.frame | older.names, newer.around),
        "subject_around": _share(older.subject, newer.around),
        "shares_a_name": bool(older.names_around & newer.names_around),
        "same_author": older.record.author == newer.record.author,
        "states_no_value": not (newer.figures or newer.names) or not (older.figures or older.names),
    }
    return {name: float(value) for name, value in measured.items()}


def _are_twins(older: Statement, newer: Statement) -> bool:
    """Tell whether each is about its own numbered thing, such as "Pump P-301" and "Pump P-302"."""
    quotes = older.record.quote, newer.record.quote
    return all(any(not holds(other, label) for label in labels_in(one)) for one, other in (quotes, quotes[::-1]))


def _denies_another_figure(older: Statement, newer: Statement) -> bool:
    """Tell whether the newer only says what doesn't hold, as in "it has not moved to the 16th"."""
    clauses = [each for each in re.split(r"[,;:] | [-–—] ", newer.record.quote) if re.search(r"\d", each)]
    repeats_a_figure = any(values & newer.figures.get(kind, set()) for kind, values in older.figures.items())
    return bool(clauses) and all(map(NEGATION.search, clauses)) and not repeats_a_figure


def _share(some: Set[str], among: Set[str]) -> float:
    return len(some & among) / max(len(some), 1)


def _subjects_differ(older: Statement, newer: Statement) -> bool:
    """Tell whether the same words stand under two subjects such as "Dock 1" and "Dock 2"."""
    quoted = older.frame | newer.frame | older.names | newer.names
    own = [one.subject - other.around - quoted for one, other in ((older, newer), (newer, older))]
    return all(own) and bool(older.subject & newer.subject)
