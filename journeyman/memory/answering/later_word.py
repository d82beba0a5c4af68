"""Picks the later statement that is likeliest to change an answer, where no link says for certain that one does."""

from collections.abc import Mapping

from journeyman.graph.records.knowledge import MAY_BEAR_ON, MAY_REPLACE, Record
from journeyman.inference.calibration import probability
from journeyman.inference.models import Models
from journeyman.memory.extraction import changes
from journeyman.memory.knowledge.knowledge import Knowledge

MOST_COMPARED = 6
WORTH_SHOWING = 0.1
FITS_THE_QUESTION, LAGS = 0.3, 0.3
"""How close in meaning to the question it must be, and how far behind the answer it may lag."""


def likeliest_change(
    models: Models, known: Knowledge, question: str, record: Record, read: Mapping[str, float]
) -> Record | None:
    """`read` has, for each source that was read, the probability that it answers the question."""
    later = [each for kind in (MAY_REPLACE, MAY_BEAR_ON) for each in known.linked(record, kind, "in")][:MOST_COMPARED]
    if not (later and models.embedder):
        return later[0] if later else None
    asked, own, *others = models.vectors([question, *(each.statement for each in (record, *later))])
    sources = known.sources(each.source for each in (record, *later))
    older, weighed = changes.Statement(record, sources[record.source][0]), []
    for newer, vector in zip(later, others, strict=True):
        measured = changes.signals(older, changes.Statement(newer, sources[newer.source][0]), float(own @ vector))
        fits = asked @ vector >= min(FITS_THE_QUESTION, asked @ own - LAGS)
        weighed.append(
            (probability(changes.WEIGHTS, measured) * (1 if fits else 0.25) + read.get(newer.source, 0) / 2, newer)
        )
    chance, best = max(weighed, key=lambda each: each[0])
    return known.in_force(best).record if chance >= WORTH_SHOWING else None
