"""Judges whether two questions ask the same."""

import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from journeyman.inference.calibration import probability
from journeyman.inference.encoder import Vectors
from journeyman.inference.examples import examples_in
from journeyman.inference.models import Models
from journeyman.inference.reader import ToRead
from journeyman.language.detection import is_small_word, known_language_of
from journeyman.language.grounding import has_opposites
from journeyman.language.locale_files import ENGLISH
from journeyman.language.terms import counted, terms
from journeyman.language.values import values_in
from journeyman.memory.answering.signals import WANTED

WEIGHTS = Path(__file__).with_name("paraphrase_weights.json")
WEIGHTS_WITH_ANSWER = Path(__file__).with_name("paraphrase_answer_weights.json")
SAME, PERHAPS, NEAR = 0.75, 0.5, 0.2
"""The probabilities at which two questions are one, may be, and are if one passage answers both."""
RELATED = 0.35
"""The cosine below which two questions aren't compared any further."""
TRANSLATED = 0.75
"""How alike a name and its spelling in another language are."""

_WORD = re.compile(r"[^\W_]+(?:[-'’.][^\W_]+)*")


class _Words(NamedTuple):
    language: str
    telling: list[str]
    vectors: Vectors
    """Of the words that tell."""
    every: Vectors
    wanted: Vectors
    """The kind of answer that the question wants."""


def chance_of_same(models: Models, one: str, other: str, answer: str = "") -> float:
    """Give the probability that an answer to one question is the answer to the other. The first's answer helps."""
    if _WORD.findall(one.casefold()) == _WORD.findall(other.casefold()):
        return 1
    if models.embedder is None or not are_comparable(models, one, other):
        return 0
    if answer and models.reader:
        return probability(
            WEIGHTS_WITH_ANSWER, measure(models, one, other) | measure_answer(models, one, other, answer)
        )
    return probability(WEIGHTS, measure(models, one, other))


def closeness(models: Models, one: str, other: str) -> float:
    return float(_vector(models, one) @ _vector(models, other))


def are_comparable(models: Models, one: str, other: str) -> bool:
    """Rule out two questions that differ in a figure, a name or an opposite, which hardly move their vectors."""
    figures = [{term for term in terms(each) if re.search(r"\d", term)} for each in (one, other)]
    if figures[0] - counted(other).keys() or figures[1] - counted(one).keys() or has_opposites(one, other):
        return False
    if closeness(models, one, other) < RELATED:
        return False
    strange = [_has_a_strange_name(models, one, other), _has_a_strange_name(models, other, one)]
    return not (all if known_language_of(one) == known_language_of(other) else any)(strange)


def measure(models: Models, one: str, other: str) -> dict[str, float]:
    first, second = _words(models, one), _words(models, other)
    fits = [_fit(first, second), _fit(second, first)]
    weakest = sorted(each.min(initial=1) for each in fits)
    own = [
        " ".join(word for word, fit in zip(words.telling, each, strict=True) if fit < 1).lower()
        for words, each in zip((first, second), fits, strict=True)
    ]
    openings = (" ".join(_WORD.findall(each)[:2]).lower() + "?" for each in (one, other))
    measured = {
        "meaning": closeness(models, one, other),
        "weakest_word": weakest[0],
        "weakest_word_of_both": weakest[1],
        "same_terms": (np.concatenate(fits) == 1).sum() / max(sum(map(len, fits)), 1),
        "both_have_own_words": all(own),
        "own_words_alike": closeness(models, *own) if all(own) else 0,
        "openings_alike": closeness(models, *openings),
        "same_kind_wanted": first.wanted @ second.wanted,
        "across_languages": first.language != second.language,
        "not_in_english": {first.language, second.language} != {ENGLISH},
        "strange_name": _has_a_strange_name(models, one, other) or _has_a_strange_name(models, other, one),
    }
    return {name: float(value) for name, value in measured.items()}


def measure_answer(models: Models, one: str, other: str, answer: str) -> dict[str, float]:
    """Measure how well the first question's answer serves the other. The reader knows only English."""
    measured = {"answer_alike": closeness(models, other, answer) - closeness(models, one, answer)}
    if {known_language_of(one), known_language_of(other)} != {ENGLISH}:
        return measured | {"margin": 0, "score_behind": 0}
    (margin, score), (_, own_score) = (_read(models, each, one, answer) for each in (other, one))
    return measured | {"margin": max(min(margin, 8), -14), "score_behind": min(score - own_score, 2)}


def _has_a_strange_name(models: Models, own: str, other: str) -> bool:
    """Tell whether a question has a name that the other lacks. German gives every noun a capital, so it has none."""
    words, theirs = _words(models, own), _words(models, other)
    names = set() if words.language == "de" else values_in(own).get("name", frozenset()) - counted(other).keys()
    least = 1 if words.language == theirs.language else TRANSLATED
    fits = zip(words.telling, _fit(words, theirs), strict=True)
    return any(fit < least and not names.isdisjoint(terms(word)) for word, fit in fits)


def _fit(own: _Words, other: _Words) -> Vectors:
    """Measure how closely each telling word of one question is matched in the other."""
    held = counted(" ".join(other.telling)).keys()
    same = np.array(
        [any(held >= set(terms(each)) for each in (word, word.replace("-", ""))) for word in own.telling],
        dtype=np.float32,
    )
    fit: Vectors = np.maximum(same, (own.vectors @ other.every.T).max(axis=1, initial=0).clip(0, 0.99))
    return fit


@lru_cache(maxsize=20_000)
def _vector(models: Models, text: str) -> Vectors:
    vector: Vectors = models.vectors([text])[0]
    return vector


@lru_cache(maxsize=2000)
def _read(models: Models, question: str, lead: str, answer: str) -> tuple[float, float]:
    assert models.reader
    [found] = models.reader.read([ToRead(question, lead, answer)])
    return found.margin, found.score


@lru_cache(maxsize=2000)
def _words(models: Models, question: str) -> _Words:
    assert models.embedder
    words, language = _WORD.findall(question), known_language_of(question)
    [vectors] = models.embedder.embed_words([words])
    telling = [at for at, word in enumerate(words) if terms(word) and not is_small_word(word, language)]
    [scores] = models.classify(examples_in(WANTED), [question], _vector(models, question)[None])
    wanted = np.maximum(np.array(list(scores.values()), dtype=np.float32), 0)
    wanted /= max(float(np.linalg.norm(wanted)), 1e-9)
    return _Words(language, [words[at] for at in telling], vectors[telling], vectors, wanted)
