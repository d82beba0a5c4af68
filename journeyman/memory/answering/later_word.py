"""Picks the later statements that may well change an answer, where no link says for certain that one does."""

import math
from pathlib import Path

from journeyman.graph.records.knowledge import MAY_BEAR_ON, MAY_REPLACE, REPLACES, Record
from journeyman.graph.records.memory import Source
from journeyman.inference.calibration import probability
from journeyman.inference.models import Models
from journeyman.language.identifiers import names_a_twin
from journeyman.language.passages import flat
from journeyman.language.terms import counted, terms
from journeyman.language.values import values_in
from journeyman.memory.answering import signals
from journeyman.memory.answering.evidence import Evidence
from journeyman.memory.answering.rows import is_another_row
from journeyman.memory.extraction import changes
from journeyman.memory.knowledge.knowledge import Knowledge

WEIGHTS = Path(__file__).with_name("later_weights.json")
MOST_COMPARED, MOST_READ, MOST_SHOWN = 12, 4, 2
WORTH_SHOWING, NEARLY_AS_LIKELY = 0.15, 0.5
"""The probability that one must have, and the share of the best one's that a second must have."""
LEAD_LENGTH = 200


def likeliest_changes(models: Models, known: Knowledge, answer: Evidence, record: Record) -> list[Record]:
    """List those to show beside the answer, whose statement is `record`, newest first."""
    weighed = [(probability(WEIGHTS, measured), newer) for newer, measured in measure(models, known, answer, record)]
    texts = {id: source.text or "" for id, (source, _) in known.sources(each.source for _, each in weighed).items()}
    weighed = [
        each for each in weighed if not is_another_row(texts[each[1].source], each[1].span, answer.question.text)
    ]
    weighed = [each for each in weighed if not names_a_twin(each[1].quote, answer.question.text)]
    weighed = [each for each in weighed if not _replaces_something_else(known, each[1], answer)]
    weighed.sort(key=lambda each: -each[0])
    least = max(WORTH_SHOWING, NEARLY_AS_LIKELY * weighed[0][0]) if weighed else 0
    current = [known.in_force(each).record for chance, each in weighed if chance >= least][:MOST_SHOWN]
    return sorted({each.id: each for each in current}.values(), key=lambda each: each.time, reverse=True)


def _replaces_something_else(known: Knowledge, newer: Record, answer: Evidence) -> bool:
    """Tell whether a statement replaces others for certain, and none of them has a word of the question or answer."""
    replaced = known.linked(newer, REPLACES, "out")
    ours = {*terms(answer.question.text), *terms(answer.short_answer)}
    return bool(replaced) and all(ours.isdisjoint(counted(each.statement)) for each in (newer, *replaced))


def measure(
    models: Models, known: Knowledge, answer: Evidence, record: Record
) -> list[tuple[Record, dict[str, float]]]:
    """Read the likeliest later statements with the question, and measure the signs that each changes the answer."""
    later = [each for kind in (MAY_REPLACE, MAY_BEAR_ON) for each in known.linked(record, kind, "in")][:MOST_COMPARED]
    if not later:
        return []
    asked, own, *others = models.vectors([answer.question.text, *(each.statement for each in (record, *later))])
    sources = {id: source for id, (source, _) in known.sources(each.source for each in (record, *later)).items()}
    older, forms = changes.Statement(record, sources[record.source]), values_in(f"a {answer.short_answer}").keys()
    compared = []
    for newer, vector in zip(later, others, strict=True):
        alike = changes.signals(older, changes.Statement(newer, sources[newer.source]), float(own @ vector))
        chance = min(max(probability(changes.WEIGHTS, alike), 1e-4), 1 - 1e-4)
        measured = {
            "odds_of_change": math.log(chance / (1 - chance)),
            "announces_change": alike["announces_change"],
            "meaning": float(asked @ vector),
            "behind_in_meaning": float(asked @ (own - vector)),
            "same_form": float(bool(forms) and forms <= values_in(newer.quote).keys()),
            "other_form": float(bool(forms) and not forms & values_in(newer.quote).keys()),
        }
        compared.append((newer, measured))
    best = sorted(compared, key=lambda each: -each[1]["odds_of_change"] - 4 * each[1]["meaning"])[:MOST_READ]
    passages = [_passage(newer, sources[newer.source]) for newer, _ in best]
    return [
        (newer, measured | {name: reading.signals[name] for name in _READ})
        for (newer, measured), reading in zip(
            best, signals.read(models, answer.question, passages, MOST_READ), strict=True
        )
        if reading
    ]


_READ = ("span_score", "margin", "sentence_fit", "lacks_the_form", "names_missing", "across_languages")


def _passage(record: Record, source: Source) -> signals.Passage:
    text = source.text or ""
    before = flat(text[max(record.span[0] - LEAD_LENGTH, 0) : record.span[0]])
    return signals.Passage(text, record.span, source.subject, source.author_name, before)
