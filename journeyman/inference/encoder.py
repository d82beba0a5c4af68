"""Runs one ONNX text model on the CPU."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from journeyman.inference.model_files import ModelFiles

Vectors = NDArray[np.float32]


class Encoder:
    def __init__(self, files: ModelFiles, threads: int) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a text is too little to share out, so each thread takes whole texts
        self._session = onnxruntime.InferenceSession(str(files.weights), options, providers=["CPUExecutionProvider"])
        self._inputs = {each.name for each in self._session.get_inputs()}
        tokenizer = Tokenizer.from_file(files.tokenizer)
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()
        self._threads = ThreadPoolExecutor(threads, "model") if threads > 1 else None
        self.first, self.last = self._tokenizer.encode("").ids
        """The markers that stand before and after a text."""

    def tokens(self, text: str) -> list[int]:
        """Cut a text into token IDs. A marker that is spelled out in it counts as ordinary text."""
        return list(self._tokenizer.encode(text, add_special_tokens=False, encode_special_tokens=True).ids)

    def vocabulary(self) -> dict[str, int]:
        return dict(self._tokenizer.get_vocab())

    def spelling(self, token: int) -> str:
        return self._tokenizer.id_to_token(token) or ""

    def run_all(self, inputs: Sequence[tuple[int, ...]]) -> list[Vectors]:
        """Return a row for each token of each input. They go in singly, since a batch's members affect each other."""
        return list(self._threads.map(self.run, inputs) if self._threads and inputs[1:] else map(self.run, inputs))

    def run(self, tokens: tuple[int, ...]) -> Vectors:
        ids = np.array([tokens], dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        rows: Vectors = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        return rows
