"""Searches for a question, has the best passages read, and gives each the probability that it answers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from journeyman.documents.text_tables import with_rows
from journeyman.inference.calibration import probability
from journeyman.inference.models import Models
from journeyman.language import identifiers
from journeyman.language.detection import language_of
from journeyman.language.outline import ROW, Outline
from journeyman.language.passages import Span, flat, passages
from journeyman.language.statements import questions_in, statements_in
from journeyman.language.terms import counted, rarity, terms
from journeyman.language.typos import respelled
from journeyman.memory.answering import signals
from journeyman.memory.answering.narrowing import narrow
from journeyman.memory.answering.quoting import is_denied, quote_of
from journeyman.memory.answering.signals import Passage, Question, Reading
from journeyman.memory.retrieval.search import Findings, Found, Query

WEIGHTS = Path(__file__).with_name("weights.json")
SURE, POSSIBLE = 0.62, 0.2
"""The probabilities at which a worker stands by an answer, and at which it shows one as unsure."""
CONSIDERED, COMPARED, READ = 20, 10, 4
"""How many sources are searched for, compared with the question word by word, and read by the reader."""
LEAST_KEYWORDS = 0.4
"""Without a reader, the share of the question's keywords that a passage must have to be shown."""
WRONG_FORM = 0.7
PLAINLY_READ = 5
"""The reader's margin at which its answer outweighs a guess at the form that the question wants."""
UNRELATED = 0.3
"""The likeness, in words and in meaning, below which a passage in which the reader finds nothing is no lead."""
EXACT = 0.85
"""The least probability of a row that has every word of the question, and of the clause that it names."""
MATCHED = 0.4
LEAD_LENGTH = 330


@dataclass(frozen=True)
class Evidence:
    found: Found | None
    """None for an attachment."""
    passage: Passage
    question: Question
    reading: Reading
    chance: float

    @property
    def quote(self) -> str:
        text = self.passage.text
        if self.passage.part.match:
            return self.passage.words
        return quote_of(text, self.reading.sentence, wide=not self.reading.answer)

    @property
    def short_answer(self) -> str:
        if self.reading.answer is None or is_denied(self.passage.text, self.reading.sentence):
            return ""
        # The reader may stop inside a word, as in "8 °C".
        (start, end), text = self.reading.answer, self.passage.text
        return flat(text[start:end] + "".join(takewhile(str.isalnum, text[end : end + 20]))).strip(" .,;:")


def in_memory(models: Models, find: Callable[[Query], Findings], text: str, context: str) -> list[Evidence]:
    """Weigh what a search finds, likeliest first."""
    text, context, findings = without_typos(models, find, text, context)
    wanted = identifiers.identifiers_in(text)
    lacking = {e.source.id: [id for id in wanted if not identifiers.holds(_all_of(e), id)] for e in findings.found}
    fitting = [each for each in findings.found if _may_be_in_range(each.source.text or "", lacking[each.source.id])]
    firsts = {each.client and each.client.id: each for each in reversed(fitting)}
    found = [each for rank, each in enumerate(fitting) if rank < COMPARED or each in firsts.values()]
    parts = [(each, part) for each in found for part in _narrowed(_passage(each), each.others, text, context)]
    parts = [pair for pair in parts if set(lacking[pair[0].source.id]) <= {pair[1].part.figure}]
    return _weigh(models, Question(text, context, findings.weights), parts)


def without_typos(
    models: Models, find: Callable[[Query], Findings], text: str, context: str = ""
) -> tuple[str, str, Findings]:
    """Search, and if what is found shows that a word was mistyped, mend it and search again."""
    findings = find(_query(models, text, context))
    if not models.reader or language_of(f"{context} {text}") != "en":
        return text, context, findings
    nearby = [f"{each.source.subject} {(each.source.text or '')[slice(*each.span)]}" for each in findings.found]
    new_text, new_context = (
        respelled(each, findings.holds, nearby, models.reader.common_words) for each in (text, context)
    )
    if (new_text, new_context) != (text, context):
        findings = find(_query(models, new_text, new_context))
    return new_text, new_context, findings


def in_attachments(models: Models, attached: Sequence[tuple[str, str]], text: str, context: str) -> list[Evidence]:
    """Weigh the passages of these documents that have most of the question's words, likeliest first."""
    wanted = identifiers.identifiers_in(text)
    texts = [(name, with_rows(whole)) for name, whole in attached]
    lacking = {whole: [id for id in wanted if not identifiers.holds(f"{name} {whole}", id)] for name, whole in texts}
    documents = [(name, whole) for name, whole in texts if _may_be_in_range(whole, lacking[whole])]
    every = [Passage(whole, span, name) for name, whole in documents for span in passages(whole)]
    outlines = {whole: Outline(whole) for _, whole in documents}
    held = [counted(" ".join([*outlines[each.text].at(each.span[0]).names, each.words])).keys() for each in every]
    rarities = {term: rarity(sum(term in each for each in held), len(held)) for term in terms(f"{context} {text}")}
    order = sorted(range(len(every)), key=lambda at: -sum(rarities[term] for term in rarities.keys() & held[at]))
    leading = [every[at] for at in order[:COMPARED]]
    best = []
    for whole in dict.fromkeys(each.text for each in leading):
        first, *others = (each for each in leading if each.text == whole)
        parts = _narrowed(first, [each.span for each in others], text, context, every_passage=True)
        best += [each for each in parts if set(lacking[whole]) <= {each.part.figure}]
    vectors = models.vectors([text, *(each.words for each in best)])
    scored = [
        (None, each._replace(meaning=float(own @ vectors[0]))) for each, own in zip(best, vectors[1:], strict=True)
    ]
    return _weigh(models, Question(text, context, rarities), scored)


def _may_be_in_range(text: str, lacking: Sequence[str]) -> bool:
    """A source must hold each number that is asked about, unless that falls in the range of one of its rows."""
    return not lacking or (all(map(str.isdigit, lacking)) and f"\n{ROW}" in text)


def _narrowed(
    passage: Passage, others: Sequence[Span], question: str, context: str, *, every_passage: bool = False
) -> list[Passage]:
    spans, known = [passage.span, *others], f"{passage.subject} {passage.author} {passage.replies_to}"
    parts = narrow(passage.text, spans, question, context, known, every_passage=every_passage)
    return [passage._replace(span=part.span, part=part) for part in parts]


def _weigh(models: Models, question: Question, found: Sequence[tuple[Found | None, Passage]]) -> list[Evidence]:
    if models.reader and found:
        readings = signals.read(models, question, [passage for _, passage in found], READ)
        weighed = [
            Evidence(*each, question, read, _chance(read.signals, each[1].part.match))
            for each, read in zip(found, readings, strict=True)
            if read
        ]
    else:
        weighed = [each for pair in found if (each := _by_keywords(question, *pair))]
    ranked = sorted(weighed, key=lambda each: -each.chance)
    firsts = {each.found and each.found.source.id: each for each in reversed(ranked)}
    return [each for each in ranked if _stands_beside(each, firsts[each.found and each.found.source.id])]


def _stands_beside(evidence: Evidence, best: Evidence) -> bool:
    """A source answers once, unless several of its rows fit the question equally."""
    return evidence is best or all(each.passage.part.match in ("exact", "close") for each in (evidence, best))


def _chance(measured: Mapping[str, float], match: str | None) -> float:
    """Weigh the signals. Words of the wrong form, or about none of the names that were asked about, are never sure."""
    chance = probability(WEIGHTS, measured)
    if match == "exact":
        return max(chance, EXACT)
    # In a small archive the nearest passage may be about anything, and a name in it fits any "who".
    if max(measured["sentence_fit"], measured["meaning"]) < UNRELATED and measured["margin"] < 0 and not match:
        return 0
    chance = max(chance, POSSIBLE) if match == "close" else chance
    is_doubtful = has_wrong_form(measured) or measured["all_names_missing"] or match == "guessed"
    # Across languages no reader checks the answer, so each word of the question needs its match.
    is_doubtful = is_doubtful or (measured["across_languages"] and measured["weakest_word"] < MATCHED)
    return min(chance, SURE - 0.01) if is_doubtful else chance


def has_wrong_form(measured: Mapping[str, float]) -> bool:
    return measured["lacks_the_form"] > WRONG_FORM and measured["margin"] < PLAINLY_READ


def _by_keywords(question: Question, found: Found | None, passage: Passage) -> Evidence | None:
    """Pick the sentence with most of the question's words. That is never enough to be sure of."""

    def share(span: Span) -> float:
        held = counted(f"{passage.lead} {passage.text[slice(*span)]}")
        rarities = {term: question.rarities.get(term, 1) for term in terms(question.text)}
        return sum(weight for term, weight in rarities.items() if term in held) / (sum(rarities.values()) or 1)

    best = max(statements_in(passage.text, passage.span), key=share, default=None)
    if best is None or share(best) < LEAST_KEYWORDS:
        return None
    return Evidence(found, passage, question, Reading(best, None, {}), POSSIBLE + share(best) * (SURE - POSSIBLE) / 2)


def _query(models: Models, text: str, context: str) -> Query:
    whole = f"{context} {text}".strip()
    return Query(whole, models.vectors([whole])[0].tolist() if models.embedder else None)


def _all_of(found: Found) -> str:
    return " ".join(f"{each.ref} {each.subject} {each.text}" for each in (found.source, *found.earlier))


def _passage(found: Found) -> Passage:
    source, before = found.source, ""
    if found.earlier and found.earlier[0].author != source.author and found.span == source.passages[0]:
        asked = questions_in(earlier := found.earlier[0].text or "")
        before = flat(earlier[: asked[-1][1]])[-LEAD_LENGTH:] if asked else ""
    client = found.client.id if found.client else None
    return Passage(
        source.text or "", found.span, source.subject, source.author_name, before, client, found.score, found.meaning
    )
