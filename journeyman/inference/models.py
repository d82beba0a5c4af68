"""Holds the built-in models of one actor, each of which is loaded once."""

import logging
import tempfile
import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from journeyman.inference.classifier import VERSION, Classifier
from journeyman.inference.embedder import Embedder
from journeyman.inference.encoder import Vectors
from journeyman.inference.examples import Examples
from journeyman.inference.model_files import LocatedModels
from journeyman.inference.reader import Reader
from journeyman.logs import Safe

log = logging.getLogger(__name__)


class Models:
    """Gives the embedder, the reader and the classifiers. Without model files, there are only classifiers by words."""

    def __init__(self, located: LocatedModels | None, threads: int = 1) -> None:
        self._located = located
        self._threads = threads
        self._classifiers: dict[str, Classifier] = {}
        self._learning = threading.Lock()
        self.embedder = Embedder(located.embedder, threads) if located else None

    @cached_property
    def reader(self) -> Reader | None:
        return Reader(self._located.reader, self._threads) if self._located and self._located.reader else None

    def vectors(self, texts: Sequence[str]) -> Vectors:
        return self.embedder.embed(texts) if self.embedder else np.zeros((len(texts), 0), dtype=np.float32)

    def classify(
        self, examples: Examples, sentences: Sequence[str], vectors: Vectors | None = None
    ) -> list[dict[str, float]]:
        """Score each of the examples' labels for each sentence."""
        return self.classifier(examples).scores(sentences, self.vectors(sentences) if vectors is None else vectors)

    def classifier(self, examples: Examples) -> Classifier:
        """Give the classifier for these examples. Training is slow, so the result is kept beside the models."""
        with self._learning:
            if examples.digest not in self._classifiers:
                path = _path(self._located, examples) if self._located else None
                found = Classifier(**np.load(path)) if path and path.exists() else self._learn(examples, path)
                self._classifiers[examples.digest] = found
            return self._classifiers[examples.digest]

    def _learn(self, examples: Examples, path: Path | None) -> Classifier:
        labelled = [(label, each) for label, sentences in examples.by_label.items() for each in sentences]
        labels, sentences = zip(*labelled, strict=True)
        classifier = Classifier.learn(labels, sentences, self.vectors(sentences))
        if path:
            _keep(classifier, path)
        return classifier


def is_learned(located: LocatedModels, examples: Examples) -> bool:
    return _path(located, examples).exists()


def _path(located: LocatedModels, examples: Examples) -> Path:
    return located.folder / "learned" / f"{VERSION}-{located.embedder.fingerprint}-{examples.digest}.npz"


def _keep(classifier: Classifier, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            np.savez(whole := Path(scratch, path.name), **vars(classifier))
            whole.replace(path)
    except OSError as error:
        log.warning(
            "Examples will be learned at each start. Can't write %s: %s.", Safe(path.parent), Safe(error.strerror)
        )
