"""Finds the words of a passage that answer a question, with a model that can also say that none do."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from journeyman.inference.encoder import Encoder, Vectors
from journeyman.inference.model_files import ModelFiles

MOST_QUESTION_TOKENS, MOST_LEAD_TOKENS, MOST_PASSAGE_TOKENS, MOST_ANSWER_TOKENS = 64, 96, 300, 30


class ToRead(NamedTuple):
    question: str
    lead: str
    """What the passage is read after, such as its subject. The answer is never taken from here."""
    passage: str


class Extracted(NamedTuple):
    span: tuple[int, int]
    """The likeliest answer, in the passage's characters."""
    margin: float
    """How far its score is above the score for "no answer"."""
    score: float


class Reader:
    def __init__(self, files: ModelFiles, threads: int = 1) -> None:
        self._encoder = Encoder(files, threads)

    def is_strange(self, word: str) -> bool:
        """Tell whether the tokenizer has to spell a word out."""
        return len(self._encoder.tokens(f" {word}")) >= max(4, len(word) / 2.5)

    @cached_property
    def common_words(self) -> dict[str, int]:
        """The English words that the model has whole, each with its rank by frequency."""
        whole = ((token[1:], rank) for token, rank in self._encoder.vocabulary().items() if token.startswith("Ġ"))
        return {word: rank for word, rank in whole if word.isascii() and word.isalpha() and word.islower()}

    def read(self, tasks: Sequence[ToRead]) -> list[Extracted]:
        tokens, first, last = self._encoder.tokens, self._encoder.first, self._encoder.last
        passages = [tokens(f" {each.passage}")[:MOST_PASSAGE_TOKENS] for each in tasks]
        inputs = [
            (
                first,
                *tokens(each.question)[-MOST_QUESTION_TOKENS:],
                last,
                last,
                *tokens(each.lead)[:MOST_LEAD_TOKENS],
                *passage,
                last,
            )
            for each, passage in zip(tasks, passages, strict=True)
        ]
        scores = self._encoder.run_all(inputs)
        return [self._best(each.passage, own, rows) for each, own, rows in zip(tasks, passages, scores, strict=True)]

    def _best(self, passage: str, tokens: list[int], scores: Vectors) -> Extracted:
        own = scores[-len(tokens) - 1 : -1]
        lengths = np.arange(len(own))[None, :] - np.arange(len(own))[:, None]
        spans = np.where((lengths >= 0) & (lengths < MOST_ANSWER_TOKENS), own[:, :1] + own[:, 1], -np.inf)
        start, end = np.unravel_index(spans.argmax(), spans.shape)
        # Each letter of a token stands for one byte of the text, which was given a space in front.
        offsets = list(accumulate((len(self._encoder.spelling(token)) for token in tokens), initial=-1))
        encoded = passage.encode()
        left, right = (len(encoded[: max(offsets[at], 0)].decode(errors="ignore")) for at in (start, end + 1))
        left = right - len(passage[left:right].lstrip())
        return Extracted((left, right), float(spans.max() - scores[0].sum()), float(spans.max()))
