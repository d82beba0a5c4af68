"""Picks the later statements that are likeliest to change an answer, where no link says for certain that one does."""

from collections.abc import Mapping

from journeyman.graph.records.knowledge import MAY_BEAR_ON, MAY_REPLACE, Record
from journeyman.inference.calibration import probability
from journeyman.inference.models import Models
from journeyman.memory.extraction import changes
from journeyman.memory.knowledge.knowledge import Knowledge

MOST_COMPARED, MOST_SHOWN = 10, 2
WORTH_SHOWING, NEARLY_AS_LIKELY = 0.08, 0.2
"""The probability that one must have, and the share of the best one's that a second must have."""
FITS_THE_QUESTION, LAGS = 0.3, 0.3
"""How close in meaning to the question it must be, and how far behind the answer it may lag."""


def likeliest_changes(
    models: Models, known: Knowledge, question: str, record: Record, read: Mapping[str, float]
) -> list[Record]:
    """`read` has, for each source that was read, the probability that it answers the question."""
    later = [each for kind in (MAY_REPLACE, MAY_BEAR_ON) for each in known.linked(record, kind, "in")][:MOST_COMPARED]
    if not (later and models.embedder):
        return later[:1]
    asked, own, *others = models.vectors([question, *(each.statement for each in (record, *later))])
    sources = known.sources(each.source for each in (record, *later))
    older, weighed = changes.Statement(record, sources[record.source][0]), []
    for newer, vector in zip(later, others, strict=True):
        measured = changes.signals(older, changes.Statement(newer, sources[newer.source][0]), float(own @ vector))
        fits = asked @ vector >= min(FITS_THE_QUESTION, asked @ own - LAGS)
        weighed.append(
            (probability(changes.WEIGHTS, measured) * (1 if fits else 0.25) + read.get(newer.source, 0) / 2, newer)
        )
    weighed.sort(key=lambda each: -each[0])
    least = max(WORTH_SHOWING, NEARLY_AS_LIKELY * weighed[0][0])
    current = [known.in_force(each).record for chance, each in weighed if chance >= least][:MOST_SHOWN]
    return sorted({each.id: each for each in current}.values(), key=lambda each: each.time, reverse=True)
