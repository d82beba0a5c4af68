"""Holds the built-in models of one actor, each of which is loaded once."""

import hashlib
import json
import logging
import tempfile
import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from journeyman.inference.classifier import Classifier, Examples
from journeyman.inference.embedder import Embedder
from journeyman.inference.encoder import Vectors
from journeyman.inference.model_files import LocatedModels
from journeyman.inference.reader import Reader

log = logging.getLogger(__name__)


class Models:
    def __init__(self, located: LocatedModels, threads: int = 1) -> None:
        self._located = located
        self._threads = threads
        self._classifiers: dict[str, Classifier] = {}
        self._learning = threading.Lock()
        self.embedder = Embedder(located.embedder, threads)

    @cached_property
    def reader(self) -> Reader | None:
        return Reader(self._located.reader, self._threads) if self._located.reader else None

    def classify(
        self, examples: Examples, sentences: Sequence[str], vectors: Vectors | None = None
    ) -> list[dict[str, float]]:
        """Score each of the examples' labels for each sentence."""
        return self.classifier(examples).scores(
            sentences, self.embedder.embed(sentences) if vectors is None else vectors
        )

    def classifier(self, examples: Examples) -> Classifier:
        with self._learning:
            if (key := self._key(examples)) not in self._classifiers:
                labels = [label for label, sentences in examples.items() for _ in sentences]
                vectors = np.concatenate([self._vectors(each) for each in examples.values()])
                sentences = [sentence for each in examples.values() for sentence in each]
                self._classifiers[key] = Classifier.learn(labels, sentences, vectors)
            return self._classifiers[key]

    def _vectors(self, sentences: Sequence[str]) -> Vectors:
        """Embed one label's examples. That is slow, so the vectors are kept beside the models."""
        path = self._located.folder / "examples" / f"{self._key(sentences)}.npy"
        if path.exists():
            return np.asarray(np.load(path), dtype=np.float32)
        vectors = self.embedder.embed(sentences)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
                np.save(whole := Path(scratch, path.name), vectors)
                whole.replace(path)
        except OSError as error:
            log.warning(
                "Examples will be embedded at each start, since %s can't be written: %s.", path.parent, error.strerror
            )
        return vectors

    def _key(self, examples: object) -> str:
        return hashlib.sha256(json.dumps([self.embedder.fingerprint, examples]).encode()).hexdigest()[:24]
