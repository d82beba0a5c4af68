"""Turns text into vectors with an ONNX sentence model."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from journeyman.inference.model_files import ModelFiles

Vectors = NDArray[np.float32]
LONGEST = 256


class Embedder:
    def __init__(self, files: ModelFiles, threads: int = 1) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a text is too little to share out, so each thread takes whole texts
        self._session = onnxruntime.InferenceSession(str(files.weights), options, providers=["CPUExecutionProvider"])
        self._inputs = {each.name for each in self._session.get_inputs()}
        tokenizer = Tokenizer.from_file(files.tokenizer)
        tokenizer.padding, tokenizer.truncation = None, Truncation(LONGEST)
        self._tokenizer = tokenizer.compile()
        self.fingerprint = files.fingerprint
        self._threads = ThreadPoolExecutor(threads, "embedder") if threads > 1 else None
        empty = self._tokenizer.encode("").ids
        self._markers, self.dimensions = len(empty), len(self._run(empty))

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit vector a row. Texts go in singly: in a quantised model, a batch's members affect each other."""
        encoded = [self._tokenizer.encode(text).ids for text in texts]
        rows = self._threads.map(self._run, encoded) if self._threads and len(texts) > 1 else map(self._run, encoded)
        return np.array(list(rows), dtype=np.float32).reshape(-1, self.dimensions)

    def is_word(self, word: str) -> bool:
        """The model has it whole, so it is a common word or name."""
        return len(self._tokenizer.encode(word).ids) == self._markers + 1

    def _run(self, tokens: list[int]) -> Vectors:
        ids = np.array([tokens], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        total = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0].sum(axis=0)
        unit: Vectors = total / np.linalg.norm(total)
        return unit
