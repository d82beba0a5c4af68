"""Turns texts, and the words in them, into vectors that can be compared by meaning."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, chain, pairwise

import numpy as np

from journeyman.inference.encoder import Encoder, Vectors
from journeyman.inference.model_files import ModelFiles

MOST_TOKENS = 254


class Embedder:
    def __init__(self, files: ModelFiles, threads: int = 1) -> None:
        self._encoder = Encoder(files, threads)
        # Several steps of a reply embed its question, each by itself.
        self._run_alone = lru_cache(maxsize=32)(lambda tokens: self._encoder.run(tokens))
        self.fingerprint = files.fingerprint
        self.dimensions = self._encoder.run(self._marked([])).shape[1]

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Return one unit vector for each text."""
        inputs = [self._marked(self._encoder.tokens(text)) for text in texts]
        encoded = [self._run_alone(inputs[0])] if len(inputs) == 1 else self._encoder.run_all(inputs)
        return self._unit([rows.sum(axis=0) for rows in encoded])

    def embed_words(self, texts: Sequence[Sequence[str]]) -> list[Vectors]:
        """Return a unit vector for each word of each text, as its context colours it. Words past the limit get none."""
        pieces = [[self._encoder.tokens(word) for word in words] for words in texts]
        encoded = self._encoder.run_all([self._marked(list(chain.from_iterable(each))) for each in pieces])
        return [
            self._unit(
                [rows[1:-1][start:end].sum(axis=0) for start, end in pairwise(accumulate(map(len, each), initial=0))]
            )
            for each, rows in zip(pieces, encoded, strict=True)
        ]

    def _marked(self, tokens: list[int]) -> tuple[int, ...]:
        return self._encoder.first, *tokens[:MOST_TOKENS], self._encoder.last

    def _unit(self, sums: list[Vectors]) -> Vectors:
        rows = np.array(sums, dtype=np.float32).reshape(-1, self.dimensions)
        unit: Vectors = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
        return unit
