"""Learns to label sentences from examples, by kernel ridge regression over their vectors and their words."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from journeyman.inference.encoder import Vectors

VERSION = 1
"""Goes up when learning changes, so that what was kept is learned again."""
WORD_SLOTS = 8192
SHARPNESS, WORDING, RIDGE = 2.0, 0.5, 0.1
"""How quickly likeness falls with distance, the weight of shared words beside it, and the smoothing."""


@dataclass(frozen=True)
class Classifier:
    labels: NDArray[np.str_]
    examples: Vectors
    by_example: Vectors
    by_word: Vectors

    @classmethod
    def learn(cls, labels: Sequence[str], sentences: Sequence[str], vectors: Vectors) -> "Classifier":
        """Fit one label for each sentence."""
        names, words = sorted(set(labels)), _wording(sentences)
        wanted = (np.array(labels)[:, None] == np.array(names)).astype(np.float32)
        kernel = _likeness(vectors, vectors) + WORDING * words @ words.T + RIDGE * np.eye(len(labels), dtype=np.float32)
        weights = np.linalg.solve(kernel, wanted).astype(np.float32)
        return cls(np.array(names), vectors, weights, WORDING * words.T @ weights)

    def scores(self, sentences: Sequence[str], vectors: Vectors) -> list[dict[str, float]]:
        """Score each label for each sentence: about 1 where it is clearly right, and about 0 where it is not."""
        rows = _likeness(vectors, self.examples) @ self.by_example + _wording(sentences) @ self.by_word
        return [dict(zip(self.labels.tolist(), row, strict=True)) for row in rows.tolist()]


def _likeness(some: Vectors, others: Vectors) -> Vectors:
    likeness: Vectors = np.exp(SHARPNESS * (some @ others.T - 1))
    return likeness


def _wording(sentences: Sequence[str]) -> Vectors:
    """Mark each sentence's words, pairs of words and stems. A vector is mostly about the topic, and misses a "not"."""
    rows = np.zeros((len(sentences), WORD_SLOTS), dtype=np.float32)
    for row, sentence in zip(rows, sentences, strict=True):
        words = ["^", *re.findall(r"\w+|[?:]", re.sub(r"\d+", "0", re.sub("['’]", "", sentence.casefold())))]
        marks = {*words, *map(" ".join, pairwise(words)), *(f"{word[:5]}-" for word in words if len(word) > 4)}
        row[[zlib.crc32(mark.encode(errors="ignore")) % WORD_SLOTS for mark in marks]] = len(marks) ** -0.5
    return rows
