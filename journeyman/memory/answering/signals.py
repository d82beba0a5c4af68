"""Has the models read each passage that a search found, and measures the signs that it answers the question."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from journeyman.inference.encoder import Vectors
from journeyman.inference.examples import examples_in
from journeyman.inference.models import Models
from journeyman.inference.reader import Extracted, ToRead
from journeyman.language.detection import is_small_word, language_of
from journeyman.language.outline import cells_in, is_row
from journeyman.language.passages import Span, flat, is_question, overlap, sentences
from journeyman.language.statements import statements_in
from journeyman.language.terms import counted, terms
from journeyman.language.values import values_in
from journeyman.memory.answering.quoting import introduction_to
from journeyman.memory.answering.rows import NAME, Part

WANTED = Path(__file__).with_name("examples")
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]{{1,2}}|[^\s{_UNSPACED}]+")
_FORMS: dict[str, dict[str, float]] = {
    "money": {"money": 1, "figure": 0.7},
    "count": {"count": 1},
    "percent": {"percent": 1},
    "duration": {"duration": 1, "figure": 0.2},
    "date": {"date": 1, "clock": 0.5, "duration": 0.5},
    "clock": {"clock": 1, "figure": 0.3},
    "code": {"code": 1, "count": 0.8},
    "person": {"name": 1},
    "company": {"name": 1},
}
"""For each kind of answer that a question may want, how well a value of each form can be one."""
FIRST_FOUND = 2
"""The search's first passages are read however they fit."""
KNOWN_KIND = 0.65
SAME_TERM = 0.85
FEW_TERMS = 2
"""A question with no more than these is read after what was written around it."""


class Question(NamedTuple):
    text: str
    context: str
    """The subject, and what else its asker wrote."""
    rarities: Mapping[str, float]
    """How much each of their terms tells."""


class Passage(NamedTuple):
    text: str
    """The whole text that it is a part of."""
    span: Span
    subject: str
    author: str = ""
    replies_to: str = ""
    """The end of the message before it, where that asks something."""
    client: str | None = None
    search_score: float = 0
    meaning: float = 0
    part: Part = Part((0, 0))
    """Where it stands in its document, and how it was chosen."""

    @property
    def words(self) -> str:
        return self.text[slice(*self.span)]

    @property
    def lead(self) -> str:
        return flat(f"{self.subject}. {self.part.under.removeprefix(self.subject).lstrip('. ')} {self.replies_to}")


@dataclass(frozen=True)
class Reading:
    sentence: Span
    """The one that comes closest to answering, in the whole text."""
    answer: Span | None
    """The words that the reader has picked out there."""
    signals: dict[str, float]


def read(models: Models, question: Question, passages: Sequence[Passage], most: int) -> list[Reading | None]:
    """Compare all passages with the question word by word, and have the reader read the `most` that fit best.

    Each client's best is read too, so that one client's many sources can't hide another's answer.
    """
    assert models.embedder and models.reader
    language = language_of(f"{question.context} {question.text}")
    asked, around = _WORD.findall(question.text), _WORD.findall(question.context)
    texts = [_WORD.findall(f"{each.lead} {each.words}") for each in passages]
    own, *theirs = models.embedder.embed_words([[*around, *asked], *texts])
    weights = _weights([*around, *asked], language, question.rarities)
    fits = [
        _Fit(np.maximum(own @ vectors.T, _same_terms([*around, *asked], words)), weights, len(around), passage)
        for passage, words, vectors in zip(passages, texts, theirs, strict=True)
    ]
    ranked = sorted((each for each in fits if each.statements), key=lambda each: -each.promise)
    firsts = {each.passage.client: each for each in reversed(ranked)}
    matched = [each for each in ranked if each.passage.part.match in ("exact", "close")]
    always = [*firsts.values(), *fits[:FIRST_FOUND], *matched]
    chosen = [each for rank, each in enumerate(ranked) if rank < most or each in always]
    found = models.reader.read(
        [ToRead(_for_the_reader(question), each.passage.lead, each.passage.words) for each in chosen]
    )
    # A word that the reader has never met can only match itself, as a name does.
    strange = [word for word in re.findall(r"\b[a-z]+\b", question.text) if models.reader.is_strange(word)]
    names = set(terms(" ".join([*NAME.findall(question.text), *strange]))) if language == "en" else set()
    [wanted] = models.classify(examples_in(WANTED), [question.text])
    best = (max((each.search_score for each in passages), default=0), ranked[0].promise if ranked else 0)
    readings = {
        fit: _reading(names, language, wanted, fit, each, *best) for fit, each in zip(chosen, found, strict=True)
    }
    return [readings.get(each) for each in fits]


def _cell_at(text: str, row: Span, picked: Span | None) -> Span | None:
    """Widen what the reader has picked to its cell's whole value, if it picked most of one."""
    cells = cells_in(text, row)[1] if picked and is_row(text, row[0]) else []
    spans = (each.span for each in cells if picked and each.span[0] <= picked[0] and picked[1] <= each.span[1])
    return next((span for span in spans if picked and 2 * (picked[1] - picked[0]) > span[1] - span[0]), None)


def _for_the_reader(question: Question) -> str:
    text = question.text.rstrip("?.! ")
    before = question.context if len(terms(text)) <= FEW_TERMS else ""
    return f"{before} {text[:1].upper()}{text[1:]}?".strip()


def _form_fit(wanted: Mapping[str, float], words: str) -> tuple[float, float]:
    """Measure how far the words have the form that the question wants, and how far they lack it."""
    forms = set(values_in(words))
    forms |= {"figure"} if "count" in forms and "measure" not in forms else set()
    fits = {kind: max((fit for form, fit in each.items() if form in forms), default=0) for kind, each in _FORMS.items()}
    shares = {kind: max(wanted[kind], 0) ** 2 for kind in wanted}
    # Where no kind scores well, what the question wants isn't known, and no form counts for much.
    total = max(sum(shares.values()), KNOWN_KIND**2)
    return sum(shares[kind] * fits[kind] for kind in fits) / total, sum(
        shares[kind] * (1 - fits[kind]) for kind in fits
    ) / total


def _weights(words: Sequence[str], language: str, rarities: Mapping[str, float]) -> Vectors:
    def weight(word: str) -> float:
        if is_small_word(word.strip("¿?.,!:;()"), language):
            return 0
        return max((rarities.get(term, 1) for term in terms(word)), default=0)

    return np.array(list(map(weight, words)), dtype=np.float32)


def _same_terms(asked: Sequence[str], words: Sequence[str]) -> Vectors:
    """Mark the pairs that are forms of one word. The embedder can set "Pallets" far from "pallets?"."""
    own, theirs = ([frozenset(terms(word)) for word in each] for each in (asked, words))
    same = [[SAME_TERM * bool(one and one == other) for other in theirs] for one in own]
    return np.array(same, dtype=np.float32).reshape(len(asked), len(words))


class _Fit:
    """How closely each word of the question is matched by some word of one passage."""

    def __init__(self, likeness: Vectors, weights: Vectors, context: int, passage: Passage) -> None:
        self.passage = passage
        # A bare "+1" or "OK" has nothing but its subject to go by, unless it replies to a question.
        self.statements = [
            each
            for each in statements_in(passage.text, passage.span)
            if passage.replies_to or len(terms(passage.text[slice(*each)])) > 1 or introduction_to(passage.text, each)
        ]
        self._likeness, self._weights = likeness, weights
        self._own = np.arange(len(weights)) >= context
        lead = len(_WORD.findall(passage.lead))
        self._starts = np.array(
            [-1] * lead + [passage.span[0] + each.start() for each in _WORD.finditer(passage.words)]
        )
        self.whole, self.context = self._mean(self._likeness, self._own), self._mean(self._likeness, ~self._own)
        telling = likeness.max(axis=1, initial=0)[weights * self._own > 0]
        self.weakest = float(telling.min()) if telling.size else 0
        self.promise = self.whole + 0.5 * self.context + 0.1 * passage.search_score

    def of_sentence(self, span: Span, *, with_lead: bool) -> float:
        return self._mean(self._columns(span, with_lead), self._own)

    def _columns(self, span: Span, with_lead: bool) -> Vectors:
        start = (introduction_to(self.passage.text, span) or span)[0] if with_lead else span[0]
        chosen = ((self._starts >= start) & (self._starts < span[1])) | ((self._starts < 0) & with_lead)
        return self._likeness[:, chosen]

    def _mean(self, likeness: Vectors, rows: np.ndarray) -> float:
        weights = self._weights * rows
        return float(likeness.max(axis=1, initial=0) @ weights / weights.sum()) if weights.any() else 0


def _reading(
    names: set[str],
    language: str,
    wanted: Mapping[str, float],
    fit: _Fit,
    found: Extracted,
    best_score: float,
    best_fit: float,
) -> Reading:
    passage, text = fit.passage, fit.passage.text

    def promise(span: Span) -> float:
        return fit.of_sentence(span, with_lead=False) + 0.2 * _form_fit(wanted, text[slice(*span)])[0]

    picked = (passage.span[0] + found.span[0], passage.span[0] + found.span[1])
    holding = next((each for each in fit.statements if overlap(each, picked)), None)
    # The reader knows only English. Across languages, the words' likeness picks the sentence.
    is_read = bool(holding) and language == "en" == language_of(passage.words)
    closest = max(fit.statements, key=promise)
    sentence, answer = (holding, picked) if holding and is_read else (closest, None)
    if answer and introduction_to(text, closest) == sentence:  # as in "We met Oakline. They supply the pallets."
        sentence = closest
    if passage.part.match:  # code has chosen it, and perhaps its cell
        sentence, answer = passage.span, passage.part.answer or _cell_at(text, passage.span, answer)
    words, said = text[slice(*answer)] if answer else "", text[slice(*sentence)]
    held = counted(f"{passage.lead} {passage.author} {text[max(passage.span[0] - 2000, 0) : passage.span[1]]}")
    has_form, lacks_form = _form_fit(wanted, f"a {words}" if answer else said)
    across = bool(holding or language != "en" or language_of(passage.words) != "en") and not is_read
    sentence_fit = fit.of_sentence(sentence, with_lead=True)
    own_fit, asked = fit.of_sentence(sentence, with_lead=False), sentences(text, passage.span)
    asking = max(
        (fit.of_sentence(each, with_lead=False) for each in asked if is_question(text[slice(*each)])), default=0
    )
    follows_a_question = is_question(text[slice(*(introduction_to(text, sentence) or sentence))])
    signals = {
        "span_score": found.score * is_read,
        "margin": max(min(found.margin, 8), -14) if is_read else -14 * (not across),
        "across_languages": across,
        "fit_across_languages": across * sentence_fit,
        "meaning_across_languages": across * passage.meaning,
        "meaning": passage.meaning,
        "behind_in_search": best_score - passage.search_score,
        "behind_in_fit": best_fit - fit.promise,
        "sentence_fit": sentence_fit,
        "passage_fit": fit.whole,
        "weakest_word": fit.weakest,
        "sentence_behind": promise(closest) - promise(sentence),
        "names_missing": len(names - held.keys()) / max(len(names), 1),
        "all_names_missing": bool(names) and names.isdisjoint(held),
        "clearly_lacks_the_form": lacks_form > 0.7,
        "lacks_the_form": lacks_form,
        "sentence_lacks_the_form": _form_fit(wanted, f"a {said}")[1],
        "is_a_reply": bool(passage.replies_to),
        "fit_of_a_reply": bool(passage.replies_to) * sentence_fit,
        "form_of_a_reply": bool(passage.replies_to) * has_form,
        "asks_the_same": 0 if follows_a_question else max(0, asking - own_fit),
        "fit_without_lead": own_fit * (not passage.replies_to),
    }
    return Reading(sentence, answer, {name: float(value) for name, value in signals.items()})
