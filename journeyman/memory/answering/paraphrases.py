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
from journeyman.language.detection import is_small_word, known_language_of
from journeyman.language.grounding import has_opposites
from journeyman.language.terms import counted, terms
from journeyman.language.values import values_in
from journeyman.memory.answering.signals import WANTED

WEIGHTS = Path(__file__).with_name("paraphrase_weights.json")
SAME, NEAR = 0.6, 0.3
"""The probability at which two questions are one, and the one that will do if a passage answers both."""
RELATED = 0.35
"""The cosine below which two questions aren't compared any further."""
MATCHED = 0.5

_WORD = re.compile(r"[^\W_]+(?:[-'’.][^\W_]+)*")


class _Words(NamedTuple):
    language: str
    terms: list[frozenset[str]]
    """Of each word that tells."""
    telling: Vectors
    every: Vectors
    wanted: Vectors
    """The kind of answer that the question wants."""


def chance_of_same(models: Models, one: str, other: str) -> float:
    """Give the probability that an answer to one question is the answer to the other."""
    if _WORD.findall(one.casefold()) == _WORD.findall(other.casefold()):
        return 1
    if models.embedder is None or closeness(models, one, other) < RELATED or are_about_other_things(one, other):
        return 0
    return probability(WEIGHTS, measure(models, one, other))


def closeness(models: Models, one: str, other: str) -> float:
    return float(_vector(models, one) @ _vector(models, other))


def are_about_other_things(one: str, other: str) -> bool:
    """Tell whether two questions differ in a figure, a name or an opposite, which hardly move their vectors."""
    figures = [{term for term in terms(each) if re.search(r"\d", term)} for each in (one, other)]
    if figures[0] - counted(other).keys() or figures[1] - counted(one).keys():
        return True
    return has_opposites(one, other) or (_is_of_one_language(one, other) and all(_strange_names(one, other)))


def measure(models: Models, one: str, other: str) -> dict[str, float]:
    first, second = _words(models, one), _words(models, other)
    fits = [_fit(first, second), _fit(second, first)]
    weakest, means = sorted(each.min(initial=1) for each in fits), sorted(_mean(each) for each in fits)
    measured = {
        "meaning": closeness(models, one, other),
        "weakest_word": weakest[0],
        "weakest_word_of_both": weakest[1],
        "lesser_fit": means[0],
        "greater_fit": means[1],
        "unmatched_in_both": min((each < MATCHED).sum() for each in fits),
        "same_terms": _mean(np.concatenate(fits) == 1),
        "one_word_swapped": all((each < 1).sum() == 1 for each in fits) and min(map(len, fits)) > 1,
        "same_kind_wanted": first.wanted @ second.wanted,
        "across_languages": first.language != second.language,
        "strange_name": _is_of_one_language(one, other) and any(_strange_names(one, other)),
    }
    return {name: float(value) for name, value in measured.items()}


def _is_of_one_language(one: str, other: str) -> bool:
    """Names are spelled otherwise in another language, and German gives every noun a capital."""
    return known_language_of(one) == known_language_of(other) != "de"


def _strange_names(one: str, other: str) -> list[set[str]]:
    pairs = ((one, other), (other, one))
    return [values_in(own).get("name", set()) - counted(theirs).keys() for own, theirs in pairs]


def _fit(own: _Words, other: _Words) -> Vectors:
    """Measure how closely each telling word of one question is matched in the other."""
    same = np.array([each in other.terms for each in own.terms], dtype=np.float32)
    fit: Vectors = np.maximum(same, (own.telling @ other.every.T).max(axis=1, initial=0).clip(0, 0.99))
    return fit


def _mean(values: np.ndarray) -> float:
    return float(values.mean()) if values.size else 0


@lru_cache(maxsize=20_000)
def _vector(models: Models, question: str) -> Vectors:
    vector: Vectors = models.vectors([question])[0]
    return vector


@lru_cache(maxsize=2000)
def _words(models: Models, question: str) -> _Words:
    assert models.embedder
    words, language = _WORD.findall(question), known_language_of(question)
    [vectors] = models.embedder.embed_words([words])
    telling = [at for at, word in enumerate(words) if terms(word) and not is_small_word(word, language)]
    [scores] = models.classify(examples_in(WANTED), [question], _vector(models, question)[None])
    wanted = np.maximum(np.array(list(scores.values()), dtype=np.float32), 0)
    own_terms = [frozenset(terms(words[at])) for at in telling]
    return _Words(language, own_terms, vectors[telling], vectors, wanted / max(float(np.linalg.norm(wanted)), 1e-9))
